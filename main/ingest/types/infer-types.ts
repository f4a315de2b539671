import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { types } from '#shared/data-type.ts';
import { countOf } from '#shared/names.ts';
import { groupBy } from '#shared/group-by.ts';
import { sql, sqlList, sqlName, sqlPath, type Sql } from '#shared/sql.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { unionAll } from '#main/engine/part.ts';
import { allFinished } from '#main/ingest/all-finished.ts';
import { stageProgress } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { hasText, hasValue, marksMissing } from '#shared/missing-text.ts';
import { matches } from '#shared/text-pattern.ts';
import { ALL_FAMILIES, propose } from './propose.ts';
import type { ColumnPlan } from '#main/ingest/grid/cell-table.ts';
import type { Reading } from './reading.ts';
import { settle, type Evidence, type Inferred, type TypeHints } from './settle.ts';
import { twoSpellingsOfOne } from './trailing-zeros.ts';
import { listed, quoted } from '#main/ingest/problems/wording.ts';

export type { TypeHints };

const SAMPLE_ROWS = 300;
/** No number or date is longer, and the engine sees the whole value in any case. */
const SAMPLE_LENGTH = 80;
/** Most proposals that fail do so in these first rows, at little cost. */
const TRIAL_ROWS = 20_000;
const LARGE_ROWS = 5 * TRIAL_ROWS;
const COLUMNS_PER_QUERY = 200;
const COLUMNS_PER_TURN = 5;
const MISFITS_SAMPLED = 8;

/** A batch holds several files, and has the field that tells them apart. */
type Segment = Readonly<{ segmentPath: string; rowCount: number; isBatch?: boolean }>;
type TextColumn = ColumnPlan & Readonly<{ field: string }>;

/** What is known of a column so far. A value that fails a reading joins the sample, which then proposes a wider one. */
type Study = Evidence & { field: string; failed: Set<string>; hasMarkers?: boolean };

/** Gives each text column the narrowest type that all its values fit, by field. */
export async function inferTypes(
  { segmentPath, rowCount, isBatch = false }: Segment,
  columns: readonly TextColumn[],
  hints: TypeHints,
  context: IngestContext,
): Promise<Map<string, Inferred>> {
  const { signal, onProgress } = stageProgress(context, 'Checking types', 0.85, 1);
  const scan = parquetScan(segmentPath);
  const large = rowCount > LARGE_ROWS;
  const repetitive = large ? await dictionaryFields(segmentPath, context) : new Set();
  const studyFrom = async (start: number): Promise<Study[]> => {
    const batch = await sample(scan, columns.slice(start, start + COLUMNS_PER_QUERY), context);
    let furthest = 0;
    const advance = (fraction: number): void =>
      onProgress((start + batch.length * (furthest = Math.max(furthest, fraction))) / columns.length);
    if (large) await confirm(sql`(FROM ${scan} LIMIT ${TRIAL_ROWS})`, batch, context, { signal });
    for (const study of batch.filter(({ field }) => repetitive.has(field))) {
      await confirm(sql`(SELECT DISTINCT ${sqlName(study.field)} FROM ${scan})`, [study], context, { signal });
    }
    const varied = batch.filter(({ field }) => !repetitive.has(field));
    await confirm(scan, varied, context, large ? { signal, onProgress: advance } : { signal });
    return batch;
  };
  // With few rows a query takes one core, and about as long as this thread does over its answer.
  const limit = pLimit(rowCount > TRIAL_ROWS ? 1 : 2);
  const starts = columns.flatMap((_, index) => (index % COLUMNS_PER_QUERY === 0 ? [index] : []));
  const studies = (await allFinished(starts.map((start) => limit(studyFrom, start)))).flat();
  const inferred = new Map<string, Inferred>();
  const settleOne = settle(studies, hints);
  await inTurns(studies, (study) => inferred.set(study.field, settleOne(study)));
  for (const { field, unquoted } of hints.isRetyping ? [] : columns) {
    const { type = types.string, spelling } = inferred.get(field) ?? {};
    const isUneven = type.kind === 'double' || (type.kind === 'decimal' && !type.padded);
    if (!isUneven || unquoted || spelling?.unit) continue;
    const pair = await twoSpellingsOfOne(scan, field, spelling?.decimalMark ?? '.', isBatch, context);
    if (pair === undefined) continue;
    const note = `stays text: as numbers, ${pair.map(quoted).join(' and ')} would be one value.`;
    inferred.set(field, { type: types.string, spelling, empty: false, note });
  }
  await noteMarkers(scan, studies, inferred, context);
  return inferred;
}

/** Says how many missing-value markers each typed column reads as null. In text they stay: NA is also Namibia. */
async function noteMarkers(
  scan: Sql,
  studies: readonly Study[],
  inferred: Map<string, Inferred>,
  { engine, signal }: IngestContext,
): Promise<void> {
  const typed: { field: string; place: number; column: Inferred }[] = [];
  for (const { field, hasMarkers } of studies) {
    const column = inferred.get(field);
    if (!hasMarkers || column === undefined) continue;
    if (column.empty) inferred.set(field, { ...column, empty: false, onlyMarkers: true });
    else if (column.type.kind !== 'string') typed.push({ field, place: typed.length, column });
  }
  for (let start = 0; start < typed.length; start += COLUMNS_PER_QUERY) {
    const found = await engine.rows(
      sql`SELECT place, count(*), list(DISTINCT trim(value)) FROM ${stacked(scan, typed.slice(start, start + COLUMNS_PER_QUERY))}
        WHERE ${marksMissing(sql`value`)} GROUP BY place`,
      { signal },
    );
    for (const [place, count, markers] of found) {
      const { field, column } = typed[Number(place)] ?? {};
      const nulls = `has null for ${countOf(Number(count), 'value')} written as ${listed(textsOf(markers).sort().map(quoted))}.`;
      if (field && column) inferred.set(field, { ...column, note: column.note ? `${column.note} It ${nulls}` : nulls });
    }
  }
}

