// A tag belongs to an attribute, but values can move to another: a script renames a column, or an upload maps it
// elsewhere. This module works out where they went, and raises the new attribute's tag so that nothing is declassified.
import { isStricter, PRIVACY_KEY, strictest, type Clearance } from '#shared/features/privacy.ts';
import { groupBy } from '#shared/group-by.ts';
import { looseName } from '#shared/names.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset, type Attribute, type Dataset, type TableSchema } from '#main/store/catalog/datasets.ts';
import { propertyValue, setProperty } from '#main/store/catalog/properties.ts';
import { lineagesOf } from '#main/store/tables/lineage.ts';
import { levelsOf, type Levels } from './levels.ts';
import { NOW } from './provenance.ts';

type Named = Pick<Attribute, 'id' | 'name'>;

/** How the columns of one incoming file fill attributes. */
type FileMapping = Readonly<{
  /** By attribute ID: the column that it takes as it is, or those that its formula reads. */
  reads: ReadonlyMap<number, Readonly<{ columns: readonly string[]; isFormula: boolean }>>;
  /** The levels that the file itself gives its columns. Null is the key of its default. */
  stated: ReadonlyMap<string | null, Clearance | undefined>;
}>;

export type TracedFile = FileMapping &
  Readonly<{
    /** The attributes that take the column as it is. */
    holders(column: string): readonly number[];
    /** The attributes that the column is known by: those that read it under its name, and tagged ones that it has left. */
    namesakes(column: string): readonly number[];
  }>;

/** A level that reaches an attribute with its values, if they have one. `isDefault` means that it is their file's default. */
type Carried = Readonly<{ level: Clearance | undefined; isDefault: boolean }>;

/** Call before the write. `names` are those of the attributes after it, and of the columns that last filled them. */
export function traceFiles(
  catalog: Catalog,
  dataset: number,
  names: readonly Named[],
  files: readonly FileMapping[],
): TracedFile[] {
  const levels = levelsOf(catalog);
  const named = groupBy([...names, ...formerAttributes(catalog, dataset)], ({ name }) => looseName(name));
  return files.map((file) => {
    const held = groupBy(file.reads, ([, { columns, isFormula }]) => (isFormula ? undefined : columns[0]));
    return {
      ...file,
      holders: (column) => held.get(column)?.map(([id]) => id) ?? [],
      namesakes: (column) =>
        [...new Set(named.get(looseName(column))?.map(({ id }) => id))].filter(
          (id) => file.reads.get(id)?.columns.includes(column) ?? levels.tagOf(id) !== null,
        ),
    };
  });
}

/** Up to and including a write. */
function formerAttributes(catalog: Catalog, dataset: number, last: number = NOW): Attribute[] {
  return catalog
    .all<{ id: number }>(
      'SELECT DISTINCT schema_id AS id FROM writes WHERE dataset_id = ? AND write_index <= ?',
      dataset,
      last,
    )
    .flatMap(({ id }) => catalog.document<TableSchema>(id).attributes);
}

/**
 * Call after a write that has lineage, with the files that it read, or with none for a script. Tags are only raised,
 * except that an attribute which an upload adds can be classified by the columns that it takes.
 */
export function carryTags(
  catalog: Catalog,
  id: number,
  before: Dataset | undefined,
  files?: readonly TracedFile[],
): void {
  const { name: dataset, attributes } = requireDataset(catalog, id);
  const defaults = files?.flatMap(({ stated }) => stated.get(null) ?? []) ?? [];
  const ownDefault = { dataset, attribute: null, key: PRIVACY_KEY };
  if (before === undefined && defaults.length > 0 && propertyValue(catalog, ownDefault) === null)
    setProperty(catalog, { ...ownDefault, value: strictest(defaults) });

  const levels = levelsOf(catalog);
  const carriedTo = files
    ? (attribute: number): Carried[] => files.flatMap((file) => fromFile(attribute, file, levels))
    : fromRenamedColumns(catalog, id, levels);
  const existing = new Set(before?.attributes.map((attribute) => attribute.id));
  const tags = attributes.flatMap((attribute) => {
    const carried = carriedTo(attribute.id);
    const known = carried.flatMap(({ level }) => level ?? []);
    if (known.length === 0) return [];
    const [value, now] = [strictest(known), levels.of(attribute.id)];
    const holdsNothingElse =
      !existing.has(attribute.id) && known.length === carried.length && levels.inherited(attribute.id) === null;
    const isUndecided =
      now.because === 'untagged' || (before === undefined && carried.some(({ isDefault }) => !isDefault));
    return isStricter(value, now.level) || (holdsNothingElse && isUndecided)
      ? [{ attribute: attribute.name, value }]
      : [];
  });
  for (const tag of tags) setProperty(catalog, { dataset, key: PRIVACY_KEY, ...tag });
  if (before && files)
    holdNewColumns(
      catalog,
      before,
      attributes.filter((one) => !existing.has(one.id)),
      files,
    );
}

