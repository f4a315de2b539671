import { constants, createReadStream, createWriteStream } from 'node:fs';
import { copyFile, chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isNested, types } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlPath, type Sql } from '#shared/sql.ts';
import { EngineError, type QueryOptions } from '#main/engine/engine.ts';
import { allFinished } from '#main/ingest/all-finished.ts';
import { renamingNotes, uniqueNames } from '#main/ingest/column-names.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { PREVIEW_RECORDS } from '#main/ingest/problems/limits.ts';
import { stageProgress, type ReadColumn, type ReadRequest, type ReadResult } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { runInWorker } from '#main/ingest/worker/run-task.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { ParquetFacts, ParquetField } from '#main/ingest/formats/parquet/decode-parquet.ts';
import { embeddedProperties } from '#main/ingest/formats/parquet/embedded-properties.ts';
import { typedColumn } from './map-type.ts';
import type { PandasFacts } from '#main/ingest/formats/parquet/pandas.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import { withUserMarkers } from './user-markers.ts';

/** Larger row groups make every later page of the grid slow, and can exhaust the engine's memory. */
const MAX_GROUP_BYTES = 256_000_000;
/** From this size, two workers validate a file sooner than one. */
const MIN_SHARED_BYTES = 16_000_000;
const COPY_CHUNK_BYTES = 4 * 1024 * 1024;
/** The engine adds a column of this name to every segment. */
const ROW_NUMBER = 'file_row_number';
const ROUNDED = 'is shown to the microsecond: its dates span too many years to keep nanoseconds.';

/** A column of the file, and its name in the engine unless that cannot read it. */
type Column = ParquetField & Readonly<{ field: string | undefined; note?: string }>;

/** The file's own bytes become the segment, unless the engine would misread them or be slow on them. */
export async function readParquet(request: ReadRequest, context: IngestContext): Promise<ReadResult> {
  const { engine, signal } = context;
  const copyPath = join(context.folder, 'source.parquet');
  const count = request.preview || request.size < MIN_SHARED_BYTES ? 1 : 2;
  const inspect = (index: number, options: QueryOptions): Promise<ParquetFacts> =>
    runInWorker('inspectParquet', { path: request.path, validate: !request.preview, share: { index, count } }, options);
  const [facts, view] = await allFinished([
    inspect(0, stageProgress(context, 'Checking the file', 0, 0.8)),
    engineView(request.path, context),
    count > 1 ? inspect(1, { signal }) : undefined,
    request.preview ? undefined : copy(request.path, copyPath, signal),
  ]);
  if (facts.fields.length === 0) throw new FileProblem('it has no columns');

  const sources = await locateColumns(request, facts, view, context);
  const usable = sources.every(({ name, field }) => field === name && name.toLowerCase() !== ROW_NUMBER);
  const { index: rangeIndex, periods } = facts.pandas;
  const keep =
    usable && !rangeIndex && !request.preview && !facts.miscounted && facts.largestGroupBytes <= MAX_GROUP_BYTES;
  const segmentPath = keep ? copyPath : await rewrite(request, facts, sources, context);

  const scan = parquetScan(segmentPath);
  const headers = [...sources.map(({ name }) => name), ...(rangeIndex ? [rangeIndex.name] : [])];
  const names = uniqueNames(headers);
  const columns: ReadColumn[] = [];
  for (const [index, { name: field, type: engineType }] of (await engine.columns(sql`FROM ${scan}`)).entries()) {
    const { note, ...column } = await typedColumn(
      field,
      engineType,
      { segmentPath, rowCount: facts.rowCount },
      context,
    );
    const source = sources[index];
    columns.push({
      ...column,
      name: names[index] ?? '',
      sourceName: headers[index] ?? '',
      note: source ? (note ?? noteOn(source)) : 'is the index that pandas kept in the metadata.',
      ...asPeriod(
        column,
        periods.find((period) => period.field === source?.name),
      ),
    });
  }
  const embedded = embeddedProperties(
    facts.embedded,
    columns.map((column, index) => ({ ...column, properties: sources[index]?.properties })),
  );
  if (rangeIndex) columns.unshift(...columns.splice(-1));
  const plain = columns.filter(({ type }) => !isNested(type)).map(({ field }) => field);
  const marked = await withUserMarkers(segmentPath, plain, request.options.missing, context);
  return {
    segmentPath: marked.segmentPath,
    rowCount: facts.rowCount,
    columns: columns.map((column) => {
      const field = marked.cleaned.get(column.field);
      return field === undefined ? column : { ...column, field, rawField: column.field };
    }),
    settings: { format: 'parquet' },
    properties: embedded.properties,
    notes: [...renamingNotes(columns), ...embedded.notes, ...marked.notes],
  };
}

function asPeriod(
  { type: stored }: Pick<ReadColumn, 'type'>,
  period: PandasFacts['periods'][number] | undefined,
): Partial<ReadColumn> {
  if (period === undefined || stored.kind !== 'long') return {};
  const { unit, frequency } = period;
  if (unit === undefined) return { note: `counts pandas' periods of ${quoted(frequency)} from 1970.` };
  const type = unit === 'hour' || unit === 'minute' ? types.timestamp : types.date;
  return {
    type,
    storedType: type,
    spelling: { conversion: { kind: 'period', unit, type } },
    note: `is the start of each ${unit}.`,
  };
}

