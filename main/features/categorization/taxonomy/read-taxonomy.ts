import {
  MAX_CATEGORIES,
  pathOf,
  TIER_SEPARATOR,
  type TaxonomyFile,
  type TaxonomyRead,
} from '#shared/features/categorization.ts';
import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { unguardFormula } from '#shared/formula-guard.ts';
import { groupBy } from '#shared/group-by.ts';
import { listNames } from '#shared/names.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { stageFile, stageSample } from '#main/ingest/read-file.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readAs } from '#main/store/values/stored-column.ts';
import { Taxonomy, tooManyCategories, unrenamed } from './taxonomy.ts';

type Row = readonly string[];

const MAX_TITLE_ROWS = 10;
/** A comment, or the fence around a block of code. */
const REMARK = /^(?:# |```)/;
const TIER_WORD =
  /^(?:sub|top|main)?(?:tier|level|lvl|l|t|cat|[ck]at[eé]gor\p{L}+|segment|family|class|commodity|group|type|department|label|intent|topic|taxonomy|path|ebene|niveau|nivel|livello)s?$/u;
const FILLER_WORD = /^(?:name|title|sub|top|main|product|spend|full|of|first|second|third)$/;
const EXTRA_WORD =
  /^(?:id|code|key|number|no|description|definition|notes?|comments?|remarks?|status|examples?|index|unnamed|parent)$/;

const wordsIn = (cell: string): string[] =>
  cell
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/\p{L}+/gu) ?? [];

/** Whether a cell reads as the heading of a tier, or of something else that taxonomy files carry. */
function headingKind(cell: string): 'tier' | 'extra' | undefined {
  const words = wordsIn(cell);
  if (words.some((word) => EXTRA_WORD.test(word))) return 'extra';
  return words.length > 0 && words.every((word) => TIER_WORD.test(word) || FILLER_WORD.test(word)) ? 'tier' : undefined;
}

function isHeadings(row: Row): boolean {
  const kinds = row.filter(Boolean).map(headingKind);
  return kinds.includes('tier') && 2 * kinds.filter(Boolean).length > kinds.length;
}

/** The place of the header among the rows, or -1. Rows above it are titles. */
function findHeader(rows: readonly Row[]): number {
  const filled = (row: Row): number => row.filter(Boolean).length;
  const named = rows
    .slice(0, MAX_TITLE_ROWS)
    .findLastIndex(
      (row, at) =>
        isHeadings(row) &&
        rows.slice(0, at).every((title) => filled(title) < filled(row)) &&
        !rows.slice(at + 1).some((below) => below[0] === row[0] && row[0] !== ''),
    );
  if (named >= 0) return named;
  // Headings in other words still stand out: the first is the only top category that is listed once.
  const [first = [], ...rest] = rows;
  const tops = groupBy(rest, ([top]) => top);
  const isAlone =
    !tops.has(first[0]) && !tops.has('') && tops.size > 1 && [...tops.values()].every(({ length }) => length > 1);
  return first.length > 1 && filled(first) === first.length && isAlone ? 0 : -1;
}

/** The filled rows and columns. `names` are those of a format that keeps them apart from its rows. */
async function readCells(
  { file, options }: TaxonomyFile,
  reader: Reader,
): Promise<Readonly<{ rows: readonly Row[]; names: Row | undefined }>> {
  const { workspace, engine, signal } = reader;
  await using folder = await workspace.scratch.newFolder();
  const context = { engine, signal, folder: folder.path, report: () => undefined };
  // An import takes any first row of text for a header, and most taxonomies have none.
  const { columns, segmentPath, source, settings } = await stageFile(file, { ...options, headerRow: 0 }, context);
  if (source.rowCount > MAX_CATEGORIES + MAX_TITLE_ROWS) throw tooManyCategories();
  const texts = sqlList(columns.map((column) => sql`coalesce(${readAs(column, types.string)}, '')`));
  const cells = (await engine.rows(sql`SELECT ${texts} FROM ${parquetScan(segmentPath)}`, { signal })) as string[][];
  const used = [...columns.keys()].filter((at) => cells.some((row) => row[at]?.trim()));
  const rows = cells
    .map((row) => used.map((at) => unguardFormula(row[at] ?? '').trim()))
    .filter((row) => row.some(Boolean) && !REMARK.test(row[0] ?? ''));
  if (settings.format === 'csv' && options?.delimiter === undefined && used.length === 1) {
    // Only when it looks for a header does an import look past titles for the delimiter.
    await using other = await workspace.scratch.newFolder();
    const sample = await stageSample(file, options ?? {}, { ...context, folder: other.path });
    const delimiter = sample.columns.length > 1 ? sample.settings.delimiter : raggedDelimiter(rows.flat());
    if (delimiter) return await readCells({ file, options: { ...options, delimiter } }, reader);
  }
  if (settings.delimiter === ',' && options?.delimiter === undefined && mayBeList(rows)) {
    const lines = await readCells({ file, options: { ...options, delimiter: '\t' } }, reader);
    if (!lines.rows.flat().some((line) => /,(?! )/.test(line))) return lines;
  }
  return { rows, names: settings.headerRow === undefined ? used.map((at) => columns[at]!.name) : undefined };
}

