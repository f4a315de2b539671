import { UserError } from '#shared/errors.ts';
import { isCleared } from '#shared/features/privacy.ts';
import type { User } from '#shared/features/users.ts';
import type { Schemas } from '#shared/language/schema.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { levelsOf } from './levels.ts';
import { EVER } from './provenance.ts';

// Everyone sees the names of attributes, except those that a PIVOT made from values. The pivoted column is part of the
// dataset's floor, so these names are for those who may read its rows.

export type PrivateNames = Readonly<{
  /** The IDs of the datasets that have any. */
  datasets: ReadonlySet<number>;
  /** What to show in place of each. */
  standIns: ReadonlyMap<string, string>;
}>;

/** The fields of a command's result that hold the product's own words or what a user has typed. */
const NOT_NAMES = new Set([
  'kind',
  'level',
  'privacy',
  'role',
  'because',
  'state',
  'status',
  'rule',
  'value',
  'script',
]);

/** Without AS, a column is named by its expression, constants and all. */
const EXPRESSION = /['(=<>+*/|]/;

export function privateNames(catalog: Catalog, { clearance }: Pick<User, 'clearance'>): PrivateNames {
  if (clearance === 'P4') return { datasets: new Set(), standIns: new Map() };
  return catalog.memo(`private names ${clearance}`, () => {
    const levels = levelsOf(catalog);
    const attributes = catalog
      .all<{ id: number; dataset: number; name: string }>(
        'SELECT id, dataset_id AS dataset, name FROM attributes WHERE named_by_value',
      )
      .filter(({ id, dataset, name }) => {
        const { level } = EXPRESSION.test(name) ? levels.of(id, EVER) : levels.floorOf(dataset, EVER);
        return !isCleared(clearance, level);
      });
    const datasets = attributes.map(({ dataset }) => dataset);
    // A name that something else has too is known already, and must stay usable for that.
    const names = catalog.all<{ id: number; name: string }>(
      `SELECT name, min(id) AS id FROM attributes WHERE name NOT IN (SELECT name FROM datasets) GROUP BY name
       HAVING min(id IN (SELECT value FROM json_each(?)))`,
      JSON.stringify(attributes.map(({ id }) => id)),
    );
    return { datasets: new Set(datasets), standIns: new Map(names.map(({ id, name }) => [name, `withheld_${id}`])) };
  });
}

/** What a script is checked against, so that no private name reaches its rows, as through `metadata`. */
export function withPrivateNamesWithheld(schemas: Schemas, catalog: Catalog, user: User): Schemas {
  const names = privateNames(catalog, user);
  return {
    ...schemas,
    dataset: (name) => withoutPrivateNames(schemas.dataset(name), names),
    properties: () => withoutPrivateNames(schemas.properties(), names),
  };
}

/** A command's result or error with stand-ins for the private names, also where a message quotes one. */
export function withoutPrivateNames<Value>(value: Value, { standIns }: PrivateNames): Value {
  const inText = (text: string): string =>
    standIns.get(text) ??
    (text.includes('"')
      ? [...standIns].reduce((all, [name, other]) => all.replaceAll(`"${name}"`, `"${other}"`), text)
      : text);
  const visit = (item: unknown): unknown => {
    if (typeof item === 'string') return inText(item);
    if (Array.isArray(item)) return item.map(visit);
    if (item instanceof UserError) {
      const { code, message, ...details } = visit(item.failure) as UserError['failure'];
      return new UserError(code, message, details);
    }
    if (typeof item !== 'object' || item === null || Object.getPrototypeOf(item) !== Object.prototype) return item;
    return Object.fromEntries(
      Object.entries(item).map(([key, own]) => [key, typeof own === 'string' && NOT_NAMES.has(key) ? own : visit(own)]),
    );
  };
  return standIns.size === 0 ? value : (visit(value) as Value);
}
