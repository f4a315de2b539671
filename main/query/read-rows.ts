import type { Column, SortKey } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import {
  fuseScans,
  cellName,
  idsOf,
  plainCells,
  selectFrom,
  unionAll,
  type Part,
  type Window,
} from '#main/engine/part.ts';
import { canSeek, orderedQueries, partsUpTo, rowsOf } from '#main/engine/row-order.ts';
import { rowKeyOf } from '#main/store/tables/row-address.ts';
import { filePart } from '#main/store/tables/segment-part.ts';
import type { Reader } from './checked-source.ts';
import type { CheckedView } from './checked-view.ts';
import type { CachedResult } from './result-cache.ts';
import { isSortedScan, sortedStretch } from './sorted-stretch.ts';

export type TextColumns = (string | null)[][];
type RowRequest = Reader &
  Readonly<{ columns: readonly Column[]; texts: Sql; onRows: (columns: TextColumns) => Promise<void> }>;

/** From here on, the user is scrolling through the result and not just glancing at it. */
const CACHE_FROM_OFFSET = 1_000;
/** Up to here, asking the engine again is quicker than waiting for the cache. */
const MAX_DIRECT_OFFSET = 20_000;

export async function countRows(checked: CheckedView, call: Reader): Promise<number> {
  const parts = await checked.emit([], 'unordered');
  const known = parts.reduce((sum, part) => sum + (part.rowCount ?? 0), 0);
  const counts = fuseScans(parts.filter((part) => part.rowCount === null)).map(countQuery);
  return counts.length === 0
    ? known
    : known + (await call.results.count(sql`SELECT sum(n) FROM (${unionAll(counts)})`, call.signal));
}

function countQuery(part: Part): Sql {
  return selectFrom(part, [sql`count(*) AS n`]);
}

/** Gives `onRows` a window of the rows as text, and returns how many there were. */
export async function readRows(
  checked: CheckedView,
  window: Window,
  call: Omit<RowRequest, 'columns' | 'texts'>,
  withRowKeys: boolean,
  span = { from: 0, to: Infinity },
): Promise<number> {
  const { table } = checked;
  const all = [...table.columns.values()];
  const shown = all.slice(Math.min(span.from, all.length - 1), span.to);
  const origin = withRowKeys ? table.origin : null;
  const identity = origin ? [origin.createdBy, origin.ordinal, origin.serial] : [];
  const columns = [...shown, ...identity];
  const rowKey = origin
    ? [rowKeyOf(cellName(origin.createdBy.id), cellName(origin.ordinal.id), cellName(origin.serial.id))]
    : [];
  const request = {
    ...call,
    columns,
    texts: sqlList([...shown.map(({ id, type }) => textOf(cellName(id), type)), ...rowKey]),
  };
  const isGlance = window.limit !== null && window.offset < CACHE_FROM_OFFSET;
  const parts = await checked.emit(columns, isGlance ? 'preview' : 'ordered', table.relation, window);
  const { order } = table.relation;
  // Each page of a sort goes through all the rows, so there the second page is reason enough.
  const isScrolling = window.offset >= (parts.length === 1 && parts[0]?.sorted === false ? 1 : CACHE_FROM_OFFSET);
  if (canReach(parts, window) || (!isScrolling && call.results.isEmpty))
    return readParts(parts, order, window, request);

  // One cached result serves every span.
  const cached = [...all, ...identity];
  const ids = idsOf(cached);
  const query = orderedQueries(await checked.emit(cached, 'ordered'), ids, order);
  const readFile = ({ path, rowCount }: CachedResult, start = 0): Promise<number> => {
    const part = filePart(path, rowCount, plainCells(idsOf(columns)), null);
    return readParts([part], order, { ...window, offset: window.offset - start }, request);
  };
  if (!call.results.isReady(query)) {
    const [only] = parts;
    const stretch =
      isScrolling && only && parts.length === 1 && isSortedScan(table.relation, only)
        ? await sortedStretch(only, idsOf(columns), order, window, await countRows(checked, call), call)
        : null;
    if (stretch !== null || window.offset < MAX_DIRECT_OFFSET) {
      const count = await (stretch ? readFile(stretch, stretch.start) : readParts(parts, order, window, request));
      // Someone who stays among the first rows of a sort needs no more of it.
      if (isScrolling && stretch?.start !== 0) call.results.prepare(query);
      return count;
    }
  }
  return call.results.use(query, call.signal, readFile);
}

/** Whether the window can be read without going through many rows before it. */
function canReach(parts: readonly Part[], { offset }: Window): boolean {
  let before = 0;
  for (const part of parts) {
    if (part.rowCount === null) return false;
    if (before + part.rowCount > offset) return canSeek(part) || part.extent < MAX_DIRECT_OFFSET;
    before += part.rowCount;
  }
  return true;
}

/** Part by part, so that a preview never touches the inputs that it does not reach. */
async function readParts(
  parts: readonly Part[],
  order: readonly SortKey[],
  window: Window,
  request: RowRequest,
): Promise<number> {
  const { engine, results, signal, columns, texts, onRows } = request;
  let { offset } = window;
  let total = 0;
  if (window.limit === 0) return 0;
  for (const part of partsUpTo(parts, window)) {
    if (part.rowCount !== null && part.rowCount <= offset) {
      offset -= part.rowCount;
      continue;
    }
    const before = total;
    const limit = window.limit === null ? null : window.limit - total;
    const rows = rowsOf(part, idsOf(columns), order, { offset, limit });
    for await (const chunk of engine.stream(sql`SELECT ${texts} FROM (${rows})`, { signal })) {
      total += chunk[0]?.length ?? 0;
      await onRows(chunk as TextColumns);
    }
    if (total === window.limit) break;
    const endedBeforeWindow = offset > 0 && total === before && part !== parts.at(-1);
    offset = endedBeforeWindow ? offset - (await results.count(countQuery(part), signal)) : 0;
  }
  return total;
}
