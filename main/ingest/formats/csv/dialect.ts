import type { ReadOptions } from '#shared/features/import.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { PREVIEW_LENGTH } from '#main/ingest/problems/limits.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { TextFile } from '#main/ingest/source/text-file.ts';
import {
  countsTowardsLayout,
  LAYOUT_ROWS,
  proposeLayout,
  wholeWidthLayout,
  type Layout,
} from '#main/ingest/layout/layout.ts';
import { isRule } from '#main/ingest/layout/header-rows.ts';
import { isFilled } from '#main/ingest/grid/row.ts';
import { readRecords, type CsvRecord, type Dialect } from './records.ts';
import { findAlignment } from './aligned-text.ts';

/** Where two fit equally, the first wins: a comma is the likelier to be part of a value. */
const DELIMITERS = ['\t', ';', ',', '|'];
/** Below this score a delimiter may be only a character within aligned text, as in 1,250. */
const SURE_SCORE = 0.8;
/** As R's write.table starts a file. */
const QUOTED_NAMES = /^"[^"\r\n]*"(?: "[^"\r\n]*")+[\r\n]/;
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
      return { dialect, records, strays, layout: wholeWidthLayout(records, options) };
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

  if (options.widths) return { dialect: { widths: options.widths }, hasSeparatorLine: false, layout: undefined };
  const evident = declared ?? (QUOTED_NAMES.test(head) ? ' ' : undefined);
  const chosen = options.delimiter === undefined ? evident : delimiterNamed(options.delimiter);
  const trials = (chosen === undefined ? DELIMITERS.filter((delimiter) => head.includes(delimiter)) : [chosen])
    .flatMap((delimiter) => trialOf(delimiter) ?? [])
    .map((trial) => ({ trial, score: chosen === undefined ? scoreOf(trial) : 1 }))
    .filter(({ score }) => score > 0);
  const { trial: best, score = 0 } = trials.toSorted((a, b) => b.score - a.score)[0] ?? {};
  const lines = (): string[] => head.split(/\r\n?|\n/, LAYOUT_ROWS).slice(Math.max(0, (options.headerRow ?? 0) - 1));
  const alignment = score < SURE_SCORE && !head.startsWith('"') ? findAlignment(lines()) : undefined;
  if (alignment) return { dialect: alignment, hasSeparatorLine, layout: undefined };
  // Taking lines whole would hide the fault that stopped a delimiter.
  if (best === undefined && problem) throw problem;
  const trial = best ?? trialOf(undefined);
  const dialect = trial ? { ...trial.dialect, spaced: isSpaced(trial.layout) } : {};
  return { dialect, hasSeparatorLine, layout: trial && proposeLayout(trial.records, options, trial.layout) };
}

function delimiterNamed(name: string): string {
  if (name === '\\t' || name.toLowerCase() === 'tab') return '\t';
  if (/["\r\n]/.test(name)) throw new FileProblem(`${quoted(name)} cannot be a delimiter`);
  return name;
}

function firstRecords(text: TextFile, dialect: Dialect, skipFirst: boolean, headerRow: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  // A header far down needs records beneath it too.
  const lastHeaderLine = headerRow > 1 ? headerRow + LAYOUT_ROWS / 2 : 2;
  let [length, filled] = [0, 0];
  for (const record of readRecords(text.chunks(), dialect)) {
    if (skipFirst && record.line === 1) continue;
    if (countsTowardsLayout(record)) filled++;
    if (records.length < 10 * LAYOUT_ROWS || record.cells.some(isFilled)) records.push(record);
    for (const cell of record.cells) length += (cell?.length ?? 0) + 1;
    if ((filled >= LAYOUT_ROWS || length > PREVIEW_LENGTH) && record.line > lastHeaderLine) break;
  }
  return records;
}

/** The share of rows that a delimiter splits as it does the header; 0 when it does not make a table. */
function scoreOf({ layout, records, strays }: Trial): number {
  const [header] = layout.header;
  const width = header ? layout.names.length : (layout.sample[0]?.cells.length ?? 0);
  // Sentences under a heading have commas too.
  if (width < 2 || (layout.roles.size > 1 && width === 2 && isSpaced(layout) && header?.line === 2)) return 0;
  const rows = records.filter((row) => layout.header.includes(row) || (countsTowardsLayout(row) && !isRule(row)));
  const even = rows.filter(
    (row) => (row.cells.length === width || layout.header.includes(row)) && !row.strayQuote,
  ).length;
  return (even + 1 / (1 + strays)) / (rows.length + 1);
}

function isSpaced({ header, sample: body }: Layout): boolean {
  const cells = (header.at(-1) ?? body[0])?.cells.slice(1) ?? [];
  const isPadded = (cell: string | null): boolean => cell?.startsWith(' ') ?? false;
  const padded = (row: readonly (string | null)[]): boolean => row.slice(1).some(isPadded);
  // The space before a quoted cell is gone already.
  return (
    cells.filter(isPadded).length * 2 > cells.length &&
    body.filter((row) => padded(row.cells)).length * 2 >= body.length
  );
}
