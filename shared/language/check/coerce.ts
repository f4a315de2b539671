import { arrayOf, elementOf, isNested, isNumeric, sameType, typeName, types, type DataType } from '../../data-type.ts';
import type { Span } from '../../errors.ts';
import { sql, sqlType, type Sql } from '../../sql.ts';
import { textOf } from '../../text-of.ts';
import { commonType, isMoment } from '../../widen.ts';
import { readDatePattern } from '../functions/date-pattern.ts';
import type { Accepts } from '../functions/define.ts';
import { call, literal, ownName, unary, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import { literalAs, resultAs } from './literals.ts';
import { areMixedNumbers, exactDouble } from './mixed-numbers.ts';
import { withUnicodeClasses, withUnicodeClassesSql } from '../functions/unicode-classes.ts';

/** A checked expression, with the span to underline if it does not fit. */
export type Operand = Readonly<{ value: Value; span: Span }>;

/** For a type that the value is known to fit, or a double: a number that would lose digits there stops the query. */
export function widen(value: Value, type: DataType, column?: string): Value {
  if (sameType(value.type, type)) return value;
  if (value.type.kind === 'null') return literal(null, type);
  return unary(value, type, (inner) => widened(inner, value.type, type, column));
}

function widened(value: Sql, from: DataType, to: DataType, column?: string): Sql {
  if (to.kind === 'string') return textOf(value, from);
  if (to.kind === 'double' && areMixedNumbers(from, to)) return exactDouble(value, from, column);
  if (from.kind !== 'array' || to.kind !== 'array') return sql`CAST(${value} AS ${sqlType(to)})`;
  const item = ownName('item');
  return sql`list_transform(${value}, lambda ${item}: ${widened(item, from.element, to.element)})`;
}

/** A single value counts as an array of one, and null as null. */
function asArray(value: Value): Value {
  const { type } = value;
  if (type.kind === 'array') return value;
  if (type.kind === 'null') return literal(null, arrayOf(type));
  return unary(value, arrayOf(type), (inner) => sql`CASE WHEN ${inner} IS NOT NULL THEN [${inner}] END`);
}

export function aValueOf(type: DataType): string {
  const name = type.kind === 'string' ? 'text' : typeName(type);
  return type.kind === 'string' ? name : `${/^[aeiou]/.test(name) ? 'an' : 'a'} ${name}`;
}

function conversionHint(from: DataType, to: DataType): string | undefined {
  if (from.kind !== 'string') return undefined;
  if (isNumeric(to)) return 'Convert the text first, with to_int or to_double.';
  if (isMoment(to)) return 'Convert the text first, with to_date or to_timestamp.';
  return to.kind === 'boolean' ? 'Compare it with something, or convert it with to_boolean.' : undefined;
}

/** Makes an operand what `user` (a function, operator or statement) accepts, or says why it cannot be. */
export function coerce({ value, span }: Operand, accepts: Accepts, user: string): Value {
  const { type } = value;
  const demand = (fits: boolean, wanted: DataType, description: string): Value => {
    if (fits) return value;
    const converted = type.kind === 'null' ? literal(null, wanted) : literalAs(value, wanted);
    if (converted !== null) return converted;
    const hint =
      value.kind === 'literal' && isMoment(wanted) ? "Write a date as '2025-05-04'." : conversionHint(type, wanted);
    throw new ScriptError(span, `${user} needs ${description}, but this is ${aValueOf(type)}.`, hint);
  };
  switch (accepts) {
    case 'any':
    case 'same':
    case 'element':
    case 'function':
      return value;
    case 'array':
      return asArray(value);
    case 'texts': {
      const array = asArray(value);
      return widen(array, arrayOf(types.string));
    }
    case 'constant':
      if (value.kind === 'literal' && value.text !== null) return value;
      throw new ScriptError(span, `${user} needs this value written out.`);
    case 'scalar':
      return demand(!isNested(type), types.string, 'a single value');
    case 'string':
      return widen(demand(!isNested(type), types.string, 'text'), types.string);
    case 'regex': {
      const pattern = coerce({ value, span }, 'string', user);
      if (pattern.kind !== 'literal') return unary(pattern, types.string, withUnicodeClassesSql);
      return literal(pattern.text && withUnicodeClasses(pattern.text), types.string);
    }
    case 'boolean':
      return demand(type.kind === 'boolean', types.boolean, 'true or false');
    case 'number':
      return demand(isNumeric(type), types.integer, 'a number');
    case 'whole': {
      if (type.kind === 'decimal' && type.scale === 0) return widen(value, types.long);
      const isWhole = (kind: DataType['kind']): boolean => kind === 'integer' || kind === 'long';
      const whole = demand(isWhole(type.kind), types.integer, 'a whole number');
      if (isWhole(whole.type.kind)) return whole;
      throw new ScriptError(span, `${user} needs a whole number, but this has a fraction.`);
    }
    case 'moment':
      return demand(isMoment(type), types.date, 'a date or a timestamp');
    case 'time':
      return demand(type.kind === 'time', types.time, 'a time of day');
    case 'date-pattern': {
      if (value.kind !== 'literal' || value.text === null || type.kind !== 'string') {
        throw new ScriptError(span, `${user} needs its pattern written out, such as 'dd/MM/yyyy'.`);
      }
      const pattern = readDatePattern(value.text);
      if (typeof pattern === 'string') throw new ScriptError(span, pattern);
      return value;
    }
  }
}

/**
 * The one type of some operands, and their values before they are widened to it. Written-out text takes the type of
 * the others where it can be read as that. Other single values that share no type become text if `allowText` agrees.
 */
export function meet(
  operands: readonly Operand[],
  allowText: (operand: Operand, other: DataType) => boolean,
  readAs = literalAs,
): { type: DataType; values: Value[] } {
  const isText = ({ value }: Operand): boolean => value.kind === 'literal' && value.type.kind === 'string';
  const typed = operands.filter((operand) => !isText(operand) && operand.value.type.kind !== 'null');
  const anchor = (typed.find(({ value }) => value.kind !== 'literal' || value.type.kind === 'double') ?? typed[0])
    ?.value.type;
  const read = operands.map(({ value, span }) => ({ value: (anchor && readAs(value, anchor)) ?? value, span }));
  let type: DataType = types.null;
  for (const operand of read) {
    const next = operand.value.type;
    const shared = commonType(type, next);
    if (shared === null && (isNested(type) || isNested(next) || !allowText(operand, type))) {
      const hint = conversionHint(next, type) ?? conversionHint(type, next);
      throw new ScriptError(operand.span, `This is ${aValueOf(next)}, which does not go with ${aValueOf(type)}.`, hint);
    }
    type = shared ?? types.string;
  }
  return { type, values: (type.kind === 'string' ? operands : read).map(({ value }) => value) };
}

export const eitherIsText = ({ value }: Operand, other: DataType): boolean =>
  value.type.kind === 'string' || other.kind === 'string';

/** For the branches of a CASE and the like, where text next to anything makes all of them text. */
export function unifyResults(operands: readonly Operand[]): Value[] {
  const { type, values } = meet(operands, eitherIsText, resultAs);
  return values.map((value) => widen(value, type));
}

/** The type that the elements of some arrays share with some single values, and those values as that type. */
export function unifyElements(
  arrays: readonly Operand[],
  singles: readonly Operand[],
): { type: DataType; values: Value[] } {
  const samples = arrays.map(({ value, span }) => ({ value: call(() => sql`NULL`, [], elementOf(value.type)), span }));
  const values = unifyResults([...samples, ...singles]);
  return { type: values[0]?.type ?? types.null, values: values.slice(samples.length) };
}
