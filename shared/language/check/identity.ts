import { types } from '../../data-type.ts';
import { sql, type Sql } from '../../sql.ts';
import { binary, compute, deferred, read, type Column, type Definition, type Value } from '../plan.ts';
import type { Context } from './context.ts';
import type { Table } from './table.ts';

/** The column that new row IDs are derived from: `tamr_id` in a project, or else the row's identity. */
export function identityOf(context: Context, table: Table): Column {
  const tamrId = context.project && table.columns.get('tamr_id');
  return tamrId?.type.kind === 'string' ? tamrId : table.identity;
}

export function hashOfPair(first: Value, second: Value): Value {
  const hash = (a: Sql, b: Sql): Sql => sql`md5(${a} || ':' || CAST(${b} AS VARCHAR))`;
  return deferred(binary(first, second, types.string, hash));
}

/** For a statement that multiplies or adds rows. In a project, the new identity is also the `tamr_id`. */
export function withIdentity(context: Context, table: Table, derive: (own: Value) => Value): Table {
  const definitions: Definition[] = [];
  const own = context.manualIds === null ? identityOf(context, table) : table.identity;
  const identity = context.columnOf(derive(read(own)), definitions);
  const columns = new Map(table.columns);
  if (context.manualIds !== null) context.assignedId = context.manualIds;
  else if (context.project !== null) columns.set('tamr_id', identity);
  return { ...table, relation: compute(table.relation, definitions), columns, identity, key: null };
}
