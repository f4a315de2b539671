import { groupBy } from '#shared/group-by.ts';
import type { WriteResult } from '#shared/features/history.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import type { Change, Transaction } from '#main/commit/transaction.ts';
import { rewriteRows } from '#main/commit/compaction.ts';
import { baselinesType } from '#main/store/tables/baselines.ts';
import { sourceNamesOf } from '#main/store/tables/lineage.ts';
import { memberOf, withoutMembers } from '#main/store/values/json-text.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import type { TableSchema } from '#main/store/catalog/datasets.ts';

/** Rewrites the live rows, with all their metadata, and lets go of every other segment of the dataset. */
export async function eraseHistory(
  state: TableState,
  transaction: Transaction,
  onProgress: (fraction: number) => void,
): Promise<Change<WriteResult>> {
  const { dataset } = state;
  const setRaw = (rows: Sql, condition: Sql, raw: Sql): Sql =>
    sql`SELECT * REPLACE (CASE WHEN ${condition} THEN ${raw} ELSE raw END AS raw) FROM (${rows})`;
  const removals = removalsOf(state);
  const scrub = (rows: Sql): Sql =>
    removals.reduce(
      (rest, { names, where }) => setRaw(rest, sql`raw <> '' AND ${where}`, withoutMembers(sql`raw`, names)),
      // Baselines and raw records still hold the values that hand edits and corrections replaced.
      setRaw(
        sql`SELECT * REPLACE (CAST(NULL AS ${sqlType(baselinesType)}) AS baselines) FROM (${rows})`,
        sql`len(edited) > 0 OR ${isCorrected(state)}`,
        sql`''`,
      ),
    );
  const segment = await rewriteRows(
    state,
    transaction.engine,
    transaction.newPath(),
    { signal: transaction.signal, onProgress },
    scrub,
  );

  return (commit) =>
    commit.write(dataset.id, {
      kind: 'erase',
      summary: 'Erased the history',
      after: dataset,
      segments: [segment],
      replaces: 'segments',
    });
}

/** Whether a row's record was corrected in an upload's review. */
function isCorrected({ catalog, dataset }: TableState): Sql {
  const records = catalog.all<{ place: string }>(
    `SELECT DISTINCT write_index || ':' || f.id || ':' || record AS place
     FROM corrections JOIN writes USING (write_index) JOIN source_files f USING (write_index, uri) WHERE dataset_id = ?`,
    dataset.id,
  );
  if (records.length === 0) return sql`FALSE`;
  return sql`list_contains([${sqlList(records.map(({ place }) => place))}], concat_ws(':', uploaded_by, source_file, source_row))`;
}

/** Members of the raw record, and the rows in which they hold the values of a removed attribute. */
type Removal = Readonly<{ names: readonly string[]; where: Sql }>;

function removalsOf({ catalog, dataset }: TableState): Removal[] {
  const { taken, used } = sourceNamesOf(catalog, dataset.id);
  // A member is kept only if a remaining attribute took it as it is. One that a formula only read would still reveal
  // the removed attribute's values.
  const holders = groupBy(
    dataset.attributes.flatMap(({ id }) => [...(taken.get(id) ?? [])].map((name) => ({ id, name }))),
    ({ name }) => name,
  );
  const namesOf = (id: number): string[] =>
    [...(used.get(id) ?? [])].filter((name) => (holders.get(name) ?? []).every((holder) => holder.id === id));
  const present = new Set(dataset.attributes.map(({ id }) => id));
  const gone = [...new Set([...used.keys()].filter((id) => !present.has(id)).flatMap(namesOf))];

  // An attribute that was added again has its old ID, but not its old values.
  const schemas = catalog.all<{ id: number; first: number; last: number }>(
    `SELECT schema_id AS id, min(write_index) AS first, max(write_index) AS last
     FROM writes WHERE dataset_id = ? GROUP BY id ORDER BY last DESC`,
    dataset.id,
  );
  const emptied = dataset.attributes.flatMap((attribute) => {
    const has = (schema: number): boolean =>
      catalog.document<TableSchema>(schema).attributes.some(({ id }) => id === attribute.id);
    const lacking = schemas.find(({ id }) => !has(id));
    const hadItBefore = schemas.some(({ id, first }) => first < (lacking?.last ?? 0) && has(id));
    if (lacking === undefined || !hadItBefore) return [];
    const isEmptied = sql`uploaded_by <= ${lacking.last} AND ${valueIn(attribute)} IS NULL`;
    // A member that is null gives nothing away, and may be why the value is.
    const isFilled = (name: string): Sql => sql`json_type(${memberOf(sql`nullif(raw, '')`, name)}) <> 'NULL'`;
    return namesOf(attribute.id).map((name) => ({ names: [name], where: sql`${isEmptied} AND ${isFilled(name)}` }));
  });
  return [{ names: gone, where: sql`TRUE` }, ...emptied].filter(({ names }) => names.length > 0);
}
