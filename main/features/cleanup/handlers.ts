import { MAX_CLUSTER_VALUES, MAX_CLUSTERS, MAX_LISTED_VALUES, clusterLimits } from '#shared/features/cleanup.ts';
import { isNested, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { sql, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { collationKey } from '#shared/text-order.ts';
import type { View } from '#shared/view.ts';
import { cellName, merge, selectFrom } from '#main/engine/part.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView, requireColumn } from '#main/query/checked-view.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { keyedValues } from './cluster-keys.ts';

type Counted<Value> = [value: Value, count: string];

export const cleanupHandlers: HandlersOf<'values'> = {
  'values.list': async ({ view, column, search = '', order, limit = MAX_LISTED_VALUES }, call) => {
    const { by, descending } = order ?? { by: 'count', descending: true };
    const { counted, type } = await countedValues(view, column, call);
    const inOrder = collationKey(sql`typed`, type);
    const rows = (await call.engine.rows(
      sql`SELECT value, n, count(*) OVER () FROM (${counted})
        WHERE ${search === '' || sql`contains(lower(value), lower(${search}))`}
        ORDER BY ${by === 'count' ? sql`n` : inOrder} ${descending ? sql`DESC` : sql`ASC`}, ${inOrder} LIMIT ${limit}`,
      { signal: call.signal },
    )) as [...Counted<string | null>, total: string][];
    return { valueCount: Number(rows[0]?.[2] ?? 0), values: rows.map(([value, n]) => ({ value, count: Number(n) })) };
  },

  'values.cluster': async ({ view, column, method }, call) => {
    const limit = clusterLimits[method];
    const { counted } = await countedValues(view, column, call);
    const [[distinct, clusterCount, clusters] = []] = await call.engine.rows(
      sql`WITH counted AS MATERIALIZED (FROM (${counted}) WHERE value IS NOT NULL),
        allowed AS MATERIALIZED (SELECT value, n FROM counted WHERE (SELECT count(*) FROM counted) <= ${limit}),
        keyed AS MATERIALIZED (${keyedValues(sql`allowed`, method)}),
        clusters AS MATERIALIZED (
          SELECT key, sum(n) AS total, count(*) AS size FROM keyed WHERE key <> '' GROUP BY key HAVING size > 1),
        largest AS (
          SELECT key, total, size, list([value, CAST(n AS VARCHAR)] ORDER BY n DESC, value <> trim(value), value) AS members
          FROM (FROM clusters ORDER BY total DESC, key LIMIT ${MAX_CLUSTERS}) JOIN keyed USING (key) GROUP BY ALL)
      SELECT (SELECT count(*) FROM counted), (SELECT count(*) FROM clusters),
        (SELECT list({'total': total, 'size': size, 'members': members[:${MAX_CLUSTER_VALUES}]} ORDER BY total DESC, key) FROM largest)`,
      { signal: call.signal },
    );
    if (Number(distinct) > limit) {
      const counts = `${countOf(Number(distinct), 'different value')}, and this method takes at most ${countOf(limit, 'value')}`;
      throw new UserError('refused', `"${column}" has ${counts}.`, { hint: 'Filter the rows first.' });
    }
    return {
      clusterCount: Number(clusterCount),
      clusters: ((clusters ?? []) as { total: string; size: string; members: Counted<string>[] }[]).map((cluster) => ({
        rowCount: Number(cluster.total),
        valueCount: Number(cluster.size),
        values: cluster.members.map(([value, n]) => ({ value, count: Number(n) })),
      })),
    };
  },
};

/** One row for each different value: `typed`, its text as `value`, and the number of its rows as `n`. */
async function countedValues(view: View, name: string, reader: Reader): Promise<{ counted: Sql; type: DataType }> {
  const checked = await openView(view, reader);
  const column = requireColumn(checked, name);
  if (isNested(column.type)) {
    throw new UserError('refused', `"${name}" holds arrays or records, not single values.`, {
      hint: 'EXPLODE an array first, or take a field of a record.',
    });
  }
  const cells = selectFrom(merge(await checked.emit([column], 'unordered')), [sql`${cellName(column.id)} AS typed`]);
  const counted = sql`SELECT typed, ${textOf(sql`typed`, column.type)} AS value, count(*) AS n FROM (${cells}) GROUP BY typed`;
  return { counted, type: column.type };
}
