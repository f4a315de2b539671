/** A pattern in Java's letters, as the engine's format and as a regular expression that fitting text must match. */
export type DatePattern = Readonly<{ parseFormat: string; printFormat: string; shape: string; hasZone: boolean }>;

type Field = readonly [printFormat: string, shape: string, parseFormat?: string];

const ONE_OR_TWO = '\\d{1,2}';
const ZONE = '(?:Z|[+-]\\d\\d(?::?\\d\\d)?)';

const fields: Readonly<Record<string, Field>> = {
  yyyy: ['%Y', '\\d{4}'],
  yy: ['%y', '\\d\\d'],
  M: ['%-m', ONE_OR_TWO],
  MM: ['%m', ONE_OR_TWO],
  MMM: ['%b', '[A-Za-z]{3}'],
  MMMM: ['%B', '[A-Za-z]+'],
  d: ['%-d', ONE_OR_TWO],
  dd: ['%d', ONE_OR_TWO],
  EEE: ['%a', '[A-Za-z]{3}'],
  EEEE: ['%A', '[A-Za-z]+'],
  H: ['%-H', ONE_OR_TWO],
  HH: ['%H', ONE_OR_TWO],
  h: ['%-I', ONE_OR_TWO],
  hh: ['%I', ONE_OR_TWO],
  m: ['%-M', ONE_OR_TWO],
  mm: ['%M', '\\d\\d'],
  s: ['%-S', ONE_OR_TWO],
  ss: ['%S', '\\d\\d'],
  SSS: ['%g', '\\d{3}'],
  SSSSSS: ['%f', '\\d{6}'],
  a: ['%p', '[AaPp][Mm]'],
  // Timestamps are printed in UTC.
  Z: ['+0000', ZONE, '%z'],
  X: ['Z', ZONE, '%z'],
  XXX: ['Z', ZONE, '%z'],
};

/** The pattern, or what is wrong with it. */
export function readDatePattern(pattern: string): DatePattern | string {
  const result = { parseFormat: '', printFormat: '', shape: '', hasZone: false };
  const letters: string[] = [];
  for (const [piece] of pattern.matchAll(/([A-Za-z])\1*|'(?:[^']|'')*'|[^]/g)) {
    if (piece === "'") return 'The pattern has a quote that is never closed.';
    const field = /^[A-Za-z]/.test(piece) ? fields[piece] : literalField(piece);
    if (field === undefined)
      return `"${piece}" is not a part of a date. The parts are ${Object.keys(fields).join(', ')}.`;
    const [printFormat, shape, parseFormat = printFormat] = field;
    // With nothing between two numbers, only their full width says where one ends.
    const isPacked =
      /^[MdHh]{2}$/.test(piece) && new RegExp(`[yMdHhms]${piece}(?![MdHh])|${piece}[yMdHhms]`).test(pattern);
    result.parseFormat += parseFormat;
    result.printFormat += printFormat;
    result.shape += isPacked ? '\\d\\d' : shape;
    result.hasZone ||= shape === ZONE;
    letters.push(piece.charAt(0));
  }
  const has = (letter: string): boolean => letters.includes(letter);
  if (has('m') && !has('M') && (has('d') || has('y')) && !has('H') && !has('h')) {
    return '"mm" means minutes. Write "MM" for the month.';
  }
  return result.shape === '' ? 'The pattern is empty.' : result;
}

function literalField(piece: string): Field {
  const text = piece === "''" ? "'" : piece.startsWith("'") ? piece.slice(1, -1).replaceAll("''", "'") : piece;
  return [text.replaceAll('%', '%%'), text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')];
}

/** For SQL, where the checker has already accepted the pattern. */
export function checkedDatePattern(pattern: string | undefined): DatePattern {
  const read = readDatePattern(pattern ?? '');
  if (typeof read === 'string') throw new Error(read);
  return read;
}
