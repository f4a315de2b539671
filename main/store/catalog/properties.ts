import { UserError } from '#shared/errors.ts';
import type { Property } from '#shared/model.ts';
import { countOf, didYouMean, listNames } from '#shared/names.ts';
import {
  caseTwin,
  describeRule,
  fitsRule,
  suggestedValues,
  type KeyRule,
  type PropertyKey,
} from '#shared/features/property-keys.ts';
import { clearance, isPrivacyKey, parseClearance, PRIVACY_KEY } from '#shared/features/privacy.ts';
import type { Catalog } from './catalog.ts';
import { cleanName, normalName } from './clean-name.ts';
import { requireAttribute, requireDataset } from './datasets.ts';
import { requireUnchanged } from './expected.ts';

type PropertyAddress = Omit<Property, 'value'>;

const MAX_VALUE_LENGTH = 10_000;
const ANY_TEXT: KeyRule = { type: 'text' };

/** A dataset's own properties come first, then its attributes'; each in the order in which they were added. */
export function listProperties(catalog: Catalog, dataset: number | null = null): Property[] {
  return catalog.all<Property>(
    `SELECT d.name AS dataset, a.name AS attribute, p.key, p.value
     FROM properties p JOIN datasets d ON d.id = p.dataset_id LEFT JOIN attributes a ON a.id = p.attribute_id
     WHERE d.deleted_at IS NULL AND a.present IS NOT 0 AND ${dataset === null ? '?1 IS NULL' : 'd.id = ?1'}
     ORDER BY d.id, p.attribute_id IS NOT NULL, p.id`,
    dataset,
  );
}

export function usesLevels(catalog: Catalog): boolean {
  return catalog.first('SELECT 1 FROM properties WHERE key = ? LIMIT 1', PRIVACY_KEY) !== undefined;
}

export function setProperty(catalog: Catalog, property: Property, previousKey?: string): void {
  const key = keyOf(cleanName(property.key, "A property's key"));
  const value = (key === PRIVACY_KEY ? parseClearance(property.value) : undefined) ?? cleanValue(property.value);
  refuseMisfit(key, ruleOf(catalog, key), value);
  const object = objectOf(catalog, property);
  const holder = object.keys.get(key);
  const id = previousKey === undefined ? holder : requireKey(object, previousKey);
  if (holder !== undefined && holder !== id)
    throw new UserError('conflict', `"${object.name}" already has a property "${key}".`);
  if (id === undefined)
    catalog.insert('properties', { dataset_id: object.dataset, attribute_id: object.attribute, key, value });
  else catalog.run('UPDATE properties SET key = ?, value = ? WHERE id = ?', key, value, id);
}

export function propertyValue(catalog: Catalog, address: PropertyAddress): string | null {
  const id = objectOf(catalog, address).keys.get(keyOf(address.key));
  if (id === undefined) return null;
  return catalog.first<{ value: string }>('SELECT value FROM properties WHERE id = ?', id)?.value ?? null;
}

export function unsetProperty(catalog: Catalog, address: PropertyAddress): void {
  catalog.run('DELETE FROM properties WHERE id = ?', requireKey(objectOf(catalog, address), address.key));
}

/** In alphabetical order, as are their values. */
export function listKeys(catalog: Catalog): PropertyKey[] {
  const ruled = catalog.all<{ key: string }>('SELECT key FROM property_rules');
  const values = new Map([{ key: PRIVACY_KEY }, ...ruled].map(({ key }) => [key, new Set<string>()]));
  for (const { key, value } of listProperties(catalog)) values.set(key, (values.get(key) ?? new Set()).add(value));
  return Array.from(values, ([key, used]) => ({ key, rule: ruleOf(catalog, key), values: [...used].sort() })).sort(
    (a, b) => a.key.localeCompare(b.key, 'en'),
  );
}

export function setRule(catalog: Catalog, name: string, given: KeyRule, expected?: KeyRule): KeyRule {
  const key = cleanName(name, "A property's key");
  if (isPrivacyKey(key)) throw new UserError('refused', `The values of "${PRIVACY_KEY}" are always P1 to P4.`);
  requireUnchanged(`The rule for "${key}"`, expected, () => ruleOf(catalog, key));
  const rule = given.type === 'list' ? { ...given, values: [...new Set(given.values.map(cleanValue))] } : given;
  const misfits = listProperties(catalog).filter((property) => property.key === key && !fitsRule(rule, property.value));
  if (misfits.length > 0) {
    const values = listNames([...new Set(misfits.map(({ value }) => value))]);
    const places = misfits.map(({ dataset, attribute }) => (attribute === null ? dataset : `${dataset}: ${attribute}`));
    throw new UserError('refused', `"${key}" cannot be limited to ${describeRule(rule)}, as it is set to ${values}.`, {
      hint: `Change or delete the property on ${listNames(places)} first.`,
    });
  }
  catalog.run('DELETE FROM property_rules WHERE key = ?', key);
  if (rule.type !== 'text') catalog.insert('property_rules', { key, rule: JSON.stringify(rule) });
  return rule;
}

/** However `privacy` is spelt, it must not pass for some other key. */
function keyOf(typed: string): string {
  return isPrivacyKey(typed) ? PRIVACY_KEY : normalName(typed);
}

function ruleOf(catalog: Catalog, key: string): KeyRule {
  if (key === PRIVACY_KEY) return { type: 'list', values: [...clearance.options] };
  const row = catalog.first<{ rule: string }>('SELECT rule FROM property_rules WHERE key = ?', key);
  return row === undefined ? ANY_TEXT : (JSON.parse(row.rule) as KeyRule);
}

function refuseMisfit(key: string, rule: KeyRule, value: string): void {
  if (fitsRule(rule, value)) return;
  const twin = caseTwin(value, suggestedValues({ rule, values: [] }));
  throw new UserError('refused', `The property "${key}" must be ${describeRule(rule)}, which "${value}" is not.`, {
    hint: twin && `Did you mean "${twin}"?`,
  });
}

function cleanValue(text: string): string {
  const value = normalName(text);
  if (value === '' || value.includes('\0'))
    throw new UserError('refused', "A property's value cannot be blank or binary.");
  if (value.length > MAX_VALUE_LENGTH) {
    throw new UserError('refused', `A property's value can have at most ${countOf(MAX_VALUE_LENGTH, 'character')}.`);
  }
  return value;
}

/** A dataset or one attribute, with its properties' IDs by key. */
type PropertyObject = Readonly<{
  name: string;
  dataset: number;
  attribute: number | null;
  keys: ReadonlyMap<string, number>;
}>;

function objectOf(catalog: Catalog, address: PropertyAddress): PropertyObject {
  const dataset = requireDataset(catalog, address.dataset);
  const attribute = address.attribute === null ? null : requireAttribute(dataset, address.attribute);
  const rows = catalog.all<{ id: number; key: string }>(
    'SELECT id, key FROM properties WHERE dataset_id = ? AND ifnull(attribute_id, 0) = ?',
    dataset.id,
    attribute?.id ?? 0,
  );
  const keys = new Map(rows.map(({ id, key }) => [key, id]));
  return { name: (attribute ?? dataset).name, dataset: dataset.id, attribute: attribute?.id ?? null, keys };
}

function requireKey({ name, keys }: PropertyObject, key: string): number {
  const id = keys.get(keyOf(key));
  if (id !== undefined) return id;
  throw new UserError('not-found', `"${name}" has no property "${key}".`, { hint: didYouMean(key, keys.keys()) });
}
