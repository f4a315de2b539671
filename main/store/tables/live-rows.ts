import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import {
  cellName,
  cellOf,
  constantCell,
  partOver,
  POSITION,
  selectFrom,
  slice,
  unionAll,
  type Part,
} from '#main/engine/part.ts';
import {
  bySegment,
  fieldType,
  groupSegments,
  numberCell,
  segmentPart,
  type RowField,
  type RowFields,
  type SegmentGroup,
} from './segment-part.ts';
import type { Segment } from './segments.ts';
import { withoutSpent } from './spent-segments.ts';
import { storedRowCount, withRole, type TableState } from './table-state.ts';

/** Ordinals from `from` up to but not including `to`. */
export type OrdinalRange = Readonly<{ from: number; to: number }>;

export const allOrdinals: OrdinalRange = { from: 0, to: Number.MAX_SAFE_INTEGER };

/** A column ID that no script uses. */
const DELETED = -2;

export function rangesBetween(cuts: readonly number[]): OrdinalRange[] {
  return cuts
    .slice(1)
    .map((to, index) => ({ from: cuts[index] ?? 0, to }))
    .filter(({ from, to }) => from < to);
}

export function overlapping(segments: readonly Segment[], { from, to }: OrdinalRange): Segment[] {
  return segments.filter(({ firstOrdinal, lastOrdinal }) => firstOrdinal < to && lastOrdinal >= from);
}

/** The segments that decide the range's rows. Changes to every one of them, as in an edited row, hide all before. */
function deciding(segments: readonly Segment[], range: OrdinalRange): Segment[] {
  const within = overlapping(withoutSpent(segments), range);
  const changes = withRole(within, 'changes');
  const covering = changes.findLastIndex(
    ({ firstOrdinal, lastOrdinal, rowCount }) =>
      firstOrdinal <= range.from && lastOrdinal + 1 >= range.to && rowCount === lastOrdinal - firstOrdinal + 1,
  );
  return covering < 0 ? within : changes.slice(covering);
}

export function emptyPart(dataset: number, fields: RowFields): Part {
  const cells = new Map(Array.from(fields, ([id, field]) => [id, constantCell(null, fieldType(field))]));
  return { from: sql`range(0)`, where: [], cells, sorted: true, rowCount: 0, extent: 0, dataset };
}

/** The group's stored rows within the range. The condition is on a bare column, so that the engine skips the rest. */
export function partWithin(
  state: TableState,
  group: SegmentGroup,
  fields: RowFields,
  { from, to }: OrdinalRange,
): Part {
  const part = segmentPart(state, group, fields);
  if (group.every(({ firstOrdinal, lastOrdinal }) => firstOrdinal >= from && lastOrdinal < to)) return part;
  const { ordinal } = group[0].facts;
  if (group.length === 1 && 'offset' in ordinal) {
    const positionOf = (one: number): number => Math.max(0, Math.min(part.extent, one - ordinal.offset));
    return slice(part, positionOf(from), positionOf(to));
  }
  const [column, offset] = 'offset' in ordinal ? [sql`file_row_number`, ordinal.offset] : [numberCell(ordinal).sql, 0];
  const cells = new Map([...part.cells].filter(([id]) => id !== POSITION));
  const extent = Math.min(part.extent, to - from);
  return {
    ...part,
    cells,
    where: [sql`${column} >= ${from - offset}`, sql`${column} < ${to - offset}`],
    rowCount: null,
    extent,
  };
}

function selectCells(part: Part, ids: readonly number[], more: readonly Sql[] = []): Sql {
  return selectFrom(part, [...ids.map((id) => sql`${cellOf(part, id).sql} AS ${cellName(id)}`), ...more]);
}

