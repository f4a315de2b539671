import type { Level } from '#shared/features/privacy.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { WriteRange } from './writes.ts';

type ByAttribute<Item> = Readonly<Record<number, readonly Item[]>>;

/**
 * Where the values of one write came from, whether files or a script gave them. Attributes are named by ID. Privacy
 * levels, column lineage, the origin of a cell and erasing all read this record. A hand edit has none.
 */
export type Lineage = Readonly<{
  /** What each attribute was computed from: a script's source attributes, or the other attributes that a formula read. */
  columns: ByAttribute<number>;
  /** For each attribute that a script or a stage passed on unchanged, the attributes whose values it has. */
  copies?: ByAttribute<number>;
  /** The attributes that decided which rows there are, and their order. */
  rows: readonly number[];
  order: readonly number[];
  /** The datasets that it read. What decided their rows has decided these too. */
  datasets: readonly number[];
  /** A digest of its scripts or formulas. */
  definition: string;
  /** The attributes whose names a PIVOT made from values. */
  namedByValue?: readonly number[];
  /** The properties that attributes were made from. A null key is any. A dataset is named by its ID if its rows were read. */
  properties?: ByAttribute<Readonly<{ key: string | null; datasets: readonly (number | string)[] }>>;
  /** No row of it stands for one row of a source, as after GROUP or UNLINK. */
  isSummary?: true;
  /** Its script has an UNLINK. */
  unlinks?: true;
  /** The source attributes whose values a pipeline's raw records hold. */
  record?: readonly number[];
  /** By dataset ID, where each row stands for a row of one input: `columns` for the rows of that input. */
  byInput?: Readonly<Record<number, ByAttribute<number>>>;
  /** The members of the raw record that each attribute took as they are, and those that it computed from, even if none. */
  members?: Readonly<{ taken: ByAttribute<string>; computed: ByAttribute<string> }>;
  /** Present if the rows came from files, and not from a script. */
  files?: Readonly<{
    /** The attributes that took values which no other attribute holds. */
    filled: readonly number[];
    /** If some columns went into no attribute: the strictest level that their files gave them, or else Unclassified. */
    unmapped: Level | null;
  }>;
}>;

export type WriteLineage = Readonly<{ writeIndex: number; lineage: Lineage }>;

/** A copy of such an attribute under the same name is named by a value too. */
export function markNamedByValue(catalog: Catalog, { namedByValue = [], columns, datasets }: Lineage): void {
  if (datasets.length === 0) return;
  catalog.run(
    `UPDATE attributes SET named_by_value = 1 WHERE id IN (SELECT value FROM json_each(?1))
       OR (id IN (SELECT value FROM json_each(?2)) AND name IN (
         SELECT name FROM attributes WHERE named_by_value AND dataset_id IN (SELECT value FROM json_each(?3))))`,
    JSON.stringify(namedByValue),
    JSON.stringify(Object.keys(columns).map(Number)),
    JSON.stringify(datasets),
  );
}

export function lineageAt(catalog: Catalog, write: number): Lineage | undefined {
  const query = 'SELECT lineage_id AS id FROM writes WHERE write_index = ? AND id IS NOT NULL';
  const row = catalog.first<{ id: number }>(query, write);
  return row && catalog.document<Lineage>(row.id);
}

/** Oldest first. Writes with equal lineage share one object. */
export function lineagesOf(
  catalog: Catalog,
  dataset: number,
  range: WriteRange = [0, Number.MAX_SAFE_INTEGER],
): WriteLineage[] {
  // The test for edits lets SQLite use the index that leaves them out.
  const writes = catalog.all<{ id: number; writeIndex: number }>(
    `SELECT lineage_id AS id, write_index AS writeIndex FROM writes
     WHERE dataset_id = ? AND write_index BETWEEN ? AND ? AND kind <> 'edit' AND id IS NOT NULL ORDER BY write_index`,
    dataset,
    ...range,
  );
  return writes.map(({ id, writeIndex }) => ({ writeIndex, lineage: catalog.document<Lineage>(id) }));
}

export function distinctLineages(writes: readonly WriteLineage[]): Lineage[] {
  return [...new Set(writes.map(({ lineage }) => lineage))];
}

type NamesById = Map<number, Set<string>>;

/** The members of the raw records that each attribute has ever taken as they are, and all that went into it. */
export function sourceNamesOf(catalog: Catalog, dataset: number): Readonly<{ taken: NamesById; used: NamesById }> {
  const uploads = distinctLineages(lineagesOf(catalog, dataset)).flatMap(({ members }) => members ?? []);
  const merged = (all: readonly ByAttribute<string>[]): NamesById => {
    const names: NamesById = new Map();
    for (const [id, members] of all.flatMap((one) => Object.entries(one)))
      names.set(Number(id), new Set([...(names.get(Number(id)) ?? []), ...members]));
    return names;
  };
  return {
    taken: merged(uploads.map(({ taken }) => taken)),
    used: merged(uploads.flatMap(({ taken, computed }) => [taken, computed])),
  };
}
