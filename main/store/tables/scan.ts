import { sql, type Sql } from '#shared/sql.ts';
import type { Part, Use, Window } from '#main/engine/part.ts';
import { SLICE_ROWS } from '#main/engine/files/pieces.ts';
import {
  emptyPart,
  livePart,
  liveRows,
  overlapping,
  partWithin,
  rangesBetween,
  type OrdinalRange,
} from './live-rows.ts';
import { segmentPart, type RowFields } from './segment-part.ts';
import { withoutSpent } from './spent-segments.ts';
import { withRole, type TableState } from './table-state.ts';

export type ScanOptions = Readonly<{
  use: Use;
  /** The rows that will probably be read. */
  focus?: Window;
  /** Runs a query whose result is the same for every state with that key, or remembers it. */
  remember: (key: string, query: Sql) => Promise<unknown[][]>;
}>;

const BUCKET_ORDINALS = 1_024;
const FIRST_STEP = 16_384;
const STEP_GROWTH = 8;

/** The dataset's rows as parts, at least one. */
export async function scanTable(whole: TableState, fields: RowFields, options: ScanOptions): Promise<Part[]> {
  const state = { ...whole, segments: withoutSpent(whole.segments) };
  const { segments, dataset } = state;
  if (dataset.rowCount === 0) return [emptyPart(dataset.id, fields)];
  if (withRole(segments, 'changes').length === 0 && options.use !== 'piecemeal')
    return segments.map((segment) => segmentPart(state, [segment], fields));
  if (options.use === 'unordered') return [livePart(state, fields)];

  const focus = options.focus ?? (options.use === 'preview' ? { offset: 0, limit: BUCKET_ORDINALS } : undefined);
  if (focus === undefined || focus.limit === null) {
    return rangesBetween(sliceCuts(state, options.use)).flatMap((range) => orderedParts(state, fields, range));
  }
  // One part for all rows before the focus, a small one for the focus, and ever larger ones after it.
  const starts = await bucketStarts(state, options);
  const bucketAt = (offset: number): number =>
    Math.max(
      0,
      starts.findLastIndex((start) => start <= offset),
    );
  const [first, last] = [bucketAt(focus.offset), bucketAt(focus.offset + focus.limit) + 1];
  const cuts = [
    0,
    first * BUCKET_ORDINALS,
    ...steps(last * BUCKET_ORDINALS, dataset.nextOrdinal, FIRST_STEP, STEP_GROWTH),
  ];
  const rowsBefore = (ordinal: number): number => starts[Math.ceil(ordinal / BUCKET_ORDINALS)] ?? dataset.rowCount;
  return rangesBetween(cuts).map((range) => ({
    ...livePart(state, fields, range),
    rowCount: rowsBefore(range.to) - rowsBefore(range.from),
  }));
}

/**
 * Changed rows are sorted back into place a slice at a time. A large segment is always cut at the same places, so that
 * its other slices are read as they were before the latest change. One without changes is read whole, which is a tenth
 * quicker, unless the use is piecemeal and it holds many files, of which some are likely to change.
 */
function sliceCuts({ segments, dataset }: TableState, use: Use): number[] {
  const changes = withRole(segments, 'changes');
  const apart = withRole(segments, 'rows').flatMap(({ firstOrdinal: from, lastOrdinal, rowCount, facts }) => {
    const [to, isLarge] = [lastOrdinal + 1, rowCount >= 2 * SLICE_ROWS];
    const isTouched = overlapping(changes, { from, to }).length > 0;
    if (isLarge && (isTouched || (use === 'piecemeal' && 'field' in facts.sourceFile)))
      return rangesBetween([...slicesFrom(from, to), to]);
    return isTouched ? [] : [{ from, to }];
  });
  const end = { from: dataset.nextOrdinal, to: dataset.nextOrdinal };
  return [...apart, end].flatMap(({ from }, index) => [...slicesFrom(apart[index - 1]?.to ?? 0, from), from]);
}

/** Where each slice starts. */
function slicesFrom(from: number, to: number): number[] {
  return steps(from, to, SLICE_ROWS, 1).slice(0, -1);
}

/** Cuts from `from` until one is at or past `end`. */
function steps(from: number, end: number, size: number, growth: number): number[] {
  const cuts = [from];
  for (let at = from, step = size; at < end; step *= growth) cuts.push((at += step));
  return cuts;
}

/** Where nothing has changed, the segments are in order as they are. */
function orderedParts(state: TableState, fields: RowFields, range: OrdinalRange): Part[] {
  const segments = overlapping(state.segments, range);
  if (withRole(segments, 'changes').length > 0) return [livePart(state, fields, range)];
  return segments.map((segment) => partWithin(state, [segment], fields, range));
}

/** For each bucket of ordinals, how many rows come before it. */
async function bucketStarts(state: TableState, { remember }: ScanOptions): Promise<number[]> {
  const { catalog, dataset } = state;
  const length = Math.ceil(dataset.nextOrdinal / BUCKET_ORDINALS);
  if (dataset.rowCount === dataset.nextOrdinal) return Array.from({ length }, (_, bucket) => bucket * BUCKET_ORDINALS);
  const lastResize = catalog.first<{ id: number }>(
    `SELECT write_index AS id FROM writes WHERE dataset_id = ? AND write_index <= ? AND (inserted OR deleted OR replaces_all)
     ORDER BY write_index DESC LIMIT 1`,
    dataset.id,
    dataset.writeIndex,
  );
  const query = sql`SELECT CAST(ordinal // ${BUCKET_ORDINALS} AS INTEGER), CAST(count(*) AS INTEGER)
    FROM ${liveRows(state, { ordinal: 'ordinal' })} GROUP BY 1`;
  const counts = new Map((await remember(`buckets ${lastResize?.id}`, query)) as [number, number][]);
  let before = 0;
  return Array.from({ length }, (_, bucket) => {
    const start = before;
    before += counts.get(bucket) ?? 0;
    return start;
  });
}
