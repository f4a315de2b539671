import type { ColumnLineage, LineageStep, SourceFiles, SourceRole, TracedAttribute } from '#shared/features/lineage.ts';
import { listNames } from '#shared/names.ts';
import { contributingWrites, type WriteRange } from '#main/store/tables/writes.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { filesOf } from './source-files.ts';

type DerivedWrite = Readonly<{
  lineageId: number;
  writeIndex: number;
  kind: LineageStep['kind'];
  name: string;
  deleted: number;
}>;
type Origins = Readonly<{ files: SourceFiles; writes: readonly DerivedWrite[] }>;

/** Reads the write log, so it describes the stored rows and not the scripts as they are now. */
export function traceColumn(catalog: Catalog, root: number): ColumnLineage {
  const attributes: Record<number, TracedAttribute> = {};
  const known = new Map<string, Origins>();
  // Each attribute with the write that read it. The map grows while it is walked.
  const waiting = new Map<number, number | undefined>([[root, undefined]]);
  for (const [id, readAt] of waiting) {
    const row = catalog.first<{ datasetId: number; dataset: string; attribute: string; deleted: number }>(
      `SELECT d.id AS datasetId, d.name AS dataset, a.name AS attribute, NOT present OR deleted_at IS NOT NULL AS deleted
       FROM attributes a JOIN datasets d ON d.id = dataset_id WHERE a.id = ?`,
      id,
    );
    if (row === undefined) continue;
    const key = `${row.datasetId} ${readAt}`;
    const origins =
      known.get(key) ?? originsOf(catalog, row.datasetId, contributingWrites(catalog, row.datasetId, readAt));
    known.set(key, origins);

    const steps = new Map<string, LineageStep>();
    for (const { lineageId, writeIndex, kind, name, deleted } of origins.writes) {
      const { columns, rows, order, properties } = catalog.document<Lineage>(lineageId);
      const values = columns[id]?.filter((source) => source > 0);
      if (values === undefined) continue;
      const earlier = steps.get(`${kind} ${name}`);
      const both = (role: SourceRole, ids: readonly number[]): number[] => [
        ...new Set([...(earlier?.[role] ?? []), ...ids.filter((source) => source > 0)]),
      ];
      steps.set(`${kind} ${name}`, {
        kind,
        name,
        deleted: deleted === 1,
        properties: [
          ...new Set([
            ...(earlier?.properties ?? []),
            ...(properties?.[id] ?? []).map((read) => describeProperty(catalog, read)),
          ]),
        ],
        values: both('values', values),
        rows: both('rows', rows),
        order: both('order', order),
      });
      for (const source of [...values, ...rows, ...order])
        if (!waiting.has(source)) waiting.set(source, writeIndex - 1);
    }
    const { dataset, attribute, deleted } = row;
    attributes[id] = { dataset, attribute, deleted: deleted === 1, files: origins.files, steps: [...steps.values()] };
  }
  return { root, attributes };
}

function describeProperty(
  catalog: Catalog,
  { key, datasets }: NonNullable<Lineage['properties']>[number][number],
): string {
  const names = datasets.flatMap((dataset) =>
    typeof dataset === 'string'
      ? dataset
      : (catalog.first<{ name: string }>('SELECT name FROM datasets WHERE id = ?', dataset)?.name ?? []),
  );
  const what = key === null ? 'The properties' : `The property "${key}"`;
  return names.length === 0 ? `${what}, which no dataset had` : `${what} of ${listNames(names)}`;
}

/** Whether a write's script made the attribute from this dataset alone, in the rows that it took from there. */
export function isMadeOnlyFrom(catalog: Catalog, attribute: number, write: number, dataset: number): boolean {
  const ownerOf = (id: number): number =>
    catalog.first<{ id: number }>('SELECT dataset_id AS id FROM attributes WHERE id = ?', id)?.id ?? 0;
  const isMadeIn = (id: number, range: WriteRange): boolean => {
    const writes = derivedWrites(catalog, ownerOf(id), range);
    return writes.length > 0 && writes.every((derived) => readsOnlyDataset(id, derived));
  };
  const readsOnlyDataset = (id: number, { lineageId, writeIndex }: DerivedWrite): boolean => {
    const { columns, byInput } = catalog.document<Lineage>(lineageId);
    const leadsThere = (source: number): boolean =>
      ownerOf(source) === dataset || isMadeIn(source, contributingWrites(catalog, ownerOf(source), writeIndex - 1));
    return Object.values(byInput ?? [columns]).some((input) => {
      const sources = input[id]?.filter((source) => source > 0) ?? [];
      return sources.length > 0 && sources.every(leadsThere);
    });
  };
  return isMadeIn(attribute, [write, write]);
}

function originsOf(catalog: Catalog, dataset: number, range: WriteRange): Origins {
  return { files: filesOf(catalog, dataset, range), writes: derivedWrites(catalog, dataset, range) };
}

function derivedWrites(catalog: Catalog, dataset: number, range: WriteRange): DerivedWrite[] {
  const writes = catalog.all<DerivedWrite>(
    `SELECT lineage_id AS lineageId, max(write_index) AS writeIndex, iif(f.id IS NULL, 'project', 'pipeline') AS kind,
       coalesce(f.name, p.name, w.summary) AS name, iif(f.id IS NULL, p.id IS NULL OR p.deleted_at IS NOT NULL, f.deleted_at IS NOT NULL) AS deleted
     FROM writes w LEFT JOIN dataflows f ON f.id = dataflow_id
       LEFT JOIN project_outputs o ON o.dataset_id = w.dataset_id LEFT JOIN projects p ON p.id = o.project_id
     WHERE w.dataset_id = ? AND write_index BETWEEN ? AND ? AND lineage_id IS NOT NULL
     GROUP BY lineage_id, dataflow_id ORDER BY writeIndex DESC`,
    dataset,
    ...range,
  );
  return writes.filter(({ lineageId }) => !catalog.document<Lineage>(lineageId).files);
}
