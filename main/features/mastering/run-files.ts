import { createHash } from 'node:crypto';
import type { GoldenRule } from '#shared/features/golden-rules.ts';
import type { MatchModel } from '#shared/features/matching.ts';
import { sql, type Sql } from '#shared/sql.ts';

// What a mastering project keeps from run to run. None of it holds a value from the data.

export const runFiles = {
  /** `id`, `kind`, `records`, `others`, `author`, `made_at`, `undone`. */
  decisions: 'decisions',
  /** `key`, `row`, `cluster_id`, `last_run`. `row` is the place in NAME_clusters, or null for a record that has gone. */
  members: 'members',
  /** `cluster_id`, `size`, `confidence`, `first_row`, and `golden_rows`: the row of each golden value, if there is a choice. */
  clusters: 'clusters',
  pairs: 'pairs',
} as const;

/** A salted hash of a `tamr_id`, because a script may have put a value there that must not survive erasing. */
export function recordKey(salt: string, tamrId: Sql): Sql {
  return sql`CAST(md5(${salt} || ${tamrId}) AS UUID)`;
}

/** The same key, for a `tamr_id` that is at hand. */
export function recordKeyOf(salt: string, tamrId: string): string {
  const hash = createHash('md5').update(salt + tamrId);
  return hash.digest('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export type MasteringSummary = Readonly<{
  model: MatchModel;
  /** Counts the runs. */
  run: number;
  /** No cluster has had this ID or a higher one. */
  nextClusterId: number;
  clusterCount: number;
  duplicateCount: number;
  /** The ID of the latest decision that it knew. */
  lastDecision: number;
  /** The unified attributes but for the system's, with their names in the two outputs. */
  attributes: readonly Readonly<{
    name: string;
    inClusters: string;
    inGolden: string;
    isUsed: boolean;
    rule: GoldenRule;
  }>[];
}>;
