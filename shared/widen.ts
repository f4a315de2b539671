import {
  FAST_DECIMAL_DIGITS,
  isNumeric,
  MAX_DECIMAL_DIGITS,
  sameType,
  types,
  type DataType,
  type DecimalType,
} from './data-type.ts';

/** Any decimal of this many digits survives a trip through a double. */
export const DOUBLE_DIGITS = 15;

/** An exact numeric type as the decimal that holds all its values. */
export function asDecimal(type: DataType): DecimalType | null {
  if (type.kind === 'decimal') return type;
  if (type.kind !== 'integer' && type.kind !== 'long') return null;
  return { kind: 'decimal', precision: type.kind === 'integer' ? 10 : 19, scale: 0, padded: true };
}

/** The type that holds every value of both, or null when only text can. */
export function losslessType(a: DataType, b: DataType): DataType | null {
  if (b.kind === 'null' || sameType(a, b)) return a;
  if (a.kind === 'null') return b;
  if (isNumeric(a) && isNumeric(b)) return losslessNumber(a, b);
  if (a.kind === 'array' && b.kind === 'array') {
    return { kind: 'array', element: losslessType(a.element, b.element) ?? types.string };
  }
  if (a.kind === 'date' && sameType(b, types.timestamp)) return b;
  if (b.kind === 'date' && sameType(a, types.timestamp)) return a;
  return null;
}

/** The type of values from several sources: widened without loss, else text. */
export function unionType(all: readonly DataType[]): DataType {
  const widest = all.reduce((a, b) => losslessType(a, b) ?? types.string, types.null);
  return widest.kind === 'null' ? types.string : widest;
}

/**
 * Like `unionType`, but a double and a short decimal give a double, as within one file. That can lose digits, so the
 * caller must check the values.
 */
export function checkedUnionType(all: readonly DataType[]): DataType {
  if (!all.some(({ kind }) => kind === 'double')) return unionType(all);
  const isFraction = (type: DataType): boolean =>
    type.kind === 'decimal' && type.scale > 0 && type.precision <= FAST_DECIMAL_DIGITS;
  return unionType([types.double, ...all.filter((type) => !isFraction(type))]);
}

/** The type in which a script mixes two values. Where it is a double that may round, the values must be checked. */
export function commonType(a: DataType, b: DataType): DataType | null {
  const lossless = losslessType(a, b);
  if (lossless !== null) return lossless;
  if (isNumeric(a) && isNumeric(b)) return types.double;
  if (!isMoment(a) || !isMoment(b)) return null;
  return [a, b].some((type) => type.kind === 'timestamp' && type.instant) ? types.instant : types.timestamp;
}

export function isMoment({ kind }: DataType): boolean {
  return kind === 'date' || kind === 'timestamp';
}

function losslessNumber(a: DataType, b: DataType): DataType | null {
  const [left, right] = [asDecimal(a), asDecimal(b)];
  if (left === null || right === null) return ((left ?? right)?.precision ?? 0) <= DOUBLE_DIGITS ? types.double : null;
  if (a.kind !== 'decimal' && b.kind !== 'decimal') return types.long;
  const scale = Math.max(left.scale, right.scale);
  const precision = Math.max(left.precision - left.scale, right.precision - right.scale) + scale;
  const padded = left.padded && right.padded && left.scale === right.scale;
  return precision <= MAX_DECIMAL_DIGITS ? { kind: 'decimal', precision, scale, padded } : null;
}
