import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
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

export function tableState(workspace: Workspace, catalog: Catalog, dataset: Dataset): TableState {
  return { workspace, catalog, dataset, segments: liveSegments(catalog, dataset.id, dataset.writeIndex) };
}

/** The state's segments as its writes made them, with no compacted one standing in. */
export function asWritten({ catalog, dataset }: TableState): Segment[] {
  return writtenSegments(catalog, dataset.id, dataset.writeIndex);
}

export function withRole(segments: readonly Segment[], role: Segment['role']): Segment[] {
  return segments.filter((segment) => segment.role === role);
}

export function storedRowCount(segments: readonly Segment[]): number {
  return segments.reduce((sum, segment) => sum + segment.rowCount, 0);
}
