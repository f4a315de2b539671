import { UserError } from '#shared/errors.ts';
import { MAX_MATCH_CANDIDATES } from '#shared/language/limits.ts';
import { columnsIn, type Column, type RelationOf } from '#shared/language/plan.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { cellName, idsOf, partOver, type Part } from '#main/engine/part.ts';
import { GreedyPairing } from '#main/query/greedy-pairing.ts';
import type { EmitContext } from './emit-context.ts';
import { orderBy } from './emit-group.ts';
import { emitOverSides, joinThroughPairs, LEFT_ROW, numbered, pairsQuery, RIGHT_ROW, type Side } from './row-pairs.ts';

type Join = RelationOf<'join'>;

/** The columns that decide which rows are paired. */
export function matchReads({ condition, closeness = [] }: Join): Column[] {
  return [condition, ...closeness.map(({ value }) => value)].flatMap(columnsIn);
}

/**
 * Whether a pair is taken depends on every pair before it, which SQL cannot work out in one pass. So DuckDB sorts the
 * candidates, the pairs are chosen here, and the query that gives the rows lists them.
 */
export async function emitMatch(
  join: Join,
  leftParts: readonly Part[],
  rightParts: readonly Part[],
  context: EmitContext,
): Promise<Part> {
  const left = numbered(leftParts, LEFT_ROW, join.left.order);
  const right = numbered(rightParts, RIGHT_ROW, join.right.order);
  const read = idsOf(matchReads(join));
  const [own, other] = [alikeRows(left, LEFT_ROW, read), alikeRows(right, RIGHT_ROW, read)];
  const candidates = candidatesQuery(join, own.firsts, other.firsts, right.ids);
  const [leftRows, rightRows] = await context.results.memoize(candidates.text, () =>
    choosePairs(own.classes, other.classes, candidates, context),
  );
  const numbers = (list: string): Sql => sql`CAST(unnest(string_split(nullif(${list}, ''), ',')) AS BIGINT)`;
  const pairs = sql`SELECT ${numbers(leftRows)} AS ${LEFT_ROW}, ${numbers(rightRows)} AS ${RIGHT_ROW}`;
  return joinThroughPairs(join.kind, left, right, () => pairs);
}

/**
 * Rows that agree on all that the match reads form a class, named by its first row. A thousand equal payments on each
 * side are then one candidate, and not a million.
 */
function alikeRows({ rows, ids }: Side, number: Sql, read: readonly number[]): Readonly<{ firsts: Sql; classes: Sql }> {
  const columns = ids.filter((id) => read.includes(id)).map(cellName);
  const partition = columns.length === 0 ? sql`` : sql`PARTITION BY ${sqlList(columns)}`;
  return {
    firsts: sql`(SELECT ${sqlList([...columns, sql`min(${number}) AS ${number}`])} FROM (${rows}) GROUP BY ALL HAVING count(*) > 0)`,
    classes: sql`SELECT CAST(min(${number}) OVER (${partition}) AS INTEGER) FROM (${rows}) ORDER BY ${number}`,
  };
}

/** The rank of each candidate's closeness, and its two classes, closest first. */
function candidatesQuery(join: Join, left: Sql, right: Sql, rightIds: readonly number[]): Sql {
  const { closeness = [] } = join;
  const measures = closeness.map(({ column, value }) => sql`${emitOverSides(value)} AS ${cellName(column.id)}`);
  const pairs = pairsQuery(left, right, join, rightIds, [LEFT_ROW, RIGHT_ROW, ...measures]);
  const part = partOver(
    sql`FROM (${pairs}) LIMIT ${MAX_MATCH_CANDIDATES + 1}`,
    idsOf(closeness.map(({ column }) => column)),
    { sorted: false, rowCount: null, extent: 0 },
  );
  return sql`SELECT CAST(dense_rank() OVER (${orderBy(part, closeness)}) AS INTEGER) AS place,
    CAST(${LEFT_ROW} AS INTEGER), CAST(${RIGHT_ROW} AS INTEGER), CAST(count(*) OVER () AS INTEGER)
    FROM ${part.from} ORDER BY place`;
}

/** The numbers of the paired rows of each side, separated by commas. */
async function choosePairs(
  leftClasses: Sql,
  rightClasses: Sql,
  candidates: Sql,
  { engine, signal }: EmitContext,
): Promise<[string, string]> {
  const classesOf = async (query: Sql): Promise<number[]> => {
    const classes: number[] = [];
    for await (const [chunk = []] of engine.stream(query, { signal })) classes.push(...(chunk as number[]));
    return classes;
  };
  const pairing = new GreedyPairing(await classesOf(leftClasses), await classesOf(rightClasses));
  for await (const chunk of engine.stream(candidates, { signal })) {
    const [ranks = [], lefts = [], rights = [], [total = 0] = []] = chunk as number[][];
    if (total > MAX_MATCH_CANDIDATES) {
      throw new UserError(
        'refused',
        `MATCH found more than ${countOf(MAX_MATCH_CANDIDATES, 'pair')} to choose among.`,
        {
          hint: 'Narrow its condition, for instance with an equal amount or fewer days.',
        },
      );
    }
    ranks.forEach((rank, row) => pairing.offer(rank, lefts[row] ?? 0, rights[row] ?? 0));
  }
  const { left, right } = pairing.finish();
  return [left.join(), right.join()];
}
