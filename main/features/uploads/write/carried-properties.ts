import {
  isPrivacyKey,
  isStricter,
  parseClearance,
  PRIVACY_KEY,
  strictest,
  type Clearance,
} from '#shared/features/privacy.ts';
import { levelsOf, type Levels } from '#main/privacy/levels.ts';
import type { Prepared } from '../plan/prepare.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { propertyValue, setProperty } from '#main/store/catalog/properties.ts';
import { columnsRead, type ColumnLevels, type IdOf } from './column-levels.ts';

/** What a curator has set here stands, and a file can only raise the levels of a dataset that exists. */
export function addCarriedProperties(
  catalog: Catalog,
  dataset: string,
  { upload, target }: Prepared,
  files: readonly ColumnLevels[],
  idOf: IdOf,
): void {
  const add = (attribute: string | null, key: string, value: string): void => {
    if (propertyValue(catalog, { dataset, attribute, key }) === null)
      setProperty(catalog, { dataset, attribute, key, value });
  };
  const defaults = files.flatMap((file) => file.stated(null) ?? []);
  if (upload.state === null && defaults.length > 0) add(null, PRIVACY_KEY, strictest(defaults));

  const levels = levelsOf(catalog);
  const tags = target.attributes.flatMap((attribute) => {
    const id = idOf(attribute);
    const carried = files.flatMap((file) => carriedLevels(id, file, levels));
    const known = carried.flatMap(({ level }) => level ?? []);
    if (known.length === 0) return [];
    const [value, now] = [strictest(known), levels.of(id)];
    // An attribute that holds nothing else can also be classified by what it takes.
    const isOpen = attribute.id < 0 && known.length === carried.length && levels.inherited(id) === null;
    const isFirstWord = now.because === 'untagged' || (upload.state === null && carried.some(({ isOwn }) => isOwn));
    return isStricter(value, now.level) || (isOpen && isFirstWord) ? [{ attribute: attribute.name, value }] : [];
  });
  for (const tag of tags) setProperty(catalog, { dataset, key: PRIVACY_KEY, ...tag });

  const names = new Map(target.attributes.map((attribute) => [idOf(attribute), attribute.name]));
  upload.incoming.forEach(({ properties }, index) => {
    for (const { attribute: column, key, value } of properties) {
      if (isPrivacyKey(key) && parseClearance(value)) continue;
      if (column === null) add(null, key, value);
      else for (const id of files[index]?.holders(column) ?? []) add(names.get(id) ?? column, key, value);
    }
  });
}

/** For each column that the attribute reads: the level that its file gives it, or that it had in another attribute. */
function carriedLevels(
  attribute: number,
  file: ColumnLevels,
  levels: Levels,
): Readonly<{ level: Clearance | undefined; isOwn: boolean }>[] {
  const feed = file.feeds.get(attribute);
  if (feed === undefined) return [];
  // A formula has its level by lineage from a column that an attribute holds.
  const columns = columnsRead(feed).filter((column) => 'column' in feed || file.holders(column).length === 0);
  return columns.flatMap((column) => {
    const moved = 'column' in feed && levels.tagOf(attribute) === null ? file.namesakes(column) : [];
    const own = [file.stated(column), ...moved.map((id) => (file.feeds.has(id) ? null : levels.tagOf(id)))];
    const found = own.flatMap((level) => (level ? [{ level, isOwn: true }] : []));
    const fallback = file.stated(column) ? undefined : file.stated(null);
    return found.length > 0 && !fallback ? found : [...found, { level: fallback, isOwn: false }];
  });
}
