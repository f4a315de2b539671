import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { asDecimal, isMoment } from '../../widen.ts';
import { isEmpty } from '../functions/nulls.ts';
import { binary, call, unary, withOperation, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { BinaryOperator, UnaryOperator } from '../syntax.ts';
import { coerce, unify, widen, type Operand } from './coerce.ts';
import { foldIn, foldIsNull, foldNot, logicFolds, textFolds } from './folds.ts';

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
  const value = binary(left, right, type, (a, b) => sql`(${a} ${symbols[operator]} ${b})`);
  const fold = (left.type.kind === 'string' ? textFolds : logicFolds)[operator];
  return withOperation(value, { fold, isConjunction: operator === 'AND' });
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

export function checkUnary(operator: UnaryOperator, operand: Operand): Value {
  switch (operator) {
    case 'NOT':
      return withOperation(
        unary(coerce(operand, 'boolean', 'NOT'), types.boolean, (inner) => sql`(NOT ${inner})`),
        { fold: foldNot },
      );
    case '-': {
      const number = coerce(operand, 'number', '"-"');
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
      return compare(operator, unifyForEquality([left, right]));
    case '<':
    case '<=':
    case '>':
    case '>=':
      for (const operand of [left, right]) coerce(operand, 'scalar', user);
      refuseUnreadableMoment([left, right]);
      return compare(
        operator,
        unify([left, right], () => false),
      );
    default:
      return arithmetic(operator, left, right);
  }
}

export function checkIn(operands: readonly Operand[]): Value {
  const toSql = (args: readonly { sql: Sql }[]): Sql => {
    const [value = null, ...options] = args.map((argument) => argument.sql);
    return sql`(${value} IN (${sqlList(options)}))`;
  };
  const values = unifyForEquality(operands);
  return withOperation(call(toSql, values, types.boolean), {
    fold: values[0]?.type.kind === 'string' ? foldIn : undefined,
  });
}

function compare(operator: BinaryOperator, values: readonly Value[]): Value {
  return values.reduce((left, right) => infix(operator, left, right, types.boolean));
}

/** Text and another single value are compared as text: an import may have typed one of two like columns. */
function unifyForEquality(operands: readonly Operand[]): Value[] {
  refuseUnreadableMoment(operands);
  return unify(operands, ({ value }, other) => value.type.kind === 'string' || other.kind === 'string');
}

/** `day == '04/05/2025'` would be false in every row. */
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
  // The engine works in its operands' width, and would overflow there.
  const operand = (value: Sql, own: DataType): Sql => {
    const scale = operator === '*' ? asDecimal(own)?.scale : undefined;
    return sql`CAST(${value} AS ${sqlType(type.kind === 'decimal' ? { ...type, scale: scale ?? type.scale } : type)})`;
  };
  return binary(left, right, type, (a, b) => {
    const second = operand(b, right.type);
    const divisor = operator === '/' || operator === '%' ? sql`nullif(${second}, 0)` : second;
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
