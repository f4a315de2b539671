import { closestName } from '../../names.ts';
import type { Expression, JoinKind, Recoding, StatementBody, StatementOf } from '../syntax.ts';
import { statementKeywords } from '../tokens.ts';
import type { Cursor } from './cursor.ts';
import { parseArgument, parseExpression } from './parse-expression.ts';
import {
  parseColumn,
  parseColumnChoices,
  parseNamedExpression,
  parseNamedExpressions,
  parseSelectItem,
  parseExpressions,
  parseMergeKeys,
  parseOrder,
  parseRow,
  parseSource,
} from './parse-pieces.ts';
import { parsePivot, parseUnpivot, parseWindow } from './parse-reshaping.ts';

/** By first word, which has been taken when the parser is called. */
const parsers: Readonly<Record<string, (cursor: Cursor) => StatementBody>> = {
  SELECT: (cursor) => ({ kind: 'select', items: cursor.commaSeparated(() => parseSelectItem(cursor)) }),
  FILTER: (cursor) => ({ kind: 'filter', condition: parseExpression(cursor) }),
  USE: (cursor) => ({ kind: 'use', source: parseSource(cursor) }),
  JOIN: (cursor) => ({ kind: 'join', join: 'inner', ...parseJoinedOn(cursor, 'JOIN') }),
  INNER: (cursor) => parseJoin(cursor, 'inner'),
  LEFT: (cursor) => parseJoin(cursor, cursor.accept('SEMI') ? 'semi' : cursor.accept('ANTI') ? 'anti' : 'left'),
  RIGHT: (cursor) => parseJoin(cursor, 'right'),
  FULL: (cursor) => parseJoin(cursor, 'full'),
  OUTER: (cursor) => parseJoin(cursor, 'full'),
  SEMI: (cursor) => parseJoin(cursor, 'semi'),
  ANTI: (cursor) => parseJoin(cursor, 'anti'),
  CROSS: parseCrossJoin,
  LOOKUP: (cursor) => ({ kind: 'lookup', ...parseJoinedOn(cursor, 'LOOKUP') }),
  MATCH: (cursor) => ({
    kind: 'match',
    ...parseJoinedOn(cursor, 'MATCH'),
    closeness: cursor.accept('ORDER') ? parseOrder(cursor) : [],
  }),
  DISTINCT: (cursor) => ({
    kind: 'distinct',
    keys: cursor.accept('BY') ? cursor.commaSeparated(() => parseSelectItem(cursor)) : null,
  }),
  FLATTEN: (cursor) => ({ kind: 'flatten', columns: cursor.commaSeparated(() => parseColumn(cursor)) }),
  UNION: parseUnion,
  ROWS: (cursor) => ({ kind: 'rows', rows: cursor.commaSeparated(() => parseRow(cursor)) }),
  GROUP: parseGroup,
  MERGE: (cursor) => ({ kind: 'merge', keys: parseMergeKeys(cursor) }),
  PIVOT: parsePivot,
  UNPIVOT: parseUnpivot,
  EXPLODE: parseExplode,
  WINDOW: parseWindow,
  ORDER: (cursor) => ({ kind: 'order', keys: parseOrder(cursor) }),
  LIMIT: (cursor) => ({ kind: 'limit', count: parseNumber(cursor, WHOLE, 'a whole number of rows') }),
  SAMPLE: parseSample,
  DROP: (cursor) => ({ kind: 'drop', columns: parseColumnChoices(cursor) }),
  RENAME: parseRename,
  APPLY: parseApply,
  SPLIT: parseSplit,
  FILL: parseFill,
  REPLACE: parseReplace,
  RECODE: (cursor) => ({
    kind: 'recode',
    column: parseColumn(cursor),
    pairs: cursor.bracketed(() => parseRecoding(cursor)),
  }),
  UNLINK: () => ({ kind: 'unlink' }),
  CHECKPOINT: () => ({ kind: 'checkpoint' }),
};

const WHOLE = /^\d{1,15}$/;

export function parseStatementBody(cursor: Cursor): StatementBody {
  const word = cursor.word();
  const parse = parsers[word];
  if (parse !== undefined) {
    cursor.advance();
    return parse(cursor);
  }
  const closest = closestName(word, statementKeywords);
  throw cursor.unexpected('a statement such as SELECT or FILTER', closest && `Did you mean ${closest}?`);
}

type Joined = Pick<StatementOf<'join'>, 'source' | 'alias'>;

function parseJoined(cursor: Cursor, hint: string): Joined {
  cursor.expect('WITH', hint);
  return { source: parseSource(cursor), alias: cursor.accept('AS') ? cursor.name('an alias') : null };
}

