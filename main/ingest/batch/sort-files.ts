import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { ReadOptions, ReadSettings } from '#shared/features/import.ts';
import {
  DELIMITED,
  formatOf,
  JSON_FILE,
  JSON_LINES,
  PARQUET,
  WORKBOOK,
  type Format,
} from '#main/ingest/formats/detect.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { hashOfBytes, HEAD_BYTES, isGzip, stampOf } from '#main/ingest/source/source-file.ts';
import type { CellSource } from '#main/ingest/grid/cell-file.ts';
import type { ColumnPlan } from '#main/ingest/types/column-plan.ts';
import { readSmallCsv, readSmallJson, type SmallText } from './small-text.ts';

/** Up to these sizes, a worker and the queries for a file of its own cost more than the file does. */
const SMALL_TEXT_BYTES = 2_000_000;
const SMALL_PARQUET_BYTES = 8_000_000;
/** Once there are this many groups, a file joins an earlier one of its kind, although that changes the rows' order. */
const MAX_BATCHES_IN_ORDER = 32;
const FLUSH_LENGTH = 1_000_000;

const TEXT_READERS = new Map<Format, (request: ReadRequest) => Promise<SmallText | undefined> | SmallText | undefined>([
  [DELIMITED, readSmallCsv],
  [JSON_FILE, (request) => readSmallJson(request, 'json')],
  [JSON_LINES, (request) => readSmallJson(request, 'jsonl')],
  [WORKBOOK, async (request) => (await import('./small-workbook.ts')).readSmallWorkbook(request)],
]);

export type SortTask = Readonly<{
  files: readonly Readonly<{ index: number; path: string; name: string }>[];
  options: ReadOptions;
  folder: string;
}>;

type SortedFile = Readonly<{
  index: number;
  size: number;
  hash: string;
  stamp: string;
  settings: ReadSettings;
  notes: readonly string[];
  text?: Pick<CellSource, 'rowCount' | 'lines'>;
}>;

/** Files that can be read as one. The cells of text files have been written out together. */
export type FileGroup = {
  readonly files: SortedFile[];
  readonly headers: readonly string[];
  readonly columns?: readonly ColumnPlan[];
  cells?: CellSource;
  /** Set where a file has proved it, for columns that do not show it themselves. */
  decimalMark?: '.';
};

type OpenGroup = FileGroup & { readonly key: string; readonly path: string; pending: string };

/** Sorts the small files into groups. Any other file, and any that has a fault, is left to be read alone. */
export async function sortFiles(task: SortTask, onProgress: (fraction: number) => void): Promise<FileGroup[]> {
  const groups: OpenGroup[] = [];
  const latest = new Map<string, OpenGroup>();
  let last: OpenGroup | undefined;
  for (const [done, given] of task.files.entries()) {
    onProgress(done / task.files.length);
    // Reading it alone names the cause.
    const small = await readSmall(given, task.options).catch(() => undefined);
    const previous = last;
    last = undefined;
    if (small === undefined) continue;
    const { key, file, held } = small;
    last = previous?.key === key ? previous : groups.length < MAX_BATCHES_IN_ORDER ? undefined : latest.get(key);
    if (last === undefined) {
      last = {
        key,
        path: join(task.folder, `cells-${file.index}.csv`),
        pending: '',
        files: [],
        headers: held?.table.headers ?? [],
        columns: held?.columns,
      };
      groups.push(last);
      latest.set(key, last);
    }
    if (held) addCells(last, held);
    if (held?.lendsPoint) last.decimalMark = '.';
    last.files.push(file);
  }
  for (const group of groups) if (group.cells) flush(group);
  return groups.map(({ key: _key, path: _path, pending: _pending, ...group }) => group);
}

async function readSmall(
  { index, path, name }: SortTask['files'][number],
  options: ReadOptions,
): Promise<Readonly<{ key: string; file: SortedFile; held?: SmallText }> | undefined> {
  const stats = statSync(path, { bigint: true });
  if (!stats.isFile() || stats.size === 0n || stats.size > SMALL_PARQUET_BYTES) return undefined;
  const stored = readFileSync(path);
  const isPacked = isGzip({ head: stored });
  const bytes = isPacked ? gunzipSync(stored, { maxOutputLength: SMALL_TEXT_BYTES }) : stored;
  const format = formatOf(name, bytes.subarray(0, HEAD_BYTES));
  const size = bytes.length;
  const file = { index, size: stored.length, hash: hashOfBytes(stored), stamp: stampOf(stats) };
  if (format === PARQUET && !isPacked) {
    const key = (await import('./small-parquet.ts')).parquetKey(bytes);
    return key === undefined ? undefined : { key, file: { ...file, settings: { format: 'parquet' }, notes: [] } };
  }
  if (size > SMALL_TEXT_BYTES) return undefined;
  const request = { path, size, bytes, options, preview: false };
  const held = await TEXT_READERS.get(format)?.(request);
  if (held === undefined) return undefined;
  const { notes, source } = held.table;
  const text = { rowCount: source.rowCount, lines: source.lines };
  return { key: held.key, held, file: { ...file, settings: held.settings, notes, text } };
}

function addCells(group: OpenGroup, { lines, table: { source } }: SmallText): void {
  const member = group.files.length;
  // Joined at once, the lines let go of the many pieces that they were built from.
  group.pending += lines.map((line, index) => `${member},${index + 1},${line}\n`).join('');
  if (group.pending.length >= FLUSH_LENGTH) flush(group);
  const { ragged = false, maxLineBytes = 0, rowCount = 0 } = group.cells ?? {};
  group.cells = {
    ...source,
    path: group.path,
    numbered: true,
    lines: undefined,
    ragged: ragged || source.ragged,
    maxLineBytes: Math.max(maxLineBytes, source.maxLineBytes),
    rowCount: rowCount + lines.length,
  };
}

function flush(group: OpenGroup): void {
  appendFileSync(group.path, group.pending);
  group.pending = '';
}
