import { types } from '../../data-type.ts';
import { sql, sqlList, type Sql } from '../../sql.ts';
import { call, compute, read, type Column, type Definition, type Value } from '../plan.ts';
import type { Expression, StatementOf } from '../syntax.ts';
import { checkExpression, operandOf } from './check-expression.ts';
import { isSystemColumn, refuseSystemColumn } from './columns.ts';
import type { Context } from './context.ts';
import { merged } from './merge.ts';
import { anyOf, checkBinary, infix, isNotTrue } from './operators.ts';
import { recording, scopeOf, type Scope } from './scope.ts';
import type { Table } from './table.ts';
import { alignRows } from './written-rows.ts';

/** Whether the pivot columns have a WHEN's values. Here null matches null. */
function hasValues(subjects: readonly Expression[], values: readonly Expression[], scope: Scope): Value {
  const equalities = values.map((value, index) => {
    const subject = subjects[index] ?? value;
    return value.kind === 'null'
      ? checkExpression({ kind: 'unary', operator: 'IS NULL', operand: subject, span: value.span }, scope)
      : checkBinary('==', operandOf(subject, scope), operandOf(value, scope));
  });
  return equalities.reduce((a, b) => infix('AND', a, b, types.boolean));
}

/** The arguments are tests and results in turn. */
function firstThatHolds(args: readonly { sql: Sql }[]): Sql {
  const clauses = args.map((one, index) => sql`${index % 2 === 0 ? sql`WHEN` : sql`THEN`} ${one.sql}`);
  return sql`CASE ${sqlList(clauses, sql` `)} END`;
}

export function checkPivot(
  { columns: subjects, branches, keys, span }: StatementOf<'pivot'>,
  table: Table,
  context: Context,
): Table {
  const { scope, mentioned } = recording(scopeOf(context, table), table);
  const definitions: Definition[] = [];
  const tests = branches.flatMap(({ values }) =>
    values === null ? [] : [read(context.columnOf(hasValues(subjects, values, scope), definitions))],
  );
  const otherwise = isNotTrue(anyOf(tests));
  const testAt = (branch: number): Value => tests[branch] ?? otherwise;
  const outputs = alignRows(
    branches.map((branch) => branch.outputs),
    scope,
    (branch) => ({ ...scope, reached: [testAt(branch)] }),
  );

  const made = outputs.map(({ name, type, values }): [string, Column] => {
    refuseSystemColumn(context, name, 'made by this statement');
    const taken = values.flatMap((value, branch) =>
      value.kind === 'literal' && value.text === null ? [] : [testAt(branch), value],
    );
    const value = taken.length === 0 ? (values[0] ?? otherwise) : call(firstThatHolds, taken, type);
    return [name.text, context.columnOf(value, definitions)];
  });
  const relation = compute(table.relation, definitions);
  context.watchConversions(relation, scope.conversions);
  const carried = new Map([
    ...[...table.columns].filter(([name]) => !mentioned.has(name) || isSystemColumn(context, name)),
    ...made,
  ]);
  return merged(context, { ...table, relation, columns: new Map([...table.columns, ...made]) }, keys, carried, span);
}
