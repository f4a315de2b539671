import type { Problem, Span } from '../../errors.ts';
import { parseScript } from '../parse/parse-script.ts';
import type { ProjectSchema, Schemas } from '../schema.ts';
import { ScriptError } from '../script-error.ts';
import type { Statement, StatementOf } from '../syntax.ts';
import { Context } from './context.ts';
import { checkGroup } from './group.ts';
import { checkJoin } from './join.ts';
import { checkFilter, checkLimit, checkOrder } from './row-steps.ts';
import { checkSelect } from './select.ts';
import { findDataset, sourceTable } from './source-table.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';
import { unifiedTable } from './unified-table.ts';

export type CheckedScript = Readonly<{
  context: Context;
  problems: readonly Problem[];
  /** Each statement, with the table that it reads. */
  statements: readonly Readonly<{ span: Span; input: Table | null }>[];
  /** The table that the result was made from: the project's inputs, or what the last USE chose. */
  start: Table | null;
  /** The table after the last statement that could be checked. */
  result: Table | null;
}>;

const START_WITH_USE = 'Outside a project, a script starts by choosing its rows: USE "dataset";';

/** Checks the first `statementCount` statements, or all. After an error it reports only errors of syntax. */
export function checkScript(
  source: string,
  schemas: Schemas,
  project: ProjectSchema | null,
  statementCount?: number,
): CheckedScript {
  const context = new Context(schemas, project, source);
  const problems: Problem[] = [];
  const statements: CheckedScript['statements'][number][] = [];
  let start = project && unifiedTable(context, project);
  let table = start;
  for (const statement of parseScript(source).slice(0, statementCount)) {
    statements.push({ span: statement.span, input: table });
    if (statement.kind === 'broken') problems.push(statement.problem);
    if (statement.kind === 'broken' || problems.length > 0) continue;
    try {
      table = checkStatement(statement, table, context);
      if (statement.kind === 'use') start = table;
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      problems.push(error.problem);
    }
  }
  if (table === null && problems.length === 0) {
    problems.push(new ScriptError({ from: 0, to: 0 }, 'The script is empty.', START_WITH_USE).problem);
  }
  return { context, problems, statements, start, result: table };
}

function checkStatement(statement: Statement, table: Table | null, context: Context): Table {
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
