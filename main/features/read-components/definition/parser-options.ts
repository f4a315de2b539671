import type { FileFormat, ReadOptions } from '#shared/features/import.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';

export type Parser = Readonly<{
  /** What every file must be; anything, if absent. */
  formats?: readonly FileFormat[];
  /** The YAML says that the files have a header, without saying where. */
  needsHeader?: boolean;
  options: ReadOptions;
}>;

const FORMATS = {
  auto: undefined,
  csv: ['csv'],
  json: ['json', 'jsonl'],
  parquet: ['parquet'],
  excel: ['xlsx'],
} as const;
const NAMES = Object.keys(FORMATS) as (keyof typeof FORMATS)[];

export function readParser(value: YamlValue | undefined): Parser {
  if (!value?.isMap) return { formats: FORMATS[value?.choice(...NAMES) ?? 'auto'], options: {} };
  value.fields(...NAMES);
  const [chosen, second] = value.entries();
  if (second) throw second.error('A component has one parser.', 'With "auto", each file is read as what it is.');
  if (chosen === undefined) return { options: {} };
  const given = chosen.fields(
    'has_header',
    'header_row',
    'delimiter',
    'encoding',
    'sheet',
    'date_order',
    'decimal_mark',
    'date_format',
    'timestamp_format',
  );
  const hasHeader = given.has_header?.flag();
  return {
    formats: FORMATS[chosen.name as keyof typeof FORMATS],
    needsHeader: hasHeader,
    options: {
      headerRow: given.header_row?.count() ?? (hasHeader === false ? 0 : undefined),
      delimiter: given.delimiter?.text() || undefined,
      encoding: given.encoding?.text() || undefined,
      sheet: given.sheet?.text(),
      dateOrder:
        given.date_order?.choice('dmy', 'mdy') ?? orderOf(given.date_format) ?? orderOf(given.timestamp_format),
      decimalMark: given.decimal_mark?.choice('.', ','),
    },
  };
}

/** Spellings of dates are found from the values. All that a format can add is whether the day or the month is first. */
function orderOf(format: YamlValue | undefined): ReadOptions['dateOrder'] {
  const first = /%-?([deYym])/.exec(format?.text() ?? '')?.[1];
  return first === 'm' ? 'mdy' : first === 'd' || first === 'e' ? 'dmy' : undefined;
}
