import { join } from 'node:path';
import { isNumeric, types, type DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlPath, sqlType, type Sql } from '#shared/sql.ts';
import { renamingNotes, uniqueNames } from '#main/ingest/column-names.ts';
import { stageProgress, type ReadColumn, type ReadResult } from '#main/ingest/reader.ts';
import { BATCH_FIELDS, type IngestContext } from '#main/ingest/staged-file.ts';
import { inferTypes, type TypeHints } from '#main/ingest/types/infer-types.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readAs } from '#main/store/values/stored-column.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { CellSource } from '#main/ingest/grid/cell-file.ts';
import type { TextTable } from '#main/ingest/layout/table-builder.ts';

import type { ColumnPlan } from '#main/ingest/types/column-plan.ts';

const LINE_MARGIN_BYTES = 1024;
/** Spreadsheets add in floating point. */
const SUM_TOLERANCE = 1e-9;
/** Each thread holds buffers for every column, and with more than this they exhaust the engine's memory. */
const MAX_PARALLEL_COLUMNS = 400;
const MIN_BUFFER_BYTES = 8_000_000;

export type LoadPlan = Readonly<{
  hints: TypeHints;
  columns?: readonly ColumnPlan[];
  /** A condition on each row, given its cells. */
  where?: (cells: readonly Sql[]) => Sql;
  /** The part of the job that is done already. */
  startsAt: number;
}>;

export type LoadedTable = Omit<ReadResult, 'settings'>;

/** Turns delimited text into a segment whose fields are named by position, and settles each column's type. */
export async function loadTable(table: TextTable, plan: LoadPlan, context: IngestContext): Promise<LoadedTable> {
  const whole = await load(table, plan, context);
  if (table.totalsAt === undefined) return whole;
  if (!(await endsWithSums(whole, context))) {
    const note = `Kept the record at ${table.totalsAt}: it is labelled as a total, but is not the sum of those above.`;
    return { ...whole, notes: [...whole.notes, note] };
  }
  const notes = [...table.notes, `Skipped the row of totals at ${table.totalsAt}.`];
  return load({ ...table, notes }, plan, context, whole.rowCount - 1);
}

/** Whether some column's last value is the sum of the others, which shows that the row is no record. */
async function endsWithSums(
  { segmentPath, rowCount, columns }: LoadedTable,
  { engine, signal }: IngestContext,
): Promise<boolean> {
  const tests = columns
    .filter(({ type }) => isNumeric(type))
    .map((column) => {
      const value = sql`CAST(${readAs(column, column.type)} AS DOUBLE)`;
      const total = sql`max(${value}) FILTER (file_row_number = ${rowCount - 1})`;
      return sql`abs(fsum(${value}) - 2 * ${total}) < abs(${total}) * ${SUM_TOLERANCE}`;
    });
  if (tests.length === 0 || rowCount < 3) return false;
  const [row = []] = await engine.rows(sql`SELECT ${sqlList(tests)} FROM ${parquetScan(segmentPath)}`, { signal });
  return row.includes(true);
}

async function load(table: TextTable, plan: LoadPlan, context: IngestContext, limit?: number): Promise<LoadedTable> {
  const { source, headers } = table;
  const segmentPath = join(context.folder, 'segment.parquet');
  const fields = Array.from({ length: source.width }, (_, index) => {
    const column = plan.columns?.[index];
    return { field: `c${index}`, ...column };
  });
  const values = fields.map((column) => {
    const cell = sqlName(column.field);
    return 'nestedType' in column ? sql`${parseNested(cell, column.nestedType)} AS ${cell}` : cell;
  });
  const cells = fields.map(({ field }) => sqlName(field));
  const numbers = source.numbered ? Object.values(BATCH_FIELDS).map(sqlName) : [];
  const rowCount = await writeParquet(
    context.engine,
    sql`SELECT ${sqlList([...values, ...numbers])} FROM ${scan(source, numbers, cells)} WHERE ${plan.where?.(cells) ?? true}
      ${limit === undefined ? sql`` : sql`LIMIT ${limit}`}`,
    segmentPath,
    { ...stageProgress(context, 'Reading records', plan.startsAt, 0.85), columns: source.width, isPlain: true },
  );
  const expected = limit ?? source.rowCount ?? rowCount;
  if (rowCount !== expected) throw new Error(`Stored ${rowCount} of ${expected} records.`);

  const textColumns = fields.flatMap((column) => ('nestedType' in column ? [] : [column]));
  const inferred = await inferTypes({ segmentPath, rowCount }, textColumns, plan.hints, context);
  const found = fields.map((column, index) => ({
    field: column.field,
    sourceName: headers[index] ?? '',
    ...('nestedType' in column
      ? { storedType: column.nestedType, type: column.nestedType, empty: false }
      : {
          storedType: types.string,
          type: types.string,
          empty: true,
          unquoted: 'unquoted' in column ? column.unquoted : undefined,
          ...inferred.get(column.field),
        }),
  }));
  // A separator at the end of each line, or a margin beside a sheet's table, is no column.
  const kept = found.filter(({ empty, sourceName }) => !empty || sourceName.trim() !== '');
  const names = uniqueNames(kept.map(({ sourceName }) => sourceName));
  const columns: ReadColumn[] = kept.map((column, index) => ({ ...column, name: names[index] ?? '' }));
  const notes = [...table.notes, ...(headers.length > 0 ? renamingNotes(columns) : [])];
  return { segmentPath, rowCount, columns, properties: [], notes, lines: source.lines };
}

function scan(
  { path, delimiter, quote, skip, ragged, maxLineBytes, rowCount }: CellSource,
  numbers: readonly Sql[],
  cells: readonly Sql[],
): Sql {
  const columns = [...numbers.map((field) => sql`${field}: 'BIGINT'`), ...cells.map((cell) => sql`${cell}: 'VARCHAR'`)];
  const lineBytes = maxLineBytes + LINE_MARGIN_BYTES;
  // The engine takes the first line break that it meets for the file's kind, even one inside a cell.
  const lineEnd = rowCount === undefined ? sql`` : sql`new_line = '\\n',`;
  // The engine cannot pad short lines in parallel when cells hold line breaks.
  const parallel = !ragged && cells.length <= MAX_PARALLEL_COLUMNS;
  return sql`read_csv(${sqlPath(path)}, auto_detect = false, header = false, skip = ${skip}, delim = ${delimiter},
    quote = ${quote}, escape = ${quote}, strict_mode = true, allow_quoted_nulls = false, compression = 'none',
    hive_partitioning = false, null_padding = ${ragged}, parallel = ${parallel}, max_line_size = ${lineBytes},
    ${lineEnd} buffer_size = ${Math.max(MIN_BUFFER_BYTES, 2 * lineBytes)},
    columns = {${sqlList(columns)}})`;
}

/** Leaves are read as text first, because a cast fails where `json_transform` would give null. */
function parseNested(cell: Sql, type: DataType): Sql {
  return sql`CAST(json_transform(${cell}, ${withTextLeaves(type)}) AS ${sqlType(type)})`;
}

/** The type's structure as `json_transform` takes it. */
function withTextLeaves(type: DataType): string {
  if (type.kind === 'array') return `[${withTextLeaves(type.element)}]`;
  if (type.kind !== 'record') return '"VARCHAR"';
  return `{${type.fields.map((field) => `${JSON.stringify(field.name)}:${withTextLeaves(field.type)}`).join()}}`;
}
