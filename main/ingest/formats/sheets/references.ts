/** Rows count from 1 and columns from 0. Both ends belong to it. */
export type Range = Readonly<{ top: number; bottom: number; left: number; right: number }>;

const AGGREGATE =
  /^(?:of:)?=?\+?(?:ROUND\()?(SUBTOTAL\(\d+[,;]|SUM\(|AVERAGE\()\s*\$?([A-Z]+)\$?(\d+):\$?([A-Z]+)\$?(\d+)\)(?:[,;]\d\))?$/;

const ADDITION = /^(?:of:)?=?\+?(?:[A-Z]+\d+(?:\+[A-Z]+\d+)+|SUM\([A-Z]+\d+(?:[,;][A-Z]+\d+)+\))$/;

/** 27 for AB7. */
export function columnIndex(reference: string): number {
  let number = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) number = number * 26 + (reference.charCodeAt(at) & 31);
  return number - 1;
}

export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** From a reference such as A2:C9. */
export function rangeOf(reference: string): Range {
  const [first = '', last = first] = reference.split(':');
  const rowOf = (cell: string): number => Number(cell.replace(/\D/g, ''));
  return { top: rowOf(first), bottom: rowOf(last), left: columnIndex(first), right: columnIndex(last) };
}

/** Whether a formula adds up the cells just above it. A running total adds up another column. */
export function totalsOwnColumn(formula: string, column: number, row: number): 'subtotal' | 'sum' | undefined {
  if (ADDITION.test(formula)) {
    const terms = (formula.match(/[A-Z]+\d+/g) ?? []).map(rangeOf);
    const isAbove = terms.every(({ left, top }) => left === column && top < row);
    return isAbove && terms.some(({ top }) => top === row - 1) ? 'sum' : undefined;
  }
  const [, name, first = '', , last, bottom] = AGGREGATE.exec(formula) ?? [];
  const distance = row - Number(bottom);
  if (name === undefined || first !== last || columnIndex(first) !== column || distance < 1 || distance > 3)
    return undefined;
  return name.startsWith('SUBTOTAL') ? 'subtotal' : 'sum';
}
