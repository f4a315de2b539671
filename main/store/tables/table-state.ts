import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { liveSegments, writtenSegments, type Segment } from './segments.ts';

/** A dataset as of one write, with its segments, so that later writes do not change what is read. */
export type TableState = Readonly<{
  workspace: Workspace;
  /** For looking up writes and files, which never change. */
  catalog: Catalog;
  dataset: Dataset;
  segments: readonly Segment[];
}>;

/** By dataset ID, its latest write when its rows were first read. */
export type ReadSet = Map<number, number>;

/** Within a transaction there is a read set, by which the commit finds conflicts. */
export type TableReader = Readonly<{ workspace: Workspace; reads?: ReadSet }>;

/** The one way to a dataset's rows. */
export function tableState({ workspace, reads }: TableReader, catalog: Catalog, dataset: Dataset): TableState {
  if (reads && !reads.has(dataset.id)) reads.set(dataset.id, requireDataset(catalog, dataset.id).writeIndex);
  return { workspace, catalog, dataset, segments: liveSegments(catalog, dataset.id, dataset.writeIndex) };
}

/** The state's segments as its writes made them, with no compacted one standing in. */
export function asWritten({ catalog, dataset }: TableState): Segment[] {
  return writtenSegments(catalog, dataset.id, dataset.writeIndex);
}

export function withRole(segments: readonly Segment[], role: Segment['role']): Segment[] {
  return segments.filter((segment) => segment.role === role);
}

export function storedRowCount(segments: readonly Pick<Segment, 'rowCount'>[]): number {
  return segments.reduce((sum, segment) => sum + segment.rowCount, 0);
}
