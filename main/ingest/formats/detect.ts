import { extname } from 'node:path';
import type { FileFormat } from '#shared/features/import.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { wideEncoding } from '#main/ingest/source/wide-encoding.ts';

/** A zip file may yet be a workbook, which only the names of its members show. */
export type Detected = FileFormat | 'zip';

type Format = Readonly<{
  id: Detected;
  /** As in "it is not …". */
  label: string;
  extensions: readonly string[];
  /** How such a file starts, read as Latin-1 and with no byte-order mark. Delimited text has no mark of its own. */
  start?: RegExp;
  /** Whether every file of the format has that start. */
  binary?: true;
}>;

const JSON_START = /^\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:/;
const ZIP_START = /^PK\p{Cc}{2}/u;
const HTML_START =
  /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^]*?-->\s*)*<(?:!doctype html|html|head|meta|style|body|div|table)[\s>]/i;

/** Where several have the same start, the first is meant unless the name says otherwise. */
const FORMATS: readonly Format[] = [
  { id: 'csv', label: 'delimited text', extensions: ['.csv', '.tsv', '.tab', '.psv'] },
  {
    id: 'parquet',
    label: 'a Parquet file',
    extensions: ['.parquet', '.parq', '.pq'],
    start: /^PAR[1E][^ -~\t\r\n]|^PAR[1E]$/,
    binary: true,
  },
  {
    id: 'arrow',
    label: 'an Arrow file',
    extensions: ['.arrow', '.feather', '.arrows', '.ipc'],
    start: /^ARROW1\p{Cc}|^\xFF{4}/u,
    binary: true,
  },
  { id: 'zip', label: 'a zip archive', extensions: ['.zip'], start: ZIP_START, binary: true },
  { id: 'xlsx', label: 'an Excel workbook', extensions: ['.xlsx', '.xlsm'], start: ZIP_START, binary: true },
  { id: 'xlsb', label: 'a binary Excel workbook', extensions: ['.xlsb'], start: ZIP_START, binary: true },
  { id: 'ods', label: 'an OpenDocument spreadsheet', extensions: ['.ods'], start: ZIP_START, binary: true },
  // Many systems name their HTML, XML or text exports .xls, so that name promises nothing.
  {
    id: 'xls',
    label: 'an old or password-protected Office file',
    extensions: [],
    start: /^\xD0\xCF\p{Cc}\xE0/u,
    binary: true,
  },
  {
    id: 'sqlite',
    label: 'a SQLite database',
    extensions: ['.sqlite', '.sqlite3'],
    start: /^SQLite format 3\p{Cc}/u,
    binary: true,
  },
  {
    id: 'duckdb',
    label: 'a DuckDB database',
    extensions: ['.duckdb'],
    start: /^[^]{8}DUCK[^]\p{Cc}{3}/u,
    binary: true,
  },
  { id: 'json', label: 'JSON', extensions: ['.json', '.geojson'], start: JSON_START },
  { id: 'jsonl', label: 'JSON Lines', extensions: ['.jsonl', '.ndjson'], start: JSON_START },
  { id: 'html', label: 'a web page', extensions: ['.html', '.htm'], start: HTML_START },
  { id: 'xml', label: 'an XML document', extensions: ['.xml'], start: /^\s*<(?:\?xml|[\w:.-]+(?:\s[^<>]*)?>\s*<\w)/ },
];
const EXCEL_2003 = /<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet/;