/** Whether it could be a plain list in which a few names, like "Food, drink", hold a comma. A tier would recur. */
function mayBeList(rows: readonly Row[]): boolean {
  if (rows.flat().some((cell) => cell.includes(TIER_SEPARATOR))) return true;
  const split = rows.filter((row) => row.slice(1).some(Boolean)).length;
  return split > 0 && split < rows.length && new Set(rows.map(([first]) => first)).size === rows.length;
}

/** With a row for each category, rows differ in length and can pass for one column. Then most lines extend another. */
function raggedDelimiter(lines: Row): string | undefined {
  const all = new Set(lines);
  return [',', ';', '\t', '|'].find((delimiter) => {
    const split = lines.filter((line) => line.includes(delimiter));
    return 2 * split.filter((line) => all.has(line.slice(0, line.lastIndexOf(delimiter)))).length > split.length;
  });
}

/** A table with a column for each tier, in any format that can be imported. */
export async function readTaxonomy(input: TaxonomyFile, reader: Reader): Promise<TaxonomyRead> {
  const { hasHeader } = input;
  const { rows, names } = await readCells(input, reader);
  const columns = [...(rows[0] ?? []).keys()];
  const place = names || hasHeader === false ? -1 : Math.max(findHeader(rows), hasHeader ? 0 : -1);
  const header = names ?? rows[place];
  const body = rows.slice(place + 1);
  if (header?.some((cell) => wordsIn(cell).includes('parent')) && header.some((cell) => wordsIn(cell).includes('id')))
    throw new UserError('bad-file', 'This file links each category to its parent by an ID.', {
      hint: 'A taxonomy needs one column for each tier, or one column of paths such as "Office > Paper".',
    });
  const tiers = tierColumns(columns, header, body);
  const paths = pathsOf(body.map((row) => tiers.map((at) => row[at]!)));
  if (paths.length === 0) throw new UserError('bad-file', 'This file holds no categories.');

  const skipped = columns.filter((at) => !tiers.includes(at)).map((at) => header?.[at] || `column ${at + 1}`);
  return {
    paths: new Taxonomy(unrenamed(paths)).categories.map(({ path }) => path),
    hasHeader: header !== undefined,
    notes: [
      ...(place >= 0 ? [`The row "${rows[place]!.filter(Boolean).join(', ')}" was read as the header.`] : []),
      ...(place > 0 ? ['The text above the header was skipped.'] : []),
      ...(skipped.length > 0 ? [`Left out ${listNames(skipped)}, which is not read as a tier.`] : []),
    ],
  };
}

/** From the top tier down. Codes, descriptions and the like are left out. */
function tierColumns(columns: readonly number[], header: Row | undefined, body: readonly Row[]): readonly number[] {
  const heading = (at: number): string => header?.[at] ?? '';
  const numberOf = (at: number): number => Number(/\d+/.exec(heading(at))?.[0]);
  const numbered = columns.filter((at) => headingKind(heading(at)) === 'tier' && numberOf(at) >= 0);
  const hasUnnumbered = columns.some((at) => headingKind(heading(at)) === 'tier' && !numbered.includes(at));
  if (numbered.length > 1 && !hasUnnumbered) return numbered.toSorted((a, b) => numberOf(a) - numberOf(b));
  const isParent = (at: number): boolean => wordsIn(heading(at)).includes('parent');
  const isExtra = (at: number): boolean => headingKind(heading(at)) === 'extra' || (at === 0 && isNumbering(body));
  const tiers = [...columns.filter(isParent), ...columns.filter((at) => !isParent(at) && !isExtra(at))];
  return tiers.length > 0 ? tiers : columns;
}

/** Whether the first column gives each row a number of its own. */
function isNumbering(rows: readonly Row[]): boolean {
  const firsts = rows.map(([first = '']) => first);
  return rows.length > 1 && firsts.every((first) => /^\d+$/.test(first)) && new Set(firsts).size === rows.length;
}

/** As in an outline, blank cells at the start of a row repeat those above. */
function pathsOf(rows: readonly Row[]): string[] {
  let above: Row = [];
  return rows
    .filter((row) => row.some(Boolean))
    .map((row) => {
      const indent = row.findIndex(Boolean);
      above = [...row.slice(0, indent).map((_, at) => above[at] ?? ''), ...row.slice(indent)];
      return pathOf(above.filter(Boolean));
    });
}
