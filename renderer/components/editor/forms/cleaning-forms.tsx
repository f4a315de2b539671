import type { ReactNode } from 'react';
import { Checkbox, SelectField, TextField, TextInput } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { changes, conversions, VALUE } from '#shared/steps/cleaning-steps.ts';
import { constantFor } from '#shared/steps/conditions.ts';
import type { StepValues } from '#shared/steps/index.ts';
import { isSingle } from '#shared/steps/presets.ts';
import { ItemList, Line, Part, Remark } from './layout.tsx';
import { PresetField } from './shared-fields.tsx';
import { useInput, type FieldsProps } from './step-input.ts';
import { ColumnsField, Formula, OperandInput, TermField, ValueInput } from './term-inputs.tsx';

const MAX_SHOWN_PAIRS = 100;

function Targets({ values, change }: FieldsProps<Readonly<{ columns: readonly string[] }>>): ReactNode {
  return <ColumnsField label="Columns" value={values.columns} onChange={(columns) => change({ columns })} />;
}

export function ConvertFields({ values, change }: FieldsProps<StepValues['convert']>): ReactNode {
  return (
    <>
      <Targets values={values} change={change} />
      <PresetField label="Type" presets={conversions} use={values.change} onChange={(use) => change({ change: use })} />
      <Remark>A value that does not fit becomes null, and is counted.</Remark>
    </>
  );
}

export function ChangeFields({ values, change }: FieldsProps<StepValues['change']>): ReactNode {
  const { typeOf } = useInput();
  return (
    <>
      <Targets values={values} change={change} />
      <PresetField
        label="Change"
        presets={changes}
        use={values.change}
        type={typeOf(values.columns[0] ?? '')}
        onChange={(use) => change({ change: use.preset === 'formula' ? use : { ...use, a: VALUE } })}
      />
      {values.change.preset === 'formula' && (
        <Part label={`Formula, in which ${VALUE} is the value`}>
          <Formula
            label="Formula"
            value={values.change.a}
            onChange={(a) => change({ change: { ...values.change, a } })}
          />
        </Part>
      )}
    </>
  );
}

export function SplitFields({ values, change }: FieldsProps<StepValues['split']>): ReactNode {
  const { names } = values;
  const nextName = (): string => `${names.at(-1)?.replace(/_\d+$/, '') ?? 'part'}_${names.length + 1}`;
  return (
    <>
      <TermField
        label="Column"
        columnOnly
        suits={isSingle}
        value={values.column}
        onChange={(column) => change({ column })}
      />
      <TextField label="Separator" value={values.separator} onChange={(separator) => change({ separator })} />
      <Part label="New columns; the last takes the rest">
        <ItemList noun="column" items={names} make={nextName} onChange={(next) => change({ names: next })}>
          {(name, set) => <TextInput aria-label="Name" value={name} onChange={set} />}
        </ItemList>
      </Part>
    </>
  );
}

export function ReplaceFields({ values, change }: FieldsProps<StepValues['replace']>): ReactNode {
  return (
    <>
      <Targets values={values} change={change} />
      <TextField label="Find" value={values.piece} onChange={(piece) => change({ piece })} />
      <TextField
        label="Replace with"
        placeholder="Nothing"
        data-optional
        value={values.replacement}
        onChange={(replacement) => change({ replacement })}
      />
      <Checkbox checked={values.isPattern} onChange={(isPattern) => change({ isPattern })}>
        Find by a regular expression
      </Checkbox>
    </>
  );
}

export function RecodeFields({ values, change }: FieldsProps<StepValues['recode']>): ReactNode {
  const [earlier, shown] = [values.pairs.slice(0, -MAX_SHOWN_PAIRS), values.pairs.slice(-MAX_SHOWN_PAIRS)];
  const input = (value: string | null): Readonly<{ value: string; placeholder: string }> => ({
    value: value ?? '',
    placeholder: value === null ? 'null' : 'Empty text',
  });
  return (
    <>
      <TermField
        label="Column"
        columnOnly
        suits={isSingle}
        value={values.column}
        onChange={(column) => change({ column })}
      />
      {earlier.length > 0 && <Remark>The script holds {plural(earlier.length, 'more value')} before these.</Remark>}
      <ItemList
        noun="value"
        items={shown}
        make={() => ({ from: null, to: null })}
        onChange={(pairs) => change({ pairs: [...earlier, ...pairs] })}
      >
        {(pair, set) => (
          <Line>
            <ValueInput
              aria-label="Old value"
              of={values.column}
              {...input(pair.from)}
              onChange={(from) => set({ ...pair, from: from || null })}
            />
            <small>to</small>
            <ValueInput
              aria-label="New value"
              of={values.column}
              {...input(pair.to)}
              onChange={(to) => set({ ...pair, to: to || null })}
            />
          </Line>
        )}
      </ItemList>
    </>
  );
}

const fillings = [
  { value: 'value', label: 'A value' },
  { value: 'above', label: 'The nearest value above (fill down)' },
  { value: 'below', label: 'The nearest value below (fill up)' },
] as const;

export function FillFields({ values, change }: FieldsProps<StepValues['fill']>): ReactNode {
  const { typeOf } = useInput();
  /** Text in a column of numbers would make all of it text, so the value is of the first column's kind. */
  function setColumns(columns: string[]): void {
    const keepsValue = values.value.kind === 'term' || columns[0] === values.columns[0];
    change({ columns, value: keepsValue ? values.value : constantFor(typeOf(columns[0] ?? ''), values.value.text) });
  }
  return (
    <>
      <ColumnsField label="Columns" value={values.columns} onChange={setColumns} />
      <SelectField label="Fill with" value={values.from} choices={fillings} onChange={(from) => change({ from })} />
      {values.from === 'value' ? (
        <OperandInput
          label="Value"
          beside={values.columns[0]}
          value={values.value}
          onChange={(value) => change({ value })}
        />
      ) : (
        <ColumnsField
          label="Only within each"
          ifNone="All rows together"
          value={values.keys}
          onChange={(keys) => change({ keys })}
        />
      )}
    </>
  );
}
