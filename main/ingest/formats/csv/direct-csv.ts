import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CellFile } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import type { Layout } from '#main/ingest/layout/layout.ts';
import { describeLayout } from '#main/ingest/layout/table-builder.ts';
import type { PrepareTask } from '#main/ingest/reader.ts';
import { openText, type TextFile } from '#main/ingest/source/text-file.ts';
import { copyRecords } from './csv-cells.ts';
import { sniff, type Sniffed } from './dialect.ts';

const DIRECT_LINE_BYTES = 2_000_000;

/** `unconfirmed` is set where the source is the file's own text, whose rows have yet to be shown to be all records. */
export type PreparedCsv = CellTable & Readonly<{ unconfirmed?: Layout }>;

/** The engine reads a regular file several times faster than it can be copied, so only other files are. */
export async function prepareCsv(task: PrepareTask, onProgress: (fraction: number) => void): Promise<PreparedCsv> {
  const text = await openText(task);
  const sniffed = sniff(text, task.options);
  const regular = regularStart(task, sniffed);
  if (!regular) return copyRecords(task, text, sniffed, () => new CellFile(join(task.folder, 'cells.csv')), onProgress);
  const path = text.isUtf8 ? task.path : recode(text, join(task.folder, 'utf8.csv'), onProgress);
  const { layout, delimiter, width } = regular;
  const skip = layout.header.length;
  const { notes, settings, ...described } = describeLayout(layout, 'line', task);
  const file = { path: task.path, size: task.size, options: task.options, preview: false as const };
  const lines = { file, delimiter, skip };
  return {
    ...described,
    source: { path, delimiter, quote: '"', skip, width, ragged: false, maxLineBytes: DIRECT_LINE_BYTES, lines },
    settings: { format: 'csv', encoding: text.encoding, delimiter, ...settings },
    notes: [...notes, ...text.notes()],
    unconfirmed: layout,
  };
}

/** For a file that starts with its header or its first record, and has nothing else among its first rows. */
function regularStart(
  { options: { lastRow, skipRows = [], keepRows = [] } }: PrepareTask,
  { dialect: { delimiter, spaced, backslashes, aligned }, layout }: Sniffed,
): Readonly<{ layout: Layout; delimiter: string; width: number }> | undefined {
  if (layout === undefined || delimiter?.length !== 1 || spaced || backslashes || aligned) return undefined;
  const first = layout.header[0] ?? layout.sample[0];
  const width = first?.cells.length ?? 0;
  const hasChoices = (lastRow ?? layout.columns) !== undefined || skipRows.length + keepRows.length > 0;
  // The engine counts the lines that it skips in its own way, which is ours only for a header on the first line.
  const isRegular =
    first?.line === 1 && layout.roles.size <= 1 && layout.sample.every(({ cells }) => cells.length === width);
  return isRegular && width > 1 && !hasChoices ? { layout, delimiter, width } : undefined;
}

function recode(text: TextFile, path: string, onProgress: (fraction: number) => void): string {
  writeFileSync(path, '');
  for (const chunk of text.chunks(onProgress)) appendFileSync(path, chunk);
  return path;
}
