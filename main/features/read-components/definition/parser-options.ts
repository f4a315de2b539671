import { readOptions, SPREADSHEET_FORMATS, type FileFormat, type ReadOptions } from '#shared/features/import.ts';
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
  excel: SPREADSHEET_FORMATS,
  xml: ['xml'],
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
    'header_rows',
    'last_row',
    'first_column',
    'last_column',
    'skip_rows',
    'keep_rows',
    'missing',
    'years_from',
    'records',
    'all_sheets',
    'table',
    'widths',
    'delimiter',
    'encoding',
    'sheet',
    'date_order',
    'decimal_mark',
    'date_format',
    'timestamp_format',
  );
  const hasHeader = given.has_header?.flag();
  const counts = (list: YamlValue | undefined): number[] | undefined => list?.items().map((item) => item.count());
  const sheets = given.sheet?.texts() ?? [];
  const parser = {
    formats: FORMATS[chosen.name as keyof typeof FORMATS],
    needsHeader: hasHeader,
    options: {
      headerRow: given.header_row?.count() ?? (hasHeader === false ? 0 : undefined),
      delimiter: given.delimiter?.text() || undefined,
      encoding: given.encoding?.text() || undefined,
      sheet: sheets.length === 1 ? sheets[0] : undefined,
      dateOrder:
        given.date_order?.choice('dmy', 'mdy') ?? orderOf(given.date_format) ?? orderOf(given.timestamp_format),
      decimalMark: given.decimal_mark?.choice('.', ','),
      headerRows: given.header_rows?.count(),
      lastRow: given.last_row?.count(),
      firstColumn: given.first_column?.count(),
      lastColumn: given.last_column?.count(),
      skipRows: counts(given.skip_rows),
      keepRows: counts(given.keep_rows),
      missing: given.missing?.texts(),
      yearsFrom: given.years_from?.count(),
      records: given.records?.text(),
      sheets: given.all_sheets?.flag() ? ('all' as const) : sheets.length > 1 ? sheets : undefined,
      table: given.table?.text(),
      widths: counts(given.widths),
    },
  };
  const [issue] = readOptions.safeParse(parser.options).error?.issues ?? [];
  if (issue)
    throw chosen.error(
      `${String(issue.path[0]).replace(/[A-Z]/, '_$&').toLowerCase()} is out of range.`,
      `${issue.message}.`,
    );
  return parser;
}

/** Spellings of dates are found from the values. All that a format can add is whether the day or the month is first. */
function orderOf(format: YamlValue | undefined): ReadOptions['dateOrder'] {
  const first = /%-?([deYym])/.exec(format?.text() ?? '')?.[1];
  return first === 'm' ? 'mdy' : first === 'd' || first === 'e' ? 'dmy' : undefined;
}
