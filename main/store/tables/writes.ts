import type { DatasetDetail } from '#shared/model.ts';
import type { Level } from '#shared/features/privacy.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';

/** Attribute IDs: what each column was computed from, and what decided the rows and their order. */
export type Lineage = Readonly<{
  columns: Readonly<Record<number, readonly number[]>>;
  rows: readonly number[];
  order: readonly number[];
  /** The datasets that it read. What decided their rows has decided these too. */
  datasets: readonly number[];
  /** A digest of its scripts. */
  definition: string;
  /** Its rows stand for no rows of its sources, as after GROUP. */
  isSummary?: true;
  /** What its raw source records hold. */
  record?: readonly number[];
  /** By dataset ID, where each row stands for a row of one input: `columns` for the rows of that input. */
  byInput?: Readonly<Record<number, Readonly<Record<number, readonly number[]>>>>;
}>;

/** What became of the columns of the files that a write read. */
export type Intake = Readonly<{
  /** By attribute ID: the attributes that hold the columns which its formula read. */
  formulas: Readonly<Record<number, readonly number[]>>;
  /** The attributes that took something which no other attribute accounts for. */
  filled: readonly number[];
  /** A digest of those formulas. */
  definition: string;
  /** If some columns are in the raw source record and in no attribute: the strictest level that their files gave them. */
  unmapped: Level | null;
}>;

/** By attribute ID: the members of the raw source record that a write put into it. */
export type MembersUsed = Readonly<{
  /** As they are. */
  taken: Readonly<Record<number, readonly string[]>>;
  /** Through a formula or script. Every computed attribute is here, even one that read none. */
  computed: Readonly<Record<number, readonly string[]>>;
}>;

export function membersUsedBy(catalog: Catalog, write: number): MembersUsed | undefined {
  const row = catalog.first<{ id: number }>(
    'SELECT members_id AS id FROM writes WHERE write_index = ? AND id IS NOT NULL',
    write,
  );
  return row && catalog.document<MembersUsed>(row.id);
}

export type Author = Readonly<{ user: string; jobId: string }>;

/** From now on, the dataset can be read only as of this write or a later one. */
export function forgetBefore(catalog: Catalog, dataset: number, write: number): void {
  catalog.run('DELETE FROM segments WHERE dataset_id = ? AND removed_by <= ?', dataset, write);
  catalog.run('UPDATE datasets SET readable_from = ? WHERE id = ?', write, dataset);
}

/** The files that the dataset has been read from, newest first. */
export function sourceFilesOf(catalog: Catalog, dataset: number, limit: number): DatasetDetail['sourceFiles'] {
  return catalog.all(
    `SELECT uri, size, hash, f.row_count AS rowCount, written_at AS ingestedAt, write_index AS writeIndex
     FROM writes JOIN source_files f USING (write_index) WHERE dataset_id = ? AND kind <> 'edit' ORDER BY write_index DESC, f.id DESC LIMIT ?`,
    dataset,
    limit,
  );
}

/** The first and last of the writes that a dataset's rows may have come from. */
export type WriteRange = readonly [first: number, last: number];

/** A write that replaced every row ends the search, unless the dataset has gone back to an earlier state since. */
export function contributingWrites(catalog: Catalog, dataset: number, last = Number.MAX_SAFE_INTEGER): WriteRange {
  // For an IN of three values SQLite builds a table, which would be most of this query's time.
  const start = catalog.first<{ first: number; wentBack: number }>(
    `SELECT write_index AS first, kind IN ('undo', 'redo') OR kind = 'restore' AS wentBack FROM writes
     WHERE dataset_id = ? AND write_index <= ? AND kind <> 'edit'
       AND (wentBack OR (replaces_all AND (kind IN ('import', 'replace') OR kind = 'run')))
     ORDER BY write_index DESC LIMIT 1`,
    dataset,
    last,
  );
  return [start === undefined || start.wentBack === 1 ? 0 : start.first, last];
}

type NamesById = Map<number, Set<string>>;

/** The members of the source records that each attribute has taken as they are, and all that went into it. */
export function sourceNamesOf(catalog: Catalog, dataset: number): Readonly<{ taken: NamesById; used: NamesById }> {
  const uploads = catalog
    .all<{ id: number }>(
      'SELECT DISTINCT members_id AS id FROM writes WHERE dataset_id = ? AND id IS NOT NULL',
      dataset,
    )
    .map(({ id }) => catalog.document<MembersUsed>(id));
  const merged = (all: readonly MembersUsed['taken'][]): NamesById => {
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
