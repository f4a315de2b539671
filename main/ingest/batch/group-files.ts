import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { ReadOptions, ReadSettings } from '#shared/features/import.ts';
import { CELL_READERS } from '#main/ingest/formats/cell-readers.ts';
import { formatOf } from '#main/ingest/formats/detect.ts';
import { verifyPageChecksums } from '#main/ingest/formats/parquet/page-checksums.ts';
import { CellWriter, type CellSource } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import type { Cell } from '#main/ingest/grid/row.ts';
import { hashOfBytes, HEAD_BYTES, isGzip, stampOf } from '#main/ingest/source/source-file.ts';
import { hintsFor } from '#main/ingest/types/settle.ts';
import { conventionsOf } from './conventions.ts';

/** Up to these sizes, a worker and the queries for a file of its own cost more than the file does. */
const SMALL_TEXT_BYTES = 2_000_000;
const SMALL_PARQUET_BYTES = 8_000_000;
const FLUSH_LENGTH = 1_000_000;

class HeldCells extends CellWriter {
  readonly path = '';
  readonly rows: (readonly (Cell | undefined)[])[] = [];
  readonly #ends: number[] = [];

  protected afterLine(cells: readonly (Cell | undefined)[]): void {
    // A workbook can unpack to far more than its size.
    if (this.length > 4 * SMALL_TEXT_BYTES) throw new Error('The file is not small.');
    this.#ends.push(this.filled);
    this.rows.push(cells);
  }

  /** The lines as Latin-1, a character for each byte, with the numbers of the member and the record before each. */
  numbered(member: number): string {
    const text = this.buffer.toString('latin1', 0, this.filled);
    return this.#ends.map((end, index) => `${member},${index + 1},${text.slice(this.#ends[index - 1], end)}`).join('');
  }

  [Symbol.dispose](): void {}
}

type SmallFile = Readonly<{ key: string; file: GroupedFile; table?: CellTable; cells?: HeldCells }>;

export type GroupTask = Readonly<{
  files: readonly Readonly<{ index: number; path: string; name: string; sheet?: string }>[];
  options: ReadOptions;
  folder: string;
}>;

type GroupedFile = Readonly<{
  index: number;
  size: number;
  hash: string;
  stamp: string;
  settings: ReadSettings;
  notes: readonly string[];
  text?: Pick<CellSource, 'rowCount' | 'lines'>;
}>;

/** Files that can be read as one. The cells of text files have been written out together, as `table`. */
export type FileGroup = { readonly files: GroupedFile[]; table?: CellTable };

type OpenGroup = FileGroup & { readonly key: string; readonly path: string; pending: string };

/** Groups small files with the neighbours that are like them. Any other file, and any with a fault, is left to be read alone. */
export async function groupFiles(task: GroupTask, onProgress: (fraction: number) => void): Promise<FileGroup[]> {
  const groups: OpenGroup[] = [];
  let last: OpenGroup | undefined;
  for (const [done, given] of task.files.entries()) {
    onProgress(done / task.files.length);
    // Reading it alone names the cause.
    const small = await readSmall(given, { ...task.options, sheet: given.sheet ?? task.options.sheet }).catch(
      () => undefined,
    );
    if (last && last.key !== small?.key) {
      flush(last);
      last = undefined;
    }
    if (small === undefined) continue;
    if (!last)
      groups.push(
        (last = { key: small.key, path: join(task.folder, `cells-${given.index}.csv`), pending: '', files: [] }),
      );
    addCells(last, small);
    last.files.push(small.file);
  }
  if (last) flush(last);
  return groups.map(({ files, table }) => ({ files, table }));
}

async function readSmall(
  { index, path, name }: GroupTask['files'][number],
  options: ReadOptions,
): Promise<SmallFile | undefined> {
  const stats = statSync(path, { bigint: true });
  if (!stats.isFile() || stats.size === 0n || stats.size > SMALL_PARQUET_BYTES) return undefined;
  const stored = readFileSync(path);
  const isPacked = isGzip({ head: stored });
  const bytes = isPacked ? gunzipSync(stored, { maxOutputLength: SMALL_TEXT_BYTES }) : stored;
  const format = formatOf(name, bytes.subarray(0, HEAD_BYTES));
  const size = bytes.length;
  const file = { index, size: stored.length, hash: hashOfBytes(stored), stamp: stampOf(stats) };
  if (options.missing?.length) return undefined;
  if (format === 'parquet' && !isPacked) {
    const key = (await import('./small-parquet.ts')).parquetKey(bytes);
    await verifyPageChecksums((from, to) => bytes.subarray(from, to), size);
    return key === undefined ? undefined : { key, file: { ...file, settings: { format }, notes: [] } };
  }
  if (size > SMALL_TEXT_BYTES || (format !== 'csv' && format !== 'json' && format !== 'jsonl' && format !== 'xlsx'))
    return undefined;
  let cells = new HeldCells();
  const read = await CELL_READERS[format]();
  const table = await read({ path, size, bytes, options, preview: false }, () => (cells = new HeldCells()));
  const { headers, settings, notes, source } = table;
  const conventions = conventionsOf(cells.rows, table, hintsFor(options, settings));
  const columns = conventions.map(({ isText, isOpen, decimalMark }, column) => ({
    ...table.columns?.[column],
    ...(isText && { families: [] }),
    // It differs from one workbook to the next, and has had its say unless the question is open.
    typedMarks: isOpen && table.columns?.[column]?.typedMarks,
    decimalMark,
  }));
  const plans = columns.map((plan) => ({ ...plan, decimalMark: undefined }));
  return {
    key: JSON.stringify([format, settings.delimiter, headers, plans, conventions.map(({ key }) => key)]),
    file: { ...file, settings, notes, text: { rowCount: source.rowCount, lines: source.lines } },
    table: { ...table, columns, notes: [] },
    cells,
  };
}

function addCells(group: OpenGroup, { cells, table }: SmallFile): void {
  if (table === undefined || cells === undefined) return;
  group.pending += cells.numbered(group.files.length);
  const { ragged = false, maxLineBytes = 0, rowCount = 0 } = group.table?.source ?? {};
  const source: CellSource = {
    ...table.source,
    path: group.path,
    numbered: true,
    lines: undefined,
    ragged: ragged || table.source.ragged,
    maxLineBytes: Math.max(maxLineBytes, table.source.maxLineBytes),
    rowCount: rowCount + cells.rowCount,
  };
  const columns = table.columns?.map((plan, column) => ({
    ...plan,
    decimalMark: plan.decimalMark ?? group.table?.columns?.[column]?.decimalMark,
  }));
  group.table = { ...table, source, columns };
  if (group.pending.length >= FLUSH_LENGTH) flush(group);
}

function flush(group: OpenGroup): void {
  if (group.table) appendFileSync(group.path, group.pending, 'latin1');
  group.pending = '';
}
