import { UserError } from '#shared/errors.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { DatasetSchema } from '#shared/language/schema.ts';
import { didYouMean, freeName, looseName } from '#shared/names.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { cleanName, normalName } from '#main/workspace/clean-name.ts';
import { requireDataset } from '#main/workspace/datasets.ts';
import { projectsReading } from '#main/workspace/projects.ts';

type Unified = Readonly<{ id: number; name: string }>;

function unifiedAttributes(catalog: Catalog, project: number): Unified[] {
  return catalog.all('SELECT id, name FROM unified_attributes WHERE project_id = ? ORDER BY id', project);
}

function setMapping(catalog: Catalog, project: number, attribute: number, unified: number | null): void {
  catalog.run(
    'INSERT OR REPLACE INTO mappings (project_id, attribute_id, unified_id) VALUES (?, ?, ?)',
    project,
    attribute,
    unified,
  );
}

/** Maps the input's attributes that nothing has been decided for. No two of them share a unified attribute. */
export function mapByName(catalog: Catalog, project: number, input: DatasetSchema): void {
  const rows = catalog.all<{ attribute: number; unified: number | null }>(
    `SELECT attribute_id AS attribute, unified_id AS unified FROM mappings JOIN attributes a ON a.id = attribute_id
     WHERE project_id = ? AND dataset_id = ? AND present`,
    project,
    input.id,
  );
  const decided = new Set(rows.map(({ attribute }) => attribute));
  const unified = unifiedAttributes(catalog, project);
  const free = new Set(unified.filter(({ id }) => !rows.some((row) => row.unified === id)));
  // An earlier project's system attributes are ordinary data here.
  let waiting = input.attributes
    .filter(({ id }) => !decided.has(id))
    .map(({ id, name }) => ({ id, name: isSystemAttribute(name.toLowerCase()) ? `source_${name}` : name }));

  // The closer match goes first, so that `a_b` and `ab` each find their own.
  for (const keyOf of [(name: string): string => name, (name: string): string => name.toLowerCase(), looseName]) {
    const byKey = new Map([...free].toReversed().map((target) => [keyOf(target.name), target]));
    waiting = waiting.filter(({ id, name }) => {
      const target = byKey.get(keyOf(name));
      if (target === undefined || !free.delete(target)) return true;
      setMapping(catalog, project, id, target.id);
      return false;
    });
  }

  const taken = new Set(unified.map(({ name }) => name.toLowerCase()));
  for (const attribute of waiting) {
    const name = freeName(attribute.name, (candidate) => taken.has(candidate.toLowerCase()));
    taken.add(name.toLowerCase());
    setMapping(catalog, project, attribute.id, catalog.insert('unified_attributes', { project_id: project, name }));
  }
}

/** After a write that may have given a dataset new attributes, so that no project silently leaves them out. */
export function mapNewAttributes(catalog: Catalog, dataset: number): void {
  for (const { id } of projectsReading(catalog, dataset)) mapByName(catalog, id, requireDataset(catalog, dataset));
}

export function mapAttribute(catalog: Catalog, project: number, attribute: number, unifiedName: string | null): void {
  const unified =
    unifiedName === null
      ? null
      : (findUnified(catalog, project, unifiedName)?.id ?? createUnified(catalog, project, unifiedName));
  setMapping(catalog, project, attribute, unified);
  dropUnused(catalog, project);
}

export function renameUnified(catalog: Catalog, project: number, from: string, to: string): void {
  const unified = findUnified(catalog, project, from);
  if (unified === undefined) {
    const hint = didYouMean(
      from,
      unifiedAttributes(catalog, project).map(({ name }) => name),
    );
    throw new UserError('not-found', `There is no unified attribute named "${from}".`, { hint });
  }
  const holder = findUnified(catalog, project, to);
  if (holder !== undefined && holder.id !== unified.id) {
    throw new UserError('conflict', `There is already a unified attribute named "${holder.name}".`);
  }
  catalog.run('UPDATE unified_attributes SET name = ? WHERE id = ?', cleanUnifiedName(to), unified.id);
}

export function dropUnused(catalog: Catalog, project: number): void {
  catalog.run(
    'DELETE FROM unified_attributes AS u WHERE project_id = ? AND NOT EXISTS (SELECT 1 FROM mappings WHERE unified_id = u.id)',
    project,
  );
}

/** Unified names are unique ignoring case. */
function findUnified(catalog: Catalog, project: number, name: string): Unified | undefined {
  const wanted = normalName(name).toLowerCase();
  return unifiedAttributes(catalog, project).find((unified) => normalName(unified.name).toLowerCase() === wanted);
}

function createUnified(catalog: Catalog, project: number, name: string): number {
  return catalog.insert('unified_attributes', { project_id: project, name: cleanUnifiedName(name) });
}

function cleanUnifiedName(name: string): string {
  const clean = cleanName(name, "A unified attribute's name");
  if (isSystemAttribute(clean.toLowerCase()))
    throw new UserError('refused', `"${clean}" is the name of a system attribute.`);
  return clean;
}
