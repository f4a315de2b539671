import type { ReactNode } from 'react';
import { Checkbox, choicesOf, Select, SelectField, type Choice } from '#renderer/ui/fields.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import { isNumeric, typeChoice, typeName } from '#shared/data-type.ts';
import { withRemembered, type DecimalMark, type PreviewColumn, type ReadOptions } from '#shared/features/import.ts';
import { dateReadingOf, withDateReading, type DateReading } from './date-reading.ts';
import styles from './import.module.css';
import type { PlannedFile } from './request/use-files.ts';
import { MoreOptions } from './more-options.tsx';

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

export const dateOrders: readonly Choice<'dmy' | 'mdy'>[] = [
  { value: 'dmy', label: 'Day first' },
  { value: 'mdy', label: 'Month first' },
];

const dateReadings: readonly Choice<DateReading>[] = [...dateOrders, { value: 'text', label: 'Leave as text' }];

export const decimalMarks: readonly Choice<DecimalMark>[] = [
  { value: '.', label: 'Point (1,234.5)' },
  { value: ',', label: 'Comma (1.234,5)' },
];

type KeyChoice = Readonly<{
  columns: readonly string[];
  allows: (column: string) => boolean;
  onChange: (key: string[]) => void;
}>;

type FileSettingsProps = Readonly<{
  file: PlannedFile;
  remembered: ReadOptions;
  /** Null where the key is chosen among a dataset's attributes instead. */
  keyChoice: KeyChoice | null;
  onChange: (options: ReadOptions) => void;
  /** For what no file can say by itself, and so may hold for other files too. */
  onAnswer: (optionsFor: (file: PlannedFile) => ReadOptions) => void;
}>;

export function FileSettings({ file, remembered, keyChoice, onChange, onAnswer }: FileSettingsProps): ReactNode {
  const { options, preview, failure } = file;
  const detected = preview?.settings;
  const set = (change: ReadOptions): void => onChange({ ...options, ...change });
  const numbersInDoubt = preview?.columns.some((column) => column.needsDecimalMark);
  const hasWrittenNumbers = detected?.format === 'csv' && preview?.columns.some(({ type }) => isNumeric(type));
  // These settings decide what the columns are, so types chosen for the old columns no longer apply.
  const reread = (change: ReadOptions): void => set({ ...change, types: undefined });
  // Text that cannot be read may only need other settings.
  const rescuable =
    !preview && failure !== null && !/\.(parquet|arrow|feather|xls[xmb]|ods|jsonl?|sqlite3?|duckdb)$/i.test(file.name);

  return (
    <>
      <div className={styles.options}>
        {(rescuable || detected?.encoding !== undefined) && (
          <Setting
            label="Encoding"
            isWide={preview?.encodings !== undefined}
            value={options.encoding ?? detected?.encoding}
            choices={
              preview?.encodings?.map(({ name, sample }) => ({ value: name, label: `${name}: ${sample}` })) ?? encodings
            }
            onChange={(encoding) => reread({ encoding })}
          />
        )}
        {(rescuable || detected?.format === 'csv') && (
          <Setting
            label="Separator"
            value={options.delimiter ?? detected?.delimiter}
            unset="None"
            choices={separators}
            onChange={(delimiter) => reread({ delimiter, widths: undefined })}
          />
        )}
        {(rescuable || detected?.headerRow !== undefined) && (
          <Setting
            label="Header row"
            value={options.headerRow ?? detected?.headerRow}
            choices={headerRows}
            onChange={(headerRow) => reread({ headerRow, headerRows: undefined })}
          />
        )}
        {(file.ambiguousDates.length > 0 ||
          options.dateOrder ||
          preview?.notes.some((note) => note.includes('--date-order'))) && (
          <Setting
            label="Date order"
            value={dateReadingOf(file) ?? remembered.dateOrder}
            unset={file.ambiguousDates.length > 0 ? 'Choose' : 'Detected'}
            choices={file.ambiguousDates.length > 0 ? dateReadings : dateOrders}
            // A file that has not been read yet is taken to be like this one.
            onChange={(reading) =>
              onAnswer((each) =>
                withDateReading(each.preview ? each : { ...each, ambiguousDates: file.ambiguousDates }, reading),
              )
            }
          />
        )}
        {(numbersInDoubt || hasWrittenNumbers || options.decimalMark) && (
          <Setting
            label="Decimal mark"
            value={options.decimalMark ?? remembered.decimalMark}
            unset={numbersInDoubt ? 'Choose' : 'Detected'}
            choices={decimalMarks}
            onChange={(decimalMark) => onAnswer((each) => ({ ...each.options, decimalMark }))}
          />
        )}
      </div>
      <MoreOptions options={withRemembered(options, remembered, true)} settings={detected} onChange={set} />
      {options.types?.some(({ type }) => type !== 'string') && (
        <Checkbox
          checked={options.allowMisfits ?? remembered.allowMisfits ?? false}
          onChange={(allowMisfits) => set({ allowMisfits })}
        >
          Read values that do not fit as null
        </Checkbox>
      )}
      {preview && (
        <ColumnTable
          columns={preview.columns}
          types={options.types ?? []}
          onTypesChange={(types) => set({ types })}
          keyChoice={keyChoice}
        />
      )}
    </>
  );
}

type SettingProps<Value> = Readonly<{
  label: string;
  value: Value | undefined;
  /** Shown while there is no value. */
  unset?: string;
  isWide?: boolean;
  choices: readonly Choice<Value>[];
  onChange: (value: Value) => void;
}>;

function Setting<Value extends string | number>({
  label,
  value,
  unset = 'Choose',
  isWide,
  choices,
  onChange,
}: SettingProps<Value>): ReactNode {
  // What was detected may be spelt otherwise, or be none of the usual choices.
  const listed =
    choices.find((choice) => choice.value === value) ??
    choices.find((choice) => String(choice.value).toLowerCase() === String(value).toLowerCase());
  return (
    <SelectField
      label={label}
      data-wide={isWide || undefined}
      value={listed?.value}
      placeholder={value === undefined ? unset : String(value)}
      choices={choices}
      onChange={onChange}
    />
  );
}

type ChosenTypes = NonNullable<ReadOptions['types']>;
type ColumnTableProps = Readonly<{
  keyChoice: KeyChoice | null;
  columns: readonly PreviewColumn[];
  types: ChosenTypes;
  onTypesChange: (types: ChosenTypes) => void;
}>;

const typeChoices = choicesOf(typeChoice.options);

function ColumnTable({ columns, types, onTypesChange, keyChoice }: ColumnTableProps): ReactNode {
  return (
    <table className={styles.columns} aria-label="Columns">
      <thead>
        <tr>
          <th>Column</th>
          <th>Type</th>
          {keyChoice && <th>Key</th>}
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
            {keyChoice && (
              <td>
                <input
                  type="checkbox"
                  aria-label={`Use ${name} as key`}
                  title={keyChoice.allows(name) ? undefined : 'A key must be in every file of this import.'}
                  disabled={!keyChoice.allows(name)}
                  checked={keyChoice.columns.includes(name)}
                  onChange={() => keyChoice.onChange(toggled(keyChoice.columns, name))}
                />
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
