import type { ScanField } from '#shared/language/plan.ts';
import { sql } from '#shared/sql.ts';
import { constantCell } from '#main/engine/emit-value.ts';
import type { Part } from '#main/engine/part.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import type { Dataset } from '#main/workspace/datasets.ts';
import type { Workspace } from '#main/workspace/workspace.ts';
import { fieldType, segmentPart } from './segment-part.ts';
import { liveSegments } from './segments.ts';

export type Scan = (fields: ReadonlyMap<number, ScanField>) => Part[];

/** Fixes which segments the dataset has now, so that later writes do not change what is read. */
export function scanOf(workspace: Workspace, catalog: Catalog, dataset: Dataset): Scan {
  const segments = liveSegments(catalog, dataset.id);
  return (fields) => {
    if (segments.length === 0) return [emptyPart(dataset.id, fields)];
    return segments.map((segment) =>
      segmentPart({ catalog, dataset, segment, path: workspace.segmentPath(segment.file) }, fields),
    );
  };
}

function emptyPart(dataset: number, fields: ReadonlyMap<number, ScanField>): Part {
  const cells = new Map(Array.from(fields, ([id, field]) => [id, constantCell(null, fieldType(field))]));
  return { from: sql`range(0)`, where: [], cells, sorted: true, rowCount: 0, extent: 0, dataset };
}
