import { arrayOf, elementOf, types } from '../../data-type.ts';
import { closestName, countOf } from '../../names.ts';
import { sql } from '../../sql.ts';
import type { Accepts, ArgumentShape, Implementation } from '../functions/define.ts';
import { findFunction, functions, implementationOf, type FunctionDefinition } from '../functions/index.ts';
import { coalesce } from '../functions/nulls.ts';
import { overElements } from '../functions/row-set.ts';
import { binary, call, literal, read, unary, type Column, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, ExpressionOf } from '../syntax.ts';
import { coerce, unifyElements, unifyResults, widen, type Operand } from './coerce.ts';
import type { Context, Conversion } from './context.ts';
import { checkHigherOrder } from './lambdas.ts';
import { isMisfit } from './misfits.ts';
import { isNull } from './operators.ts';
import { checkProperty } from './properties.ts';
import type { Scope } from './scope.ts';
import { asDecimal } from '../../widen.ts';
import { localDay } from '../functions/dates.ts';
import {
  absoluteFraction,
  combineFractions,
  pickedFraction,
  roundFraction,
  sumFraction,
  withChosenFraction,
  withFraction,
} from './fractions.ts';

type Check = (expression: Expression, scope: Scope) => Operand;
type Callable = FunctionDefinition & Readonly<{ implementation: Implementation }>;

// These pass a value on unchanged, so a quotient keeps its fraction.
const GIVE_AN_ARGUMENT = [coalesce.name, 'nullif', 'empty_to_null', 'greatest', 'least'];
const GIVE_A_ROWS_VALUE = ['min', 'max', 'first', 'last', 'lag', 'lead'];

export function shapeOf(value: Value): ArgumentShape {
  return value.kind === 'literal' && value.text !== null
    ? { type: value.type, literal: value.text }
    : { type: value.type };
}

export function checkCall(written: ExpressionOf<'call'>, scope: Scope, check: Check): Value {
  const expression = withoutSpreadInArray(written);
  const found = functionFor(expression);
  const { name, implementation } = found;
  if (implementation === null) {
    if (name === 'today' || name === 'now') return readClock(name, scope.context);
    if (name === 'is_misfit') {
      const [value] = expression.args.map((column) => check(column, scope).value);
      return value?.kind === 'column' ? isMisfit(scope.context, value.column) : literal('false', types.boolean);
    }
    return name === 'property' ? checkProperty(expression, scope) : checkHigherOrder(name, expression, scope, check);
  }
  const definition = { ...found, implementation };
  const grouping = definition.aggregate || definition.window ? groupingFor(definition, expression, scope) : undefined;
  const [first] = expression.args;
  if (grouping && definition.aggregate && first?.kind === 'spread' && expression.args.length === 1) {
    return spreadAggregate(definition, check(first.array, grouping.inner), grouping.add);
  }
  const { args, written: given } = checkArguments(definition, expression.args, grouping?.inner ?? scope, check);
  const shapes = args.map(shapeOf);
  const fault = implementation.fault(shapes);
  if (fault !== undefined) throw new ScriptError(expression.span, fault, `Write ${definition.signature}.`);
  if (implementation.usesKey) scope.context.keyUses.push({ span: expression.name.span, frame: scope.context.frame });
  const exact = checkExactCall(name, args, grouping);
  if (exact !== null) return exact;
  const result = { kind: 'call', operation: implementation, args, type: implementation.returns(shapes) } as const;
  const [input] = args;
  if (input !== undefined && implementation.canFail(shapes)) {
    scope.conversions.push({ name, span: expression.span, input, result, reached: scope.reached });
  }
  if (result.type.kind === 'null') return literal(null, types.null);
  if (grouping === undefined) {
    if (!GIVE_AN_ARGUMENT.includes(name)) return result;
    const isGiven = (one: Value): Value =>
      name === coalesce.name
        ? unary(one, types.boolean, (own) => sql`(${own} IS NOT NULL)`)
        : binary(result, one, types.boolean, (a, b) => sql`(${a} = ${b})`);
    const tests = args.map(isGiven);
    return withChosenFraction(result, tests, given);
  }
  const pick = (record: Value): Column => grouping.add({ ...result, args: args.with(0, record), type: record.type });
  const fraction = input && GIVE_A_ROWS_VALUE.includes(name) ? pickedFraction(input, pick) : undefined;
  return withFraction(read(grouping.add(result)), fraction);
}

/** For an expression that does not pass the privacy gate as a script does. `user` starts the message. */
export function refuseKey({ keyUses }: Context, user: string): void {
  const [use] = keyUses.splice(0);
  if (use) throw new ScriptError(use.span, `${user} cannot make pseudonyms.`, 'Make them in a project.');
}

function readClock(name: 'today' | 'now', context: Context): Value {
  context.readsClock = true;
  const { now } = context;
  return name === 'today' ? literal(localDay(now), types.date) : literal(now.toISOString().slice(0, -1), types.instant);
}

/** The calls that make a fraction, or that use one in place of its double. Null for any other. */
function checkExactCall(name: string, [number, places]: readonly Value[], grouping: Scope['grouping']): Value | null {
  if (grouping && number && (name === 'avg' || name === 'sum')) {
    const aggregate = (operation: Implementation, value: Value): Value =>
      read(grouping.add({ kind: 'call', operation, args: [value], type: operation.returns([shapeOf(value)]) }));
    const sumOf = (value: Value): Value => aggregate(implementationOf('sum'), value);
    if (name === 'sum') return number.fraction ? sumFraction(number.fraction, sumOf) : null;
    const sum = number.fraction ? sumFraction(number.fraction, sumOf) : asDecimal(number.type) && sumOf(number);
    return sum && combineFractions('/', sum, aggregate(implementationOf('count'), number));
  }
  const fraction = number?.fraction;
  if (fraction === undefined) return null;
  if (name === 'abs') return absoluteFraction(fraction);
  const isRounding = name === 'round' || name === 'floor' || name === 'ceil' || name === 'trunc';
  return isRounding ? roundFraction(fraction, name, Number(places?.kind === 'literal' ? places.text : 0)) : null;
}

