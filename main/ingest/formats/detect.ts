import { extname } from 'node:path';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import type { FileFormat } from '#shared/features/import.ts';
import { wideEncoding } from '#main/ingest/source/wide-encoding.ts';

export type Format = Readonly<{
  id: FileFormat;
  /** As in "it is not …". */
  label: string;
  /** What the start alone shows, where other formats share it. */
  container?: string;
  extensions: readonly string[];
  /** How such a file starts, read as Latin-1. Delimited text has no mark of its own. */
  start?: RegExp;
  /** Whether every file of the format has that start. */
  binary: boolean;
}>;

const JSON_START = /^(?:\xEF\xBB\xBF)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:/;

export const DELIMITED: Format = {
  id: 'csv',
  label: 'delimited text',
  extensions: ['.csv', '.tsv', '.tab', '.psv'],
  binary: false,
};

export const PARQUET: Format = {
  id: 'parquet',
  label: 'a Parquet file',
  extensions: ['.parquet', '.parq', '.pq'],
  start: /^PAR[1E][^ -~\t\r\n]|^PAR[1E]$/,
  binary: true,
};

export const WORKBOOK: Format = {
  id: 'xlsx',
  label: 'an Excel workbook',
  container: 'a zip archive',
  extensions: ['.xlsx', '.xlsm'],
  start: /^PK\p{Cc}{2}/u,
  binary: true,
};

export const JSON_FILE: Format = {
  id: 'json',
  label: 'JSON',
  extensions: ['.json', '.geojson'],
  start: JSON_START,
  binary: false,
};

export const JSON_LINES: Format = {
  id: 'jsonl',
  label: 'JSON Lines',
  extensions: ['.jsonl', '.ndjson'],
  start: JSON_START,
  binary: false,
};

/** Adding a format takes its reader and an entry here. */
const FORMATS: readonly Format[] = [DELIMITED, PARQUET, WORKBOOK, JSON_FILE, JSON_LINES];

/** Files that people bring by mistake. The first that matches names the file. */
const OTHER_KINDS: readonly (readonly [start: RegExp, label: string, hint?: string])[] = [
  [/^%PDF-/, 'a PDF document'],
  [/^\xD0\xCF\p{Cc}\xE0/u, 'an old or password-protected Office file', 'Save it as .xlsx with no password, or as CSV.'],
  [/^(?:\x89PNG|\xFF\xD8\xFF|GIF8[79]a)/, 'an image'],
  [/^SQLite format 3/, 'a SQLite database', 'Export a table from it as CSV.'],
  [/^(?:BZh\d1AY|\xFD7zXZ|7z\xBC\xAF|\(\xB5\/\xFD|Rar!\p{Cc}|[^]{257}ustar\W)/u, 'an archive', 'Unpack it first.'],
  [/^(?:\xEF\xBB\xBF)?\s*<(?:!doctype html|html)/i, 'a web page', 'A download may have failed.'],
  [/^(?:\xEF\xBB\xBF)?\s*<\?xml/, 'an XML document'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer', 'Run git lfs pull to fetch its contents.'],
];

/** The format that a file's name promises, if its first bytes agree; with no telling name, the one that they show. */
export function formatOf(name: string, head: Buffer): Format {
  const start = head.toString('latin1');
  const extension = extname(name.replace(/\.gz(?:ip)?$/i, '')).toLowerCase();
  const named = FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (named?.start?.test(start)) return named;
  const shown = FORMATS.find((format) => format.start?.test(start));
  if (shown && named === undefined) return shown;
  if (shown) {
    const rename = `If it is ${shown.label}, rename it to end in ${shown.extensions[0]}.`;
    throw new FileProblem(`it is ${shown.container ?? shown.label}, not ${named?.label}`, rename);
  }
  const [, label, hint] = OTHER_KINDS.find(([pattern]) => pattern.test(start)) ?? [];
  if (label) throw new FileProblem(`it is ${label}, not ${named?.label ?? 'a table'}`, hint);
  const binary = isBinary(head);
  if (named?.binary) {
    throw new FileProblem(
      `it is ${binary ? 'some other kind of data' : 'text'}, not ${named.label}`,
      'Check its extension.',
    );
  }
  if (binary) throw new FileProblem('it holds binary data, not text');
  return named ?? DELIMITED;
}

/** Text has few control characters besides white space, escapes, separators and the zeros that pad some exports. */
function isBinary(head: Buffer): boolean {
  if (wideEncoding(head)) return false;
  let controls = 0;
  for (const byte of head) if ((byte > 1 && byte < 9) || (byte > 13 && byte < 26)) controls++;
  return controls > 1 + head.length / 50 || head[0] === 0;
}
