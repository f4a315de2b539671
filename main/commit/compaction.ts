import { join } from 'node:path';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';
import { cellName, fuseScans, type Part } from '#main/engine/part.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { allOrdinals, latestChanges, numbered, selectNamed } from '#main/store/tables/live-rows.ts';
import { scanTable } from '#main/store/tables/scan.ts';
import { addSegment, dropCompacted, type NewSegment, type Segment } from '#main/store/tables/segments.ts';
import { withoutSpent } from '#main/store/tables/spent-segments.ts';
import { storedRowCount, tableState, withRole, type TableState } from '#main/store/tables/table-state.ts';
import { commonRecordShape, wholeRowFacts, wholeRows, writeOrderedRows } from '#main/store/tables/whole-rows.ts';

/** Past this many segments of changes, they are merged into one. */
const MAX_CHANGE_SEGMENTS = 8;
/** Past this share of changed rows, or this many small segments of rows, the rows are rewritten. */
const MAX_CHANGED_SHARE = 0.03;
const MAX_SMALL_SEGMENTS = 32;
export const SMALL_ROWS = 50_000;
/** These are never read, but they are looked up for every query. */
const MAX_SPENT_SEGMENTS = 200;

type Rewritten = Omit<NewSegment, 'file'> & Readonly<{ path: string }>;

/** Which segments are worth merging now, if any. */
export function compactionDue({ dataset, segments: all }: TableState): Segment['role'] | null {
  if (dataset.derived) return null;
  const segments = withoutSpent(all);
  if (all.length - segments.length > MAX_SPENT_SEGMENTS) return 'rows';
  const changes = withRole(segments, 'changes');
  const small = withRole(segments, 'rows').filter(({ rowCount }) => rowCount < SMALL_ROWS);
  const isLargelyChanged = storedRowCount(changes) > Math.max(SMALL_ROWS, dataset.rowCount * MAX_CHANGED_SHARE);
  if (isLargelyChanged || small.length > MAX_SMALL_SEGMENTS) return 'rows';
  if (changes.length <= MAX_CHANGE_SEGMENTS) return null;
  return dataset.rowCount < SMALL_ROWS ? 'rows' : 'changes';
}

/** Adds a segment that stands in for many. It is no write: no row, field or earlier state changes, so edits go on beside it. */
export async function compact(
  workspace: Workspace,
  engine: Engine,
  datasetId: number,
  signal: AbortSignal,
  role?: Segment['role'],
): Promise<void> {
  await using _lease = await workspace.lease();
  const state = await workspace.read((catalog) => {
    const dataset = findDataset(catalog, datasetId);
    return dataset && tableState({ workspace }, catalog, dataset);
  });
  const due = state && (role ?? compactionDue(state));
  if (!state || !due || (due === 'changes' && withRole(state.segments, due).length === 0)) return;

  await using folder = await workspace.scratch.newFolder();
  const rewrite = due === 'rows' ? rewriteRows : mergeChanges;
  const kept = largeLeading(state.segments);
  const rest = { ...state, segments: state.segments.slice(kept.length) };
  const { path, ...segment } = await rewrite(rest, engine, join(folder.path, 'compacted.parquet'), { signal });
  const { writeIndex } = state.dataset;
  await workspace.write((catalog, adopt) => {
    if (isOutdated(catalog, datasetId, writeIndex)) return;
    dropCompacted(catalog, datasetId, due === 'rows' ? null : 'changes');
    for (const one of [...kept, { ...segment, file: adopt(path) }])
      addSegment(catalog, datasetId, writeIndex, one, true);
  }, signal);
}

/** Where rows were only appended, these stay as they are. Otherwise each month's files would cost a rewrite of all years. */
function largeLeading(segments: readonly Segment[]): Segment[] {
  if (withRole(segments, 'changes').length > 0) return [];
  const firstSmall = segments.findIndex(({ rowCount }) => rowCount < SMALL_ROWS);
  return segments.slice(0, Math.max(0, firstSmall));
}

/** Meanwhile the segments were retired, an earlier schema came back, or another process compacted further. */
function isOutdated(catalog: Catalog, dataset: number, write: number): boolean {
  const query = `SELECT 1 FROM segments WHERE dataset_id = ?1 AND (removed_by > ?2 OR compacted AND added_by > ?2)
    UNION ALL SELECT 1 FROM writes WHERE dataset_id = ?1 AND write_index > ?2
      AND (replaces_all OR kind IN ('restore', 'undo', 'redo', 'erase'))
    LIMIT 1`;
  return findDataset(catalog, dataset) === undefined || catalog.first(query, dataset, write) !== undefined;
}

/** All the live rows as one segment. `adjust` may wrap each query for whole rows. */
export async function rewriteRows(
  state: TableState,
  engine: Engine,
  path: string,
  options: QueryOptions,
  adjust: (rows: Sql) => Sql = (rows) => rows,
): Promise<Rewritten> {
  const { fields, layout } = wholeRows(state, { shape: commonRecordShape(state) });
  const parts = await scanTable(state, numbered(fields), {
    use: 'ordered',
    settings: engine.settings,
    remember: (_, query) => engine.rows(query),
  });
  const inOrder = (part: Part): Sql =>
    part.sorted ? selectNamed(part, fields) : sql`FROM (${selectNamed(part, fields)}) ORDER BY ordinal`;
  const pieces = fuseScans(parts).map((part) => adjust(inOrder(part)));
  const written = await writeOrderedRows(engine, pieces, path, {
    ...options,
    columns: Object.keys(fields).length,
  });
  return { ...written, role: 'rows', facts: wholeRowFacts('rows'), layout };
}

async function mergeChanges(
  state: TableState,
  engine: Engine,
  path: string,
  options: QueryOptions,
): Promise<Rewritten> {
  const { fields: whole, layout } = wholeRows(state, { shape: commonRecordShape(state) });
  const fields = { ...whole, deleted: 'deleted' } as const;
  const named = Object.keys(fields).map((name, id) => sql`${cellName(id)} AS ${sqlName(name)}`);
  const query = sql`FROM (SELECT ${sqlList(named)} FROM (${latestChanges(state, numbered(fields), allOrdinals)})) ORDER BY ordinal`;
  const written = await writeOrderedRows(engine, query, path, { ...options, columns: named.length });
  return { ...written, role: 'changes', facts: wholeRowFacts('changes'), layout };
}
