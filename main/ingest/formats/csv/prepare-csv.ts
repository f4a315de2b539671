import { appendFileSync, closeSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkColumnCount } from '#main/ingest/problems/limits.ts';
import { Tally } from '#main/ingest/problems/wording.ts';
import type { PrepareTask, ReadRequest } from '#main/ingest/reader.ts';
import { openText, type TextFile } from '#main/ingest/source/text-file.ts';
import { CellFile, type CellWriter } from '#main/ingest/grid/cell-file.ts';
import { filledCount, span } from '#main/ingest/grid/row.ts';
import { describeLayout, isSparse, isTotal, TableBuilder, type TextTable } from '#main/ingest/layout/table-builder.ts';
import { sniff, type Sniffed } from './dialect.ts';
import { PartedQuotes } from './parted-quotes.ts';
import { readRecords } from './records.ts';

const TAIL_BYTES = 64 * 1024;
const DIRECT_LINE_BYTES = 2_000_000;

export type CsvTask = PrepareTask &
  Readonly<{
    /** Whether the engine may be sent to the file itself, if its start and end look regular. */
    allowDirect: boolean;
  }>;

export type PreparedCsv = Readonly<{ table: TextTable; direct: boolean; encoding: string; delimiter?: string }>;

/** Bytes that the engine can read. */
type Utf8File = Readonly<{ path: string; size: number }>;

/** Works out how a delimited file is written and, unless the engine can read it as it is, writes a regular copy. */
export function prepareCsv(task: CsvTask, onProgress: (fraction: number) => void): PreparedCsv {
  let partedQuotes = new PartedQuotes();
  const text = openText(task, (bytes) => partedQuotes.search(bytes));
  const sniffed = sniff(text, task.options);
  const asUtf8 = (): Utf8File | undefined => {
    if (!text.isUtf8) partedQuotes = new PartedQuotes();
    const file = text.isUtf8 ? task : recode(text, join(task.folder, 'utf8.csv'), partedQuotes, onProgress);
    return partedQuotes.found ? undefined : file;
  };
  const direct = task.allowDirect ? directTable(task, sniffed, asUtf8) : undefined;
  return {
    table: direct
      ? { ...direct, notes: [...direct.notes, ...text.notes()] }
      : regularCopy(task, text, sniffed, onProgress),
    direct: direct !== undefined,
    encoding: text.encoding,
    delimiter: sniffed.dialect.delimiter,
  };
}

/** Several times quicker than a regular copy, which takes each record apart. */
function recode(
  text: TextFile,
  path: string,
  partedQuotes: PartedQuotes,
  onProgress: (fraction: number) => void,
): Utf8File {
  let size = 0;
  writeFileSync(path, '');
  for (const chunk of text.chunks(onProgress)) {
    const bytes = Buffer.from(chunk);
    partedQuotes.search(bytes);
    appendFileSync(path, bytes);
    size += bytes.length;
  }
  return { path, size };
}

function directTable(
  task: CsvTask,
  { dialect, layout }: Sniffed,
  asUtf8: () => Utf8File | undefined,
): TextTable | undefined {
  const { delimiter, spaced, backslashes } = dialect;
  const first = layout?.header ?? layout?.body[0];
  if (layout === undefined || first === undefined || delimiter?.length !== 1 || spaced || backslashes) return undefined;
  const width = first.cells.length;
  checkColumnCount(span(first));
  // The engine counts the lines that it skips in its own way, which is ours only for a header on the first line.
  if (first.line > 1 || width < 2 || !layout.body.every(({ cells }) => cells.length === width)) return undefined;
  const file = asUtf8();
  if (file === undefined || !endsWithRecord(file, delimiter, filledCount(first))) return undefined;
  const skip = layout.header ? 1 : 0;
  return {
    source: {
      path: file.path,
      delimiter,
      quote: '"',
      skip,
      width,
      ragged: false,
      maxLineBytes: DIRECT_LINE_BYTES,
      lines: { file: { path: task.path, size: task.size, options: task.options, preview: false }, delimiter, skip },
    },
    ...describeLayout(layout, 'line', task),
  };
}

/** False when the last line may be a remark or a total, which the engine would take for a record and say nothing. */
function endsWithRecord({ path, size }: Utf8File, delimiter: string, fullWidth: number): boolean {
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  const file = openSync(path, 'r');
  try {
    readSync(file, tail, { position: size - tail.length });
  } finally {
    closeSync(file);
  }
  const line =
    tail
      .toString()
      .split(/[\r\n]/)
      .findLast(Boolean) ?? '';
  const row = { line: 0, cells: line.replaceAll('"', '').split(delimiter) };
  return !isSparse(filledCount(row), fullWidth) && !isTotal(row);
}

function regularCopy(
  task: CsvTask,
  text: TextFile,
  sniffed: Sniffed,
  onProgress: (fraction: number) => void,
): TextTable {
  using file = new CellFile(join(task.folder, 'cells.csv'));
  return copyRecords(file, task, text, sniffed, onProgress);
}

export function copyRecords(
  file: CellWriter,
  request: ReadRequest,
  text: TextFile,
  sniffed: Sniffed,
  onProgress?: (fraction: number) => void,
): TextTable {
  const builder = new TableBuilder(file, request, 'line');
  const strays = new Tally();
  let openEnded = false;
  for (const record of readRecords(text.chunks(onProgress), sniffed.dialect)) {
    if (sniffed.hasSeparatorLine && record.line === 1) continue;
    if (record.strayQuote) strays.add(record.line);
    openEnded = record.openEnded;
    builder.add(record);
    if (builder.hasEnough) break;
  }
  const table = builder.finish(openEnded);
  const notes = [...table.notes, ...strays.notes('line', 'Kept stray quotes as text'), ...text.notes()];
  return { ...table, notes };
}
