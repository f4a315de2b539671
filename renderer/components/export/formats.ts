import type { ExportFormat } from '#shared/view.ts';

export const formatLabels: Readonly<Record<ExportFormat, string>> = {
  csv: 'CSV',
  tsv: 'TSV',
  jsonl: 'JSON Lines',
  parquet: 'Parquet',
  xlsx: 'Excel workbook',
};

export function fileStem(name: string): string {
  return name.replace(/\.(csv|tsv|txt|jsonl?|parquet|xlsx)$/i, '').replace(/[\\/:*?"<>|]/g, '_');
}
