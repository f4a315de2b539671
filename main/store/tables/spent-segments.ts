import type { Segment } from './segments.ts';

function deletesItsWholeRange({ facts: { deleted }, rowCount, firstOrdinal, lastOrdinal }: Segment): boolean {
  return deleted !== undefined && 'value' in deleted && deleted.value === 1 && rowCount > lastOrdinal - firstOrdinal;
}

/**
 * Leaves out segments that no longer affect the result: those whose rows have all been deleted, as when a read
 * component reads a file again, and deletions that have nothing left to delete.
 */
export function withoutSpent(segments: readonly Segment[]): readonly Segment[] {
  let kept: Segment[] = [];
  for (const segment of segments) {
    if (deletesItsWholeRange(segment)) {
      const { firstOrdinal: first, lastOrdinal: last } = segment;
      kept = kept.filter(({ firstOrdinal, lastOrdinal }) => firstOrdinal < first || lastOrdinal > last);
      if (kept.every(({ firstOrdinal, lastOrdinal }) => lastOrdinal < first || firstOrdinal > last)) continue;
    }
    kept.push(segment);
  }
  return kept;
}
