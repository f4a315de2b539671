import type { RowSet } from '#shared/language/functions/row-set.ts';
import { intervalOf } from '#shared/language/functions/time-units.ts';
import {
  columnsIn,
  ownName,
  type Column,
  type Definition,
  type RelationOf,
  type SortKey,
} from '#shared/language/plan.ts';
import type { FrameBound, WindowFrame } from '#shared/language/syntax.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { orderBy, rowSet } from './emit-group.ts';
import { emitIn, readyFor } from './emit-value.ts';
import {
  cellName,
  cellOf,
  extend,
  idsIn,
  idsOf,
  isFileScan,
  merge,
  partOver,
  POSITION,
  unsorted,
  type Part,
} from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import { sliceRowsFor, type EngineSettings } from '#main/engine/settings.ts';

type Window = RelationOf<'window'>;

/** Whether each row's values follow from the rows before it, so that rows in order need no sort. */
export function streams({ keys, within }: Window, definitions: readonly Definition[]): boolean {
  return (
    keys.length + within.length === 0 &&
    definitions.every(({ value }) => value.kind === 'call' && value.operation.streams === true)
  );
}

/** The columns that the window's values are made from, the input's order apart. */
export function windowReads({ keys, within }: Window, definitions: readonly Definition[]): Column[] {
  return [...keys, ...within.map(({ column }) => column), ...definitions.flatMap(({ value }) => columnsIn(value))];
}

/** With `inOrder`, the parts were asked for in order and hold the order's keys. */
export function emitWindow(
  window: Window,
  definitions: readonly Definition[],
  parts: readonly Part[],
  inOrder: boolean,
  settings: EngineSettings,
): Part {
  const isWhole = window.within.length === 0 && window.frame === null;
  const collecting = definitions.filter(({ value }) => isWhole && value.kind === 'call' && value.operation.collects);
  if (collecting.length > 0) {
    const joined = withGroupValues(window, collecting, merge(parts));
    const others = definitions.filter((definition) => !collecting.includes(definition));
    return others.length === 0 ? joined : withWindow(window, others, joined);
  }
  const isInOrder = inOrder && parts.every(parts.length === 1 ? ({ sorted }) => sorted : isFileScan);
  if (!isInOrder) return withWindow(window, definitions, unsorted(parts));
  // Its values count from the start of these rows, so it must never share a scan with a like part.
  const sequence = { ...unsorted(parts), sorted: true, file: undefined };
  if (streams(window, definitions)) return withWindow({ ...window, order: [] }, definitions, sequence);

  const read = new Set(idsOf([...windowReads(window, definitions), ...window.order.map(({ column }) => column)]));
  const carried = idsIn(parts).filter((id) => !read.has(id));
  // The engine feeds a positional join the branches of a union in any order, so only one file's rows can take one.
  const isOneFile = parts.length === 1 && parts.every(({ cells }) => cells.has(POSITION));
  if (!isOneFile || carried.length < read.size || sequence.extent < 2 * sliceRowsFor(settings, carried.length))
    return withWindow(window, definitions, unsorted(parts));
  // A window sorts its rows, and they must then be sorted back. The columns that it only carries are spared both.
  const added = idsOf(definitions.map(({ column }) => column));
  const values = rowsOf(withWindow(window, definitions, unsorted(parts)), added, window.order);
  const query = sql`FROM ${merge(parts).from} POSITIONAL JOIN (${values})`;
  const { rowCount, extent, dataset } = sequence;
  return { ...partOver(query, [...idsIn(parts), ...added], { sorted: true, rowCount, extent }), dataset };
}

/** A window would work on a partition's list again for each of its rows. A group does so once, and is joined back. */
function withGroupValues({ keys, order }: Window, definitions: readonly Definition[], input: Part): Part {
  const ids = idsOf(definitions.map(({ column }) => column));
  const [name, partition] = [ownName(`rows${ids[0]}`), ownName(`partition${ids[0]}`)];
  const key = sql`row(${sqlList([...idsOf(keys).map(cellName), true])})`;
  const rows = rowSet(input, order, sql``);
  const values = definitions.map(
    ({ column, value }) => sql`${emitIn(input, value, rows).sql} AS ${cellName(column.id)}`,
  );
  const query = sql`WITH ${name} AS MATERIALIZED ${input.from}
    FROM ${name} LEFT JOIN (SELECT ${key} AS ${partition}, ${sqlList(values)} FROM ${name} GROUP BY 1)
    ON ${key} IS NOT DISTINCT FROM ${partition}`;
  return partOver(query, [...idsIn([input]), ...ids], {
    sorted: false,
    rowCount: input.rowCount,
    extent: input.extent,
  });
}

function frameSql({ unit, start, end }: WindowFrame): Sql {
  const bound = ({ distance, timeUnit, follows }: FrameBound): Sql => {
    if (distance !== null && Number(distance) === 0) return sql`CURRENT ROW`;
    const size = distance === null ? sql`UNBOUNDED` : sql`${Number(distance)}`;
    return sql`${timeUnit ? intervalOf(timeUnit, size) : size} ${follows ? sql`FOLLOWING` : sql`PRECEDING`}`;
  };
  return sql` ${unit === 'rows' ? sql`ROWS` : sql`RANGE`} BETWEEN ${bound(start)} AND ${bound(end)}`;
}

function withWindow({ keys, within, frame, order }: Window, definitions: readonly Definition[], input: Part): Part {
  // A constant is left out of a sort, but a RANGE is measured along its key.
  const constants = frame === null ? [] : within.filter(({ column }) => cellOf(input, column.id).form === 'constant');
  const keyed =
    constants.length === 0
      ? input
      : extend(
          input,
          constants.map(({ column }) => [column.id, cellOf(input, column.id).sql]),
        );
  const part = readyFor(
    keyed,
    definitions.map(({ value }) => value),
  );
  const partitions = keys.map(({ id }) => cellOf(part, id)).filter(({ form }) => form !== 'constant');
  const partition = partitions.length === 0 ? sql`` : sql`PARTITION BY ${sqlList(partitions.map((cell) => cell.sql))}`;
  const over = (by: readonly SortKey[], bounds = sql``): Sql => sql` OVER (${partition}${orderBy(part, by)}${bounds})`;
  const sequence = [...within, ...order];
  const rows: RowSet = {
    ...rowSet(part, sequence, over(frame?.unit === 'rows' ? sequence : within, frame ? frameSql(frame) : undefined)),
    ranked: (call) => sql`${call}${over(within)}`,
    inSequence: (call) => sql`${call}${over(sequence)}`,
    nearest: (value, after) =>
      after
        ? sql`first_value(${value} IGNORE NULLS)${over(sequence, sql` ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING`)}`
        : sql`last_value(${value} IGNORE NULLS)${over(sequence, sql` ROWS UNBOUNDED PRECEDING`)}`,
  };
  return extend(
    part,
    definitions.map(({ column, value }) => [column.id, emitIn(part, value, rows).sql]),
  );
}
