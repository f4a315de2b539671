import { join } from 'node:path';
import { types, type DataType } from '#shared/data-type.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { sql, sqlList, sqlName, sqlPath, sqlType, type Sql } from '#shared/sql.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { renamingNotes, uniqueNames } from '#main/ingest/column-names.ts';
import type { CellSource } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import { stageProgress, type ReadColumn, type ReadResult } from '#main/ingest/reader.ts';
import { BATCH_FIELDS, type IngestContext } from '#main/ingest/staged-file.ts';
import { inferTypes } from '#main/ingest/types/infer-types.ts';
import { hintsFor } from '#main/ingest/types/settle.ts';
import { withUserMarkers } from './user-markers.ts';

const LINE_MARGIN_BYTES = 1024;
/** Each thread holds buffers for every column, and with more than this they exhaust the engine's memory. */
const MAX_PARALLEL_COLUMNS = 400;
const MIN_BUFFER_BYTES = 8_000_000;

export type StoredCells = Readonly<{ segmentPath: string; rowCount: number }>;

/** Turns cells into a segment of text, whose fields are named by position. `startsAt` is how much of the job is done. */
export async function storeCells(
  { source, columns }: CellTable,
  startsAt: number,
  context: IngestContext,
): Promise<StoredCells> {
  const segmentPath = join(context.folder, 'segment.parquet');
  const cells = Array.from({ length: source.width }, (_, index) => sqlName(`c${index}`));
  const values = cells.map((cell, index) => {
    const nested = columns?.[index]?.nestedType;
    return nested ? sql`${parseNested(cell, nested)} AS ${cell}` : cell;
  });
  const numbers = source.numbered ? Object.values(BATCH_FIELDS).map(sqlName) : [];
  const rowCount = await writeParquet(
    context.engine,
    sql`SELECT ${sqlList([...values, ...numbers])} FROM ${scan(source, numbers, cells)}`,
    segmentPath,
    { ...stageProgress(context, 'Reading records', startsAt, 0.85), columns: source.width, isPlain: true },
  );
  if (rowCount !== (source.rowCount ?? rowCount)) throw new Error(`Stored ${rowCount} of ${source.rowCount} records.`);
  return { segmentPath, rowCount };
}

/** Settles the name and the type of each stored column. */
export async function typeCells(
  table: CellTable,
  stored: StoredCells,
  options: ReadOptions,
  context: IngestContext,
): Promise<ReadResult> {
  const { source, headers, settings, sourceRows, encodings } = table;
  const plans = Array.from({ length: source.width }, (_, index) => ({ ...table.columns?.[index], field: `c${index}` }));
  const texts = plans.filter(({ nestedType }) => !nestedType);
  const { segmentPath, cleaned, notes } = await withUserMarkers(
    stored.segmentPath,
    texts.map(({ field }) => field),
    options.missing,
    context,
  );
  const inferred = await inferTypes(
    { ...stored, segmentPath, isBatch: source.numbered },
    texts.map((plan) => ({ ...plan, field: cleaned.get(plan.field) ?? plan.field })),
    hintsFor(options, settings),
    context,
  );
  // Names come from places in the file, so they are the same whichever columns happen to be empty.
  const names = uniqueNames(plans.map((_, index) => headers[index] ?? ''));
  const all = plans.map(({ field: raw, nestedType, unquoted }, index): ReadColumn => {
    const field = cleaned.get(raw) ?? raw;
    const type = nestedType ?? types.string;
    const column = {
      field,
      name: names[index] ?? '',
      sourceName: headers[index] ?? '',
      storedType: type,
      type,
      empty: false,
    };
    return { ...column, unquoted, ...(field !== raw && { rawField: raw }), ...inferred.get(field) };
  });
  // A separator at the end of each line, or a margin beside a sheet's table, is no column.
  const isUsed = ({ empty, sourceName, rawField }: ReadColumn): boolean =>
    !empty || sourceName.trim() !== '' || !!rawField;
  const [first, last] = [all.findIndex(isUsed), all.findLastIndex(isUsed)];
  const columns = headers.length > 0 ? all.filter(isUsed) : all.slice(first < 0 ? all.length : first, last + 1);
  const properties = all.flatMap((column, index) => {
    const unit = column.type.kind === 'string' ? undefined : column.spelling?.unit;
    const own = columns.includes(column) ? { ...plans[index]?.properties, ...(unit && { unit }) } : {};
    return Object.entries(own).map(([key, value]) => ({ attribute: column.name, key, value }));
  });
  const gap = all.findIndex((column, index) => index > first + 1 && index < last - 1 && !columns.includes(column));
  const gaps =
    gap < 0
      ? []
      : [
          `Left out the empty column ${gap + 1}. If it parts two tables, read one at a time (--first-column, --last-column).`,
        ];
  return {
    segmentPath,
    rowCount: stored.rowCount,
    columns,
    settings,
    key: table.key?.flatMap((index) => names[index] ?? []),
    properties,
    lines: source.lines,
    sourceRows,
    encodings,
    notes: [...table.notes, ...(headers.length > 0 ? renamingNotes(columns) : []), ...gaps, ...notes],
  };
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
