import type { WriteResult } from '#shared/history.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { Commit, Workbench } from '#main/tables/change-table.ts';
import { rewriteRows } from '#main/tables/compaction.ts';
import { withoutMembers } from '#main/tables/json-text.ts';
import { addSegment, retireSegments, type Layout } from '#main/tables/segments.ts';
import type { TableState } from '#main/tables/table-state.ts';
import { forgetBefore, recordWrite } from '#main/tables/writes.ts';

/** Rewrites the live rows, with all their metadata, and lets go of every other segment of the dataset. */
export async function eraseHistory(
  state: TableState,
  bench: Workbench,
  onProgress: (fraction: number) => void,
): Promise<Commit<WriteResult>> {
  const { dataset } = state;
  const removed = namesOfRemoved(state);
  const withoutRemoved =
    removed.length === 0 ? sql`raw` : sql`CASE WHEN raw = '' THEN raw ELSE ${withoutMembers(sql`raw`, removed)} END`;
  // The raw record of a row that was edited by hand still holds the value that the edit replaced.
  const scrub = (rows: Sql): Sql =>
    sql`SELECT * REPLACE (CASE WHEN len(edited) > 0 THEN '' ELSE ${withoutRemoved} END AS raw) FROM (${rows})`;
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

/** What the source records call the attributes that the dataset no longer has. */
function namesOfRemoved({ catalog, dataset }: TableState): string[] {
  // Layouts outlive their segments, so this also finds the names from before an earlier erasure.
  const layouts = catalog.all<{ id: number }>(
    `SELECT DISTINCT d.id FROM documents d, json_each(d.json, '$.attributes') member
     WHERE json_type(d.json, '$.record') = 'array' AND CAST(member.key AS INTEGER) IN (SELECT id FROM attributes WHERE dataset_id = ?)`,
    dataset.id,
  );
  const [removed, kept] = [new Set<string>(), new Set<string>()];
  for (const { attributes, record } of layouts.map(({ id }) => catalog.document<Layout>(id))) {
    for (const [id, source] of Object.entries(attributes)) {
      const member = record?.find(({ column }) => source.kind === 'stored' && column.field === source.column.field);
      if (member)
        (dataset.attributes.some((attribute) => attribute.id === Number(id)) ? kept : removed).add(member.name);
    }
  }
  return [...removed].filter((name) => !kept.has(name));
}
