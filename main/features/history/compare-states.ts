import { sql, type Sql } from '#shared/sql.ts';
import { selectFrom, unionAll } from '#main/engine/part.ts';
import { allOrdinals, liveRows, type NamedFields } from '#main/store/tables/live-rows.ts';
import { groupSegments, numberCell, segmentPart } from '#main/store/tables/segment-part.ts';
import type { Segment } from '#main/store/tables/segments.ts';
import { asWritten, storedRowCount, type TableState } from '#main/store/tables/table-state.ts';

/** The segments that only one of the two states has. Every row that differs between them is in one. */
export function differingSegments(a: TableState, b: TableState): Segment[] {
  const [ours, theirs] = [asWritten(a), asWritten(b)];
  const lacking = (from: readonly Segment[], others: readonly Segment[]): Segment[] => {
    const byFile = new Map(others.map((segment) => [segment.file, segment]));
    return from.filter(
      ({ file, layout, facts }) => byFile.get(file)?.layout !== layout || byFile.get(file)?.facts !== facts,
    );
  };
  return [...lacking(ours, theirs), ...lacking(theirs, ours)];
}

/** The segments whose ordinals are to be compared, on both sides alike; null where it is quicker to compare all rows. */
export function rowsToCompare(a: TableState, b: TableState): Segment[] | null {
  const segments = differingSegments(a, b);
  return storedRowCount(segments) > Math.max(a.dataset.rowCount, b.dataset.rowCount) ? null : segments;
}

/** The state's rows whose ordinals the segments hold, or with null all of them. */
export function rowsAmong(state: TableState, fields: NamedFields, segments: readonly Segment[] | null): Sql {
  if (segments === null) return liveRows(state, fields);
  const range = segments.reduce(
    ({ from, to }, { firstOrdinal, lastOrdinal }) => ({
      from: Math.min(from, firstOrdinal),
      to: Math.max(to, lastOrdinal + 1),
    }),
    { from: allOrdinals.to, to: 0 },
  );
  const ordinals = groupSegments(segments).map((group) =>
    selectFrom(segmentPart(state, group, new Map()), [numberCell(group[0].facts.ordinal).sql]),
  );
  const rows = liveRows(state, fields, range);
  return ordinals.length === 0 ? rows : sql`(FROM ${rows} WHERE ordinal IN (${unionAll(ordinals)}))`;
}
