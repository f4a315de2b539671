import type { DataType } from '#shared/data-type.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { StoredValue } from '#main/store/values/stored-value.ts';

// These types are saved in the catalog, so they are part of the workspace format.

/** Where a segment has a whole number for each row. */
export type NumberSource = Readonly<
  | { value: number | null }
  /** The row's position in the segment, from 0, plus this. */
  | { offset: number }
  | { field: string; plus?: number }
>;

/** Where a segment has an attribute's values. */
export type ValueSource = Readonly<
  | ({ kind: 'stored' } & StoredValue)
  | { kind: 'constant'; text: string | null }
  /** The row number of the input row that a project's row stands for. */
  | { kind: 'row-number'; ordinal: NumberSource }
  /** The `tamr_id` of a project's row, from the identity of that input row: `ordinal` is its serial number. */
  | { kind: 'tamr-id'; salt: string; dataset: number; createdBy: NumberSource; ordinal: NumberSource }
>;

/** One member of the source record, read as the type that the source gave it. `unquoted` text is JSON already. */
export type RecordMember = StoredValue & Readonly<{ name: string; type: DataType; unquoted?: true }>;

export type Layout = Readonly<{
  /** By attribute ID. An attribute that is not here is null. */
  attributes: Readonly<Record<number, ValueSource>>;
  /** What the raw source JSON is built from; null when it cannot be built. */
  record: readonly RecordMember[] | null;
  /** A field with the raw JSON of rows for which `record` does not give it. Empty text means that a row has none. */
  raw?: string;
  /** A field with the IDs of the attributes whose values were typed by hand. */
  edited?: string;
  /** Attributes that `edited` may still list, though they have been removed since. */
  removed?: readonly number[];
  /** A field with a `baseline` for those cells. It is unknown after an erasure, and in edits of format 1. */
  baselines?: string;
  /** In a project's output: the dataset whose rows these stand for. */
  input?: number;
  /** In a project's output: the fingerprint of the query that gave these rows. */
  madeBy?: string;
}>;

/** What a segment knows of where its rows came from. An absent or null write index is the segment's implied write. */
export type SegmentFacts = Readonly<{
  ordinal: NumberSource;
  sourceFile: NumberSource;
  sourceRow: NumberSource;
  createdBy?: NumberSource;
  /** The ordinal, unless it is given. */
  serial?: NumberSource;
  modifiedBy?: NumberSource;
  /** 0 for a row that was typed in. */
  uploadedBy?: NumberSource;
  /** 1 where the row is a marker that deletes its ordinal. */
  deleted?: NumberSource;
}>;

/** Its rows are in the order of their ordinals, which lie from `firstOrdinal` to `lastOrdinal`. */
export type NewSegment = Readonly<{
  file: string;
  /** `rows` come after those of all earlier ones. `changes` take the place of earlier rows with their ordinals, if any. */
  role: 'rows' | 'changes';
  rowCount: number;
  firstOrdinal: number;
  lastOrdinal: number;
  layout: Layout;
  facts: SegmentFacts;
  /** The write that adds the segment, unless the file was first written by an earlier one. */
  impliedWrite?: number;
}>;

export type Segment = NewSegment & Readonly<{ impliedWrite: number; addedBy: number }>;

type SegmentRow = Omit<Segment, 'layout' | 'facts'> & { id: number; layoutId: number; factsId: number };

const SELECT = `
  SELECT id, file, role, row_count AS rowCount, first_ordinal AS firstOrdinal, last_ordinal AS lastOrdinal,
    layout_id AS layoutId, facts_id AS factsId, implied_write AS impliedWrite, added_by AS addedBy
  FROM segments WHERE dataset_id = ?1`;
const LIVE = 'added_by <= ?2 AND ifnull(removed_by > ?2, 1)';

function fromRows(catalog: Catalog, rows: readonly SegmentRow[]): Segment[] {
  // Equal documents are the same object, so segments can be compared by identity.
  return rows.map(({ id: _id, layoutId, factsId, ...row }) => ({
    ...row,
    layout: catalog.document<Layout>(layoutId),
    facts: catalog.document<SegmentFacts>(factsId),
  }));
}

export function addSegment(
  catalog: Catalog,
  dataset: number,
  write: number,
  segment: NewSegment,
  compacted = false,
): void {
  catalog.insert('segments', {
    dataset_id: dataset,
    file: segment.file,
    role: segment.role,
    compacted: Number(compacted),
    row_count: segment.rowCount,
    first_ordinal: segment.firstOrdinal,
    last_ordinal: segment.lastOrdinal,
    layout_id: catalog.saveDocument(segment.layout),
    facts_id: catalog.saveDocument(segment.facts),
    implied_write: segment.impliedWrite ?? write,
    added_by: write,
  });
}

/** From this write on, the dataset has none of its segments so far. */
export function retireSegments(catalog: Catalog, dataset: number, write: number): void {
  dropCompacted(catalog, dataset);
  catalog.run('UPDATE segments SET removed_by = ? WHERE dataset_id = ? AND removed_by IS NULL', write, dataset);
}

/** Compacted segments only repeat what the others hold, so they can go at any time. */
export function dropCompacted(catalog: Catalog, dataset: number, role: Segment['role'] | null = null): void {
  catalog.run('DELETE FROM segments WHERE dataset_id = ?1 AND compacted AND ifnull(role = ?2, 1)', dataset, role);
}

/** The segments that the writes themselves made and that make up the dataset as of one, oldest first. */
export function writtenSegments(catalog: Catalog, dataset: number, write: number): Segment[] {
  return fromRows(catalog, catalog.all(`${SELECT} AND compacted = 0 AND ${LIVE} ORDER BY id`, dataset, write));
}

/** The same rows as `writtenSegments`, from as few segments as compaction allows. */
export function liveSegments(catalog: Catalog, dataset: number, write: number): Segment[] {
  const compacted = fromRows(
    catalog,
    catalog.all(`${SELECT} AND compacted = 1 AND ${LIVE} ORDER BY id`, dataset, write),
  );
  const rowsThrough = compacted.find(({ role }) => role === 'rows')?.addedBy ?? 0;
  const changesThrough = compacted.at(-1)?.addedBy ?? 0;
  // Each role is looked up apart, so that the changes that have been compacted are not read.
  const after = (role: Segment['role'], through: string): string =>
    `${SELECT} AND compacted = 0 AND ${LIVE} AND role = '${role}' AND added_by > ${through}`;
  const later = `${after('rows', '?3')} UNION ALL ${after('changes', 'max(?3, ?4)')} ORDER BY id`;
  return [...compacted, ...fromRows(catalog, catalog.all(later, dataset, write, rowsThrough, changesThrough))];
}

/** Every written segment that may hold a row at one of the ordinals, up to a write. */
export function segmentsHolding(
  catalog: Catalog,
  dataset: number,
  write: number,
  ordinals: readonly number[],
): Segment[] {
  const query = `${SELECT} AND compacted = 0 AND added_by <= ?2
    AND EXISTS (SELECT 1 FROM json_each(?3) WHERE value BETWEEN first_ordinal AND last_ordinal) ORDER BY segments.id`;
  return fromRows(catalog, catalog.all(query, dataset, write, JSON.stringify(ordinals)));
}

/** Every written segment, up to a write, in which a row may have taken a new place. */
export function segmentsMovingRows(catalog: Catalog, dataset: number, write: number): Segment[] {
  const query = `${SELECT} AND compacted = 0 AND added_by <= ?2 AND role = 'rows' ORDER BY id`;
  return fromRows(catalog, catalog.all(query, dataset, write)).filter(({ facts }) => facts.serial !== undefined);
}