/** `array(x, ...rest)` is `array.concat(array(x), rest)`. */
function withoutSpreadInArray(expression: ExpressionOf<'call'>): ExpressionOf<'call'> {
  const { name, args } = expression;
  if (!['array', 'array.of'].includes(name.text.toLowerCase()) || !args.some(({ kind }) => kind === 'spread'))
    return expression;
  const arrays = args.map((one) =>
    one.kind === 'spread' ? one.array : { ...expression, args: [one], span: one.span },
  );
  return { ...expression, name: { ...name, text: 'array.concat' }, args: arrays };
}

function groupingFor(
  { name, window, implementation }: Callable,
  expression: ExpressionOf<'call'>,
  { grouping }: Scope,
): NonNullable<Scope['grouping']> {
  const { span } = expression.name;
  if (window && grouping?.statement !== 'WINDOW') {
    throw new ScriptError(
      span,
      `${name} looks at other rows, so it can stand only directly in a WINDOW statement.`,
      `Write WINDOW ${name}(…) AS name BY column ORDER BY column;`,
    );
  }
  if (grouping === undefined) {
    throw new ScriptError(
      span,
      `${name} sums up many rows, so it can stand only directly in a GROUP or WINDOW statement.`,
      `Write GROUP ${name}(…) AS name BY column;`,
    );
  }
  if (window && !implementation.ordered && !grouping.isSorted) {
    throw new ScriptError(span, `${name} needs something to rank by.`, 'End the statement with ORDER BY column.');
  }
  return grouping;
}

/** `mode(...tags)` sums up the elements of every row's array. */
function spreadAggregate(
  { name, parameters, implementation }: Callable,
  operand: Operand,
  add: NonNullable<Scope['grouping']>['add'],
): Value {
  const given = coerce(operand, 'array', name);
  const sample = { value: call(() => sql`NULL`, [], elementOf(given.type)), span: operand.span };
  const { type } = coerce(sample, parameters[0]?.accepts ?? 'any', name);
  const array = widen(given, arrayOf(type));
  const gather: Implementation['toSql'] = ([arrays], _, rows) => sql`flatten(${rows.values(arrays?.sql ?? sql`NULL`)})`;
  const elements = add({ kind: 'call', operation: { toSql: gather, ordered: true }, args: [array], type: array.type });
  const result = implementation.returns([{ type }]);
  return unary(read(elements), result, (all) => implementation.toSql([{ sql: all, type }], result, overElements));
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

function checkArguments(
  { name, parameters, implementation }: Callable,
  args: readonly Expression[],
  scope: Scope,
  check: Check,
): { args: Value[]; written: Value[] } {
  const acceptsAt = (index: number): Accepts => (parameters[index] ?? parameters.at(-1))?.accepts ?? 'any';
  const checkOne = (argument: Expression, inner: Scope): Operand => {
    const { spread } = implementation;
    if (argument.kind !== 'spread' || spread === undefined) return check(argument, inner);
    const given = coerce(check(argument.array, inner), 'array', name);
    const accepts = acceptsAt(parameters.length);
    const element = elementOf(given.type);
    const type = accepts === 'string' ? types.string : accepts === 'array' ? arrayOf(elementOf(element)) : element;
    const array =
      accepts === 'array' && element.kind !== 'array'
        ? unary(given, arrayOf(type), (all) => sql`[${all}]`)
        : widen(given, arrayOf(type));
    return { value: unary(array, type, (all) => spread(all, type)), span: argument.span };
  };
  const operands =
    name === coalesce.name ? checkFallbacks(args, scope, checkOne) : args.map((argument) => checkOne(argument, scope));
  const accepting = (...kinds: Accepts[]): Operand[] => operands.filter((_, index) => kinds.includes(acceptsAt(index)));
  const same = unifyResults(accepting('same'));
  const element = unifyElements(accepting('array'), accepting('element'));
  const fitted = operands.map((operand, index) => {
    const accepts = acceptsAt(index);
    const value = (accepts === 'same' ? same.shift() : undefined) ?? coerce(operand, accepts, name);
    if (accepts === 'regex' && value.kind === 'literal' && value.text !== null) {
      scope.context.patterns.push({ text: value.text, span: operand.span, frame: scope.context.frame });
    }
    if (accepts === 'array') return widen(value, arrayOf(element.type));
    return accepts === 'element' ? (element.values.shift() ?? value) : value;
  });
  return { args: fitted, written: operands.map(({ value }) => value) };
}

/** In `coalesce(to_date(x, a), to_date(x, b))`, a value has failed only if no attempt reads it. */
function checkFallbacks(args: readonly Expression[], scope: Scope, check: Check): Operand[] {
  const attempts = args.map((argument) => {
    const conversions: Conversion[] = [];
    return { operand: check(argument, { ...scope, conversions }), conversions };
  });
  const converting = attempts.filter(({ conversions }) => conversions.length > 0);
  const last = converting.at(-1);
  const others = last ? attempts.slice(0, attempts.indexOf(last)).map(({ operand }) => isNull(operand.value)) : [];
  for (const conversion of last?.conversions ?? []) {
    scope.conversions.push({ ...conversion, reached: [...conversion.reached, ...others] });
  }
  return attempts.map(({ operand }) => operand);
}
