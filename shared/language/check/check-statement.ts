import { ScriptError } from '../script-error.ts';
import type { Statement, StatementOf } from '../syntax.ts';
import type { Context } from './context.ts';
import { checkGroup } from './group.ts';
import { checkJoin } from './join.ts';
import { checkFilter, checkLimit, checkOrder } from './row-steps.ts';
import { checkSelect } from './select.ts';
import { findDataset, sourceTable } from './source-table.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';

export const START_WITH_USE = 'Outside a project, a script starts by choosing its rows: USE "dataset";';

export function checkStatement(statement: Statement, table: Table | null, context: Context): Table {
  if (statement.kind === 'use') return checkUse(statement, context);
  if (table === null) throw new ScriptError(statement.span, 'There are no rows to work on yet.', START_WITH_USE);
  switch (statement.kind) {
    case 'select':
      return checkSelect(statement, table, context);
    case 'filter':
      return checkFilter(statement, table, context);
    case 'join':
      return checkJoin(statement, table, context);
    case 'group':
      return checkGroup(statement, table, context);
    case 'order':
      return checkOrder(statement, table, context);
    case 'limit':
      return checkLimit(statement, table);
  }
}

function checkUse({ source }: StatementOf<'use'>, context: Context): Table {
  const table = sourceTable(context, source);
  // A dataset's own column of that name is taken as it is, so its values must be checked too.
  context.assignedId = table.columns.has('tamr_id') ? source.span : null;
  return withSystemAttributes(context, table, source.kind === 'dataset' ? findDataset(context, source.name) : null);
}
