import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { isFilled, type Cell, type Row } from '#main/ingest/grid/row.ts';
import { findFooter, MAX_FOOTER_ROWS, repeatsHeader } from '#main/ingest/layout/find-end.ts';
import { TOTAL_LABELS } from '#main/ingest/layout/labels.ts';
import type { Layout } from '#main/ingest/layout/layout.ts';
import { labelColumns, Totals } from '#main/ingest/layout/totals.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { ReadResult } from '#main/ingest/reader.ts';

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
  const rowsWhere = async (condition: Sql): Promise<Row[]> => {
    const found = await engine.rows(
      sql`SELECT ${sqlList(cells)} FROM ${scan} WHERE ${condition} LIMIT ${MAX_SUSPECTS}`,
      { signal },
    );
    return found.map((row) => ({ line: Infinity, cells: row as Cell[] }));
  };
  const totals = new Totals(layout);
  const tail = await rowsWhere(sql`file_row_number >= ${rowCount - MAX_FOOTER_ROWS}`);
  // Among the first rows, a footer is judged by those above it alone, which takes their lines.
  if (rowCount < layout.sample.length + MAX_FOOTER_ROWS) return false;
  const spaced = tail.map((row) => ({ row, afterGap: false }));
  if (findFooter(spaced, rowCount - tail.length, layout, totals).start < tail.length) return false;

  const labels = labelColumns(layout).flatMap((column) => cells[column] ?? []);
  const isBlank = (some: readonly Sql[]): Sql =>
    sql`CASE WHEN ${some[0] ?? null} >= '!' AND ${some[0] ?? null} < chr(127) THEN FALSE
      ELSE NOT regexp_matches(concat(${sqlList(some)}), '[^\\p{Cc} ]') END`;
  const [header] = layout.header;
  const holdsName = (column: number): Sql =>
    header ? sql`contains(coalesce(${cells[column] ?? null}, ''), ${header.cells[column]?.trim() ?? ''})` : sql`FALSE`;
  // A column that has a type holds no label. The engine rules out a pattern that is anchored at one end at once.
  const isTyped = (column: number): boolean =>
    columns.some(({ field, type }) => field === `c${column}` && type.kind !== 'string');
  const tests = labelColumns(layout)
    .filter((column) => column < width && !isTyped(column))
    .flatMap((column) =>
      TOTAL_LABELS.map((pattern) => sql`regexp_matches(${cells[column] ?? null}, ${`(?i)${pattern}`})`),
    );
  const hasLabel = sqlList([sql`FALSE`, ...tests], sql` OR `);
  const isHeader = sqlList(labelColumns(layout).map(holdsName), sql` AND `);
  // Two columns nearly always settle it, and spare reading the others.
  const [any] = await engine.rows(
    sql`SELECT 1 FROM ${scan} WHERE ${isBlank(labels)} OR ${hasLabel} OR ${isHeader} LIMIT 1`,
    { signal },
  );
  if (any === undefined) return true;
  const suspects = await rowsWhere(sql`${isBlank(cells)} OR ${hasLabel} OR ${isHeader}`);
  const isRecord = (row: Row): boolean =>
    row.cells.some(isFilled) && !repeatsHeader(row, layout) && !totals.looksLikeTotal(row, false);
  return suspects.length < MAX_SUSPECTS && suspects.every(isRecord);
}
