import { basename, resolve } from 'node:path';
import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { formatOfPath } from '#shared/features/export.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { ExportPlan } from '#shared/features/privacy.ts';
import { MAX_REVIEW_ROWS } from '#shared/features/review-files.ts';
import { unguardFormula } from '#shared/formula-guard.ts';
import { countOf, listNames } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Exported } from '#shared/view.ts';
import { joinLines } from '#main/engine/files/pieces.ts';
import { replaceTarget } from '#main/features/export/check-target.ts';
import { exportSummary } from '#main/features/export/export-file.ts';
import { undoingLinks } from '#main/features/export/write-rows.ts';
import { writeDelimited } from '#main/features/export/write-text.ts';
import type { Call } from '#main/features/services.ts';
import { stageFile } from '#main/ingest/read-file.ts';
import { linesOf } from '#main/ingest/record-lines.ts';
import { audit } from '#main/privacy/audit-log.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView } from '#main/query/checked-view.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readAs } from '#main/store/values/stored-column.ts';
import type { GatedRows, RowAttribute } from './gated-rows.ts';
import { carriedColumns } from './write-output.ts';

// A `tamr_id` means nothing in another workspace, so these files name a record by its input, its key or row number, and
// its values.

const PLACE = ['input', 'input_key', 'input_row'] as const;
const MAX_LISTED_LINES = 10;

export type ReviewTable = Readonly<{
  /** What the file holds, as the audit log says it. */
  subject: string;
  /** The columns that come before those of the record. */
  own: readonly string[];
  rows: GatedRows;
  /** Those of the rows that the file shows. */
  attributes: readonly RowAttribute[];
}>;

const NO_TEXT = sql`CAST(NULL AS VARCHAR)`;

const valueColumns = ({ own, attributes }: ReviewTable): ReturnType<typeof carriedColumns>['columns'] =>
  carriedColumns(attributes, [...own, ...PLACE]).columns;

/** The rows with `id` and the columns of `PLACE`, which are null where they are withheld. */
async function placedRows({ rows }: ReviewTable, { engine, workspace, signal }: Reader): Promise<Sql> {
  const [input, entity] = ['origin_source_name', 'origin_entity_id'].map((name) =>
    rows.attributes.some((one) => one.name === name) ? rows.columnOf(name) : NO_TEXT,
  );
  const names = await engine.rows(sql`SELECT DISTINCT ${input!} FROM (${rows.query}) LIMIT 100000`, { signal });
  const keyed = await workspace.read((catalog) =>
    (names.flat() as (string | null)[]).filter((name) => name !== null && findDataset(catalog, name)?.key?.length),
  );
  const hasKey = sql`coalesce(list_contains(CAST([${sqlList(keyed)}] AS VARCHAR[]), ${input!}), FALSE)`;
  return sql`(SELECT *, CAST(${rows.columnOf('tamr_id')} AS VARCHAR) AS id, ${input!} AS input,
    if(${hasKey}, ${entity!}, NULL) AS input_key, if(${hasKey}, NULL, ${entity!}) AS input_row FROM (${rows.query}))`;
}

export async function reviewPrivacy({ rows }: ReviewTable, reader: Reader): Promise<ExportPlan> {
  const checked = await openView({ source: { kind: 'dataset', dataset: rows.dataset.name } }, reader);
  const links = await reader.workspace.read(() => undoingLinks(checked));
  return { ...checked.privacy(), ...(links.length > 0 && { leftOut: PLACE }) };
}

/** `listed` is given the records, and gives those to write, in order, with the table's own columns. */
export async function writeReviewFile(
  table: ReviewTable,
  privacy: ExportPlan,
  path: string | undefined,
  call: Call,
  listed: (records: Sql) => Sql,
): Promise<Exported> {
  if (path === undefined) return { rowCount: 0, guardedCells: 0, privacy };
  if (formatOfPath(path) !== 'csv') throw new UserError('refused', `The name "${basename(path)}" must end in .csv.`);
  const columns = [
    ...[...table.own, ...(privacy.leftOut ? [] : PLACE)].map((name) => ({ name, type: types.string, column: name })),
    ...valueColumns(table),
  ].map(({ name, type, column }) => ({ name, type, value: sql`source.${sqlName(column)}` }));
  const pieces = [sql`(${listed(await placedRows(table, call))}) AS source`];
  const { target, result } = await replaceTarget(resolve(path), call.workspace, (temporary) =>
    writeDelimited({ ...call, columns, pieces, options: { bom: true }, path: temporary, joinLines }, ','),
  );
  const exported = { ...result, privacy };
  const summary = exportSummary(table.subject, call.describeFile(target), exported);
  await audit(call.workspace, call.actor, [{ kind: 'export', summary }]);
  return exported;
}

/** A row of the file. `id` is the `tamr_id` of the one record that it names here, if there is one. */
export type ListedRecord = Readonly<{ record: number; cells: readonly string[]; id: string | null }>;

export type ReviewFile = Readonly<{
  name: string;
  /** `cells` are in the order of the table's own columns, and blank for one that the file lacks. */
  records: readonly ListedRecord[];
  notes: readonly string[];
  /** A sentence that ends with where these records are in the file, or none if there are none. */
  about: (problem: string, records: readonly ListedRecord[]) => Promise<string[]>;
}>;

export const NOT_FOUND = 'No single record here has the key or the values on';

