import { isDeepStrictEqual } from 'node:util';
import type { Context } from '#shared/language/check/context.ts';
import type { PivotValues } from '#shared/language/schema.ts';
import { MAX_COLUMNS } from '#shared/language/limits.ts';
import { unsorted } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import type { EmitContext } from './emit/emit-context.ts';
import { emitRelation } from './emit/emit-relation.ts';

/** The values of the script's pivots, or null if it was checked with just those. */
export async function newPivotValues(
  { pivots, pivotValues }: Context,
  context: EmitContext,
): Promise<PivotValues | null> {
  const found = new Map<string, (string | null)[]>();
  for (const { site, relation, column } of pivots) {
    const part = unsorted(await emitRelation(relation, [column.id], 'ordered', context));
    // One more than can be used shows that there are too many.
    const query = rowsOf(part, [column.id], relation.order, { offset: 0, limit: MAX_COLUMNS + 1 });
    const rows = await context.results.remember(query.text, query, context.signal);
    found.set(
      site,
      rows.map(([text]) => (typeof text === 'string' ? text : null)),
    );
  }
  return [...found].every(([site, values]) => isDeepStrictEqual(values, pivotValues.get(site))) ? null : found;
}
