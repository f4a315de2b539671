import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { DatasetSchema } from '#shared/language/schema.ts';
import { freeName, looseName } from '#shared/names.ts';
import type { Catalog } from './catalog.ts';
import { insertUnified, storedUnified, unifiedKey } from './unified-attributes.ts';

/** Exact names are tried before loose ones, so that `a_b` and `ab` each find their own match. */
const keyings = [(name: string): string => name, (name: string): string => name.toLowerCase(), looseName];

/** How attributes of each name were mapped earlier in a project. Null is "do not map". */
class Precedents {
  readonly levels = keyings.map((keyOf) => ({ keyOf, targets: new Map<string, Set<number | null>>() }));
  readonly unifiedNames: Set<string>;

  /** A user's choices come first, then the latest mappings, then the unified attributes' own names. */
  constructor(catalog: Catalog, project: number) {
    const earlier = catalog.all<{ name: string; unified: number | null }>(
      `SELECT a.name, unified_id AS unified, max(m.rowid) AS latest
       FROM mappings m JOIN attributes a ON a.id = attribute_id WHERE project_id = ?
       GROUP BY a.name, unified_id, chosen ORDER BY chosen DESC, latest DESC`,
      project,
    );
    const stored = storedUnified(catalog, project);
    for (const { name, unified } of earlier) this.add(name, unified);
    for (const { name, id } of stored) this.add(name, id);
    this.unifiedNames = new Set(stored.map(({ name }) => unifiedKey(name)));
  }

  add(name: string, unified: number | null): void {
    for (const { keyOf, targets } of this.levels) {
      const key = keyOf(name);
      targets.set(key, (targets.get(key) ?? new Set<number | null>()).add(unified));
    }
  }
}

export function setMappings(
  catalog: Catalog,
  project: number,
  mappings: readonly (readonly [attribute: number, unified: number | null])[],
  chosen: boolean,
): void {
  // Replacing gives a row a new rowid, which is how the latest mapping is known.
  catalog.run(
    `INSERT OR REPLACE INTO mappings (project_id, attribute_id, unified_id, chosen)
     SELECT ?, value ->> 0, value ->> 1, ? FROM json_each(?)`,
    project,
    Number(chosen),
    JSON.stringify(mappings),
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
 * Maps each input attribute that has no mapping yet: like the last attribute of the same name, or else to the unified
 * attribute of that name. Two attributes of one input share a target only if a user has merged those two names before.
 */
export function mapByName(catalog: Catalog, project: number, inputs: readonly DatasetSchema[]): void {
  let precedents: Precedents | undefined;
  for (const input of inputs) {
    const decided = catalog.all<{ id: number; name: string; unified: number | null }>(
      `SELECT id, name, unified_id AS unified FROM attributes CROSS JOIN mappings ON id = attribute_id
       WHERE project_id = ? AND dataset_id = ? AND present ORDER BY id`,
      project,
      input.id,
    );
    const ids = new Set(decided.map(({ id }) => id));
    const waiting = input.attributes.filter(({ id }) => !ids.has(id));
    if (waiting.length === 0) continue;
    precedents ??= new Precedents(catalog, project);
    mapWaiting(catalog, project, waiting, new Map(decided.map(({ unified, name }) => [unified, name])), precedents);
  }
}

/** `holders` has, for each unified attribute that the input fills, the name of an attribute that fills it. */
function mapWaiting(
  catalog: Catalog,
  project: number,
  attributes: DatasetSchema['attributes'],
  holders: Map<number | null, string>,
  precedents: Precedents,
): void {
  const { levels, unifiedNames } = precedents;
  // If two attributes compete for a unified attribute, the one with exactly its name wins.
  const rank = ({ name }: { name: string }): number => Number(!unifiedNames.has(unifiedKey(name)));
  const waiting = new Set(attributes.toSorted((a, b) => rank(a) - rank(b)));
  for (const { keyOf, targets } of levels) {
    for (const attribute of waiting) {
      const { id, name } = attribute;
      const target = [...(targets.get(keyOf(name)) ?? [])].find((unified) => {
        const holder = holders.get(unified);
        return unified === null || holder === undefined || wereMerged(catalog, unified, [holder, name]);
      });
      if (target === undefined) continue;
      setMappings(catalog, project, [[id, target]], false);
      holders.set(target, name);
      precedents.add(name, target);
      waiting.delete(attribute);
    }
  }
  for (const attribute of attributes.filter((one) => waiting.has(one))) {
    // An earlier project's system attributes are ordinary data here.
    const wanted = isSystemAttribute(attribute.name.toLowerCase()) ? `source_${attribute.name}` : attribute.name;
    const name = freeName(wanted, (candidate) => unifiedNames.has(unifiedKey(candidate)));
    const unified = insertUnified(catalog, project, name);
    setMappings(catalog, project, [[attribute.id, unified]], false);
    unifiedNames.add(unifiedKey(name));
    precedents.add(attribute.name, unified);
  }
}
