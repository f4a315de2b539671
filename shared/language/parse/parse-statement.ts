import { closestName } from '../../names.ts';
import { ScriptError } from '../script-error.ts';
import type {
  Expression,
  JoinKind,
  NamedExpression,
  PivotBranch,
  Recoding,
  SortItem,
  StatementBody,
  StatementOf,
} from '../syntax.ts';
import { statementKeywords } from '../tokens.ts';
import type { Cursor } from './cursor.ts';
import { parseArgument, parseExpression } from './parse-expression.ts';
import {
  parseColumn,
  parseColumnChoices,
  parseNamedExpression,
  parseNamedExpressions,
  parseSelectItem,
  parseSortItem,
  parseSource,
} from './parse-pieces.ts';

/** What SQL users type, and what does the same here. */
export const sqlHints: Readonly<Record<string, string>> = {
  FROM: 'There is no FROM: each statement works on the rows of the one before. USE picks a dataset.',
  WHERE: 'To keep some rows, write FILTER as a statement of its own.',
  HAVING: 'To keep some groups, write FILTER after the GROUP statement.',
};

/** By first word, which has been taken when the parser is called. */
const parsers: Readonly<Record<string, (cursor: Cursor) => StatementBody>> = {
  SELECT: (cursor) => ({ kind: 'select', items: cursor.commaSeparated(() => parseSelectItem(cursor)) }),
  FILTER: (cursor) => ({ kind: 'filter', condition: parseExpression(cursor) }),
  USE: (cursor) => ({ kind: 'use', source: parseSource(cursor) }),
  JOIN: (cursor) => ({ kind: 'join', join: 'inner', ...parseMatch(cursor, 'JOIN') }),
  INNER: (cursor) => parseJoin(cursor, 'inner'),
  LEFT: (cursor) => parseJoin(cursor, cursor.accept('SEMI') ? 'semi' : cursor.accept('ANTI') ? 'anti' : 'left'),
  RIGHT: (cursor) => parseJoin(cursor, 'right'),
  FULL: (cursor) => parseJoin(cursor, 'full'),
  OUTER: (cursor) => parseJoin(cursor, 'full'),
  SEMI: (cursor) => parseJoin(cursor, 'semi'),
  ANTI: (cursor) => parseJoin(cursor, 'anti'),
  CROSS: parseCrossJoin,
  LOOKUP: (cursor) => ({ kind: 'lookup', ...parseMatch(cursor, 'LOOKUP') }),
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
  throw cursor.unexpected(
    'a statement such as SELECT or FILTER',
    sqlHints[word] ?? (closest && `Did you mean ${closest}?`),
  );
}

type Joined = Pick<StatementOf<'join'>, 'source' | 'alias'>;

function parseJoined(cursor: Cursor, hint: string): Joined {
  cursor.expect('WITH', hint);
  return { source: parseSource(cursor), alias: cursor.accept('AS') ? cursor.name('an alias') : null };
}

function parseMatch(cursor: Cursor, keyword: string): Joined & { condition: Expression } {
  const joined = parseJoined(cursor, `Write ${keyword} WITH "dataset" AS alias ON condition.`);
  if (!cursor.accept('ON')) throw cursor.unexpected(joined.alias ? 'ON' : 'AS or ON');
  return { ...joined, condition: parseExpression(cursor) };
}

function parseJoin(cursor: Cursor, join: JoinKind): StatementBody {
  if (['left', 'right', 'full'].includes(join)) cursor.accept('OUTER');
  cursor.expect('JOIN');
  return { kind: 'join', join, ...parseMatch(cursor, 'JOIN') };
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
    cursor.expect(word, 'Write UNION ALL WITH "dataset". To remove repeated rows, use GROUP BY.');
  return { kind: 'union', sources: cursor.commaSeparated(() => parseSource(cursor)) };
}

function parseRow(cursor: Cursor): NamedExpression[] {
  return cursor.bracketed(() => parseNamedExpression(cursor));
}

function parseGroup(cursor: Cursor): StatementBody {
  const aggregates = cursor.word() === 'BY' ? [] : parseNamedExpressions(cursor);
  return { kind: 'group', aggregates, keys: cursor.accept('BY') ? parseNamedExpressions(cursor) : [] };
}

function parseMergeKeys(cursor: Cursor): NamedExpression[] {
  cursor.expect('BY');
  return parseNamedExpressions(cursor);
}

function parseExpressions(cursor: Cursor): Expression[] {
  return cursor.commaSeparated(() => parseExpression(cursor));
}

function parsePivot(cursor: Cursor): StatementBody {
  const hint = "Write PIVOT column WHEN 'value' SELECT amount AS name … MERGE BY key.";
  const columns = parseExpressions(cursor);
  const branches: PivotBranch[] = [];
  const addBranch = (values: PivotBranch['values']): void => {
    cursor.expect('SELECT', hint);
    branches.push({ values, outputs: parseNamedExpressions(cursor) });
  };
  cursor.expect('WHEN', hint);
  do {
    const from = cursor.offset;
    const values = parseExpressions(cursor);
    if (values.length !== columns.length)
      throw new ScriptError(cursor.spanFrom(from), 'WHEN needs one value for each column after PIVOT.');
    addBranch(values);
  } while (cursor.accept('WHEN'));
  if (cursor.accept('ELSE')) addBranch(null);
  cursor.expect('MERGE', hint);
  return { kind: 'pivot', columns, branches, keys: parseMergeKeys(cursor) };
}

function parseUnpivot(cursor: Cursor): StatementBody {
  const rows = [parseRow(cursor)];
  while (cursor.accept(',') || cursor.word() === '(') rows.push(parseRow(cursor));
  return { kind: 'unpivot', rows };
}

function parseExplode(cursor: Cursor): StatementBody {
  const outer = !cursor.accept('INNER') && cursor.accept('OUTER');
  return { kind: 'explode', outer, item: parseNamedExpression(cursor) };
}

function parseOrder(cursor: Cursor): SortItem[] {
  cursor.expect('BY');
  return cursor.commaSeparated(() => parseSortItem(cursor));
}

function parseWindow(cursor: Cursor): StatementBody {
  const items = parseNamedExpressions(cursor);
  const keys = cursor.accept('BY') ? parseExpressions(cursor) : [];
  return { kind: 'window', items, keys, order: cursor.accept('ORDER') ? parseOrder(cursor) : [] };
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
