import { UserError } from '#shared/errors.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { DatasetSchema } from '#shared/language/schema.ts';
import { didYouMean, freeName, looseName } from '#shared/names.ts';
import type { MappingChoice, Merge } from '#shared/projects.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { requireAttribute, requireDataset, type Dataset } from '#main/workspace/datasets.ts';
import { inputIds, projectsReading, unifiedAttributes, type Project } from '#main/workspace/projects.ts';
import {
  dropUnused,
  insertUnified,
  requireUnified,
  storedUnified,
  unifiedFinder,
  unifiedKey,
} from './unified-attributes.ts';

/** Where an attribute of this name went. A unified attribute is the precedent for its own name. */
type Precedent = Readonly<{ name: string; unified: number | null }>;

function setMapping(
  catalog: Catalog,
  project: number,
  attribute: number,
  unified: number | null,
  chosen: boolean,
): void {
  // Replacing gives the row a new rowid, which is how the latest mapping is known.
  catalog.run(
    'INSERT OR REPLACE INTO mappings (project_id, attribute_id, unified_id, chosen) VALUES (?, ?, ?, ?)',
    project,
    attribute,
    unified,
    Number(chosen),
  );
}

/** A user's choices first, and the latest first. */
function precedentsFor(catalog: Catalog, project: number, input: number): Precedent[] {
  return catalog.all(
    `SELECT a.name, unified_id AS unified, max(m.rowid) AS latest
     FROM mappings m JOIN attributes a ON a.id = attribute_id WHERE project_id = ? AND dataset_id <> ?
     GROUP BY a.name, unified_id, chosen ORDER BY chosen DESC, latest DESC`,
    project,
    input,
  );
}

/** Whether some other input has attributes of both names mapped to the unified attribute. */
function wereMerged(catalog: Catalog, unified: number, names: readonly [string, string]): boolean {
  const rows = catalog.all<{ names: string }>(
    `SELECT json_group_array(name) AS names FROM mappings JOIN attributes a ON a.id = attribute_id
     WHERE unified_id = ? AND present GROUP BY dataset_id HAVING count(*) > 1`,
    unified,
  );
  const [first, second] = [looseName(names[0]), looseName(names[1])];
  return rows.some((row) => {
    const merged = (JSON.parse(row.names) as string[]).map(looseName);
    return merged.some((name, place) => name === first && merged.toSpliced(place, 1).includes(second));
  });
}

/**
 * Maps the input's attributes that nothing has been decided for: as the last of the same name was, or else by name.
 * Two of them share a unified attribute only if a user has merged the same two before.
 */
export function mapByName(catalog: Catalog, project: number, input: DatasetSchema): void {
  const rows = catalog.all<{ attribute: number; name: string; unified: number | null }>(
    `SELECT attribute_id AS attribute, name, unified_id AS unified FROM attributes a CROSS JOIN mappings ON a.id = attribute_id
     WHERE project_id = ? AND dataset_id = ? AND present`,
    project,
    input.id,
  );
  const decided = new Set(rows.map(({ attribute }) => attribute));
  let waiting = input.attributes.filter(({ id }) => !decided.has(id));
  if (waiting.length === 0) return;
  const holders = new Map(rows.map(({ unified, name }) => [unified, name]));
  const stored = storedUnified(catalog, project);
  const all = [...precedentsFor(catalog, project, input.id), ...stored.map(({ id, name }) => ({ name, unified: id }))];

  // The closer match goes first, so that `a_b` and `ab` each find their own.
  for (const keyOf of [(name: string): string => name, (name: string): string => name.toLowerCase(), looseName]) {
    const byKey = new Map<string, Precedent[]>();
    for (const precedent of all)
      byKey.set(keyOf(precedent.name), [...(byKey.get(keyOf(precedent.name)) ?? []), precedent]);
    // Of two that want one attribute, the one that has its name gets it.
    const ownNames = new Set(stored.map(({ name }) => keyOf(name)));
    const placed = new Set<number>();
    const rank = ({ name }: { name: string }): number => Number(!ownNames.has(keyOf(name)));
    for (const { id, name } of waiting.toSorted((a, b) => rank(a) - rank(b))) {
      const precedent = byKey.get(keyOf(name))?.find(({ unified }) => {
        const holder = holders.get(unified);
        return unified === null || holder === undefined || wereMerged(catalog, unified, [holder, name]);
      });
      if (precedent === undefined) continue;
      setMapping(catalog, project, id, precedent.unified, false);
      holders.set(precedent.unified, name);
      placed.add(id);
    }
    waiting = waiting.filter(({ id }) => !placed.has(id));
    if (waiting.length === 0) return;
  }

  const taken = new Set(stored.map(({ name }) => unifiedKey(name)));
  for (const attribute of waiting) {
    // An earlier project's system attributes are ordinary data here.
    const wanted = isSystemAttribute(attribute.name.toLowerCase()) ? `source_${attribute.name}` : attribute.name;
    const name = freeName(wanted, (candidate) => taken.has(unifiedKey(candidate)));
    taken.add(unifiedKey(name));
    setMapping(catalog, project, attribute.id, insertUnified(catalog, project, name), false);
  }
}

/** After a write that may have given a dataset new attributes, so that no project silently leaves them out. */
export function mapNewAttributes(catalog: Catalog, dataset: number): void {
  for (const { id } of projectsReading(catalog, dataset)) mapByName(catalog, id, requireDataset(catalog, dataset));
}

export function requireInput(catalog: Catalog, project: Project, name: string): Dataset {
  const [dataset, inputs] = [requireDataset(catalog, name), inputIds(catalog, project.id)];
  if (inputs.includes(dataset.id)) return dataset;
  const hint = didYouMean(
    name,
    inputs.map((id) => requireDataset(catalog, id).name),
  );
  throw new UserError('not-found', `"${dataset.name}" is not an input of "${project.name}".`, { hint });
}

export function mapAttributes(catalog: Catalog, project: Project, choices: readonly MappingChoice[]): void {
  const idOf = unifiedFinder(catalog, project.id);
  const inputs = new Map<string, Dataset>();
  for (const { dataset, attribute, unified } of choices) {
    const input = inputs.get(dataset) ?? requireInput(catalog, project, dataset);
    inputs.set(dataset, input);
    setMapping(
      catalog,
      project.id,
      requireAttribute(input, attribute).id,
      unified === null ? null : idOf(unified),
      true,
    );
  }
  dropUnused(catalog, project.id);
}

/** Moves what is mapped to each `from`, which then goes. With no `to`, it is no longer mapped. */
export function dissolveUnified(
  catalog: Catalog,
  project: number,
  merges: readonly (Merge | Readonly<{ from: string; to: null }>)[],
): void {
  let all = unifiedAttributes(catalog, project);
  for (const { from, to } of merges) {
    const { id } = requireUnified(all, from);
    all = all.filter((unified) => unified.id !== id);
    const target = to === null ? null : requireUnified(all, to).id;
    const mapped = catalog.all<{ attribute: number }>(
      'SELECT attribute_id AS attribute FROM mappings WHERE unified_id = ?',
      id,
    );
    for (const { attribute } of mapped) setMapping(catalog, project, attribute, target, true);
    catalog.run('DELETE FROM unified_attributes WHERE id = ?', id);
  }
}
