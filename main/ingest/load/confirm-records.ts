import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { isFilled, type Cell, type Row } from '#main/ingest/grid/row.ts';
import { findFooter, MAX_FOOTER_ROWS, repeatsHeader } from '#main/ingest/layout/find-end.ts';
import { DASHES, SUBTOTAL_INITIALS, SUBTOTAL_LABEL, TOTAL_LABEL } from '#main/ingest/layout/labels.ts';
import type { Layout } from '#main/ingest/layout/layout.ts';
import { labelColumns, Totals } from '#main/ingest/layout/totals.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { ReadResult } from '#main/ingest/reader.ts';
import { isWords } from '#main/ingest/grid/cell-kind.ts';

const MAX_SUSPECTS = 5000;

/**
 * For a file that the engine has read by itself: whether the rules of the layout would have kept every row.
 * The engine only narrows down the rows that those rules could apply to. The rules themselves then judge them.
 */
export async function holdsOnlyRecords(
  { segmentPath, rowCount, columns }: ReadResult,
  width: number,
  layout: Layout,
  { engine, signal }: IngestContext,
): Promise<boolean> {
  const scan = parquetScan(segmentPath);
  const cells = Array.from({ length: width }, (_, column) => sqlName(`c${column}`));
  const rowsWhere = async (condition: Sql, limit = MAX_SUSPECTS): Promise<Row[]> => {
    const found = await engine.rows(sql`SELECT ${sqlList(cells)} FROM ${scan} WHERE ${condition} LIMIT ${limit}`, {
      signal,
    });
    return found.map((row) => ({ line: Infinity, cells: row as Cell[] }));
  };
  const totals = new Totals(layout);
  const tail = await rowsWhere(sql`file_row_number >= ${rowCount - MAX_FOOTER_ROWS}`);
  // Among the first rows, a footer is judged by those above it alone, which takes their lines.
  if (rowCount < layout.sample.length + MAX_FOOTER_ROWS) return false;
  const spaced = tail.map((row) => ({ row, afterGap: false }));
  if (findFooter(spaced, rowCount - tail.length, layout, totals).start < tail.length) return false;

  const labels = labelColumns(layout).filter((column) => column < width);
  const cell = (column: number | undefined): Sql => sqlName(`c${column ?? 0}`);
  const mayBeEmpty = (column: number | undefined): Sql =>
    sql`(${cell(column)} IS NULL OR ${cell(column)} < '!' OR ${cell(column)} >= chr(127))`;
  const mayBeBlank = sql`(${mayBeEmpty(labels[0])} OR ${cell(labels[0])} IN (${sqlList(DASHES)}))`;
  const holdNothing = (some: readonly Sql[]): Sql =>
    sql`(${mayBeBlank} AND NOT regexp_matches(concat(${sqlList(some)}), '[^\\p{Cc}\\p{Pd} ]'))`;
  // A pattern takes several times as long as a comparison, so a row with all its labels is asked only about subtotals.
  const mayLackLabel = totals.textColumns.length > 1 ? sqlList(totals.textColumns.map(mayBeEmpty), sql` OR `) : true;
  const mayBeTotal = (
    label: Sql,
  ): Sql => sql`CASE WHEN ${mayLackLabel} THEN regexp_matches(${label}, ${`(?i)${TOTAL_LABEL}`})
    WHEN contains(${SUBTOTAL_INITIALS}, left(${label}, 1)) THEN regexp_matches(${label}, ${`(?i)${SUBTOTAL_LABEL}`}) END`;
  // A column that has a type holds neither a label nor its own name.
  const isTyped = (column: number): boolean =>
    columns.some(({ field, type }) => field === `c${column}` && type.kind !== 'string');
  const names = labels.map((column) => ({ column, name: layout.header[0]?.cells[column]?.trim() ?? '' }));
  const mayRepeat = layout.header.length > 0 && !names.some(({ column, name }) => isTyped(column) && isWords(name));
  const holdsNames = names.map(({ column, name }) => sql`contains(coalesce(${cell(column)}, ''), ${name})`);
  const isLabelled = sqlList(
    [
      mayRepeat ? sql`(${sqlList(holdsNames, sql` AND `)})` : sql`FALSE`,
      ...labels.filter((column) => !isTyped(column)).map((column) => mayBeTotal(cell(column))),
    ],
    sql` OR `,
  );
  const suspects: Row[] = [];
  const hasAny = async (hint: Sql): Promise<boolean> =>
    (await engine.rows(sql`SELECT 1 FROM ${scan} WHERE ${hint} LIMIT 1`, { signal })).length > 0;
  // The label columns nearly always settle it, and spare reading the others.
  if (await hasAny(mayBeBlank)) {
    suspects.push(...(await rowsWhere(holdNothing(cells))));
    // Once a record has had no label, no later row is taken for a total for lacking one.
    suspects.push(...(await rowsWhere(holdNothing(totals.namingColumns.map(cell)), 1)));
  }
  if (await hasAny(isLabelled)) suspects.push(...(await rowsWhere(isLabelled)));
  const isRecord = (row: Row): boolean =>
    row.cells.some(isFilled) && !repeatsHeader(row, layout) && !totals.looksLikeTotal(row, false);
  return suspects.length < MAX_SUSPECTS && suspects.every(isRecord);
}
