import type { Catalog } from '#main/workspace/catalog.ts';
import type { StoredColumn } from './stored-column.ts';

// These types are saved in the catalog, so they are part of the workspace format.

/** Where a segment has a whole number for each row. */
export type NumberSource = Readonly<
  | { value: number | null }
  /** The row's position in the segment, from 0, plus this. */
  | { offset: number }
  | { field: string }
>;

/** Where a segment has an attribute's values. */
export type ValueSource = Readonly<
  | { kind: 'stored'; column: StoredColumn }
  | { kind: 'constant'; text: string | null }
  /** The row number of the input row that a project's row stands for. */
  | { kind: 'row-number'; ordinal: NumberSource }
  /** The `tamr_id` of a project's row, from the identity of that input row. */
  | { kind: 'tamr-id'; salt: string; dataset: number; createdBy: NumberSource; ordinal: NumberSource }
>;

export type Layout = Readonly<{
  /** By attribute ID. An attribute that is not here is null. */
  attributes: Readonly<Record<number, ValueSource>>;
  /** The source record, from which the raw JSON is built; null when the rows were not read from one. */
  record: readonly Readonly<{ name: string; column: StoredColumn }>[] | null;
}>;

/** What a segment knows of where its rows came from. An absent write index is that of the segment's own write. */
export type SegmentFacts = Readonly<{
  ordinal: NumberSource;
  sourceFile: NumberSource;
  sourceRow: NumberSource;
  createdBy?: NumberSource;
  modifiedBy?: NumberSource;
  uploadedBy?: NumberSource;
}>;

export type NewSegment = Readonly<{ file: string; rowCount: number; layout: Layout; facts: SegmentFacts }>;
export type Segment = NewSegment & Readonly<{ addedBy: number }>;

export function addSegment(catalog: Catalog, dataset: number, write: number, segment: NewSegment): void {
  catalog.insert('segments', {
    dataset_id: dataset,
    file: segment.file,
    row_count: segment.rowCount,
    layout_id: catalog.saveDocument(segment.layout),
    facts: JSON.stringify(segment.facts),
    added_by: write,
  });
}

export function retireSegments(catalog: Catalog, dataset: number, write: number): void {
  catalog.run('UPDATE segments SET removed_by = ? WHERE dataset_id = ? AND removed_by IS NULL', write, dataset);
}

/** In source order. */
export function liveSegments(catalog: Catalog, dataset: number): Segment[] {
  const rows = catalog.all<{ file: string; rowCount: number; layoutId: number; facts: string; addedBy: number }>(
    `SELECT file, row_count AS rowCount, layout_id AS layoutId, facts, added_by AS addedBy
     FROM segments WHERE dataset_id = ? AND removed_by IS NULL ORDER BY id`,
    dataset,
  );
  return rows.map(({ layoutId, facts, ...row }) => ({
    ...row,
    layout: catalog.document<Layout>(layoutId),
    facts: JSON.parse(facts) as SegmentFacts,
  }));
}
