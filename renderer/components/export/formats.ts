import { formatOfPath, type ExportDefinition } from '#shared/features/export.ts';
import type { ExportFormat } from '#shared/view.ts';

/** An export as it is being set up. Its path is empty unless it is to be saved. */
export type Draft = ExportDefinition & Readonly<{ format: ExportFormat }>;

export type FormatChoice = Readonly<{ label: string; format: ExportFormat; isForExcel: boolean }>;

export const formatChoices: readonly FormatChoice[] = [
  { label: 'CSV', format: 'csv', isForExcel: false },
  { label: 'CSV for Excel', format: 'csv', isForExcel: true },
  { label: 'TSV', format: 'tsv', isForExcel: false },
  { label: 'JSON Lines', format: 'jsonl', isForExcel: false },
  { label: 'Parquet', format: 'parquet', isForExcel: false },
  { label: 'Excel workbook', format: 'xlsx', isForExcel: false },
];

export function fileStem(name: string): string {
  return name.replace(/\.(csv|tsv|txt|jsonl?|parquet|xlsx)$/i, '').replace(/[\\/:*?"<>|]/g, '_');
}

/** Drops the options of the earlier format, and changes the file's extension. */
export function withFormat(draft: Draft, format: ExportFormat): Draft {
  if (format === draft.format) return draft;
  const { name, tables, limit, dated, manifest, path } = draft;
  return {
    name,
    tables,
    limit,
    dated,
    manifest,
    format,
    path: formatOfPath(path) ? path.replace(/\w+$/, format) : path,
  };
}

/** Where people write 1,5 Excel expects that in a CSV file, and semicolons between the cells. */
export function chooseFormat(draft: Draft, { format, isForExcel }: FormatChoice): Draft {
  const hasDecimalComma = isForExcel && (1.5).toLocaleString().includes(',');
  return {
    ...withFormat(draft, format),
    bom: isForExcel,
    delimiter: hasDecimalComma ? ';' : undefined,
    decimalMark: hasDecimalComma ? ',' : undefined,
  };
}
