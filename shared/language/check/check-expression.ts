import { types } from '../../data-type.ts';
import { listNames } from '../../names.ts';
import { sql, sqlList, type Sql } from '../../sql.ts';
import { call, literal, read, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, ExpressionOf } from '../syntax.ts';
import { checkCall } from './check-call.ts';
import { coerce, unifyResults, type Operand } from './coerce.ts';
import { numberLiteral } from './literals.ts';
import { checkBinary, checkIn, checkUnary, isNotTrue } from './operators.ts';
import type { Scope } from './scope.ts';
import { ruleOfExpression } from './revised-rules.ts';
import { withChosenFraction } from './fractions.ts';
import { checkField } from './fields.ts';

export function checkCondition(expression: Expression, scope: Scope, user: string): Value {
  return coerce(operandOf(expression, scope), 'boolean', user);
}

export function operandOf(expression: Expression, scope: Scope): Operand {
  return { value: checkExpression(expression, scope), span: expression.span };
}

export function checkExpression(expression: Expression, scope: Scope): Value {
  const value = valueOf(expression, scope);
  scope.context.revisedRules.add(ruleOfExpression(expression, value));
  return value;
}

function valueOf(expression: Expression, scope: Scope): Value {
  const { span } = expression;
  // BETWEEN and CASE repeat their subject, so nesting them doubles the work at each level.
  scope.context.spend(span, 1);
  switch (expression.kind) {
    case 'string':
      return literal(expression.value, types.string);
    case 'boolean':
      return literal(String(expression.value), types.boolean);
    case 'null':
      return literal(null, types.null);
    case 'number': {
      const number = numberLiteral(expression.text);
      if (number === null) throw new ScriptError(span, 'This number is too large.');
      return number;
    }
    case 'column':
      return checkName(expression, scope);
    case 'field':
      return checkField(operandOf(expression.record, scope), expression.name);
    case 'unary':
      return checkUnary(expression.operator, operandOf(expression.operand, scope));
    case 'binary':
      return checkBinary(expression.operator, operandOf(expression.left, scope), operandOf(expression.right, scope));
    case 'in':
      return checkIn([expression.value, ...expression.options].map((option) => operandOf(option, scope)));
    case 'case':
      return checkCase(expression, scope);
    case 'call':
      return checkCall(expression, scope, operandOf);
    case 'lambda':
      throw new ScriptError(
        span,
        'A lambda cannot stand here.',
        'It is the first argument of map, filter or reduce, or follows APPLY.',
      );
    case 'spread':
      throw new ScriptError(
        span,
        'An array cannot be spread here.',
        'Spread it into an aggregate, or a function that takes any number of values, such as concat.',
      );
  }
}

/** `a.b` is a column of the table joined as `a`, or else a field of the record `a`. */
function checkName(reference: ExpressionOf<'column'>, scope: Scope): Value {
  const { qualifier, name } = reference;
  if (qualifier === null) return checkColumn(reference, scope);
  const variable = scope.variables.get(qualifier.text);
  if (variable?.type.kind !== 'record' && !scope.readsField(reference)) return checkColumn(reference, scope);
  const record = checkColumn({ kind: 'column', qualifier: null, name: qualifier, span: qualifier.span }, scope);
  return checkField({ value: record, span: qualifier.span }, name);
}

function checkColumn(reference: ExpressionOf<'column'>, scope: Scope): Value {
  const variable = reference.qualifier ? undefined : scope.variables.get(reference.name.text);
  if (variable !== undefined) return variable;
  const column = scope.column(reference);
  scope.context.references.push({
    name: reference.name.text,
    span: reference.span,
    frame: scope.context.frame,
    column,
  });
  const inputs = scope.context.unmapped.get(column.id);
  if (inputs !== undefined) {
    const message = `"${reference.name.text}" is null in every row of ${listNames(inputs)}, where nothing is mapped to it.`;
    scope.context.note(reference.span, message);
  }
  return read(column);
}

function checkCase({ branches, otherwise, span }: ExpressionOf<'case'>, scope: Scope): Value {
  const conditions: Value[] = [];
  const results: Operand[] = [];
  let { reached } = scope;
  for (const { when, result } of branches) {
    const condition = checkCondition(when, { ...scope, reached }, 'WHEN');
    conditions.push(condition);
    results.push(operandOf(result, { ...scope, reached: [...reached, condition] }));
    reached = [...reached, isNotTrue(condition)];
  }
  results.push(operandOf(otherwise ?? { kind: 'null', span }, { ...scope, reached }));
  const values = unifyResults(results);
  const toSql = (args: readonly { sql: Sql }[]): Sql => {
    const at = (index: number): Sql | null => args.at(index)?.sql ?? null;
    const whens = conditions.map((_, index) => sql`WHEN ${at(index)} THEN ${at(conditions.length + index)}`);
    return sql`CASE ${sqlList(whens, sql` `)} ELSE ${at(-1)} END`;
  };
  const type = values[0]?.type ?? types.null;
  if (type.kind === 'null') return literal(null, type);
  const written = results.map(({ value }) => value);
  return withChosenFraction(call(toSql, [...conditions, ...values], type), conditions, written);
}