function parseJoinedOn(cursor: Cursor, keyword: string): Joined & { condition: Expression } {
  const joined = parseJoined(cursor, `Write ${keyword} WITH "dataset" AS alias ON condition.`);
  if (!cursor.accept('ON')) throw cursor.unexpected(joined.alias ? 'ON' : 'AS or ON');
  return { ...joined, condition: parseExpression(cursor) };
}

function parseJoin(cursor: Cursor, join: JoinKind): StatementBody {
  if (['left', 'right', 'full'].includes(join)) cursor.accept('OUTER');
  cursor.expect('JOIN');
  return { kind: 'join', join, ...parseJoinedOn(cursor, 'JOIN') };
}

function parseCrossJoin(cursor: Cursor): StatementBody {
  cursor.expect('JOIN');
  const joined = parseJoined(cursor, 'Write CROSS JOIN WITH "dataset" AS alias.');
  return {
    kind: 'join',
    join: 'inner',
    ...joined,
    condition: { kind: 'boolean', value: true, span: joined.source.span },
  };
}

function parseUnion(cursor: Cursor): StatementBody {
  for (const word of ['ALL', 'WITH'])
    cursor.expect(word, 'Write UNION ALL WITH "dataset". To remove repeated rows, add DISTINCT;');
  return { kind: 'union', sources: cursor.commaSeparated(() => parseSource(cursor)) };
}

function parseGroup(cursor: Cursor): StatementBody {
  const aggregates = cursor.word() === 'BY' ? [] : parseNamedExpressions(cursor);
  return { kind: 'group', aggregates, keys: cursor.accept('BY') ? parseNamedExpressions(cursor) : [] };
}

function parseExplode(cursor: Cursor): StatementBody {
  const outer = !cursor.accept('INNER') && cursor.accept('OUTER');
  return { kind: 'explode', outer, item: parseNamedExpression(cursor) };
}

function parseNumber(cursor: Cursor, shape: RegExp, what: string): number {
  const token = cursor.peek();
  if (token?.kind !== 'number' || !shape.test(token.text)) throw cursor.unexpected(what);
  cursor.advance();
  return Number(token.text);
}

function parseSample(cursor: Cursor): StatementBody {
  const isPercent = cursor.word(1) === 'PERCENT' || cursor.word(1) === '%';
  const size = isPercent
    ? parseNumber(cursor, /^(100(\.0+)?|\d\d?|\d?\d?\.\d+)$/, 'a percentage from 0 to 100')
    : parseNumber(cursor, WHOLE, 'a whole number of rows, or a number and PERCENT');
  if (isPercent) cursor.advance();
  return {
    kind: 'sample',
    size,
    isPercent,
    seed: cursor.accept('SEED') ? parseNumber(cursor, WHOLE, 'a whole number') : 0,
  };
}

function parseRename(cursor: Cursor): StatementBody {
  const pairs = cursor.commaSeparated(() => {
    const from = parseColumn(cursor);
    if (!cursor.accept('AS')) cursor.expect('TO', 'Write RENAME old TO new.');
    return { from, to: cursor.name('the new name') };
  });
  return { kind: 'rename', pairs };
}

function parseApply(cursor: Cursor): StatementBody {
  const change = parseArgument(cursor);
  cursor.expect('TO', 'Write APPLY trim TO column.');
  return { kind: 'apply', change, columns: parseColumnChoices(cursor) };
}

function parseSplit(cursor: Cursor): StatementBody {
  const hint = "Write SPLIT column ON ',' INTO first, second.";
  const column = parseColumn(cursor);
  cursor.expect('ON', hint);
  const separator = cursor.text('the separator');
  cursor.expect('INTO', hint);
  return { kind: 'split', column, separator, names: cursor.commaSeparated(() => cursor.name('a name for the column')) };
}

function parseFill(cursor: Cursor): StatementBody {
  const columns = parseColumnChoices(cursor);
  if (cursor.accept('WITH')) return { kind: 'fill', columns, value: parseExpression(cursor) };
  const upwards = cursor.accept('UP');
  if (!upwards && !cursor.accept('DOWN')) throw cursor.unexpected('DOWN, UP or WITH');
  return { kind: 'fill-along', columns, upwards, keys: cursor.accept('BY') ? parseExpressions(cursor) : [] };
}

function parseReplace(cursor: Cursor): StatementBody {
  const hint = "Write REPLACE 'old' WITH 'new' IN column.";
  const piece = cursor.text('the text to replace');
  cursor.expect('WITH', hint);
  const replacement = cursor.text('the new text');
  cursor.expect('IN', hint);
  return { kind: 'replace', piece, replacement, columns: parseColumnChoices(cursor) };
}

function parseRecoding(cursor: Cursor): Recoding {
  const value = (): string | null => (cursor.accept('NULL') ? null : cursor.text('a value or null').text);
  const start = cursor.offset;
  const from = value();
  cursor.expect('TO', "Write RECODE column ('old' TO 'new', …).");
  return { from, to: value(), span: cursor.spanFrom(start) };
}