/** The group's rows, less those whose ordinals the later segments hold. */
function survivors(
  state: TableState,
  group: SegmentGroup,
  later: readonly Segment[],
  fields: RowFields,
  range: OrdinalRange,
): Part {
  const part = partWithin(state, group, fields, range);
  const span = {
    from: Math.min(...group.map((one) => one.firstOrdinal)),
    to: Math.max(...group.map((one) => one.lastOrdinal)) + 1,
  };
  const ordinals = groupSegments(overlapping(later, span)).map((other) =>
    selectFrom(partWithin(state, other, new Map(), range), [numberCell(other[0].facts.ordinal).sql]),
  );
  if (ordinals.length === 0) return part;
  const ordinal = numberCell(group[0].facts.ordinal).sql;
  const from = sql`${part.from} ANTI JOIN (${unionAll(ordinals)}) AS later("later ordinal") ON "later ordinal" = ${ordinal}`;
  return { ...part, from };
}

/** The column `recency`: the place of a row's segment among these, which are oldest first. */
export function recencyAmong(segments: readonly Segment[]): (group: SegmentGroup) => Sql {
  const places = new Map(segments.map((segment, place) => [segment, place]));
  return (group) => sql`${bySegment(group, (segment) => places.get(segment) ?? null).sql} AS recency`;
}

/**
 * The latest of the changes to each row in the range, deletions included, with the fields under their cell names.
 * The oldest segment is usually a large compacted one, so only the others are ranked.
 */
export function latestChanges(state: TableState, fields: RowFields, range: OrdinalRange): Sql | null {
  const [oldest, ...newer] = overlapping(withRole(state.segments, 'changes'), range);
  if (oldest === undefined) return null;
  const ids = [...fields.keys()];
  const kept = selectCells(survivors(state, [oldest], newer, fields, range), ids);
  if (newer.length === 0) return kept;
  const recencyOf = recencyAmong(newer);
  const ranked = groupSegments(newer).map((group) =>
    selectCells(partWithin(state, group, fields, range), ids, [
      sql`${numberCell(group[0].facts.ordinal).sql} AS changed`,
      recencyOf(group),
    ]),
  );
  const latest = sql`SELECT ${sqlList(ids.map(cellName))} FROM (${unionAll(ranked)})
    QUALIFY row_number() OVER (PARTITION BY changed ORDER BY recency DESC) = 1`;
  return unionAll([kept, latest]);
}

/** The dataset's rows in the range, as one part in no particular order. */
export function livePart(state: TableState, fields: RowFields, range: OrdinalRange = allOrdinals): Part {
  const segments = deciding(state.segments, range);
  const changes = withRole(segments, 'changes');
  const ids = [...fields.keys()];
  const queries = withRole(segments, 'rows').map((segment) =>
    selectCells(survivors(state, [segment], changes, fields, range), ids),
  );
  const changed = latestChanges({ ...state, segments }, new Map([...fields, [DELETED, 'deleted']]), range);
  if (changed !== null) {
    const columns = ids.length === 0 ? 1 : sql`* EXCLUDE (${cellName(DELETED)})`;
    queries.push(sql`SELECT ${columns} FROM (${changed}) WHERE ${cellName(DELETED)} = 0`);
  }
  if (queries.length === 0) return emptyPart(state.dataset.id, fields);
  const extent = Math.min(storedRowCount(segments), range.to - range.from);
  const rowCount = range === allOrdinals ? state.dataset.rowCount : null;
  return { ...partOver(unionAll(queries), ids, { sorted: false, rowCount, extent }), dataset: state.dataset.id };
}

export type NamedFields = Readonly<Record<string, RowField>>;

export function numbered(fields: NamedFields): RowFields {
  return new Map(Object.values(fields).entries());
}

/** A query with a column for each of the fields, which the part has under `numbered` IDs. */
export function selectNamed(part: Part, fields: NamedFields, more: readonly Sql[] = []): Sql {
  const named = Object.keys(fields).map((name, id) => sql`${cellOf(part, id).sql} AS ${sqlName(name)}`);
  return selectFrom(part, [...named, ...more]);
}

/** For writes and history, which work on whole rows and not through a script. */
export function liveRows(state: TableState, fields: NamedFields, range?: OrdinalRange): Sql {
  return sql`(${selectNamed(livePart(state, numbered(fields), range), fields)})`;
}
