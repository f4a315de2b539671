import { types } from '../../data-type.ts';
import { closestName, countOf, listNames } from '../../names.ts';
import { sql, sqlList, type Sql } from '../../sql.ts';
import type { ArgumentShape } from '../functions/define.ts';
import { findFunction, functions, type FunctionDefinition } from '../functions/index.ts';
import { coalesce } from '../functions/nulls.ts';
import { MAX_CHECKED_NODES } from '../limits.ts';
import { call, literal, read, type Column, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, ExpressionOf } from '../syntax.ts';
import { coerce, unifyResults, type Operand } from './coerce.ts';
import type { Context, Conversion } from './context.ts';
import { numberLiteral } from './literals.ts';
import { checkBinary, checkIn, checkUnary, isNotTrue, isNull } from './operators.ts';
import { findColumn, unknownColumn, type Table } from './table.ts';

/** Where an expression stands. */
export type Scope = Readonly<{
  context: Context;
  column(reference: ExpressionOf<'column'>): Column;
  /** Inside GROUP: the scope of an aggregate's arguments, and what makes the aggregate a column. */
  grouping?: Readonly<{ inner: Scope; add(aggregate: Value): Column }>;
  /** Collects the conversions that may fail. */
  conversions: Conversion[];
  /** What holds in the rows where the expression is evaluated at all. */
  reached: readonly Value[];
}>;

export function scopeOf(context: Context, table: Table): Scope {
  const column = (reference: ExpressionOf<'column'>): Column => {
    const found = findColumn(table, reference);
    if (found === undefined) throw unknownColumn(table, reference);
    return found;
  };
  return { context, column, conversions: [], reached: [] };
}

export function checkCondition(expression: Expression, scope: Scope, user: string): Value {
  return coerce(operandOf(expression, scope), 'boolean', user);
}

export function operandOf(expression: Expression, scope: Scope): Operand {
  return { value: checkExpression(expression, scope), span: expression.span };
}

export function checkExpression(expression: Expression, scope: Scope): Value {
  const { span } = expression;
  // BETWEEN and CASE repeat their subject, so nesting them doubles the work at each level.
  if (++scope.context.checkedNodes > MAX_CHECKED_NODES)
    throw new ScriptError(span, 'This script is too complex to check.');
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
      return checkColumn(expression, scope);
    case 'unary':
      return checkUnary(expression.operator, operandOf(expression.operand, scope));
    case 'binary':
      return checkBinary(expression.operator, operandOf(expression.left, scope), operandOf(expression.right, scope));
    case 'in':
      return checkIn([expression.value, ...expression.options].map((option) => operandOf(option, scope)));
    case 'case':
      return checkCase(expression, scope);
    case 'call':
      return checkCall(expression, scope);
  }
}

function checkColumn(reference: ExpressionOf<'column'>, scope: Scope): Value {
  const column = scope.column(reference);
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
  return type.kind === 'null' ? literal(null, type) : call(toSql, [...conditions, ...values], type);
}

function checkCall(expression: ExpressionOf<'call'>, scope: Scope): Value {
  const definition = functionFor(expression);
  const { name, aggregate } = definition;
  if (aggregate && scope.grouping === undefined) {
    const message = `${name} sums up many rows, so it can stand only directly in a GROUP statement.`;
    throw new ScriptError(expression.name.span, message, `Write GROUP ${name}(…) AS name BY column;`);
  }
  const grouping = aggregate ? scope.grouping : undefined;
  const args = checkArguments(definition, expression.args, grouping?.inner ?? scope);
  const shapes = args.map(shapeOf);
  const result = call(definition.toSql, args, definition.returns(shapes));
  const [input] = args;
  if (input !== undefined && definition.canFail(shapes)) {
    scope.conversions.push({ name, span: expression.span, input, result, reached: scope.reached });
  }
  return grouping ? read(grouping.add(result)) : result;
}

export function shapeOf(value: Value): ArgumentShape {
  return value.kind === 'literal' && value.text !== null
    ? { type: value.type, literal: value.text }
    : { type: value.type };
}

function functionFor({ name, args, span }: ExpressionOf<'call'>): FunctionDefinition {
  const definition = findFunction(name.text);
  if (definition === undefined) {
    const closest = closestName(
      name.text,
      functions.map((known) => known.name),
    );
    throw new ScriptError(
      name.span,
      `There is no function named "${name.text}".`,
      closest && `Did you mean ${closest}?`,
    );
  }
  const { parameters } = definition;
  const least = parameters.filter((parameter) => !parameter.optional).length;
  const most = parameters.at(-1)?.repeats ? Infinity : parameters.length;
  if (args.length >= least && args.length <= most) return definition;
  const bound = least === most ? '' : args.length < least ? 'at least ' : 'at most ';
  const wanted = countOf(args.length < least ? least : most, 'argument');
  throw new ScriptError(
    span,
    `${definition.name} takes ${bound}${wanted}, not ${args.length}.`,
    `Write ${definition.signature}.`,
  );
}

function checkArguments(definition: FunctionDefinition, args: readonly Expression[], scope: Scope): Value[] {
  const operands =
    definition === coalesce ? checkFallbacks(args, scope) : args.map((argument) => operandOf(argument, scope));
  const acceptsAt = (index: number): FunctionDefinition['parameters'][number]['accepts'] =>
    (definition.parameters[index] ?? definition.parameters.at(-1))?.accepts ?? 'any';
  const unified = unifyResults(operands.filter((_, index) => acceptsAt(index) === 'same'));
  return operands.map((operand, index) => {
    const accepts = acceptsAt(index);
    const value = (accepts === 'same' ? unified.shift() : undefined) ?? coerce(operand, accepts, definition.name);
    if (accepts === 'regex' && value.kind === 'literal' && value.text !== null) {
      scope.context.patterns.push({ text: value.text, span: operand.span, frame: scope.context.frame });
    }
    return value;
  });
}

/** In `coalesce(to_date(x, a), to_date(x, b))`, a value has failed only if no attempt reads it. */
function checkFallbacks(args: readonly Expression[], scope: Scope): Operand[] {
  const attempts = args.map((argument) => {
    const conversions: Conversion[] = [];
    return { operand: operandOf(argument, { ...scope, conversions }), conversions };
  });
  const converting = attempts.filter(({ conversions }) => conversions.length > 0);
  const last = converting.at(-1);
  const others = last ? attempts.slice(0, attempts.indexOf(last)).map(({ operand }) => isNull(operand.value)) : [];
  for (const conversion of last?.conversions ?? []) {
    scope.conversions.push({ ...conversion, reached: [...conversion.reached, ...others] });
  }
  return attempts.map(({ operand }) => operand);
}
