import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { nullIf, sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { asDecimal, commonType, isMoment } from '../../widen.ts';
import { isEmpty } from '../functions/nulls.ts';
import { binary, call, literal, unary, withOperation, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { BinaryOperator, UnaryOperator } from '../syntax.ts';
import { coerce, eitherIsText, meet, widen, type Operand } from './coerce.ts';
import { foldIsNull, foldNot, logicFolds, textFolds } from './folds.ts';
import { resultAs } from './literals.ts';
import { membership } from './membership.ts';
import { areMixedNumbers, comparesAsDoubles, comparisonKey, rounded } from './mixed-numbers.ts';
import { collationKey } from '../../text-order.ts';
import { combineFractions, negateFraction } from './fractions.ts';

const symbols: Readonly<Record<BinaryOperator, Sql>> = {
  OR: sql`OR`,
  AND: sql`AND`,
  '==': sql`=`,
  '!=': sql`<>`,
  '<': sql`<`,
  '<=': sql`<=`,
  '>': sql`>`,
  '>=': sql`>=`,
  LIKE: sql`LIKE`,
  '||': sql`||`,
  '+': sql`+`,
  '-': sql`-`,
  '*': sql`*`,
  '/': sql`/`,
  '%': sql`%`,
};

export function infix(operator: BinaryOperator, left: Value, right: Value, type: DataType): Value {
  const isOrdering = left.type.kind === 'string' && ['<', '<=', '>', '>='].includes(operator);
  const side = (text: Sql): Sql => (isOrdering ? collationKey(text, left.type) : text);
  const value = binary(left, right, type, (a, b) => sql`(${side(a)} ${symbols[operator]} ${side(b)})`);
  const fold = (left.type.kind === 'string' ? textFolds : logicFolds)[operator];
  return withOperation(value, { fold, operator });
}

export function isNull(value: Value): Value {
  return withOperation(
    unary(value, types.boolean, (inner) => sql`(${inner} IS NULL)`),
    { fold: foldIsNull },
  );
}

export function isNotTrue(value: Value): Value {
  return unary(value, types.boolean, (inner) => sql`(${inner} IS NOT TRUE)`);
}

export function anyOf(tests: readonly Value[]): Value {
  if (tests.length === 0) return literal('false', types.boolean);
  return call(
    (args) =>
      sql`(${sqlList(
        args.map((test) => test.sql),
        sql` OR `,
      )})`,
    tests,
    types.boolean,
  );
}

export function checkUnary(operator: UnaryOperator, operand: Operand): Value {
  switch (operator) {
    case 'NOT':
      return withOperation(
        unary(coerce(operand, 'boolean', 'NOT'), types.boolean, (inner) => sql`(NOT ${inner})`),
        { fold: foldNot },
      );
    case '-': {
      const number = coerce(operand, 'number', '"-"');
      if (number.fraction) return negateFraction(number.fraction);
      const value = number.type.kind === 'integer' ? widen(number, types.long) : number;
      return unary(value, value.type, (inner) => sql`(- ${inner})`);
    }
    case 'IS NULL':
      return isNull(operand.value);
    case 'IS EMPTY':
      return unary(operand.value, types.boolean, (inner) => isEmpty({ sql: inner, type: operand.value.type }));
  }
}

export function checkBinary(operator: BinaryOperator, left: Operand, right: Operand): Value {
  const user = /^\w/.test(operator) ? operator : `"${operator}"`;
  switch (operator) {
    case 'AND':
    case 'OR':
      return infix(operator, coerce(left, 'boolean', user), coerce(right, 'boolean', user), types.boolean);
    case 'LIKE':
    case '||':
      return infix(
        operator,
        coerce(left, 'string', user),
        coerce(right, 'string', user),
        operator === '||' ? types.string : types.boolean,
      );
    case '==':
    case '!=':
      return meetForEquality([left, right]).values.reduce((a, b) => compare(operator, a, b));
    case '<':
    case '<=':
    case '>':
    case '>=':
      for (const operand of [left, right]) coerce(operand, 'scalar', user);
      refuseUnreadableMoment([left, right]);
      return meet([left, right], () => false).values.reduce((a, b) => compare(operator, a, b));
    default:
      return arithmetic(operator, left, right);
  }
}

export function checkIn(operands: readonly Operand[]): Value {
  const { type, values } = meetForEquality(operands);
  const [first = literal(null, types.null), ...written] = values;
  const others = first.type.kind === 'double' ? written.map((one) => resultAs(one, first.type) ?? one) : written;
  if (type.kind === 'double' && [first, ...others].some((value) => areMixedNumbers(value.type, type))) {
    return anyOf(others.map((other) => compare('==', first, other)));
  }
  return membership(first, others, type);
}

/** Numbers are compared exactly, whatever their types. Values that share no type are compared as text. */
export function compare(operator: BinaryOperator, left: Value, right: Value): Value {
  const test = (a: Value, b: Value): Value => infix(operator, a, b, types.boolean);
  if (!areMixedNumbers(left.type, right.type)) {
    const type = commonType(left.type, right.type) ?? types.string;
    return test(widen(left, type), widen(right, type));
  }
  if (comparesAsDoubles(left, right)) return test(rounded(left), rounded(right));
  const [a, b] = [resultAs(left, right.type) ?? left, resultAs(right, left.type) ?? right];
  return areMixedNumbers(a.type, b.type)
    ? test(comparisonKey(a, b.type), comparisonKey(b, a.type))
    : compare(operator, a, b);
}

/** Text and another single value are compared as text: an import may have typed one of two like columns. */
function meetForEquality(operands: readonly Operand[]): ReturnType<typeof meet> {
  refuseUnreadableMoment(operands);
  return meet(operands, eitherIsText);
}

/** Refuses `day == '04/05/2025'`, which would be compared as text and be false in every row. */
function refuseUnreadableMoment(operands: readonly Operand[]): void {
  if (!operands.some(({ value }) => isMoment(value.type))) return;
  for (const operand of operands) {
    if (operand.value.kind === 'literal' && operand.value.text !== '')
      coerce(operand, 'moment', 'A comparison with a date');
  }
}

function arithmetic(operator: '+' | '-' | '*' | '/' | '%', leftOperand: Operand, rightOperand: Operand): Value {
  const [left, right] = [leftOperand, rightOperand].map((operand) => {
    const { type } = operand.value;
    if (isMoment(type)) {
      throw new ScriptError(
        operand.span,
        `"${operator}" does not work on dates.`,
        'Use add_days, add_months or days_between.',
      );
    }
    if (operator === '+' && type.kind === 'string' && operand.value.kind === 'column') {
      throw new ScriptError(
        operand.span,
        '"+" needs a number, but this is text.',
        'Join text with ||, or convert it with to_int or to_double.',
      );
    }
    return coerce(operand, 'number', `"${operator}"`);
  }) as [Value, Value];
  const type = arithmeticType(operator, left.type, right.type);
  const fraction = type.kind === 'double' && operator !== '%' ? combineFractions(operator, left, right) : null;
  if (fraction !== null) return fraction;
  // DuckDB computes in its operands' width, and would overflow there.
  const operand = (value: Sql, own: DataType): Sql => {
    const scale = operator === '*' ? asDecimal(own)?.scale : undefined;
    return sql`CAST(${value} AS ${sqlType(type.kind === 'decimal' ? { ...type, scale: scale ?? type.scale } : type)})`;
  };
  const [first, other] = [left, right].map((one) => (type.kind === 'double' ? (resultAs(one, type) ?? one) : one)) as [
    Value,
    Value,
  ];
  return binary(first, other, type, (a, b) => {
    const second = operand(b, right.type);
    const divisor = operator === '/' || operator === '%' ? nullIf(second, 0) : second;
    return sql`CAST(${operand(a, left.type)} ${symbols[operator]} ${divisor} AS ${sqlType(type)})`;
  });
}

function arithmeticType(operator: BinaryOperator, leftType: DataType, rightType: DataType): DataType {
  const [left, right] = [asDecimal(leftType), asDecimal(rightType)];
  if (operator === '/' || left === null || right === null) return types.double;
  if (leftType.kind !== 'decimal' && rightType.kind !== 'decimal') return types.long;
  const scale = operator === '*' ? left.scale + right.scale : Math.max(left.scale, right.scale);
  const wholeDigits = [left.precision - left.scale, right.precision - right.scale] as const;
  const precision = scale + (operator === '*' ? wholeDigits[0] + wholeDigits[1] : Math.max(...wholeDigits) + 1);
  // With this many places, too few digits would be left before the point.
  if (precision > MAX_DECIMAL_DIGITS && scale > MAX_DECIMAL_DIGITS / 2) return types.double;
  return {
    kind: 'decimal',
    precision: Math.min(precision, MAX_DECIMAL_DIGITS),
    scale,
    padded: left.padded && right.padded,
  };
}
