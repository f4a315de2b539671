import type { Catalog } from '#main/store/catalog/catalog.ts';
import { addSegment, retireSegments, type Segment } from './segments.ts';

/** Makes these segments the dataset's from this write on. Their files are shared, so nothing is copied. */
export function restate(catalog: Catalog, dataset: number, write: number, segments: readonly Segment[]): void {
  retireSegments(catalog, dataset, write);
  for (const segment of segments) addSegment(catalog, dataset, write, segment);
}
