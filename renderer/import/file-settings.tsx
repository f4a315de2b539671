import type { ReactNode } from 'react';
import { choicesOf, Field, Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { typeChoice, typeName } from '#shared/data-type.ts';
import type { DecimalMark, PreviewColumn, ReadOptions } from '#shared/import.ts';
import type { PlannedFile } from './import-plan.ts';
import styles from './import.module.css';

const encodings = choicesOf([
  'UTF-8',
  'UTF-16LE',
  'UTF-16BE',
  'windows-1250',
  'windows-1251',
  'windows-1252',
  'windows-1253',
  'windows-1254',
  'windows-1255',
  'windows-1256',
  'windows-1257',
  'ISO-8859-2',
  'ISO-8859-15',
  'KOI8-R',
  'macintosh',
  'Shift_JIS',
  'EUC-JP',
  'EUC-KR',
  'GB18030',
  'Big5',
]);

const separators: readonly Choice<string>[] = [
  { value: ',', label: 'Comma' },
  { value: ';', label: 'Semicolon' },
  { value: '\t', label: 'Tab' },
  { value: '|', label: 'Pipe' },
  { value: ' ', label: 'Space' },
];

const headerRows: readonly Choice<number>[] = Array.from({ length: 51 }, (_, value) => ({
  value,
  label: value === 0 ? 'None' : `Row ${value}`,
}));

const dateOrders: readonly Choice<'dmy' | 'mdy'>[] = [
  { value: 'dmy', label: 'Day first' },
  { value: 'mdy', label: 'Month first' },
];

const decimalMarks: readonly Choice<DecimalMark>[] = [
  { value: '.', label: 'Point (1,234.5)' },
  { value: ',', label: 'Comma (1.234,5)' },
];

type KeyProps = Readonly<{
  keyColumns: readonly string[];
  canBeKey: (column: string) => boolean;
  onKeyChange: (key: readonly string[]) => void;
}>;

type FileSettingsProps = KeyProps &
  Readonly<{ file: PlannedFile; onChange: (change: { dataset?: string; options?: ReadOptions }) => void }>;

export function FileSettings({ file, onChange, ...key }: FileSettingsProps): ReactNode {
  const { options, preview, failure } = file;
  const detected = preview?.settings;
  const set = (change: ReadOptions): void => onChange({ options: { ...options, ...change } });
  // These settings decide what the columns are, so types chosen for the old columns no longer apply.
  const reread = (change: ReadOptions): void => set({ ...change, types: undefined });
  // Text that cannot be read may only need other settings.
  const rescuable = !preview && failure !== null && !/\.(parquet|xlsx|jsonl?)$/i.test(file.name);

  return (
    <div className={styles.settings}>
      <Field label="Dataset name">
        {(id) => <TextInput id={id} value={file.dataset} onChange={(dataset) => onChange({ dataset })} />}
      </Field>
      <div className={styles.options}>
        {detected?.sheets && (
          <Setting
            label="Sheet"
            value={options.sheet ?? detected.sheet}
            choices={choicesOf(detected.sheets)}
            onChange={(sheet) => onChange({ options: { sheet } })}
          />
        )}
        {(rescuable || detected?.encoding !== undefined) && (
          <Setting
            label="Encoding"
            value={options.encoding ?? detected?.encoding}
            choices={encodings}
            onChange={(encoding) => reread({ encoding })}
          />
        )}
        {(rescuable || detected?.delimiter !== undefined) && (
          <Setting
            label="Separator"
            value={options.delimiter ?? detected?.delimiter}
            choices={separators}
            onChange={(delimiter) => reread({ delimiter })}
          />
        )}
        {(rescuable || detected?.headerRow !== undefined) && (
          <Setting
            label="Header row"
            value={options.headerRow ?? detected?.headerRow}
            choices={headerRows}
            onChange={(headerRow) => reread({ headerRow })}
          />
        )}
        {(file.needsDateOrder || options.dateOrder) && (
          <Setting
            label="Date order"
            value={options.dateOrder}
            choices={dateOrders}
            onChange={(dateOrder) => set({ dateOrder })}
          />
        )}
        {(preview?.columns.some((column) => column.needsDecimalMark) || options.decimalMark) && (
          <Setting
            label="Decimal mark"
            value={options.decimalMark}
            choices={decimalMarks}
            onChange={(decimalMark) => set({ decimalMark })}
          />
        )}
      </div>
      {preview && (
        <ColumnTable
          columns={preview.columns}
          types={options.types ?? []}
          onTypesChange={(types) => set({ types })}
          {...key}
        />
      )}
    </div>
  );
}

type SettingProps<Value> = Readonly<{
  label: string;
  value: Value | undefined;
  choices: readonly Choice<Value>[];
  onChange: (value: Value) => void;
}>;

function Setting<Value extends string | number>({ label, value, choices, onChange }: SettingProps<Value>): ReactNode {
  // What was detected may be spelt otherwise, or be none of the usual choices.
  const listed =
    choices.find((choice) => choice.value === value) ??
    choices.find((choice) => String(choice.value).toLowerCase() === String(value).toLowerCase());
  return (
    <Field label={label}>
      {(id) => (
        <Select
          id={id}
          value={listed?.value}
          placeholder={value === undefined ? 'Choose' : String(value)}
          choices={choices}
          onChange={onChange}
        />
      )}
    </Field>
  );
}

type ChosenTypes = NonNullable<ReadOptions['types']>;
type ColumnTableProps = KeyProps &
  Readonly<{ columns: readonly PreviewColumn[]; types: ChosenTypes; onTypesChange: (types: ChosenTypes) => void }>;

const typeChoices = choicesOf(typeChoice.options);

function ColumnTable({
  columns,
  types,
  onTypesChange,
  keyColumns,
  canBeKey,
  onKeyChange,
}: ColumnTableProps): ReactNode {
  return (
    <table className={styles.columns} aria-label="Columns">
      <thead>
        <tr>
          <th>Column</th>
          <th>Type</th>
          <th>Key</th>
        </tr>
      </thead>
      <tbody>
        {columns.map(({ name, type }) => (
          <tr key={name}>
            <td title={name}>{name}</td>
            <td>
              <Select
                aria-label={`Type of ${name}`}
                value={types.find(({ column }) => column === name)?.type ?? typeChoice.safeParse(type.kind).data}
                placeholder={typeName(type)}
                choices={typeChoices}
                onChange={(chosen) =>
                  onTypesChange([...types.filter(({ column }) => column !== name), { column: name, type: chosen }])
                }
              />
            </td>
            <td>
              <input
                type="checkbox"
                aria-label={`Use ${name} as key`}
                title={canBeKey(name) ? undefined : 'A key must be in every file of this import.'}
                disabled={!canBeKey(name)}
                checked={keyColumns.includes(name)}
                onChange={({ target }) =>
                  onKeyChange(target.checked ? [...keyColumns, name] : keyColumns.filter((other) => other !== name))
                }
              />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
