import type { DataType } from '#shared/data-type.ts';
import type { MatchModel, MatchSettings } from '#shared/features/matching.ts';
import type { Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';

/** `name` is what settings and the model call it; `column` is its name in the records. */
export type MatchAttribute = Readonly<{ name: string; column: string; type: DataType }>;

export type PairLabel = Readonly<{ left: number; right: number; match: boolean }>;

/** Decisions, by row number. They win over the model, and over `acrossSources`. */
export type Constraints = Readonly<{
  /** The rows of each group share a cluster. Groups may overlap. */
  together: readonly (readonly number[])[];
  /** No two rows of a group share a cluster, unless `together` or `locked` puts them there. */
  apart: readonly (readonly number[])[];
  /** Each group is a whole cluster, whatever else is said of its rows. */
  locked: readonly (readonly number[])[];
}>;

export type MatchTask = QueryOptions &
  Readonly<{
    engine: Engine;
    /**
     * A query, read more than once, with the columns `row` (0 to n - 1, each once), `source` (a number from 0) and those
     * of the attributes.
     */
    records: Sql;
    attributes: readonly MatchAttribute[];
    settings: MatchSettings;
    /** Examples to learn from. They also bind like constraints, giving way only to those. */
    labels: readonly PairLabel[];
    constraints: Constraints;
    /** An empty folder for working files and the results. The caller removes it. */
    folder: string;
  }>;

export type MatchResult = Readonly<{
  model: MatchModel;
  /**
   * Parquet, in row order: `row`, `cluster` (the lowest row in it) and `match_confidence`, the probability that the
   * record belongs where it is: with the others of its cluster, or alone.
   */
  clustersFile: string;
  /** Parquet, for review.ts: `left_row`, `right_row`, `probability`, `levels`, `weights`. */
  pairsFile: string;
}>;
