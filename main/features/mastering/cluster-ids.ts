import { sql, type Sql } from '#shared/sql.ts';

/** So many records that have gone are remembered, at least, and get their cluster IDs back if they return. */
const MIN_REMEMBERED = 1_000_000;

type Numbering = Readonly<{
  /** `key`, `row` and `cluster`, the lowest row in it. */
  found: Sql;
  /** The members of the last run. */
  before: Sql | null;
  run: number;
  nextId: number;
  recordCount: number;
}>;

/**
 * The members after a run. An earlier ID is offered only to the cluster that has most of its records, and a cluster
 * takes the offer that covers most of its own. Records that were there at the last run count before those that return.
 */
export function numberedMembers({ found, before, run, nextId, recordCount }: Numbering): Sql {
  const earlier = before ?? sql`(SELECT NULL::UUID AS key, 0 AS row, 0::BIGINT AS cluster_id, 0 AS last_run LIMIT 0)`;
  return sql`WITH found AS (${found}),
    shares AS (
      SELECT f.cluster, e.cluster_id, count(e.row) AS stayed, count(*) AS shared
      FROM found f JOIN ${earlier} e USING (key) GROUP BY ALL),
    offers AS (
      FROM shares QUALIFY row_number() OVER (PARTITION BY cluster_id ORDER BY stayed DESC, shared DESC, cluster) = 1),
    taken AS (
      FROM offers QUALIFY row_number() OVER (PARTITION BY cluster ORDER BY stayed DESC, shared DESC, cluster_id) = 1),
    ids AS (
      SELECT cluster, cluster_id FROM taken
      UNION ALL
      SELECT cluster, ${nextId - 1} + row_number() OVER (ORDER BY cluster)
      FROM found ANTI JOIN taken USING (cluster) WHERE row = cluster)
    FROM (
      SELECT key, CAST(row AS INTEGER) AS row, cluster_id, ${run} AS last_run FROM found JOIN ids USING (cluster)
      UNION ALL
      (SELECT key, NULL, cluster_id, last_run FROM ${earlier} e ANTI JOIN found USING (key)
       ORDER BY last_run DESC, key LIMIT ${Math.max(MIN_REMEMBERED, recordCount)}))
    ORDER BY row`;
}
