import { sql, sqlPath, type Sql } from '#shared/sql.ts';
import type { Part, Use, Window } from '#main/engine/part.ts';
import { sliceRowsFor, VECTOR_ROWS, type EngineSettings } from '#main/engine/settings.ts';
import {
  emptyPart,
  livePart,
  liveRows,
  overlapping,
  partWithin,
  rangesBetween,
  type OrdinalRange,
} from './live-rows.ts';
import { parquetScan, segmentPart, type RowFields } from './segment-part.ts';
import type { Segment } from './segments.ts';
import { withoutSpent } from './spent-segments.ts';
import { withRole, type TableState } from './table-state.ts';

export type ScanOptions = Readonly<{
  use: Use;
  settings: EngineSettings;
  /** The rows that will probably be read. */
  focus?: Window;
  /** Runs a query whose result is the same for every state with that key, or remembers it. */
  remember: (key: string, query: Sql) => Promise<unknown[][]>;
}>;

const BUCKET_ORDINALS = 1_024;
const SAMPLE_ROWS = 256;
const FIRST_STEP = 16_384;
const STEP_GROWTH = 8;

/** The dataset's rows as parts, at least one. */
export async function scanTable(whole: TableState, fields: RowFields, options: ScanOptions): Promise<Part[]> {
  const state = { ...whole, segments: withoutSpent(whole.segments) };
  const { segments, dataset } = state;
  if (dataset.rowCount === 0) return [emptyPart(dataset.id, fields)];
  if (withRole(segments, 'changes').length === 0 && options.use !== 'incremental')
    return segments.map((segment) => segmentPart(state, [segment], fields));
  if (options.use === 'unordered') return [livePart(state, fields)];

  const focus = options.focus ?? (options.use === 'preview' ? { offset: 0, limit: BUCKET_ORDINALS } : undefined);
  if (focus === undefined || focus.limit === null) {
    return (await slicesOf(state, fields.size, options)).flatMap((range) => orderedParts(state, fields, range));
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
 * Ranges that cover the dataset, in each of which the changed rows can be sorted back into place within memory. A large
 * segment is always cut at the same places, so that its other slices are read as they were before the latest change.
 * One without changes is read whole, which is a tenth quicker, unless the use is incremental and it holds many files, of
 * which some are likely to change.
 */
async function slicesOf(state: TableState, columns: number, options: ScanOptions): Promise<OrdinalRange[]> {
  const { segments, dataset } = state;
  const changes = withRole(segments, 'changes');
  const rangeOf = ({ firstOrdinal, lastOrdinal }: Segment): OrdinalRange => ({
    from: firstOrdinal,
    to: lastOrdinal + 1,
  });
  const isTouched = (segment: Segment): boolean => overlapping(changes, rangeOf(segment)).length > 0;
  const mayBeCut = (segment: Segment): boolean =>
    isTouched(segment) || (options.use === 'incremental' && 'field' in segment.facts.sourceFile);
  const size = await sliceRowsOf(state, segments.filter(mayBeCut), columns, options);
  const slicesFrom = (from: number, to: number): number[] => steps(from, to, size, 1).slice(0, -1);

  const apart = withRole(segments, 'rows').flatMap((segment) => {
    const { from, to } = rangeOf(segment);
    if (segment.rowCount >= 2 * size && mayBeCut(segment)) return rangesBetween([...slicesFrom(from, to), to]);
    return isTouched(segment) ? [] : [{ from, to }];
  });
  const end = { from: dataset.nextOrdinal, to: dataset.nextOrdinal };
  return rangesBetween(
    [...apart, end].flatMap(({ from }, index) => [...slicesFrom(apart[index - 1]?.to ?? 0, from), from]),
  );
}

/** How many rows as long as those of the segments can be sorted at once. */
export async function sliceRowsOf(
  state: TableState,
  segments: readonly Segment[],
  columns: number,
  options: Omit<ScanOptions, 'use'>,
): Promise<number> {
  const measured = segments.filter(({ rowCount }) => rowCount > VECTOR_ROWS);
  const widths = await Promise.all(measured.map((segment) => rowBytes(state, segment, options)));
  return sliceRowsFor(options.settings, columns, Math.max(0, ...widths));
}

/** About how long the segment's rows are. Its metadata counts repeated text once, so its first rows are measured too. */
async function rowBytes(
  { workspace }: TableState,
  { file }: Segment,
  { remember }: Pick<ScanOptions, 'remember'>,
): Promise<number> {
  const path = workspace.segmentPath(file);
  const query = sql`SELECT greatest(
    (SELECT max(row_group_bytes / row_group_num_rows) FROM parquet_metadata(${sqlPath(path)})
     WHERE row_group_num_rows >= ${SAMPLE_ROWS}),
    (SELECT avg(strlen(concat(UNPACK(CAST(COLUMNS(*) AS VARCHAR))))) FROM (FROM ${parquetScan(path)} LIMIT ${SAMPLE_ROWS})))`;
  return Number((await remember(`width ${file}`, query))[0]?.[0]);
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
