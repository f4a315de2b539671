import { types } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { BATCH_FIELDS } from '#main/ingest/staged-file.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { baselineOf } from '#main/store/tables/baselines.ts';
import { digestOf, valueIn } from '#main/store/tables/keys.ts';
import type { NamedFields } from '#main/store/tables/live-rows.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import { castsSafely } from '#main/store/values/stored-column.ts';
import type { Target } from '../mapping/map-columns.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import { filesOf, filledByUploads, type Incoming } from '../upload.ts';
import { fileValue, type EditedRows } from './edited-rows.ts';
import { incomingValues } from './incoming-values.ts';

// How a record finds its row where there is no key. A pair that is in doubt is left unmatched: the review tells of an
// edit that loses its row, but nobody would notice one that had moved to another record.

/** The columns of a match. */
export const MATCH = sql`file, record, ordinal, created_by, serial, edited, baselines`;

type Comparison = Readonly<{
  /** Each in the type that it is compared in. */
  compared: readonly Attribute[];
  /** The attributes that files filled before, and that none fills now. */
  lacking: readonly Attribute[];
}>;

/**
 * What makes a record the same: the attributes that files filled before and fill now. A formula counts only for
 * columns that no attribute holds, so a changed formula or the time of loading does not make every record new.
 */
export function comparison(state: TableState, { attributes, feeds }: Target): Comparison {
  const filled = new Map(filledByUploads(state).map((attribute) => [attribute.id, attribute]));
  const all = feeds.flatMap((fed) => [...fed]);
  const held = new Set(all.flatMap(([id, feed]) => ('column' in feed && filled.has(id) ? [feed.column.name] : [])));
  const telling = new Set(
    all.filter(([, feed]) => 'column' in feed || feed.formula.reads.some((name) => !held.has(name))).map(([id]) => id),
  );
  const compared = attributes.flatMap((attribute) => {
    const before = filled.get(attribute.id)?.type;
    if (before === undefined || !telling.has(attribute.id)) return [];
    // In a type that cannot hold both sides, values that differ could both read as null.
    const wider = [attribute.type, before].find(
      (type) => castsSafely(before, type) && castsSafely(attribute.type, type),
    );
    return [{ ...attribute, type: wider ?? types.string }];
  });
  return { compared, lacking: [...filled.values()].filter(({ id }) => !feeds.some((fed) => fed.has(id))) };
}

/**
 * Equal records are paired in their order, first within the file that they were in before and then across files.
 * `oldWith` gives the dataset's rows. Null if there is nothing to compare.
 */
export function byValues(
  oldWith: (fields: NamedFields) => Sql,
  files: readonly MappedRows[],
  { compared, lacking }: Comparison,
  { edited, unknown }: Pick<EditedRows, 'edited' | 'unknown'>,
): Sql | null {
  if (compared.length === 0) return null;
  const given = (attribute: Attribute): Sql => fileValue(attribute, edited);
  const unsure = compared.filter(({ id }) => unknown.some((one) => one.id === id));
  const sure = compared.filter((attribute) => !unsure.includes(attribute));
  const isUnknown = (attribute: Attribute): Sql =>
    sql`(list_contains(edited, ${attribute.id}) AND ${baselineOf(attribute, sql`baselines`)} IS NULL)`;
  const inParts = (valueOf: (attribute: Attribute) => Sql): Sql =>
    sql`${digestOf(sure, valueOf)} AS sure, [${sqlList(unsure.map((one) => digestOf([one], valueOf)))}] AS unsure`;

  const rowColumns = [
    sql`ordinal, created_by, serial, edited, baselines, hash(uri) AS home, ${digestOf(compared, given)} AS digest`,
    sql`${sqlList([false, ...lacking.map((one) => sql`${valueIn(one)} IS NOT NULL`)], sql` OR `)} AS has_more`,
  ];
  const recordColumns = [sql`file, record, hash(uri) AS home, ${digestOf(compared)} AS digest`];
  if (unsure.length > 0) {
    rowColumns.push(
      inParts(given),
      sql`CASE WHEN upload > 0 THEN [${sqlList(unsure.map(isUnknown))}] END AS is_unknown`,
    );
    recordColumns.push(inParts((one) => valueIn(one)));
  }
  const old = oldWith({ uri: '_source_uri', upload: 'uploadedBy', ...valueFields([...compared, ...lacking]) });
  const rows = sql`SELECT ${sqlList(rowColumns)} FROM ${old} WHERE is_open`;
  const records = sql`SELECT ${sqlList(recordColumns)}
    FROM ${incomingValues(files, compared, ({ incoming }) => [sql`${uriOf(incoming)} AS uri`])}`;

  const equalBy =
    (by: Sql): Round =>
    (left, right) =>
      pairedInOrder(left, right, by, lacking.length > 0);
  const hasSeveralFiles = files.flatMap(({ incoming }) => filesOf(incoming)).length > 1;
  return inRounds(rows, records, [
    ...(hasSeveralFiles ? [equalBy(sql`home, digest`)] : []),
    equalBy(sql`digest`),
    ...(unsure.length > 0 ? [pairedByKnownValues(unsure.length, sure.length > 0)] : []),
  ]);
}

