import { arrayOf, elementOf, MAX_DECIMAL_DIGITS, sameType, types, type DataType } from '../../data-type.ts';
import { countOf } from '../../names.ts';
import { sql, sqlType, type Sql } from '../../sql.ts';
import { commonType } from '../../widen.ts';
import { findFunction } from '../functions/index.ts';
import { binary, call, literal, ownName, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, ExpressionOf } from '../syntax.ts';
import { aValueOf, coerce, widen, type Operand } from './coerce.ts';
import { failedTexts } from './failures.ts';
import { withVariables, type Scope } from './scope.ts';

type Check = (expression: Expression, scope: Scope) => Operand;

/** The result of reduce may widen from round to round, as from integer to long to decimal. */
const MAX_WIDENINGS = 4;

/** A lambda as it is, or a function's bare name as the lambda that calls it. */
export function asLambda(expression: Expression, arity: number, user: string): ExpressionOf<'lambda'> {
  const { span } = expression;
  const example = arity === 1 ? 'lambda x: upper(x)' : 'lambda total, x: total + x';
  if (expression.kind === 'lambda') {
    if (new Set(expression.parameters.map(({ text }) => text)).size === arity && expression.parameters.length === arity)
      return expression;
    throw new ScriptError(span, `${user} needs a function of ${countOf(arity, 'value')}.`, `For example: ${example}.`);
  }
  const text =
    expression.kind === 'column'
      ? [expression.qualifier, expression.name].flatMap((part) => part?.text ?? []).join('.')
      : '';
  if (findFunction(text) === undefined) {
    throw new ScriptError(
      span,
      `${user} needs a function here.`,
      `Write a function's name, or a lambda such as ${example}.`,
    );
  }
  const parameters = Array.from({ length: arity }, (_, index) => ({ text: `value ${index}`, span }));
  const args = parameters.map((name): Expression => ({ kind: 'column', qualifier: null, name, span }));
  return { kind: 'lambda', parameters, body: { kind: 'call', name: { text, span }, args, span }, span };
}

/** map, filter and reduce. */
export function checkHigherOrder(
  name: string,
  { args, span }: ExpressionOf<'call'>,
  scope: Scope,
  check: Check,
): Value {
  const nothing: Expression = { kind: 'null', span };
  const [written = nothing, elements = nothing, initial] = args;
  const lambda = asLambda(written, name === 'reduce' ? 2 : 1, name);
  const array = coerce(check(elements, scope), 'array', name);
  if (name === 'reduce') return checkReduce(lambda, array, initial && check(initial, scope).value, scope, check);

  const item = ownName(`item${scope.context.newColumn(types.null).id}`);
  const inner: Scope = {
    ...withVariables(scope, lambda.parameters, [call(() => item, [], elementOf(array.type))]),
    conversions: [],
    reached: [],
  };
  const over = (operation: Sql, body: Value, type: DataType): Value =>
    binary(array, body, type, (all, each) => sql`${operation}(${all}, lambda ${item}: ${each})`);
  const body = check(lambda.body, inner);
  for (const conversion of inner.conversions) {
    const failures = over(sql`list_transform`, failedTexts(conversion), arrayOf(arrayOf(types.string)));
    const input = call(([all]) => sql`flatten(${all?.sql ?? null})`, [failures], arrayOf(types.string));
    scope.conversions.push({ ...conversion, input, result: literal(null, types.string), reached: scope.reached });
  }
  if (name === 'filter') return over(sql`list_filter`, coerce(body, 'boolean', name), array.type);
  const value = body.value.type.kind === 'null' ? literal(null, types.string) : body.value;
  return over(sql`list_transform`, value, arrayOf(value.type));
}

function checkReduce(
  lambda: ExpressionOf<'lambda'>,
  array: Value,
  initial: Value | undefined,
  scope: Scope,
  check: Check,
): Value {
  const { id } = scope.context.newColumn(types.null);
  const [before, next] = [ownName(`before${id}`), ownName(`next${id}`)];
  const element = elementOf(array.type);
  let type = initial?.type ?? element;
  for (let round = 0; ; round += 1) {
    const variables = [
      call(() => sql`struct_extract(${before}, 'total')`, [], type),
      call(() => sql`struct_extract(${next}, 'item')`, [], element),
    ];
    const body = check(lambda.body, { ...withVariables(scope, lambda.parameters, variables), conversions: [] });
    const given = body.value.type;
    // A product gains places with each element, so no decimal holds it.
    const gainsPlaces = round > 0 && given.kind === 'decimal' && type.kind === 'decimal' && given.scale > type.scale;
    const wider = gainsPlaces ? types.double : roomy(given.kind === 'string' ? given : commonType(type, given));
    if (wider === null || round === MAX_WIDENINGS) {
      throw new ScriptError(
        body.span,
        `This gives ${aValueOf(body.value.type)}, but reduce started with ${aValueOf(type)}.`,
        'Give reduce a starting value of that type as its third argument.',
      );
    }
    if (!sameType(wider, type)) {
      type = wider;
      continue;
    }
    // The engine wants the total and the elements to have one type, so each travels as a pair of both.
    const pair = (total: Sql | null, item: Sql | null): Sql =>
      sql`struct_pack(total := CAST(${total} AS ${sqlType(wider)}), item := CAST(${item} AS ${sqlType(element)}))`;
    const start = widen(initial ?? call(() => next, [], element), type);
    const toSql = (args: readonly { sql: Sql }[]): Sql => {
      const [all = null, step = null, first = null] = args.map((argument) => argument.sql);
      const pairs = sql`list_transform(${all}, lambda ${next}: ${pair(initial ? null : first, next)})`;
      const fold = sql`lambda ${before}, ${next}: ${pair(step, null)}`;
      return sql`struct_extract(list_reduce(${initial ? sql`${pairs}, ${fold}, ${pair(first, null)}` : sql`nullif(${pairs}, []), ${fold}`}), 'total')`;
    };
    return call(toSql, [array, widen(body.value, type), start], type);
  }
}

/** Gives a decimal full precision, or a running total would widen its type in every round. */
function roomy(type: DataType | null): DataType | null {
  return type?.kind === 'decimal' ? { ...type, precision: MAX_DECIMAL_DIGITS } : type;
}
