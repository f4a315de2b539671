import type { MatchModel, ScoredPair } from '#shared/features/matching.ts';
import { joinedIn, sql, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';

export type ScoredPairs = Readonly<{ model: MatchModel; pairsFile: string }>;
export type RowPair = Readonly<{ left: number; right: number }>;

/**
 * The pairs whose labels would teach the most: those nearest the threshold, taking turns among the patterns of
 * agreement so that one kind of doubt does not fill the list.
 */
export function informativePairs(
  engine: Engine,
  scored: ScoredPairs,
  { limit, except }: Readonly<{ limit: number; except: readonly RowPair[] }>,
  options: QueryOptions = {},
): Promise<ScoredPair[]> {
  const query = sql`FROM (
      SELECT *, abs(probability - ${scored.model.threshold}) AS distance FROM ${parquetScan(scored.pairsFile)}
      WHERE NOT ${isAmong(except)} ORDER BY distance, left_row, right_row LIMIT ${limit * 20})
    ORDER BY distance + 0.1 * row_number() OVER (PARTITION BY levels ORDER BY distance, left_row, right_row),
      left_row, right_row
    LIMIT ${limit}`;
  return readPairs(engine, scored.model, query, options);
}

/** The scores of those of the pairs that were labelled, or were compared and had some chance of matching. */
export function explainPairs(
  engine: Engine,
  scored: ScoredPairs,
  pairs: readonly RowPair[],
  options: QueryOptions = {},
): Promise<ScoredPair[]> {
  const query = sql`FROM ${parquetScan(scored.pairsFile)} WHERE ${isAmong(pairs)} ORDER BY left_row, right_row`;
  return readPairs(engine, scored.model, query, options);
}

/** Whether the row's `left_row` and `right_row` are one of the pairs. */
export function isAmong(pairs: readonly RowPair[]): Sql {
  if (pairs.length === 0) return sql`false`;
  const keys = pairs.map(({ left, right }) => (BigInt(Math.min(left, right)) << 32n) + BigInt(Math.max(left, right)));
  return joinedIn(sql`(CAST(left_row AS BIGINT) << 32) + right_row`, keys);
}

async function readPairs(engine: Engine, model: MatchModel, query: Sql, options: QueryOptions): Promise<ScoredPair[]> {
  const rows = await engine.rows(
    sql`SELECT left_row, right_row, probability, levels, weights FROM (${query})`,
    options,
  );
  return (rows as [number, number, number, (number | null)[], number[]][]).map(
    ([left, right, probability, levels, weights]) => ({
      left,
      right,
      probability,
      evidence: model.comparisons.map((comparison, index) => ({
        attribute: comparison.attribute,
        level: comparison.levels[levels[index] ?? -1]?.label ?? null,
        weight: weights[index] ?? 0,
      })),
    }),
  );
}