const EXPORT_IT = 'Export it as CSV, Excel or Parquet.';
/** Files that people bring by mistake. The first that matches names the file. */
const OTHER_KINDS: readonly (readonly [start: RegExp, label: string, hint?: string])[] = [
  [/^%PDF-/, 'a PDF document'],
  [/^(?:\x89PNG|\xFF\xD8\xFF|GIF8[79]a)/, 'an image'],
  [/^\$FL[23]@|^[^]{40}ASCII SPSS PORT FILE/, 'an SPSS file', EXPORT_IT],
  [/^<stata_dta>|^[n-s]\p{Cc}{3}[^]\p{Cc}/u, 'a Stata file', EXPORT_IT],
  [/^\p{Cc}{12}\xC2\xEA\x81[`c]|^HEADER RECORD\*{7}LIB/u, 'a SAS file', EXPORT_IT],
  [/^[^]{4}Standard (?:Jet|ACE) DB/, 'an Access database', EXPORT_IT],
  [/^FEA1/, 'a Feather file of version 1', 'Save it as version 2.'],
  [/^MIME-Version:/, 'a web archive', 'Open it in Excel, and save it as .xlsx.'],
  [/^(?:BZh\d1AY|\xFD7zXZ|7z\xBC\xAF|\(\xB5\/\xFD|Rar!\p{Cc}|[^]{257}ustar\W)/u, 'an archive', 'Unpack it first.'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer', 'Run git lfs pull to fetch its contents.'],
];

/** Whether a file's name says that it holds a table. */
export function hasTableExtension(name: string): boolean {
  const extension = extensionOf(name);
  return (
    ['.txt', '.dat', '.xls', '.db'].includes(extension) ||
    FORMATS.some(({ extensions }) => extensions.includes(extension))
  );
}

/** Whether the first bytes of a file are not enough to preview it. */
export function isBinaryFormat(id: Detected): boolean {
  return FORMATS.find((format) => format.id === id)?.binary ?? true;
}

/** The format that a file's name promises, if its first bytes agree; with no telling name, the one that they show. */
export function formatOf(name: string, head: Buffer): Detected {
  const wide = wideEncoding(head);
  const start = wide ? narrowed(head, wide) : head.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  const named = FORMATS.find(({ extensions }) => extensions.includes(extensionOf(name)));
  const [, label, hint] = OTHER_KINDS.find(([pattern]) => pattern.test(start)) ?? [];
  if (label) throw new FileProblem(`it is ${label}, not ${named?.label ?? 'a table that can be read'}`, hint);
  const shown = named?.start?.test(start) ? named : FORMATS.find((format) => format.start?.test(start));
  if (shown && named && shown !== named && (shown.binary || !['html', 'xml'].includes(named.id))) {
    const rename = `If it holds a table, rename it to end in ${shown.extensions[0] ?? '.xls'}.`;
    const isDownload = shown.id === 'html';
    throw new FileProblem(
      `it is ${shown.label}, not ${named.label}`,
      isDownload ? `A download may have failed. ${rename}` : rename,
    );
  }
  if (shown) return shown.id === 'xml' && EXCEL_2003.test(start) ? 'excel-xml' : shown.id;
  const binary = isBinary(start);
  if (named?.binary)
    throw new FileProblem(
      `it is ${binary ? 'some other kind of data' : 'text'}, not ${named.label}`,
      'Check its extension.',
    );
  if (binary) throw new FileProblem('it holds binary data, not text');
  return named?.id ?? 'csv';
}

function extensionOf(name: string): string {
  return extname(name.replace(/\.gz(?:ip)?$/i, '')).toLowerCase();
}

/** The start of UTF-16 or UTF-32 text, well enough to see its ASCII. */
function narrowed(head: Buffer, encoding: string): string {
  const units = Buffer.from(head.subarray(0, head.length & ~3));
  if (encoding.endsWith('BE')) units.swap16();
  const text = units.toString('utf16le');
  return (encoding.startsWith('UTF-32') ? text.replaceAll('\0', '') : text).replace(/^\uFEFF/, '');
}

/** Text has few control characters besides white space, escapes, separators and the zeros that pad some exports. */
function isBinary(start: string): boolean {
  let [controls, zeros] = [0, 0];
  for (let at = 0; at < start.length; at++) {
    const code = start.charCodeAt(at);
    if (code === 0) zeros++;
    else if ((code > 1 && code < 9) || (code > 13 && code < 26)) controls++;
  }
  return controls > 1 + start.length / (zeros > 1 ? 500 : 50) || zeros > start.length / 3 || start.startsWith('\0');
}
