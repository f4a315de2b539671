import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { isFilled, type Cell, type Row } from '#main/ingest/grid/row.ts';
import { findFooter, MAX_FOOTER_ROWS, repeatsHeader } from '#main/ingest/layout/find-end.ts';
import { TOTAL_LABEL } from '#main/ingest/layout/labels.ts';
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

  const labels = labelColumns(layout).filter((column) => column < width);
  const cell = (column: number | undefined): Sql => sqlName(`c${column ?? 0}`);
  const mayBeBlank = sql`(${cell(labels[0])} IS NULL OR ${cell(labels[0])} < '!' OR ${cell(labels[0])} >= chr(127))`;
  const isBlank = sql`(${mayBeBlank} AND NOT regexp_matches(concat(${sqlList(cells)}), '[^\\p{Cc} ]'))`;
  // A column that has a type holds neither a label nor its own name.
  const isTyped = (column: number): boolean =>
    columns.some(({ field, type }) => field === `c${column}` && type.kind !== 'string');
  const names = labels.map((column) => ({ column, name: layout.header[0]?.cells[column]?.trim() ?? '' }));
  const mayRepeat = layout.header.length > 0 && !names.some(({ column, name }) => isTyped(column) && isWords(name));
  const holdsNames = names.map(({ column, name }) => sql`contains(coalesce(${cell(column)}, ''), ${name})`);
  const isLabelled = sqlList(
    [
      mayRepeat ? sql`(${sqlList(holdsNames, sql` AND `)})` : sql`FALSE`,
      ...labels
        .filter((column) => !isTyped(column))
        .map((column) => sql`regexp_matches(${cell(column)}, ${`(?i)${TOTAL_LABEL}`})`),
    ],
    sql` OR `,
  );
  const suspects: Row[] = [];
  // The label columns nearly always settle it, and spare reading the others.
  for (const [hint, condition] of [
    [mayBeBlank, isBlank],
    [isLabelled, isLabelled],
  ] as const) {
    const [any] = await engine.rows(sql`SELECT 1 FROM ${scan} WHERE ${hint} LIMIT 1`, { signal });
    if (any) suspects.push(...(await rowsWhere(condition)));
  }
  const isRecord = (row: Row): boolean =>
    row.cells.some(isFilled) && !repeatsHeader(row, layout) && !totals.looksLikeTotal(row, false);
  return suspects.length < MAX_SUSPECTS && suspects.every(isRecord);
}
