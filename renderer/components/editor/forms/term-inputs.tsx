import { ChevronDown, Columns3, Hash, SquareFunction, Type, type LucideIcon } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { ActionMenu } from '#renderer/ui/action-menu.tsx';
import { IconButton } from '#renderer/ui/button.tsx';
import { TextField, TextInput, type TextInputProps } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { PickerButton, Popover, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { Picker, type Option } from '#renderer/ui/picker.tsx';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import type { DataType } from '#shared/data-type.ts';
import { columnNameOf, columnTerm, typedNumber, type Operand } from '#shared/steps/terms.ts';
import { sayTerm } from '#shared/steps/wording.ts';
import styles from './forms.module.css';
import { Part, Remark } from './layout.tsx';
import { continued, isOffered, useInput, type InputColumn } from './step-input.ts';

const MAX_LISTED = 200;
const ROWS_FOR_VALUES = 50_000;

const LazyFormula = lazy(async () => ({ default: (await import('./formula-input.tsx')).FormulaInput }));

/** CodeMirror loads when a formula is first shown. */
export function Formula(props: Parameters<typeof LazyFormula>[0]): ReactNode {
  return (
    <Suspense fallback={<div className={styles.formula} />}>
      <LazyFormula {...props} />
    </Suspense>
  );
}

type Suits = (type: DataType) => boolean;

type TermInputProps = Readonly<{
  label: string;
  value: string;
  onChange: (term: string) => void;
  suits?: Suits;
  /** The columns of one joined table, in place of the rows' own. */
  table?: string;
  /** For a place in a statement that takes only a name. */
  columnOnly?: boolean;
}>;

/** A column from a list, or else a formula. */
export function TermInput({ label, value, onChange, suits, table, columnOnly }: TermInputProps): ReactNode {
  const { columns } = useInput();
  const [chosenMode, setMode] = useState<'formula' | 'column' | null>(null);
  // A formula stays one while what has been typed is only a name.
  const [opensAsFormula] = useState(() => value !== '' && columnNameOf(value) === null);
  const offered = columns.filter(
    (column) => (table === undefined ? isOffered(column) : column.table === table) && (suits?.(column.type) ?? true),
  );
  const nameOf = (term: string): string =>
    (table !== undefined && offered.find((column) => column.term === term)?.name) || sayTerm(term);
  const options: Option<string | null>[] = offered.map(({ term, name, type, metadata }) => ({
    id: term,
    label: table === undefined ? sayTerm(term) : name,
    icon: typeIcons[type.kind],
    detail: metadata,
    value: term,
  }));
  const formula = { id: '=', label: 'A formula…', icon: SquareFunction, value: null };
  if (!columnOnly) options.splice(offered.filter(({ metadata }) => !metadata).length, 0, formula);
  const isFormula = chosenMode === null ? opensAsFormula : chosenMode === 'formula';
  return (
    <div className={styles.attached} data-wide={isFormula || undefined}>
      {isFormula && <Formula label={label} value={value} takesFocus={chosenMode !== null} onChange={onChange} />}
      <Picker
        label="Find a column"
        trigger={
          isFormula ? (
            <IconButton icon={Columns3} label={`Choose a column for ${label.toLowerCase()}`} />
          ) : (
            <PickerButton
              aria-label={`${label}: ${nameOf(value)}`}
              text={nameOf(value)}
              placeholder="Choose a column"
            />
          )
        }
        options={options}
        onPick={(term) => {
          setMode(term === null ? 'formula' : 'column');
          if (term !== null) onChange(term);
        }}
      />
    </div>
  );
}

export function TermField(props: TermInputProps): ReactNode {
  return (
    <Part label={props.label}>
      <TermInput {...props} />
    </Part>
  );
}

type ColumnsFieldProps = Readonly<{
  label: string;
  value: readonly string[];
  onChange: (terms: string[]) => void;
  suits?: Suits;
  /** What it means to choose none, where that is allowed. */
  ifNone?: string;
}>;

/** Several columns, in the order in which they are ticked. */
export function ColumnsField({ label, value, onChange, suits, ifNone }: ColumnsFieldProps): ReactNode {
  const offered = useInput().columns.filter((column) => isOffered(column) && (suits?.(column.type) ?? true));
  const others = value.filter((term) => !offered.some((column) => column.term === term));
  const choices: (Pick<InputColumn, 'term'> & Partial<InputColumn>)[] = [
    ...others.map((term) => ({ term })),
    ...offered,
  ];
  return (
    <Part label={label}>
      <Popover
        label={label}
        trigger={
          <button
            type="button"
            className={styles.chips}
            aria-label={`${label}: ${value.map(sayTerm).join(', ') || (ifNone ?? '')}`}
            data-optional={ifNone}
          >
            {value.length === 0 && <span data-empty="true">{ifNone ?? 'Choose columns'}</span>}
            {value.map((term, index) => (
              <b key={index}>{sayTerm(term)}</b>
            ))}
            <ChevronDown />
          </button>
        }
      >
        {() => (
          <SearchList label="Find a column">
            {(search) =>
              choices
                .filter(({ term, name = term, metadata = '' }) => containsText(`${name} ${metadata}`, search))
                .slice(0, MAX_LISTED)
                .map(({ term, type, metadata }) => (
                  <SearchItem
                    key={term}
                    id={term}
                    icon={type ? typeIcons[type.kind] : SquareFunction}
                    detail={metadata}
                    checked={value.includes(term)}
                    onSelect={() => onChange(toggled(value, term))}
                  >
                    {sayTerm(term)}
                  </SearchItem>
                ))
            }
          </SearchList>
        )}
      </Popover>
    </Part>
  );
}

/** The name of a column that the step makes. */
export function NameField({ label = 'New column', ...props }: TextInputProps & { label?: string }): ReactNode {
  const isTaken = useInput().typeOf(columnTerm(props.value)) !== undefined;
  return (
    <div className={styles.part}>
      <TextField label={label} {...props} />
      {isTaken && <Remark>It replaces the column of that name.</Remark>}
    </div>
  );
}

/** Text, with the commonest values of the term `of` on offer. */
export function ValueInput({ of, ...props }: TextInputProps & { of: string }): ReactNode {
  const { source } = useInput();
  const [isWanted, setWanted] = useState(false);
  const view = { source: continued(source, `LIMIT ${ROWS_FOR_VALUES}; SELECT ${of} AS value;`) };
  const listed = useCommand(
    'values.list',
    { view, column: 'value', limit: MAX_LISTED },
    { enabled: isWanted && of !== '' },
  );
  const suggestions = listed.data?.values.flatMap(({ value }) => value || []) ?? [];
  return <SuggestInput {...props} suggestions={suggestions} onFocus={() => setWanted(true)} />;
}

const operandKinds: readonly Readonly<{ kind: Operand['kind']; label: string; icon: LucideIcon }>[] = [
  { kind: 'text', label: 'Text or a date', icon: Type },
  { kind: 'number', label: 'A number', icon: Hash },
  { kind: 'term', label: 'A column or formula', icon: Columns3 },
];

const examples: Partial<Record<DataType['kind'], string>> = {
  date: '2025-05-04',
  time: '13:30',
  timestamp: '2025-05-04 13:30',
};

/** A date is picked, since 5/4/2025 could mean two days. Any other text that a script has stays text. */
const DATE_INPUT = { type: 'date', max: '9999-12-31' } as const;
const PICKED_DATE = /^(\d{4}-\d\d-\d\d)?$/;

type OperandInputProps = Readonly<{
  label: string;
  value: Operand;
  onChange: (operand: Operand) => void;
  /** The term that it is compared with. */
  beside?: string;
  /** What it means to leave it empty, where that is allowed. */
  ifEmpty?: string;
}>;

/** A constant, a column or a formula. */
export function OperandInput({ label, value, onChange, beside = '', ifEmpty }: OperandInputProps): ReactNode {
  const type = useInput().typeOf(beside);
  const kind = value.kind === 'day' ? 'text' : value.kind;
  const set = (wanted: Operand['kind'], text: string): void =>
    onChange({ kind: wanted === 'text' && type?.kind === 'timestamp' ? 'day' : wanted, text });
  const input = {
    'aria-label': label,
    'data-optional': ifEmpty,
    'aria-invalid': kind === 'number' && value.text !== '' && typedNumber(value.text) === null,
    placeholder: ifEmpty ?? (kind === 'number' ? 'Number' : ((type && examples[type.kind]) ?? 'Text')),
    value: value.text,
    onChange: (text: string) => (value.kind === 'day' ? onChange({ ...value, text }) : set(kind, text)),
  };
  return (
    <div className={styles.attached}>
      {kind === 'term' ? (
        <TermInput label={label} value={value.text} onChange={input.onChange} />
      ) : type?.kind === 'string' ? (
        <ValueInput of={beside} {...input} />
      ) : (
        <TextInput
          {...input}
          {...(kind === 'text' && type?.kind === 'date' && PICKED_DATE.test(value.text) && DATE_INPUT)}
        />
      )}
      <ActionMenu
        trigger={
          <IconButton
            icon={operandKinds.find((one) => one.kind === kind)?.icon ?? Type}
            label={`Kind of ${label.toLowerCase()}`}
          />
        }
        groups={() => [
          operandKinds.map((one) => ({
            ...one,
            onSelect: () => set(one.kind, (one.kind === 'term') === (kind === 'term') ? value.text : ''),
          })),
        ]}
      />
    </div>
  );
}
