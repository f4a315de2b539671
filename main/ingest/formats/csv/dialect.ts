import type { ReadOptions } from '#shared/features/import.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { PREVIEW_LENGTH } from '#main/ingest/problems/limits.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { TextFile } from '#main/ingest/source/text-file.ts';
import { findLayout, LAYOUT_ROWS, type Layout } from '#main/ingest/layout/find-header.ts';
import { isFilled } from '#main/ingest/grid/row.ts';
import { readRecords, type CsvRecord, type Dialect } from './records.ts';

/** Where two fit equally, the first wins: a comma is the likelier to be part of a value. */
const DELIMITERS = ['\t', ';', ',', '|'];
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*(?=[\r\n])/i;

export type Sniffed = Readonly<{
  dialect: Dialect;
  /** Whether the first line is Excel's `sep=`. */
  hasSeparatorLine: boolean;
  /** The first rows, unless they cannot be read. */
  layout: Layout | undefined;
}>;

type Trial = Readonly<{ dialect: Dialect; layout: Layout; records: readonly CsvRecord[]; strays: number }>;

export function sniff(text: TextFile, options: ReadOptions): Sniffed {
  const [head = ''] = text.chunks();
  const declared = SEPARATOR_LINE.exec(head)?.[1];
  const hasSeparatorLine = declared !== undefined;
  let problem: FileProblem | undefined;

  const attempt = (dialect: Dialect): Trial | undefined => {
    try {
      const records = firstRecords(text, dialect, hasSeparatorLine, options.headerRow ?? 0);
      const strays = records.filter(({ strayQuote }) => strayQuote).length;
      return { dialect, records, strays, layout: findLayout(records, options.headerRow) };
    } catch (error) {
      if (!(error instanceof FileProblem)) throw error;
      problem ??= error;
      return undefined;
    }
  };
  const trialOf = (delimiter: string | undefined): Trial | undefined => {
    const usual = attempt({ delimiter });
    if (usual?.strays === 0 || !head.includes('\\"')) return usual;
    const escaped = attempt({ delimiter, backslashes: true });
    return escaped?.strays === 0 ? escaped : usual;
  };

  const chosen = options.delimiter === undefined ? declared : delimiterNamed(options.delimiter);
  const trials = (chosen === undefined ? DELIMITERS.filter((delimiter) => head.includes(delimiter)) : [chosen])
    .flatMap((delimiter) => trialOf(delimiter) ?? [])
    .map((trial) => ({ trial, score: chosen === undefined ? scoreOf(trial) : 1 }))
    .filter(({ score }) => score > 0);
  const best = trials.toSorted((a, b) => b.score - a.score)[0]?.trial;
  // Taking lines whole would hide the fault that stopped a delimiter.
  if (best === undefined && problem) throw problem;
  const trial = best ?? trialOf(undefined);
  const dialect = trial ? { ...trial.dialect, spaced: isSpaced(trial.layout) } : {};
  return { dialect, hasSeparatorLine, layout: trial?.layout };
}

function delimiterNamed(name: string): string {
  if (name === '\\t' || name.toLowerCase() === 'tab') return '\t';
  if (/["\r\n]/.test(name)) throw new FileProblem(`${quoted(name)} cannot be a delimiter`);
  return name;
}

function firstRecords(text: TextFile, dialect: Dialect, skipFirst: boolean, headerRow: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  let length = 0;
  for (const record of readRecords(text.chunks(), dialect)) {
    if (record.cells.some(isFilled) && !(skipFirst && record.line === 1)) records.push(record);
    for (const cell of record.cells) length += (cell?.length ?? 0) + 1;
    if ((records.length >= LAYOUT_ROWS || length > PREVIEW_LENGTH) && record.line > headerRow) break;
  }
  return records;
}

/** The share of rows that a delimiter splits as it does the header; 0 when it does not make a table. */
function scoreOf({ layout, records, strays }: Trial): number {
  const width = (layout.header ?? layout.body[0])?.cells.length ?? 0;
  // Sentences under a heading have commas too.
  if (width < 2 || (layout.titles.length > 0 && width === 2 && isSpaced(layout) && layout.header?.line === 2)) return 0;
  const even = records.filter(({ cells, strayQuote }) => cells.length === width && !strayQuote).length;
  return (even + 1 / (1 + strays)) / (records.length + 1);
}

function isSpaced({ header, body }: Layout): boolean {
  const cells = (header ?? body[0])?.cells.slice(1) ?? [];
  const isPadded = (cell: string | null): boolean => cell?.startsWith(' ') ?? false;
  const padded = (row: readonly (string | null)[]): boolean => row.slice(1).some(isPadded);
  // The space before a quoted cell is gone already.
  return (
    cells.filter(isPadded).length * 2 > cells.length &&
    body.filter((row) => padded(row.cells)).length * 2 >= body.length
  );
}
