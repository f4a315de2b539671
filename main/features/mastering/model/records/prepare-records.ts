import { joinedIn, sql, sqlList, type Sql } from '#shared/sql.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { Field } from './choose-comparisons.ts';
import { cleanValue } from './clean-values.ts';
import type { Compared } from '../levels.ts';
import type { MatchTask } from '../task.ts';
import { countTerms, variantColumns, wordFeatures } from './word-features.ts';
import { numbered, sampled, type WorkFile, type StepRunner } from '../step-runner.ts';

export type PreparedField = Field &
  Compared &
  Readonly<{
    /** The share of records that have a value. */
    filled: number;
    /** How many other records have a record's value, on average. */
    namesakes: number;
    /** The other fields whose value is often part of this one's, as a surname is of a full name. */
    holds: readonly number[];
  }>;

export type Prepared = Readonly<{
  fields: readonly PreparedField[];
  /** `row`, `source`, and for each field its `value`, `key`, `count` and any word features. Copies are left out. */
  records: Sql;
  /** How many records are not copies. */
  count: number;
  /** Each `row` that repeats an `original` in every field. */
  copies: WorkFile;
}>;

/** The engine cannot spill the lists that it is building, so they are built for this many words at a time. */
const SLICE_WORDS = 400_000;
const SAMPLED_RECORDS = 2000;
const MAX_SWAPPABLE_FIELDS = 8;
const MIN_SWAPS = 2;
const MIN_HELD_SHARE = 0.3;

export async function prepareRecords(
  shop: StepRunner,
  task: MatchTask,
  fields: readonly Field[],
  recordCount: number,
): Promise<Prepared> {
  const each = (column: (index: number, field: Field) => Sql): Sql =>
    sqlList(fields.map((field, index) => column(index, field)));
  const cleaned = await shop.step(0, 0.3).save(
    'cleaned',
    sql`SELECT *, ${each((i) => sql`CASE WHEN ${numbered('value', i)} IS NOT NULL THEN hash(replace(${numbered('value', i)}, ' ', '')) END AS ${numbered('key', i)}`)}
      FROM (SELECT row, source, ${each((i, { kind, phones }) => sql`${cleanValue(numbered('text', i), kind, phones)} AS ${numbered('value', i)}`)}
        FROM (SELECT CAST(row AS INTEGER) AS row, CAST(source AS INTEGER) AS source,
          ${each((i, { text }) => sql`${text} AS ${numbered('text', i)}`)} FROM (${task.records})))`,
    fields.length * 3,
  );
  const counting = shop.step(0.3, 0.3);
  const copies = await findCopies(
    counting,
    task,
    cleaned,
    sql`CASE WHEN coalesce(${each((i) => numbered('key', i))}) IS NOT NULL
      THEN hash(${each((i) => sql`concat(${i}, ':', ${numbered('value', i)})`)}) END`,
  );
  const originals = sql`(FROM ${cleaned.scan} ANTI JOIN ${copies.scan} AS copies USING (row))`;
  const count = recordCount - copies.count;
  const repeated = await counting.save(
    'repeated',
    sqlList(
      fields.map(
        (
          _,
          i,
        ) => sql`SELECT ${i} AS field, ${numbered('key', i)} AS key, CAST(count(*) AS INTEGER) AS count FROM ${originals}
          WHERE key IS NOT NULL GROUP BY key HAVING count > 1`,
      ),
      sql` UNION ALL `,
    ),
  );
  const [filled] = await shop.numbers(sql`SELECT ${each((i) => sql`count(${numbered('key', i)})`)} FROM ${originals}`);
  const [namesakes] = await shop.numbers(
    sql`SELECT ${each((i) => sql`sum(count * (count - CAST(1 AS BIGINT))) FILTER (field = ${i})`)} FROM ${repeated.scan}`,
  );
  const partners = await findSwaps(shop, originals, fields);
  const holds = await findHeld(shop, originals, fields, count);
  const termCounts = new Map<number, WorkFile>();
  for (const [index, field] of fields.entries()) {
    if (field.kind === 'words') termCounts.set(index, await countTerms(counting, originals, field, index));
  }
  const wordsEach = [...termCounts.keys()].reduce((sum, index) => sum + fields[index]!.words, 1);
  const sliceRows = Math.ceil(SLICE_WORDS / wordsEach);
  const slices: string[] = [];
  const building = shop.step(0.5, 1);
  for (let from = 0; from < recordCount; from += sliceRows) {
    const joins = [
      ...fields.map(
        (_, i) => sql`LEFT JOIN (SELECT key AS ${numbered('key', i)}, count AS ${numbered('count', i)}
          FROM ${repeated.scan} WHERE field = ${i}) USING (${numbered('key', i)})`,
      ),
      ...[...termCounts].map(
        ([i, terms]) => sql`LEFT JOIN (${wordFeatures(sql`slice`, fields[i]!, i, terms, count)}) USING (row)`,
      ),
    ];
    const slice = await building.step(from / recordCount, Math.min(1, (from + sliceRows) / recordCount)).save(
      `records${slices.length}`,
      sql`WITH slice AS MATERIALIZED (FROM ${originals} WHERE row >= ${from} AND row < ${from + sliceRows})
        SELECT ${sqlList([sql`*`, ...[...termCounts.keys()].flatMap(variantColumns)])} FROM slice ${sqlList(joins, sql` `)}`,
      fields.length * 4 + wordsEach * 4,
    );
    slices.push(slice.path);
  }
  return {
    records: parquetScan(...slices),
    count,
    copies,
    fields: fields.map((field, index) => ({
      ...field,
      partner: partners.get(index),
      holds: holds[index]!,
      filled: filled![index]! / count,
      namesakes: namesakes![index]! / Math.max(1, filled![index]!),
    })),
  };
}

