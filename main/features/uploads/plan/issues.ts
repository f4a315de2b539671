import { UserError } from '#shared/errors.ts';
import type { Some, UploadIssue } from '#shared/features/dataflows.ts';
import { isEmpty } from '#shared/language/functions/nulls.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { wrongType } from '#main/store/values/typed-cells.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { keyText, sameKey, valueIn } from '#main/store/tables/keys.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Target } from '../mapping/map-columns.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import { keepsUnfilled, type Upload } from '../upload.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { incomingValue, incomingValues } from './incoming-values.ts';
import type { Matched, Matches } from './match-rows.ts';
import { placesOf, type Address } from './record-places.ts';

const MAX_LISTED = 200;
const MAX_IN_MESSAGE = 20;
const ISSUE_FIELDS = ['file', 'record', 'kind', 'attribute', 'value', 'other_file', 'other_record'];

export type Validation = Readonly<{
  issues: Some<UploadIssue>;
  /** The `file` and `record` of what is not to be written: skipped records, and those with issues. Null for none. */
  leftOut: Sql | null;
}>;

type IssueRow = [
  file: number,
  record: number,
  kind: UploadIssue['kind'],
  attribute: number,
  value: string | null,
  otherFile: number | null,
  otherRecord: number | null,
];

function issueColumns(
  kind: UploadIssue['kind'],
  attribute: Attribute,
  value: Sql | null,
  other: Sql = sql`NULL::INTEGER, NULL::BIGINT`,
): Sql {
  return sql`file, record, ${kind}, ${attribute.id}, left(CAST(${value} AS VARCHAR), 200), ${other}`;
}

/**
 * `edits` are the decisions on edited cells. Where an edit stands the file's value is not written, so it is no issue.
 * The records that are `present` already are left out, like those that the user skips.
 */
export async function validate(
  { upload, target, files, matches }: Matched,
  edits: Sql | null,
  present: Sql | undefined,
  transaction: Transaction,
): Promise<Validation> {
  const { engine, signal } = transaction;
  const skips = upload.skip.map(({ file, record }) => sql`(${file}, ${record})`);
  const unwanted = [
    ...(skips.length === 0 ? [] : [sql`FROM (VALUES ${sqlList(skips)}) AS skipped(file, record)`]),
    ...(present ? [sql`FROM ${present}`] : []),
  ];
  const skipped = unwanted.length === 0 ? null : sql`(${unionAll(unwanted)})`;
  const without = (rows: Sql, gone: Sql | null): Sql =>
    gone ? sql`(FROM ${rows} ANTI JOIN ${gone} USING (file, record))` : rows;
  const none = { issues: { count: 0, first: [] }, leftOut: skipped };

  const own = files.flatMap((rows) => recordIssues(rows, upload, target, matches, edits));
  const faulty = own.length === 0 ? null : sql`(SELECT file, record FROM (${unionAll(own)}) AS found(file, record))`;
  // A record that is left out anyway takes no key from a later one.
  const keys =
    target.key.length === 0 || files.length === 0
      ? []
      : keyIssues(without(without(incomingValues(files, target.key), skipped), faulty), target, matches);
  if (own.length + keys.length === 0) return none;

  const path = transaction.newPath();
  const found = sql`(FROM (${unionAll([...own, ...keys])}) AS found(${sqlList(ISSUE_FIELDS.map(sqlName))}))`;
  const count = await writeParquet(engine, sql`FROM ${without(found, skipped)}`, path, {
    signal,
    columns: ISSUE_FIELDS.length,
  });
  if (count === 0) return none;
  const listed = await engine.rows(
    sql`SELECT file, CAST(record AS DOUBLE), kind, attribute, value, other_file, CAST(other_record AS DOUBLE)
      FROM ${parquetScan(path)} ORDER BY file, record, attribute, kind LIMIT ${MAX_LISTED}`,
    { signal },
  );
  const leftOut = sql`(SELECT file, record FROM ${parquetScan(path)}${skipped ? sql` UNION ALL FROM ${skipped}` : sql``})`;
  return { issues: { count, first: await describe(listed as IssueRow[], upload, target, transaction) }, leftOut };
}

