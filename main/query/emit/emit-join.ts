import { columnsIn, type RelationOf } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { emitIn } from './emit-value.ts';
import { emitValues } from './emit-values.ts';
import { findsPairsSooner, joinThroughPairs, LEFT_ROW, numbered, pairsQuery, RIGHT_ROW } from './row-pairs.ts';
import type { Engine } from '#main/engine/engine.ts';
import {
  cellName,
  cellOf,
  constantCell,
  evaluate,
  extend,
  idsIn,
  idsOf,
  inSlices,
  merge,
  partOver,
  POSITION,
  slice,
  totalExtent,
  unionAll,
  type Part,
  type Use,
} from '#main/engine/part.ts';
import { sliceRowsFor } from '#main/engine/settings.ts';

/** Each part that is joined on its own reads the right side again. */
const MAX_SEPARATE_PARTS = 4;
/** A join's rows must be sorted, so a preview first tries this many left rows. */
const PREVIEW_ROWS = 20_000;
const MAX_TRIED_ROWS = 100;

export async function emitJoin(
  join: RelationOf<'join'>,
  left: readonly Part[],
  right: readonly Part[],
  use: Use,
  engine: Engine,
  signal: AbortSignal,
): Promise<Part[]> {
  const { kind } = join;
  // Trying a few right rows for each of many left rows is quicker than numbering those, unless each try is slow.
  const isRightTiny =
    !join.typoLimits?.length && totalExtent(right) <= MAX_TRIED_ROWS && totalExtent(left) > PREVIEW_ROWS;
  if (!isRightTiny && findsPairsSooner(join, idsIn(right))) {
    const pairsOf = (own: Sql, other: Sql): Sql => pairsQuery(own, other, join, idsIn(right), [LEFT_ROW, RIGHT_ROW]);
    return [joinThroughPairs(kind, numbered(left, LEFT_ROW, []), numbered(right, RIGHT_ROW, []), pairsOf)];
  }
  const sliceRows = sliceRowsFor(engine.settings, idsIn(left).length + idsIn(right).length);
  // A small right side is read again for every slice of the left, whose rows are then sorted within memory.
  const isLopsided = totalExtent(right) <= sliceRows / 4 && totalExtent(left) >= 2 * sliceRows;
  if (kind === 'right' || kind === 'full') {
    if (use === 'unordered' || !isLopsided || !left.every(({ sorted }) => sorted))
      return [joinPart(join, merge(left), merge(right))];
    const matched = await emitJoin(
      { ...join, kind: kind === 'full' ? 'left' : 'inner' },
      left,
      right,
      use,
      engine,
      signal,
    );
    return [...matched.map((part) => ({ ...part, dataset: null })), rightOnly(join, merge(left), merge(right))];
  }
  const canFold = join.single && (kind === 'inner' || kind === 'left');
  const folded = join.right.op === 'values' && canFold ? await foldJoin(join, join.right, left, engine, signal) : null;
  if (folded !== null) return folded;
  if (use === 'ordered' && isLopsided)
    return inSlices(left, sliceRows).map((part) => joinPart(join, part, merge(right)));
  const parts = use === 'preview' ? withHead(left) : left;
  const kept = use === 'preview' ? parts.slice(0, 1) : [];
  const rest = parts.slice(kept.length);
  const tooMany = rest.length > (use === 'unordered' ? 1 : MAX_SEPARATE_PARTS);
  return [...kept, ...(tooMany ? [merge(rest)] : rest)].map((part) => joinPart(join, part, merge(right)));
}

/** The rows that only the right side has. They come last, once the whole left side has been read. */
function rightOnly(join: RelationOf<'join'>, left: Part, right: Part): Part {
  const unmatched = extend(joinPart({ ...join, kind: 'anti' }, right, left), []);
  return joinPart({ ...join, kind: 'right' }, { ...left, where: [sql`FALSE`] }, unmatched);
}

function withHead(parts: readonly Part[]): readonly Part[] {
  const [first, ...others] = parts;
  if (first === undefined || !first.cells.has(POSITION) || first.extent < 4 * PREVIEW_ROWS) return parts;
  return [slice(first, 0, PREVIEW_ROWS), slice(first, PREVIEW_ROWS, first.extent), ...others];
}

const keywords = {
  inner: sql`JOIN`,
  left: sql`LEFT JOIN`,
  right: sql`RIGHT JOIN`,
  full: sql`FULL JOIN`,
  semi: sql`SEMI JOIN`,
  anti: sql`ANTI JOIN`,
} as const;

function joinPart({ kind, condition, single }: RelationOf<'join'>, unready: Part, right: Part): Part {
  const evaluated = evaluate(unready, idsOf(columnsIn(condition)));
  // The left side may be a join already, or have conditions that are to hold before this one is tried.
  const left = evaluated === unready ? extend(unready, []) : evaluated;
  const both = { ...left, cells: new Map([...left.cells, ...right.cells]) };
  const from = sql`${left.from} ${keywords[kind]} ${right.from} ON ${emitIn(both, condition).sql}`;
  const part = kind === 'semi' || kind === 'anti' ? left : both;
  return { ...part, from, sorted: false, rowCount: single && kind === 'left' ? left.rowCount : null };
}

/**
 * Where the condition reads only what is constant in each part, such as the input's name, the match is found once
 * a part and the joined columns become constants. The rows then keep their order, and no join runs at all.
 */
async function foldJoin(
  { kind, condition }: RelationOf<'join'>,
  values: RelationOf<'values'>,
  parts: readonly Part[],
  engine: Engine,
  signal: AbortSignal,
): Promise<Part[] | null> {
  const listed = emitValues(values);
  const leftIds = idsOf(columnsIn(condition)).filter((id) => !listed.cells.has(id));
  if (!parts.every((part) => leftIds.every((id) => cellOf(part, id).form === 'constant'))) return null;

  const constants = parts.map((part, index) => {
    const cells = leftIds.map((id) => sql`${cellOf(part, id).sql} AS ${cellName(id)}`);
    return sql`SELECT ${sqlList([sql`${index} AS part`, ...cells])}`;
  });
  const left = partOver(unionAll(constants), leftIds, listed);
  const on = emitIn({ ...left, cells: new Map([...left.cells, ...listed.cells]) }, condition).sql;
  const texts = values.columns.map(({ id }) => sql`CAST(${cellName(id)} AS VARCHAR)`);
  const rows = await engine.rows(sql`SELECT part, ${sqlList(texts)} FROM ${left.from} JOIN ${listed.from} ON ${on}`, {
    signal,
  });
  const matches = new Map(rows.map(([index, ...row]) => [index, row]));

  return parts.map((part, index) => {
    const match = matches.get(index);
    const cells = new Map(part.cells);
    values.columns.forEach(({ id, type }, place) => {
      const text = match?.[place];
      cells.set(id, constantCell(typeof text === 'string' ? text : null, type));
    });
    return match || kind === 'left' ? { ...part, cells } : { ...part, cells, where: [sql`FALSE`], rowCount: 0 };
  });
}