/** Without what a round trip through a spreadsheet may change: line ends, outer spaces and the guard against formulas. */
const comparable = (text: Sql): Sql => sql`nullif(trim(replace(${text}, chr(13), ''), ${" '\t\n"}), '')`;
const digest = (texts: readonly Sql[]): Sql =>
  sql`md5(CAST(to_json(CAST([${sqlList(texts)}] AS VARCHAR[])) AS VARCHAR))`;

/** The ways to find a record, the surest first. Each counts only where exactly one record fits. */
const SEARCHES = [
  { by: ['input', 'input_key', 'input_row', 'content'], when: sql`TRUE` },
  { by: ['input', 'input_key'], when: sql`l.input_key IS NOT NULL` },
  { by: ['input', 'content'], when: sql`(l.input_key IS NULL OR f.found_key IS NULL)` },
  // The dataset has another name here, or the file does not say.
  { by: ['input_key', 'input_row', 'content'], when: sql`NOT l.is_known_input` },
  { by: ['content'], when: sql`NOT l.is_known_input AND (l.input_key IS NULL OR f.found_key IS NULL)` },
] as const;

/** Reads a table in any format that can be imported. It is compared only with attributes that the reader may see. */
export async function readReviewFile(
  table: ReviewTable,
  required: readonly string[],
  file: FileRef,
  reader: Reader,
  folder: string,
): Promise<ReviewFile> {
  const { engine, signal } = reader;
  const context = { engine, signal, folder, report: () => undefined };
  const staged = await stageFile(file, { headerRow: 1, headerRows: 1 }, context);
  if (staged.source.rowCount > MAX_REVIEW_ROWS)
    throw new UserError('bad-file', `Such a file can have at most ${countOf(MAX_REVIEW_ROWS, 'row')}.`);
  const byName = new Map(staged.columns.map((column) => [unguardFormula(column.name), column]));
  const text = (name: string): Sql => (byName.has(name) ? readAs(byName.get(name)!, types.string) : NO_TEXT);
  const lacking = required.filter((name) => !byName.has(name));
  if (lacking.length > 0)
    throw new UserError('bad-file', `The file has no column ${listNames(lacking)}.`, {
      hint: 'Export such a file from the project to see its columns.',
    });
  const compared = valueColumns(table).filter(({ name }) => byName.has(name));
  if (compared.length === 0 && !byName.has('input_key'))
    throw new UserError('bad-file', 'The file has no column by which to find its records.', {
      hint: 'It needs input and input_key, or attributes of the unified dataset.',
    });
  // A spreadsheet spells numbers and dates in its own way, so they are compared as the attribute's type.
  const given = compared.map(({ name, type }) =>
    comparable(sql`coalesce(${textOf(readAs(byName.get(name)!, type), type)}, ${text(name)})`),
  );
  const stored = compared.map(({ column, type }) => comparable(textOf(sqlName(column), type)));
  const place = (of: (name: string) => Sql): Sql =>
    sqlList(PLACE.map((name) => sql`${comparable(of(name))} AS ${sqlName(name)}`));
  const found = SEARCHES.map(({ by, when }, rank) => {
    const keys = by.map((name) => sqlName(name));
    return sql`SELECT l.record, ${rank} AS rank, f.id FROM listed l JOIN (
          SELECT ${sqlList(keys)}, min(id) AS id, min(input_key) AS found_key FROM near GROUP BY ${sqlList(keys)} HAVING count(*) = 1) f
        ON ${sqlList(
          keys.map((key) => sql`l.${key} IS NOT DISTINCT FROM f.${key}`),
          sql` AND `,
        )} WHERE ${when}`;
  });
  const rows = (await engine.rows(
    sql`WITH here AS MATERIALIZED (
          SELECT id, ${place(sqlName)}, ${digest(stored)} AS content FROM ${await placedRows(table, reader)}),
        listed AS MATERIALIZED (
          SELECT *, coalesce(input IN (SELECT DISTINCT input FROM here), FALSE) AS is_known_input FROM (
            SELECT row_number() OVER () AS record, [${sqlList(table.own.map(text))}] AS cells, ${place(text)},
              ${digest(given)} AS content FROM ${parquetScan(staged.segmentPath)})),
        near AS MATERIALIZED (
          FROM here WHERE content IN (SELECT content FROM listed) OR input_key IN (SELECT input_key FROM listed))
        SELECT record, cells, id FROM listed
        LEFT JOIN (SELECT record, arg_min(id, rank) AS id FROM (${sqlList(found, sql` UNION ALL `)}) GROUP BY record) USING (record)
        ORDER BY record`,
    { signal },
  )) as [string, (string | null)[], string | null][];
  const known = new Set([...table.own, ...PLACE, ...compared.map(({ name }) => name)]);
  const unread = [...byName.keys()].filter((name) => !known.has(name));
  return {
    name: basename(file.uri ?? file.path),
    records: rows.map(([record, cells, id]) => ({
      record: Number(record),
      cells: cells.map((cell) => unguardFormula(cell ?? '').trim()),
      id,
    })),
    notes: [...staged.notes, ...(unread.length > 0 ? [`Records were found without ${listNames(unread)}.`] : [])],
    async about(problem, records) {
      if (records.length === 0) return [];
      const first = records.slice(0, MAX_LISTED_LINES).map(({ record }) => record);
      const lines = await linesOf(staged.lines, first, { signal });
      const more = records.length > first.length ? ` and ${countOf(records.length - first.length, 'other')}` : '';
      const unit = `${staged.lines ? 'line' : 'record'}${records.length > 1 ? 's' : ''}`;
      return [`${problem} ${unit} ${first.map((record) => lines.get(record) ?? record).join(', ')}${more}.`];
    },
  };
}
