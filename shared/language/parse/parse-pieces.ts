import type {
  ColumnChoice,
  Expression,
  ExpressionOf,
  Name,
  NamedExpression,
  SelectItem,
  SortItem,
  TableSource,
} from '../syntax.ts';
import type { Cursor } from './cursor.ts';
import { parseExpression } from './parse-expression.ts';

export function parseColumn(cursor: Cursor): ExpressionOf<'column'> {
  const from = cursor.offset;
  const first = cursor.name('a column');
  const second = cursor.accept('.') ? cursor.name('a column') : null;
  return { kind: 'column', qualifier: second && first, name: second ?? first, span: cursor.spanFrom(from) };
}

function parseSeveralColumns(cursor: Cursor): Exclude<ColumnChoice, { kind: 'column' }> | null {
  const from = cursor.offset;
  if (cursor.accept('*')) return { kind: 'star', qualifier: null, span: cursor.previous };
  if (cursor.accept('COLUMNS', '(')) {
    const condition = parseExpression(cursor);
    cursor.expect(')');
    return { kind: 'by-property', condition, span: cursor.spanFrom(from) };
  }
  if (!cursor.atName() || cursor.word(1) !== '.' || cursor.word(2) !== '*') return null;
  const qualifier = cursor.name('an alias');
  cursor.accept('.', '*');
  return { kind: 'star', qualifier, span: cursor.spanFrom(from) };
}

export function parseColumnChoices(cursor: Cursor): ColumnChoice[] {
  return cursor.commaSeparated(() => parseSeveralColumns(cursor) ?? parseColumn(cursor));
}

export function parseSelectItem(cursor: Cursor): SelectItem {
  return parseSeveralColumns(cursor) ?? parseNamedExpression(cursor);
}

export function parseNamedExpressions(cursor: Cursor): NamedExpression[] {
  return cursor.commaSeparated(() => parseNamedExpression(cursor));
}

export function parseNamedExpression(cursor: Cursor): NamedExpression {
  const expression = parseExpression(cursor);
  return { kind: 'expression', expression, alias: cursor.accept('AS') ? cursor.name('a name for the column') : null };
}

export function parseExpressions(cursor: Cursor): Expression[] {
  return cursor.commaSeparated(() => parseExpression(cursor));
}

export function parseRow(cursor: Cursor): NamedExpression[] {
  return cursor.bracketed(() => parseNamedExpression(cursor));
}

export function parseMergeKeys(cursor: Cursor): NamedExpression[] {
  cursor.expect('BY');
  return parseNamedExpressions(cursor);
}

/** After the word ORDER. */
export function parseOrder(cursor: Cursor): SortItem[] {
  cursor.expect('BY');
  return cursor.commaSeparated(() => parseSortItem(cursor));
}

function parseSortItem(cursor: Cursor): SortItem {
  const expression = parseExpression(cursor);
  const descending = !cursor.accept('ASC') && cursor.accept('DESC');
  const nullsFirst = !cursor.accept('NULLS', 'LAST') && cursor.accept('NULLS', 'FIRST');
  return { expression, descending, nullsFirst };
}

export function parseSource(cursor: Cursor): TableSource {
  const from = cursor.offset;
  if (cursor.word(1) === '.' || !cursor.accept('METADATA')) {
    const name = parseDottedName(cursor);
    return { kind: 'dataset', name, span: name.span };
  }
  let datasets: Name[] = [];
  if (cursor.accept('(') && !cursor.accept(')')) {
    datasets = cursor.commaSeparated(() => parseDottedName(cursor));
    cursor.expect(')');
  }
  return { kind: 'metadata', datasets, span: cursor.spanFrom(from) };
}

/** In either kind of quotes, or bare with dots: `stock.csv`. */
export function parseDottedName(cursor: Cursor, what = 'the name of a dataset'): Name {
  if (cursor.peek()?.kind === 'string') return cursor.text(what);
  const from = cursor.offset;
  const parts = [cursor.name(what).text];
  while (cursor.accept('.')) parts.push(cursor.name('the rest of the name').text);
  return { text: parts.join('.'), span: cursor.spanFrom(from) };
}
