import type { WriteResult } from '#shared/history.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { Commit, Workbench } from '#main/tables/change-table.ts';
import { rewriteRows } from '#main/tables/compaction.ts';
import { withoutMembers } from '#main/tables/json-text.ts';
import { valueIn } from '#main/tables/keys.ts';
import { addSegment, retireSegments, type Layout } from '#main/tables/segments.ts';
import type { TableState } from '#main/tables/table-state.ts';
import { forgetBefore, recordWrite } from '#main/tables/writes.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import type { TableSchema } from '#main/workspace/datasets.ts';

/** Rewrites the live rows, with all their metadata, and lets go of every other segment of the dataset. */
export async function eraseHistory(
  state: TableState,
  bench: Workbench,
  onProgress: (fraction: number) => void,
): Promise<Commit<WriteResult>> {
  const { dataset } = state;
  const setRaw = (rows: Sql, condition: Sql, raw: Sql): Sql =>
    sql`SELECT * REPLACE (CASE WHEN ${condition} THEN ${raw} ELSE raw END AS raw) FROM (${rows})`;
  const removals = removalsOf(state);
  const scrub = (rows: Sql): Sql =>
    removals.reduce(
      (rest, { names, where }) => setRaw(rest, sql`raw <> '' AND ${where}`, withoutMembers(sql`raw`, names)),
      // The raw record of a row that was edited by hand still holds the value that the edit replaced.
      setRaw(rows, sql`len(edited) > 0`, sql`''`),
    );
  const { path, ...segment } = await rewriteRows(
    state,
    bench.engine,
    bench.newPath(),
    { signal: bench.signal, onProgress },
    scrub,
  );

  return (catalog, adopt) => {
    const write = recordWrite(catalog, {
      dataset: dataset.id,
      kind: 'erase',
      summary: 'Erased the history',
      author: bench.author,
      after: dataset,
    });
    retireSegments(catalog, dataset.id, write.writeIndex);
    forgetBefore(catalog, dataset.id, write.writeIndex);
    if (segment.rowCount > 0) addSegment(catalog, dataset.id, write.writeIndex, { ...segment, file: adopt(path) });
    return write;
  };
}

/** Members of the raw record, and the rows in which they hold the values of a removed attribute. */
type Removal = Readonly<{ names: readonly string[]; where: Sql }>;

function removalsOf({ catalog, dataset }: TableState): Removal[] {
  const sourceNames = sourceNamesOf(catalog, dataset.id);
  const namesOf = (id: number): string[] => [...(sourceNames.get(id) ?? [])];
  const kept = new Set(dataset.attributes.flatMap(({ id }) => namesOf(id)));
  const gone = [...new Set([...sourceNames.keys()].flatMap(namesOf))].filter((name) => !kept.has(name));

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
    return [
      { names: namesOf(attribute.id), where: sql`uploaded_by <= ${lacking.last} AND ${valueIn(attribute)} IS NULL` },
    ];
  });
  return [{ names: gone, where: sql`TRUE` }, ...emptied].filter(({ names }) => names.length > 0);
}

/** What the source records have called each attribute. Layouts outlive their segments, so an earlier erasure hides none. */
function sourceNamesOf(catalog: Catalog, dataset: number): Map<number, Set<string>> {
  const layouts = catalog.all<{ id: number }>(
    `SELECT DISTINCT d.id FROM documents d, json_each(d.json, '$.attributes') member
     WHERE json_type(d.json, '$.record') = 'array' AND CAST(member.key AS INTEGER) IN (SELECT id FROM attributes WHERE dataset_id = ?)`,
    dataset,
  );
  const names = new Map<number, Set<string>>();
  for (const { attributes, record } of layouts.map(({ id }) => catalog.document<Layout>(id))) {
    for (const [id, source] of Object.entries(attributes)) {
      const member = record?.find(({ column }) => source.kind === 'stored' && column.field === source.column.field);
      if (member) names.set(Number(id), (names.get(Number(id)) ?? new Set<string>()).add(member.name));
    }
  }
  return names;
}
