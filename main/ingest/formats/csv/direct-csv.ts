import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CellFile } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import type { Layout } from '#main/ingest/layout/layout.ts';
import { describeLayout } from '#main/ingest/layout/table-builder.ts';
import type { PrepareTask } from '#main/ingest/reader.ts';
import { byteChunks, openText, type TextFile } from '#main/ingest/source/text-file.ts';
import { copyRecords } from './csv-cells.ts';
import { sniff, type Sniffed } from './dialect.ts';
import { hasGapBetweenRecords, IrregularBytes } from './irregular-bytes.ts';

const DIRECT_LINE_BYTES = 2_000_000;

/** `unconfirmed` is set where the source is the file's own text, whose rows have yet to be shown to be all records. */
export type PreparedCsv = CellTable & Readonly<{ unconfirmed?: Layout }>;

/** The engine reads a regular file several times faster than it can be copied, so only other files are. */
export async function prepareCsv(task: PrepareTask, onProgress: (fraction: number) => void): Promise<PreparedCsv> {
  let irregular = new IrregularBytes();
  const text = await openText(task, (bytes) => irregular.search(bytes));
  const sniffed = sniff(text, task.options);
  const regular = regularStart(task, sniffed);
  if (regular) {
    if (!text.isUtf8) irregular = new IrregularBytes();
    const utf8 = text.isUtf8 ? task : recode(text, join(task.folder, 'utf8.csv'), irregular, onProgress);
    if (!irregular.found && !(irregular.hasEmptyLine && hasGapBetweenRecords(byteChunks(utf8), regular.delimiter))) {
      const { layout, delimiter, width } = regular;
      const skip = layout.header.length;
      const { notes, settings, ...described } = describeLayout(layout, 'line', task);
      const lines = {
        file: { path: task.path, size: task.size, options: task.options, preview: false as const },
        delimiter,
        skip,
      };
      return {
        ...described,
        source: {
          path: utf8.path,
          delimiter,
          quote: '"',
          skip,
          width,
          ragged: false,
          maxLineBytes: DIRECT_LINE_BYTES,
          lines,
        },
        settings: { format: 'csv', encoding: text.encoding, delimiter, ...settings },
        notes: [...notes, ...text.notes()],
        unconfirmed: layout,
      };
    }
  }
  return copyRecords(task, text, sniffed, () => new CellFile(join(task.folder, 'cells.csv')), onProgress);
}

/** For a file that starts with its header or its first record, and has nothing else among its first rows. */
function regularStart(
  { options: { lastRow, skipRows = [], keepRows = [] } }: PrepareTask,
  { dialect: { delimiter, spaced, backslashes, aligned }, layout }: Sniffed,
): Readonly<{ layout: Layout; delimiter: string; width: number }> | undefined {
  if (layout === undefined || delimiter?.length !== 1 || spaced || backslashes || aligned) return undefined;
  const first = layout.header[0] ?? layout.sample[0];
  const width = first?.cells.length ?? 0;
  const hasChoices = lastRow !== undefined || skipRows.length + keepRows.length > 0;
  // The engine counts the lines that it skips in its own way, which is ours only for a header on the first line.
  const isRegular =
    first?.line === 1 && layout.roles.size <= 1 && layout.sample.every(({ cells }) => cells.length === width);
  return isRegular && width > 1 && !hasChoices ? { layout, delimiter, width } : undefined;
}

function recode(
  text: TextFile,
  path: string,
  irregular: IrregularBytes,
  onProgress: (fraction: number) => void,
): Readonly<{ path: string; size: number }> {
  let size = 0;
  writeFileSync(path, '');
  for (const chunk of text.chunks(onProgress)) {
    const bytes = Buffer.from(chunk);
    irregular.search(bytes);
    appendFileSync(path, bytes);
    size += bytes.length;
  }
  return { path, size };
}
