import type { Segment } from './segments.ts';

function deletesItsWholeRange({ facts: { deleted }, rowCount, firstOrdinal, lastOrdinal }: Segment): boolean {
  return deleted !== undefined && 'value' in deleted && deleted.value === 1 && rowCount > lastOrdinal - firstOrdinal;
}

/**
 * The same rows without the segments that cancel out: those whose every row has been deleted, as when a read
 * component's file is read again, and the deletions once nothing is left for them to hide.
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
