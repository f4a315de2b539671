import { closestName } from '../../names.ts';
import type { JoinKind, Name, NamedExpression, SelectItem, SortItem, StatementBody, TableSource } from '../syntax.ts';
import { statementKeywords, unquote } from '../tokens.ts';
import type { Cursor } from './cursor.ts';
import { parseExpression } from './parse-expression.ts';

/** What SQL users type, and what does the same here. */
export const sqlHints: Readonly<Record<string, string>> = {
  FROM: 'There is no FROM: each statement works on the rows of the one before. USE picks a dataset.',
  WHERE: 'To keep some rows, write FILTER as a statement of its own.',
  HAVING: 'To keep some groups, write FILTER after the GROUP statement.',
};

export function parseStatement(cursor: Cursor): StatementBody {
  if (cursor.accept('SELECT')) return { kind: 'select', items: cursor.commaSeparated(() => parseSelectItem(cursor)) };
  if (cursor.accept('FILTER')) return { kind: 'filter', condition: parseExpression(cursor) };
  if (cursor.accept('USE')) return { kind: 'use', source: parseSource(cursor) };
  if (cursor.word() === 'JOIN' || cursor.accept('INNER')) return parseJoin(cursor, 'inner');
  if (cursor.accept('LEFT', 'OUTER') || cursor.accept('LEFT')) return parseJoin(cursor, 'left');
  if (cursor.accept('GROUP')) return parseGroup(cursor);
  if (cursor.accept('ORDER')) {
    cursor.expect('BY');
    return { kind: 'order', keys: cursor.commaSeparated(() => parseSortItem(cursor)) };
  }
  if (cursor.accept('LIMIT')) return { kind: 'limit', count: parseCount(cursor) };
  const closest = closestName(cursor.word(), statementKeywords);
  const hint = sqlHints[cursor.word()] ?? (closest && `Did you mean ${closest}?`);
  throw cursor.unexpected('a statement such as SELECT or FILTER', hint);
}

function parseSelectItem(cursor: Cursor): SelectItem {
  const from = cursor.offset;
  if (cursor.accept('*')) return { kind: 'star', qualifier: null, span: cursor.previous };
  if (!cursor.atName() || cursor.word(1) !== '.' || cursor.word(2) !== '*') return parseNamedExpression(cursor);
  const qualifier = cursor.name('an alias');
  cursor.accept('.', '*');
  return { kind: 'star', qualifier, span: cursor.spanFrom(from) };
}

function parseNamedExpression(cursor: Cursor): NamedExpression {
  const expression = parseExpression(cursor);
  return { kind: 'expression', expression, alias: cursor.accept('AS') ? cursor.name('a name for the column') : null };
}

function parseJoin(cursor: Cursor, join: JoinKind): StatementBody {
  cursor.expect('JOIN');
  cursor.expect('WITH', 'Write JOIN WITH "dataset" AS alias ON condition.');
  const source = parseSource(cursor);
  const alias = cursor.accept('AS') ? cursor.name('an alias') : null;
  if (!cursor.accept('ON')) throw cursor.unexpected(alias ? 'ON' : 'AS or ON');
  return { kind: 'join', join, source, alias, condition: parseExpression(cursor) };
}

function parseGroup(cursor: Cursor): StatementBody {
  const list = (): NamedExpression[] => cursor.commaSeparated(() => parseNamedExpression(cursor));
  const aggregates = cursor.word() === 'BY' ? [] : list();
  return { kind: 'group', aggregates, keys: cursor.accept('BY') ? list() : [] };
}

function parseSortItem(cursor: Cursor): SortItem {
  const expression = parseExpression(cursor);
  const descending = !cursor.accept('ASC') && cursor.accept('DESC');
  const nullsFirst = !cursor.accept('NULLS', 'LAST') && cursor.accept('NULLS', 'FIRST');
  return { expression, descending, nullsFirst };
}

function parseCount(cursor: Cursor): number {
  const token = cursor.peek();
  if (token?.kind !== 'number' || !/^\d{1,15}$/.test(token.text)) throw cursor.unexpected('a whole number of rows');
  cursor.advance();
  return Number(token.text);
}

function parseSource(cursor: Cursor): TableSource {
  const from = cursor.offset;
  if (cursor.word(1) === '.' || !cursor.accept('METADATA')) {
    const name = parseDatasetName(cursor);
    return { kind: 'dataset', name, span: name.span };
  }
  let datasets: Name[] = [];
  if (cursor.accept('(') && !cursor.accept(')')) {
    datasets = cursor.commaSeparated(() => parseDatasetName(cursor));
    cursor.expect(')');
  }
  return { kind: 'metadata', datasets, span: cursor.spanFrom(from) };
}

/** In either kind of quotes, or bare with dots: `stock.csv`. */
function parseDatasetName(cursor: Cursor): Name {
  const token = cursor.peek();
  if (token?.kind === 'string') {
    cursor.advance();
    return { text: unquote(token.text), span: cursor.previous };
  }
  const from = cursor.offset;
  const parts = [cursor.name('the name of a dataset').text];
  while (cursor.accept('.')) parts.push(cursor.name('the rest of the name').text);
  return { text: parts.join('.'), span: cursor.spanFrom(from) };
}
