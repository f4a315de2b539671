import { ScriptError } from '../script-error.ts';
import type { Statement, StatementOf } from '../syntax.ts';
import { hasWithheldConstant, withheldError } from '../withheld.ts';
import { checkApply, checkFill, checkReplace, checkSplit } from './clean.ts';
import { checkDrop, checkRename, chooseColumns } from './columns.ts';
import type { Context } from './context.ts';
import { checkFlatten } from './fields.ts';
import { checkGroup } from './group.ts';
import { checkJoin, checkLookup, checkMatch } from './join.ts';
import { checkMerge } from './merge.ts';
import { checkPivotFor } from './pivot-for.ts';
import { checkPivot } from './pivot.ts';
import { checkRecode } from './recode.ts';
import { checkDistinct, checkFilter, checkLimit, checkOrder, checkSample } from './row-steps.ts';
import { checkSelect } from './select.ts';
import { checkRows, checkUnion, checkUse } from './source-table.ts';
import type { Table } from './table.ts';
import { checkUnlink } from './unlink.ts';
import { checkExplode, checkUnpivot, checkUnpivotColumns } from './unnest.ts';
import { checkFillAlong, checkWindow } from './window.ts';
import { ruleOfStatement } from './revised-rules.ts';

export const START_WITH_USE = 'Outside a project, a script starts by choosing its rows: USE "dataset";';

export function checkStatement(statement: Statement, table: Table | null, context: Context): Table {
  const { manualIds } = context;
  context.manualIds = statement.manualIds ?? manualIds;
  try {
    const result = holdsWithheld(statement, context)
      ? skip(statement, table, context)
      : checkBody(statement, table, context);
    context.steps.push({ statement, frame: context.frame, before: table, after: result });
    context.revisedRules.add(ruleOfStatement(statement, result));
    if (statement.label)
      context.frame.labels.set(statement.label.text, { table: result, assignedId: context.assignedId });
    return result;
  } finally {
    context.manualIds = manualIds;
  }
}

function holdsWithheld({ kind, span }: Statement, context: Context): boolean {
  return kind !== 'block' && hasWithheldConstant(context.textAt(span));
}

/** A clean-up changes only its own columns, so the others can still be shown. The gate sees to it that these are not. */
function skip(statement: Statement, table: Table | null, context: Context): Table {
  const { kind, span } = statement;
  if (table === null || (kind !== 'recode' && kind !== 'replace')) throw withheldError(span);
  const chosen = chooseColumns(context, table, kind === 'recode' ? [statement.column] : statement.columns);
  context.skipped.push({ span, frame: context.frame, columns: chosen.map(({ column }) => column) });
  return table;
}

function checkBody(statement: Statement, input: Table | null, context: Context): Table {
  if (statement.kind === 'use') return checkUse(statement, context);
  if (statement.kind === 'rows') return checkRows(statement, context);
  const table = statement.kind === 'block' ? checkBlock(statement, input, context) : input;
  if (table === null) throw new ScriptError(statement.span, 'There are no rows to work on yet.', START_WITH_USE);
  switch (statement.kind) {
    case 'block':
    case 'checkpoint':
      return table;
    case 'select':
      return checkSelect(statement, table, context);
    case 'filter':
      return checkFilter(statement, table, context);
    case 'join':
      return checkJoin(statement, table, context);
    case 'lookup':
      return checkLookup(statement, table, context);
    case 'match':
      return checkMatch(statement, table, context);
    case 'distinct':
      return checkDistinct(statement, table, context);
    case 'flatten':
      return checkFlatten(statement, table, context);
    case 'union':
      return checkUnion(statement, table, context);
    case 'group':
      return checkGroup(statement, table, context);
    case 'merge':
      return checkMerge(statement, table, context);
    case 'pivot':
      return checkPivot(statement, table, context);
    case 'pivot-for':
      return checkPivotFor(statement, table, context);
    case 'unpivot-columns':
      return checkUnpivotColumns(statement, table, context);
    case 'unpivot':
      return checkUnpivot(statement, table, context);
    case 'explode':
      return checkExplode(statement, table, context);
    case 'window':
      return checkWindow(statement, table, context);
    case 'order':
      return checkOrder(statement, table, context);
    case 'limit':
      return checkLimit(statement, table, context);
    case 'sample':
      return checkSample(statement, table, context);
    case 'unlink':
      return checkUnlink(table, context);
    case 'drop':
      return checkDrop(statement, table, context);
    case 'rename':
      return checkRename(statement, table, context);
    case 'apply':
      return checkApply(statement, table, context);
    case 'split':
      return checkSplit(statement, table, context);
    case 'fill':
      return checkFill(statement, table, context);
    case 'fill-along':
      return checkFillAlong(statement, table, context);
    case 'replace':
      return checkReplace(statement, table, context);
    case 'recode':
      return checkRecode(statement, table, context);
  }
}

function checkBlock({ statements }: StatementOf<'block'>, input: Table | null, context: Context): Table | null {
  return statements.reduce((table, statement) => checkStatement(statement, table, context), input);
}