/** Gives the matches between some rows and some records. */
type Round = (rows: Sql, records: Sql) => Sql;

/** Each round has the rows and records that the earlier ones left. */
function inRounds(rows: Sql, records: Sql, rounds: readonly Round[]): Sql {
  const [first] = rounds;
  if (first && rounds.length === 1) return first(sql`(${rows})`, sql`(${records})`);
  const names = rounds.map((_, index) => sqlName(`round${index}`));
  const steps = rounds.map((round, index) => {
    const left = (all: Sql, by: Sql): Sql =>
      names.slice(0, index).reduce((rest, name) => sql`(FROM ${rest} ANTI JOIN ${name} USING (${by}))`, all);
    return sql`${sqlName(`round${index}`)} AS MATERIALIZED (${round(left(sql`old`, sql`ordinal`), left(sql`new`, sql`file, record`))})`;
  });
  return sql`WITH old AS MATERIALIZED (${rows}), new AS MATERIALIZED (${records}), ${sqlList(steps)}
    ${sqlList(
      names.map((name) => sql`FROM ${name}`),
      sql` UNION ALL `,
    )}`;
}

/** Rows that `has_more` values than were compared only seem equal, so such a row and its record must be the only ones. */
function pairedInOrder(rows: Sql, records: Sql, by: Sql, mayHaveMore: boolean): Sql {
  const numbered = (side: Sql, order: Sql, qualify = sql``): Sql =>
    sql`(SELECT *, row_number() OVER (PARTITION BY ${by} ORDER BY ${order}) AS nth
      ${mayHaveMore ? sql`, count(*) OVER (PARTITION BY ${by}) AS alike` : sql``} FROM ${side} ${qualify})`;
  const isSure = sql`QUALIFY alike = 1 OR NOT bool_or(has_more) OVER (PARTITION BY ${by})`;
  return sql`SELECT ${MATCH} FROM ${numbered(rows, sql`ordinal`, mayHaveMore ? isSure : sql``)}
    JOIN ${numbered(records, sql`file, record`)} AS record_side USING (${by}, nth)
    WHERE ${mayHaveMore ? sql`NOT has_more OR record_side.alike = 1` : true}`;
}

/** Erasing history forgets what the files gave for edited cells. Such a row takes the one record that its other values fit. */
function pairedByKnownValues(unsureCount: number, hasSure: boolean): Round {
  const agreements = Array.from(
    { length: unsureCount },
    (_, index) => sql`(is_unknown[${index + 1}] OR one.unsure[${index + 1}] = other.unsure[${index + 1}])`,
  );
  return (rows, records) => sql`SELECT ${MATCH}
    FROM (FROM ${rows} WHERE list_contains(is_unknown, TRUE) AND (${hasSure} OR list_contains(is_unknown, FALSE))) AS one
    JOIN ${records} AS other USING (sure) WHERE ${sqlList(agreements, sql` AND `)}
    QUALIFY count(*) OVER (PARTITION BY ordinal) = 1 AND count(*) OVER (PARTITION BY file, record) = 1`;
}

function uriOf(incoming: Incoming): Sql {
  const uris = filesOf(incoming).map(({ source }) => source.uri);
  if (uris.length < 2) return sql`CAST(${uris[0] ?? null} AS VARCHAR)`;
  return sql`from_json(${JSON.stringify(uris)}, '["VARCHAR"]')[${sqlName(BATCH_FIELDS.member)} + 1]`;
}
