import { isNumeric, MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { isMoment } from '../../widen.ts';
import { literal, type Value } from '../plan.ts';

/** `7` is an integer, `7L` a long, `7.0` a decimal and `7e0` a double. Null when it is too large for any type. */
export function numberLiteral(text: string): Value | null {
  const double = Number.isFinite(Number(text)) ? literal(text, types.double) : null;
  if (/[eE]/.test(text)) return double;
  if (text.includes('.')) return exactDecimal(text) ?? double;
  const whole = BigInt(text.replace(/[lL]$/, ''));
  if (!/[lL]$/.test(text) && BigInt.asIntN(32, whole) === whole) return literal(String(whole), types.integer);
  return BigInt.asIntN(64, whole) === whole ? literal(String(whole), types.long) : exactDecimal(String(whole));
}

function exactDecimal(text: string): Value | null {
  const [whole = '', fraction = ''] = text.replace('-', '').split('.');
  const precision = whole.length + fraction.length;
  if (precision > MAX_DECIMAL_DIGITS) return null;
  return literal(text, { kind: 'decimal', precision, scale: fraction.length, padded: true });
}

const TIME = '(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?';
const timeShape = new RegExp(`^${TIME}$`);
const momentShape = new RegExp(`^(\\d{4}-\\d\\d-\\d\\d)(?:[T ](${TIME})(Z?))?$`);

/**
 * A written-out value that will stand among those of a column of the type `like`, read so that neither loses a digit.
 * Null when it is best left as it is.
 */
export function resultAs(value: Value, like: DataType): Value | null {
  if (value.kind !== 'literal' || value.text === null) return null;
  if (value.type.kind === 'string' && isNumeric(like) && /^\s*-?0\d/.test(value.text)) return null;
  const read = literalAs(value, like) ?? value;
  if (like.kind === 'double' && read.kind === 'literal' && read.type.kind === 'decimal' && read.type.scale > 0)
    return literal(read.text, like);
  const isExact = like.kind === 'decimal' || like.kind === 'long';
  const text = read.kind === 'literal' && isNumeric(read.type) ? (read.text ?? '') : '';
  const [, whole = '', fraction = ''] = /^-?(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (!isExact || whole === '') return read;
  if (like.kind === 'decimal' && whole.length <= like.precision - like.scale && fraction.length <= like.scale)
    return literal(text, like);
  return read;
}

/** Written-out text read as a value of the same family as `like`, or null when it is not one. */
export function literalAs(value: Value, like: DataType): Value | null {
  if (value.kind !== 'literal' || value.type.kind !== 'string' || value.text === null) return null;
  const text = value.text.trim();
  if (isNumeric(like)) {
    if (!/^-?(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?$/.test(text)) return null;
    return numberLiteral(like.kind === 'double' && /^[^eE]*\.\d+$/.test(text) ? `${text}e0` : text);
  }
  if (like.kind === 'boolean') return /^(true|false)$/i.test(text) ? literal(text.toLowerCase(), like) : null;
  if (like.kind === 'time') return timeShape.test(text) ? literal(text, like) : null;
  if (!isMoment(like)) return null;
  const [, day, time, zone] = momentShape.exec(text) ?? [];
  // JavaScript rolls 30 February over into March.
  if (day === undefined || new Date(day).toJSON()?.slice(0, 10) !== day) return null;
  if (time === undefined) return literal(day, types.date);
  return literal(`${day} ${time}`, like.kind === 'timestamp' ? like : zone ? types.instant : types.timestamp);
}