/** The fields with few distinct values, which the engine lists several times faster than it checks every row. */
async function dictionaryFields(path: string, { engine, signal }: IngestContext): Promise<Set<unknown>> {
  const rows = await engine.rows(
    sql`SELECT path_in_schema FROM parquet_metadata(${sqlPath(path)})
      GROUP BY ALL HAVING bool_and(encodings LIKE '%DICTIONARY%')`,
    { signal },
  );
  return new Set(rows.flat());
}

/**
 * The fields' cells one after the other, as `place` and `value`. The engine takes a millisecond to set up each copy of
 * an expression, which in a wide file is most of the work.
 */
function stacked(rows: Sql, fields: readonly Readonly<{ place: number; field: string }>[]): Sql {
  const each = (items: Sql): Sql => (fields.length === 1 ? items : sql`unnest([${items}])`);
  return sql`(SELECT ${each(sqlList(fields.map(({ place }) => place)))} AS place,
    ${each(sqlList(fields.map(({ field }) => sqlName(field))))} AS value FROM ${rows})`;
}

async function sample(scan: Sql, columns: readonly TextColumn[], { engine, signal }: IngestContext): Promise<Study[]> {
  const cells = stacked(
    sql`(FROM ${scan} LIMIT ${SAMPLE_ROWS})`,
    columns.map(({ field }, place) => ({ field, place })),
  );
  const found = await engine.rows(
    sql`SELECT place, list(left(value, ${SAMPLE_LENGTH})) FROM ${cells} WHERE ${hasValue(sql`value`)} GROUP BY place`,
    { signal },
  );
  const lists = new Map(found.map(([place, list]) => [place, list]));
  const studies = columns.map(({ field, families = ALL_FAMILIES, typedMarks, decimalMark }, place) => {
    return {
      field,
      families,
      typedMarks,
      decimalMark,
      values: textsOf(lists.get(place)),
      failed: new Set<string>(),
      readings: [],
    };
  });
  await inTurns(studies, reconsider);
  return studies;
}

/** Tests the columns' readings on the rows, and then wider ones, until those that are left all hold. */
async function confirm(
  rows: Sql,
  studies: readonly Study[],
  context: IngestContext,
  options: QueryOptions,
): Promise<void> {
  for (let open = studies; ;) {
    const tests = open.flatMap((study): { study: Study; reading?: Reading }[] =>
      study.values.length === 0 ? [{ study }] : study.readings.map((reading) => ({ study, reading })),
    );
    if (tests.length === 0) return;
    const alike = groupBy(
      tests.map(({ study: { field }, reading }, place) => ({ field, reading, place })),
      ({ reading }) => reading && keyOf(reading),
    );
    const misfits = Array.from(
      alike.values(),
      (group) =>
        sql`SELECT place, left(value, ${SAMPLE_LENGTH}) AS value FROM ${stacked(rows, group)} WHERE ${isMisfit(group[0]?.reading)}`,
    );
    const found = await context.engine.rows(
      sql`SELECT place, arg_max(value, strlen(value), ${MISFITS_SAMPLED}) FILTER (NOT marker) || [min(value) FILTER (NOT marker)],
        bool_or(marker) FROM (SELECT *, ${marksMissing(sql`value`)} AS marker FROM (${unionAll(misfits)})) GROUP BY place`,
      options,
    );
    const examples = new Map(found.map(([place, list]) => [place, list]));
    const marked = new Set(found.flatMap(([place, , hasMarkers]) => (hasMarkers ? [place] : [])));
    const changed = new Set<Study>();
    for (const [place, { study, reading }] of tests.entries()) {
      const values = textsOf(examples.get(place));
      study.hasMarkers ||= marked.has(place);
      if (values.length === 0) continue;
      if (reading) study.failed.add(keyOf(reading));
      study.values.push(...values);
      study.lastMisfit = values[0];
      changed.add(study);
    }
    open = [...changed];
    await inTurns(open, reconsider);
  }
}

/** Whether `value` does not fit the reading. With no reading, it is expected to be blank. */
function isMisfit(reading: Reading | undefined): Sql {
  const text = sql`value`;
  const fits = reading ? sql`${matches(text, reading.pattern)} AND ${reading.check?.('value') ?? true}` : sql`FALSE`;
  return sql`CASE WHEN ${fits} THEN FALSE ELSE ${hasText(text)} END`;
}

function reconsider(study: Study): void {
  const lists = study.values.length === 0 ? [] : propose(study.values, study.families);
  study.readings = lists.flatMap((candidates) => candidates.find((reading) => !study.failed.has(keyOf(reading))) ?? []);
}

function keyOf({ type, spelling, pattern }: Reading): string {
  return JSON.stringify([type, spelling, pattern]);
}

function textsOf(list: unknown): string[] {
  return Array.isArray(list) ? [...new Set(list.filter((value): value is string => typeof value === 'string'))] : [];
}

/** Leaves room for other work between the columns of a wide file. */
async function inTurns(studies: readonly Study[], visit: (study: Study) => unknown): Promise<void> {
  for (const [index, study] of studies.entries()) {
    visit(study);
    if ((index + 1) % COLUMNS_PER_TURN === 0) await nextTurn();
  }
}