/**
 * A dataset's default was chosen for the columns that it had then, and a new one may hold anything: it is Unclassified
 * until it is tagged. Only P4 is stricter, so one that comes as a P4 column goes is taken for that column.
 */
function holdNewColumns(
  catalog: Catalog,
  before: Dataset,
  added: readonly Attribute[],
  files: readonly TracedFile[],
): void {
  const levels = levelsOf(catalog);
  if (added.length === 0) return;
  const known = new Set(formerAttributes(catalog, before.id, before.writeIndex).map(({ id }) => id));
  const takesUnknownColumn = (attribute: number, file: TracedFile): boolean => {
    const { columns = [], isFormula = false } = file.reads.get(attribute) ?? {};
    // A copy or a formula has the level of the attribute that holds its column.
    const isKnown = (column: string): boolean =>
      (file.stated.get(column) ?? file.stated.get(null)) !== undefined ||
      [...file.holders(column), ...file.namesakes(column)].some(
        (id) => id !== attribute && (isFormula || known.has(id)),
      );
    return !columns.every(isKnown);
  };
  const isUnknown = ({ id }: Attribute): boolean =>
    !known.has(id) && levels.tagOf(id) === null && files.some((file) => takesUnknownColumn(id, file));
  const unknown = added.filter(isUnknown);
  const [gone, ...alsoGone] = before.attributes.filter(({ id }) => files.some((file) => !file.reads.has(id)));
  const [only, ...others] = unknown;
  if (only && gone && others.length + alsoGone.length === 0 && levels.tagOf(gone.id) === 'P4')
    setProperty(catalog, { dataset: before.name, attribute: only.name, key: PRIVACY_KEY, value: 'P4' });
  if (levels.tagOf(-before.id) !== null)
    for (const { id } of unknown) catalog.run('UPDATE attributes SET undecided = 1 WHERE id = ?', id);
}

/** For each column that the attribute reads: the level that its file gives it, or that it had in another attribute. */
function fromFile(attribute: number, file: TracedFile, levels: Levels): Carried[] {
  const { columns = [], isFormula = false } = file.reads.get(attribute) ?? {};
  // A formula gets its level through lineage from a column that an attribute holds.
  const unheld = columns.filter((column) => !isFormula || file.holders(column).length === 0);
  return unheld.flatMap((column) => {
    const moved = !isFormula && levels.tagOf(attribute) === null ? file.namesakes(column) : [];
    const own = [file.stated.get(column), ...moved.map((id) => (file.reads.has(id) ? null : levels.tagOf(id)))];
    const found = own.flatMap((level) => (level ? [{ level, isDefault: false }] : []));
    const fallback = file.stated.get(column) ? undefined : file.stated.get(null);
    return found.length > 0 && !fallback ? found : [...found, { level: fallback, isDefault: true }];
  });
}

/** A script's new column takes the tags of the columns that its last run wrote from the same sources, and this one did not. */
function fromRenamedColumns(catalog: Catalog, dataset: number, levels: Levels): (attribute: number) => Carried[] {
  const runs = lineagesOf(catalog, dataset).filter(({ lineage }) => !lineage.files);
  const [now, before] = [runs.at(-1)?.lineage.columns ?? {}, runs.at(-2)?.lineage.columns ?? {}];
  const dropped = Object.entries(before).flatMap(([id, sources]) => {
    const level = levels.tagOf(Number(id));
    return level === null || id in now || sources.length === 0 ? [] : [{ level, isDefault: false, sources }];
  });
  return (attribute) =>
    attribute in before
      ? []
      : dropped.filter(({ sources }) => sources.every((source) => now[attribute]?.includes(source)));
}
