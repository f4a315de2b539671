import { types } from '../../data-type.ts';
import { sql, sqlList } from '../../sql.ts';
import { isSystemAttribute } from '../hidden-columns.ts';
import { call, compute, read, unary } from '../plan.ts';
import type { Context } from './context.ts';
import { renumbered, sortTable } from './row-steps.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';

/**
 * The same rows with nothing that says where each came from. Their order and IDs follow from their values alone: a
 * shuffle by the old IDs could be repeated on the source, and the two laid side by side.
 */
export function checkUnlink(table: Table, context: Context): Table {
  const columns = new Map([...table.columns].filter(([name]) => !isSystemAttribute(name)));
  const lot = context.define(
    call(
      (values) => sql`CAST(hash(${sqlList([0, ...values.map((value) => value.sql)])}) >> 1 AS BIGINT)`,
      Array.from(columns.values(), read),
      types.long,
    ),
  );
  const key = { column: lot.column, descending: false, nullsFirst: false };
  const shuffled = sortTable({ ...table, relation: compute(table.relation, [lot]) }, [key]);
  const numbered = renumbered(context, shuffled.relation);
  const identity = context.define(unary(read(numbered.number), types.string, (n) => sql`CAST(${n} AS VARCHAR)`));
  context.assignedId = null;
  context.unlinks = true;
  const unlinked: Table = {
    relation: compute(numbered.relation, [identity]),
    columns,
    hidden: new Map(),
    aliases: new Map(),
    identity: identity.column,
    origin: null,
    key: null,
    hasFoundColumns: table.hasFoundColumns,
    rowSources: table.rowSources,
    orderSources: shuffled.orderSources,
  };
  return withSystemAttributes(context, unlinked, null);
}
