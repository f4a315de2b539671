import { UserError } from '#shared/errors.ts';
import { isCleared } from '#shared/features/privacy.ts';
import type { User } from '#shared/features/users.ts';
import type { Schemas } from '#shared/language/schema.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listRules } from '#main/store/catalog/rules.ts';
import { levelsOf } from './levels.ts';
import { EVER } from './provenance.ts';

// Everyone sees the names of attributes, except those that a PIVOT made from values. The pivoted column is part of the
// dataset's floor, so these names are for those who may read its rows.

export type PrivateNames = Readonly<{
  /** The IDs of the datasets that have any. */
  datasets: ReadonlySet<number>;
  /** What to show in place of each. */
  standIns: ReadonlyMap<string, string>;
  /** The same for the rules that are named after them. */
  rules: ReadonlyMap<string, string>;
}>;

const NONE: PrivateNames = { datasets: new Set(), standIns: new Map(), rules: new Map() };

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

type Named = Readonly<{ id: number; dataset: number; name: string }>;

export function namedByValue(catalog: Catalog): readonly Named[] {
  const query = 'SELECT id, dataset_id AS dataset, name FROM attributes WHERE named_by_value';
  return catalog.memo('named by value', () => catalog.all<Named>(query));
}

export function privateNames(catalog: Catalog, { clearance }: Pick<User, 'clearance'>): PrivateNames {
  if (clearance === 'P4') return NONE;
  return catalog.memo(`private names ${clearance}`, () => {
    const levels = levelsOf(catalog);
    const attributes = namedByValue(catalog).filter(({ id, dataset, name }) => {
      const { level } = EXPRESSION.test(name) ? levels.of(id, EVER) : levels.floorOf(dataset, EVER);
      return !isCleared(clearance, level);
    });
    const ids = new Set(attributes.map(({ id }) => id));
    // The name that is offered for a rule has its attribute's in it.
    const rules = listRules(catalog).filter(({ name, stored }) =>
      stored.attributes?.some(([attribute, id]) => ids.has(id) && name.includes(attribute)),
    );
    return {
      datasets: new Set(attributes.map(({ dataset }) => dataset)),
      standIns: standInsFor(catalog, attributes),
      rules: new Map(rules.map(({ id, name }) => [name, `withheld rule ${id}`])),
    };
  });
}

/** A name that something else has too is known already, and must stay usable for that. */
function standInsFor(catalog: Catalog, attributes: readonly Named[]): Map<string, string> {
  if (attributes.length === 0) return new Map();
  const names = catalog.all<{ id: number; name: string }>(
    `SELECT name, min(id) AS id FROM attributes WHERE name NOT IN (SELECT name FROM datasets) GROUP BY name
     HAVING min(id IN (SELECT value FROM json_each(?)))`,
    JSON.stringify(attributes.map(({ id }) => id)),
  );
  return new Map(names.map(({ id, name }) => [name, `withheld_${id}`]));
}

/** For the audit log, which is never rewritten and so must hold no name that may have to be erased. */
export function withoutValueNames<Value>(value: Value, catalog: Catalog): Value {
  return withoutPrivateNames(value, { ...NONE, standIns: standInsFor(catalog, namedByValue(catalog)) });
}

/** Puts today's names back into such a text. */
export function withValueNames(text: string, catalog: Catalog): string {
  return text.replace(/"withheld_(\d+)"/g, (standIn, id: string) => {
    const found = namedByValue(catalog).find((one) => one.id === Number(id));
    return found ? `"${found.name}"` : standIn;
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
export function withoutPrivateNames<Value>(value: Value, names: PrivateNames): Value {
  if (names.standIns.size + names.rules.size === 0) return value;
  const standIns = new Map([...names.standIns, ...names.rules]);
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
      Object.entries(item).map(([key, own]) => [
        key,
        typeof own === 'string' && NOT_NAMES.has(key) ? (names.rules.get(own) ?? own) : visit(own),
      ]),
    );
  };
  return visit(value) as Value;
}