function recordIssues(
  rows: MappedRows,
  upload: Upload,
  { attributes, key }: Target,
  matches: Matches,
  edits: Sql | null,
): Sql[] {
  return attributes.flatMap((attribute) => {
    const all = sql`(SELECT *, ${rows.incoming.index} AS file FROM ${rows.query([attribute])})`;
    const from =
      edits && matches.edited.includes(attribute)
        ? sql`(FROM ${all} ANTI JOIN (FROM ${edits} WHERE stands AND id = ${attribute.id}) USING (file, record))`
        : all;
    const misfit = rows.misfits.get(attribute.id);
    const queries = misfit
      ? [sql`SELECT ${issueColumns('wrong-type', attribute, misfit)} FROM ${from} WHERE ${misfit} IS NOT NULL`]
      : [];
    if (!attribute.required && !key.includes(attribute)) return queries;
    // A row that is there already keeps its value when the file has no such column.
    const keepsOld = keepsUnfilled(upload) && !rows.values.has(attribute.id);
    const source = keepsOld ? sql`${from} ANTI JOIN ${matches.rows} USING (file, record)` : from;
    const isBlank = isEmpty({ sql: incomingValue(rows, attribute), type: attribute.type });
    const kind = key.includes(attribute) ? 'null-key' : 'missing-required';
    return [
      ...queries,
      sql`SELECT ${issueColumns(kind, attribute, null)} FROM ${source} WHERE ${isBlank} AND ${misfit ?? null} IS NULL`,
    ];
  });
}

function keyIssues(keys: Sql, { key }: Target, matches: Matches): Sql[] {
  const [first] = key;
  if (first === undefined) return [];
  const columns = sqlList(key.map((attribute) => valueIn(attribute)));
  // File and record as one number, so that the first of equal keys is their minimum.
  const place = sql`(CAST(file AS BIGINT) << 40) + record`;
  const repeated = sql`(SELECT ${columns}, min(${place}) AS first FROM ${keys} GROUP BY ${columns} HAVING count(*) > 1)`;
  const firstPlace = sql`CAST(first >> 40 AS INTEGER), first & ((1::BIGINT << 40) - 1)`;
  const repeats = sql`SELECT ${issueColumns('repeated-key', first, keyText(key, sql`new`), firstPlace)}
    FROM ${keys} AS new JOIN ${repeated} AS old ON ${sameKey(key, sql`new`, sql`old`)} WHERE ${place} > first`;
  if (matches.taken === null) return [repeats];
  return [
    repeats,
    sql`SELECT ${issueColumns('existing-key', first, keyText(key))} FROM ${keys} SEMI JOIN ${matches.taken} USING (file, record)`,
  ];
}

async function describe(
  rows: readonly IssueRow[],
  { incoming, name }: Upload,
  { attributes }: Target,
  transaction: Transaction,
): Promise<UploadIssue[]> {
  const addresses = rows.flatMap(([file, record, , , , otherFile, otherRecord]): Address[] => [
    [file, record],
    [otherFile ?? file, otherRecord ?? record],
  ]);
  const placeOf = await placesOf(incoming, addresses, transaction);
  return rows.flatMap(([file, record, kind, id, value, otherFile, otherRecord]) => {
    const attribute = attributes.find((one) => one.id === id);
    if (attribute === undefined) return [];
    const causes: Record<UploadIssue['kind'], () => string> = {
      'null-key': () => `the key "${attribute.name}" has no value`,
      'missing-required': () => `"${attribute.name}" is required, but has no value`,
      'wrong-type': () => wrongType(attribute, value ?? ''),
      'repeated-key': () =>
        `the key ${JSON.stringify(value)} is also on ${placeOf([otherFile ?? file, otherRecord ?? record]).text}`,
      'existing-key': () => `"${name}" already has the key ${JSON.stringify(value)}`,
    };
    const { text: place, ...address } = placeOf([file, record]);
    const message = `${place.charAt(0).toUpperCase()}${place.slice(1)}: ${causes[kind]()}.`;
    return [{ ...address, kind, attribute: attribute.name, value, message }];
  });
}

export function issueList({ count, first }: Some<UploadIssue>): string {
  const shown = first.slice(0, MAX_IN_MESSAGE).map(({ message }) => message);
  return [...shown, ...(count > shown.length ? [`And ${countOf(count - shown.length, 'more issue')}.`] : [])].join(
    '\n',
  );
}

export function issuesError(name: string, issues: Some<UploadIssue>): UserError {
  const has = (kind: UploadIssue['kind']): boolean => issues.first.some((issue) => issue.kind === kind);
  const hint = [
    'Correct these records, or leave them out on purpose (--skip-invalid).',
    ...(has('existing-key') ? ['To update rows, upsert.'] : []),
    ...(has('wrong-type') ? ['To keep every value, make the attribute text (--type COLUMN=string).'] : []),
  ].join(' ');
  return new UserError(
    'bad-file',
    `Nothing was written to "${name}", because of ${countOf(issues.count, 'issue')}:\n${issueList(issues)}`,
    { hint, issueCount: issues.count },
  );
}

/** Those of the rows, which have a `file` and a `record`, that will be written. */
export function accepted(rows: Sql, { leftOut }: Validation): Sql {
  return leftOut ? sql`(FROM ${rows} ANTI JOIN ${leftOut} USING (file, record))` : rows;
}
