import { columnNameOf, type Operand, type SortKey } from './terms.ts';

// Line breaks for statements, and phrases for titles.

const LINE_WIDTH = 72;
const MAX_LISTED = 4;

/** A keyword and its items, on one line if they fit. Without items there is no clause. */
export function clause(keyword: string, items: readonly string[], operator?: 'AND' | 'OR'): string {
  if (items.length === 0) return '';
  const line = `${keyword} ${items.join(operator ? ` ${operator} ` : ', ')}`;
  if (line.length <= LINE_WIDTH || items.length === 1) return line;
  return operator ? `${keyword} ${items.join(`\n  ${operator} `)}` : `${keyword}\n  ${items.join(',\n  ')}`;
}

/** On one line if they fit, or else each on its own. */
export function clauses(...parts: readonly string[]): string {
  const present = parts.filter((part) => part !== '');
  return present.join(present.join(' ').length <= LINE_WIDTH ? ' ' : '\n  ');
}

export function sayTerm(term: string): string {
  return term === '*' ? 'all columns' : (columnNameOf(term) ?? term.replace(/\s+/g, ' '));
}

export function sayText(text: string): string {
  return `“${text}”`;
}

export function sayOperand({ kind, text }: Operand): string {
  if (kind === 'term') return sayTerm(text);
  return kind === 'number' || /^\d{4}-\d\d-\d\d/.test(text) ? text : sayText(text);
}

export function sayList(items: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  const shown =
    items.length > MAX_LISTED ? [...items.slice(0, MAX_LISTED - 1), `${items.length - MAX_LISTED + 1} more`] : items;
  return shown.length < 2 ? shown.join() : `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}`;
}

export function sayTerms(terms: readonly string[]): string {
  return sayList(terms.map(sayTerm));
}

/** Empty without keys. */
export function sayGroups(keys: readonly string[]): string {
  return keys.length === 0 ? '' : ` for each ${sayTerms(keys)}`;
}

export function sayOrder(keys: readonly SortKey[]): string {
  return keys.map(({ term, descending }) => `${sayTerm(term)}${descending ? ' (descending)' : ''}`).join(', then ');
}