function noteOn({ longDecimal, durationUnit, note }: Column): string | undefined {
  if (longDecimal) return 'is text, because its decimals have more than 38 digits.';
  return durationUnit ? `is a duration, counted in ${durationUnit}.` : note;
}

type EngineView = Readonly<{ fields: readonly string[]; int96: readonly string[] }>;

/** The file's columns as the engine names them; undefined when it cannot read the first rows. */
async function engineView(path: string, { engine, signal }: IngestContext): Promise<EngineView | undefined> {
  try {
    const columns = await engine.columns(sql`FROM ${parquetScan(path)}`);
    await engine.rows(sql`SELECT max(hash(*COLUMNS(*))) FROM (FROM ${parquetScan(path)} LIMIT 2048)`, { signal });
    const int96 = await engine.rows(sql`SELECT name FROM parquet_schema(${sqlPath(path)}) WHERE type = 'INT96'`);
    const fields = columns.map(({ name }) => name);
    return { fields, int96: fields.filter((field) => int96.some(([name]) => name === field)) };
  } catch (error) {
    if (error instanceof EngineError) return undefined;
    throw error;
  }
}

async function copy(from: string, to: string, signal: AbortSignal): Promise<void> {
  try {
    await copyFile(from, to, constants.COPYFILE_FICLONE_FORCE);
    await chmod(to, 0o644);
  } catch {
    // Where the file system cannot share blocks, a stream can at least be cancelled.
    await pipeline(createReadStream(from, { highWaterMark: COPY_CHUNK_BYTES }), createWriteStream(to), { signal });
  }
}

/** The engine reads INT96 to the microsecond. The decoder keeps nanoseconds, but wraps outside 1678 to 2261. */
async function locateColumns(
  { path, preview }: ReadRequest,
  { fields }: ParquetFacts,
  view: EngineView | undefined,
  { engine, signal }: IngestContext,
): Promise<Column[]> {
  const int96 = preview ? [] : (view?.int96 ?? []);
  const precise = int96.length === 0 ? [] : await runInWorker('findNanoseconds', { path, columns: int96 }, { signal });
  const columns: Column[] = [];
  for (const [index, source] of fields.entries()) {
    const field = view?.fields.length === fields.length && !source.longDecimal ? view.fields[index] : undefined;
    if (field === undefined || !precise.includes(source.name)) {
      columns.push({ ...source, field });
      continue;
    }
    const outside = sql`year(${sqlName(field)}) NOT BETWEEN 1678 AND 2261`;
    const wraps = (await engine.count(sql`SELECT count(*) FROM ${parquetScan(path)} WHERE ${outside}`, { signal })) > 0;
    columns.push(wraps ? { ...source, field, note: ROUNDED } : { ...source, field: undefined });
  }
  return columns;
}

/** Writes a segment with fields named by position. The decoder supplies the columns that the engine cannot. */
async function rewrite(
  { path, preview }: ReadRequest,
  facts: ParquetFacts,
  columns: readonly Column[],
  context: IngestContext,
): Promise<string> {
  const limit = preview ? PREVIEW_RECORDS : undefined;
  const missing = columns.filter(({ field }) => field === undefined).map(({ name }) => name);
  if (new Set(missing).size < missing.length)
    throw new FileProblem('it has two columns of the same name in a rare encoding');
  const parts =
    missing.length === 0
      ? []
      : await runInWorker(
          'extractParquet',
          { path, target: join(context.folder, 'part'), columns: missing, limit },
          stageProgress(context, 'Converting columns', 0.8, 0.9),
        );
  const positions = (names: readonly (string | undefined)[]): Sql => sqlList(names.map((name) => sqlName(name ?? '')));
  const alias = (index: number): string => `c${index}`;
  const tables = parts.map((part, index) => {
    const aliases = part.columns.map((name) =>
      alias(columns.findIndex((column) => column.name === name && !column.field)),
    );
    return sql`${parquetScan(part.path)} AS ${sqlName(`part${index}`)}(${positions(aliases)})`;
  });
  if (missing.length < columns.length) {
    const aliases = columns.map(({ field }, index) => (field === undefined ? `unused${index}` : alias(index)));
    tables.push(sql`${parquetScan(path)} AS source(${positions(aliases)})`);
  }
  const values = columns.map((_, index) => sqlName(alias(index)));
  const { index: range } = facts.pandas;
  if (range) {
    const stop = range.start + range.step * Math.min(facts.rowCount, limit ?? Infinity);
    tables.push(sql`range(${range.start}, ${stop}, ${range.step}) AS numbers(${sqlName(alias(columns.length))})`);
    values.push(sqlName(alias(columns.length)));
  }
  const segmentPath = join(context.folder, 'segment.parquet');
  const rowCount = await writeParquet(
    context.engine,
    sql`SELECT ${sqlList(values)} FROM ${sqlList(tables, sql` POSITIONAL JOIN `)}
      ${limit === undefined ? sql`` : sql`LIMIT ${limit}`}`,
    segmentPath,
    { ...stageProgress(context, 'Rewriting the file', 0.9, 1), columns: columns.length, isPlain: true },
  );
  if (!preview && rowCount !== facts.rowCount) throw new Error(`Rewrote ${rowCount} of ${facts.rowCount} rows.`);
  return segmentPath;
}