/**
 * Exact copies are set aside and compared only with their original, so that they cost little and do not make their
 * own values look common. Empty records are not copies, nor are those that a decision or the sources may keep apart.
 */
function findCopies(
  shop: StepRunner,
  { constraints, labels, settings }: MatchTask,
  cleaned: WorkFile,
  whole: Sql,
): Promise<WorkFile> {
  const decided = [...Object.values(constraints).flat(2), ...labels.flatMap(({ left, right }) => [left, right])];
  return shop.save(
    'copies',
    sql`WITH wholes AS MATERIALIZED (
        SELECT row, ${whole} AS whole FROM ${cleaned.scan}
        WHERE ${!settings.acrossSources} AND NOT ${joinedIn(sql`row`, decided)})
      SELECT row, original
      FROM wholes JOIN (SELECT whole, min(row) AS original FROM wholes GROUP BY whole HAVING count(*) > 1) USING (whole)
      WHERE row > original`,
  );
}

/** Pairs up the fields, such as given name and surname, whose two values some records hold the other way round. */
async function findSwaps(shop: StepRunner, records: Sql, fields: readonly Field[]): Promise<Map<number, number>> {
  const texts = [...fields.keys()]
    .filter((index) => ['spelling', 'words', 'code'].includes(fields[index]!.kind))
    .filter((index) => fields[index]!.kind !== 'code' || fields[index]!.phones)
    .slice(0, MAX_SWAPPABLE_FIELDS);
  const counts = texts.flatMap((one, place) =>
    texts.slice(place + 1).map((other) => {
      const [x, y] = [numbered('key', one), numbered('key', other)];
      return sql`SELECT ${one} AS one, ${other} AS other, count(*) AS swaps
        FROM (SELECT ${x} AS x, ${y} AS y FROM shared WHERE x < y) SEMI JOIN (SELECT ${y} AS x, ${x} AS y FROM shared) USING (x, y)`;
    }),
  );
  const partners = new Map<number, number>();
  if (counts.length === 0) return partners;
  const rows =
    await shop.numbers(sql`WITH shared AS MATERIALIZED (SELECT ${sqlList(texts.map((i) => numbered('key', i)))} FROM ${records})
    FROM (${sqlList(counts, sql` UNION ALL `)}) WHERE swaps >= ${MIN_SWAPS} ORDER BY swaps DESC, one, other`);
  for (const [one, other] of rows as [number, number][]) {
    if (!partners.has(one) && !partners.has(other)) partners.set(one, other).set(other, one);
  }
  return partners;
}

async function findHeld(shop: StepRunner, records: Sql, fields: readonly Field[], count: number): Promise<number[][]> {
  const texts = fields.map((_, index) => sql`{place: ${index}, text: replace(${numbered('value', index)}, ' ', '')}`);
  const rows = await shop.numbers(sql`WITH cells AS MATERIALIZED (
      SELECT row, unnest([${sqlList(texts)}], recursive := true) FROM ${records} WHERE ${sampled(sql`row`, SAMPLED_RECORDS / count)})
    SELECT whole.place, part.place FROM cells AS whole JOIN cells AS part USING (row)
    WHERE whole.place <> part.place AND whole.text IS NOT NULL AND strlen(part.text) > 2
    GROUP BY ALL HAVING count_if(contains(whole.text, part.text)) >= ${MIN_HELD_SHARE} * count(*) ORDER BY ALL`);
  return fields.map((_, index) => rows.filter(([whole]) => whole === index).map(([, part]) => part!));
}
