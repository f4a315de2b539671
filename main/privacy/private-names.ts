import { UserError } from '#shared/errors.ts';
import { isCleared } from '#shared/features/privacy.ts';
import type { User } from '#shared/features/users.ts';
import type { Schemas } from '#shared/language/schema.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { listRules } from '#main/store/catalog/rules.ts';
import { aboveClearance } from './actor.ts';
import { levelsOf } from './levels.ts';
import { EVER } from './provenance.ts';

// Everyone sees the names of attributes, except those that a PIVOT made from values. The pivoted column is part of the
// dataset's floor, so these names are for those who may read its rows.

type StandIns = ReadonlyMap<string, string>;

export type PrivateNames = Readonly<{
  /** The IDs of the datasets that have any. */
  datasets: ReadonlySet<number>;
  /** The names of those datasets, and of the projects that read or write one. */
  owners: ReadonlySet<string>;
  /** What to show in place of each name, in whatever is about an owner. */
  standIns: StandIns;
  /** The same for anywhere else. A name that another attribute or dataset has too means that one there, and stays. */
  elsewhere: StandIns;
  /** For the rules that are named after them. */
  rules: StandIns;
}>;

const NO_STAND_INS: StandIns = new Map();
const NONE: PrivateNames = {
  datasets: new Set(),
  owners: new Set(),
  standIns: NO_STAND_INS,
  elsewhere: NO_STAND_INS,
  rules: NO_STAND_INS,
};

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
  'dataset',
  'project',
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
      ...namesOf(catalog, attributes),
      rules: new Map(rules.map(({ id, name }) => [name, `withheld rule ${id}`])),
    };
  });
}

function namesOf(catalog: Catalog, attributes: readonly Named[]): PrivateNames {
  if (attributes.length === 0) return NONE;
  const datasets = new Set(attributes.map(({ dataset }) => dataset));
  const names = (query: string, ids: Iterable<number>): Set<string> =>
    new Set(catalog.all<{ name: string }>(query, JSON.stringify([...ids])).map(({ name }) => name));
  const owners = names(
    `WITH own AS (SELECT value FROM json_each(?1))
     SELECT name FROM datasets WHERE id IN own UNION SELECT name FROM projects WHERE id IN (
       SELECT project_id FROM project_inputs WHERE dataset_id IN own
       UNION SELECT project_id FROM project_outputs WHERE dataset_id IN own)`,
    datasets,
  );
  const shared = names(
    'SELECT name FROM attributes WHERE id NOT IN (SELECT value FROM json_each(?)) UNION SELECT name FROM datasets',
    attributes.map(({ id }) => id),
  );
  const standIns = new Map(attributes.toSorted((a, b) => b.id - a.id).map(({ id, name }) => [name, `withheld_${id}`]));
  const elsewhere = new Map([...standIns].filter(([name]) => !shared.has(name)));
  return { datasets, owners, standIns, elsewhere, rules: NO_STAND_INS };
}

/** For the attributes of one dataset. */
export function standInsOf({ owners, standIns }: PrivateNames, dataset: string): StandIns {
  return owners.has(dataset) ? standIns : NO_STAND_INS;
}

/**
 * The names to withhold from the answer to a command. If it `echoes`, its answer holds the user's own words and names
 * that have been withheld already. To put a stand-in there would only show that one of those words was a right guess.
 */
export function namesForAnswer(names: PrivateNames, input: unknown, echoes: boolean): PrivateNames {
  const isAboutOwner = (item: unknown): boolean =>
    typeof item === 'object' &&
    item !== null &&
    Object.entries(item).some(([key, own]) =>
      typeof own === 'string' ? (key === 'dataset' || key === 'project') && names.owners.has(own) : isAboutOwner(own),
    );
  if (names.owners.size > 0 && isAboutOwner(input)) return { ...names, elsewhere: names.standIns };
  return echoes ? { ...names, elsewhere: NO_STAND_INS } : names;
}

/** Refuses a user who would look up one of the names, since only a right guess would be found. */
export function requireKnownNames(catalog: Catalog, user: User, datasets: readonly number[]): void {
  for (const id of datasets.filter((one) => privateNames(catalog, user).datasets.has(one))) {
    const { level } = levelsOf(catalog).floorOf(id, EVER);
    if (isCleared(user.clearance, level)) continue;
    const what = `What named the columns of "${requireDataset(catalog, id).name}"`;
    throw new UserError('forbidden', aboveClearance(what, level, user));
  }
}

/** For the audit log, which is never rewritten and so must hold no name that may have to be erased. */
export function withoutValueNames<Value>(value: Value, catalog: Catalog): Value {
  return withoutPrivateNames(value, namesOf(catalog, namedByValue(catalog)));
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
  const { owners, standIns, elsewhere, rules } = names;
  if (standIns.size === 0) return value;
  const isOwner = (name: unknown): boolean => typeof name === 'string' && owners.has(name);
  const inText = (text: string, own: StandIns): string => {
    const whole = rules.get(text) ?? own.get(text);
    if (whole !== undefined || !text.includes('"')) return whole ?? text;
    const quoted = [...owners].some((owner) => text.includes(`"${owner}"`)) ? standIns : own;
    return [...quoted, ...rules].reduce((all, [name, other]) => all.replaceAll(`"${name}"`, `"${other}"`), text);
  };
  const visit = (item: unknown, outer: StandIns): unknown => {
    if (typeof item === 'string') return inText(item, outer);
    if (Array.isArray(item)) return item.map((one) => visit(one, outer));
    if (item instanceof UserError) {
      const { code, message, ...details } = visit(item.failure, outer) as UserError['failure'];
      return new UserError(code, message, details);
    }
    if (typeof item !== 'object' || item === null || Object.getPrototypeOf(item) !== Object.prototype) return item;
    const inner = ['dataset', 'project', 'name'].some((key) => isOwner(Reflect.get(item, key))) ? standIns : outer;
    return Object.fromEntries(
      Object.entries(item).map(([key, own]) => [
        key,
        typeof own === 'string' && NOT_NAMES.has(key) ? (rules.get(own) ?? own) : visit(own, inner),
      ]),
    );
  };
  return visit(value, elsewhere) as Value;
}
