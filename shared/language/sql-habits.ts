import type { Span } from '../errors.ts';
import { tokenize, type Token } from './tokens.ts';

// What people who know SQL type, and the same in this language. A statement that cannot be parsed has no syntax tree,
// so this works on its tokens.

export type SqlHabit = Readonly<{ hint: string; span: Span; insert: string }>;

/** A token, with how many brackets are open around it. */
type Placed = Token & Readonly<{ word: string; depth: number }>;
type Tokens = readonly Placed[];

export const sqlHints: Readonly<Record<string, string>> = {
  FROM: 'There is no FROM: each statement works on the rows of the one before. USE picks a dataset.',
  WHERE: 'To keep some rows, write FILTER as a statement of its own.',
  HAVING: 'To keep some groups, write FILTER after the GROUP statement.',
};

const conversions: readonly (readonly [RegExp, string])[] = [
  [/^(INT|INTEGER|SMALLINT|TINYINT)$/, 'to_int'],
  [/^(BIGINT|LONG)$/, 'to_long'],
  [/^(DOUBLE|FLOAT|REAL)$/, 'to_double'],
  [/^(DECIMAL|NUMERIC|NUMBER|MONEY)$/, 'to_decimal'],
  [/^(N?VARCHAR|N?CHAR|TEXT|STRING)$/, 'to_string'],
  [/^(BOOL|BOOLEAN)$/, 'to_boolean'],
  [/^DATE$/, 'to_date'],
  [/^TIME$/, 'to_time'],
  [/^(TIMESTAMP|DATETIME)$/, 'to_timestamp'],
];

/** The first habit in the statement that has an error at `offset`. The others show once it is mended. */
export function findSqlHabit(
  script: string,
  offset: number,
  { from, to }: Span = { from: 0, to: script.length },
): SqlHabit | null {
  const all = tokenize(script.slice(from, to)).filter(({ kind }) => kind !== 'comment');
  const isBoundary = ({ kind, text }: Token): boolean => kind === 'symbol' && ';{}'.includes(text);
  const end = all.findIndex((token) => isBoundary(token) && token.from + from >= offset);
  let depth = 0;
  const tokens = all
    .slice(all.findLastIndex((token) => isBoundary(token) && token.from + from < offset) + 1, end < 0 ? undefined : end)
    .map((token): Placed => {
      const word = token.kind === 'word' || token.kind === 'symbol' ? token.text.toUpperCase() : '';
      if (word === ')') depth -= 1;
      return { ...token, from: token.from + from, to: token.to + from, word, depth: word === '(' ? depth++ : depth };
    });
  const statement = tokens[1]?.word === ':' ? tokens.slice(2) : tokens;
  return castHabit(statement) ?? countHabit(statement) ?? queryHabit(statement) ?? windowHabit(statement);
}

/** The tokens with the gaps that they had, each as one space. */
function textOf(tokens: Tokens): string {
  return tokens
    .map((token, index) => (token.from > (tokens[index - 1]?.to ?? Infinity) ? ' ' : '') + token.text)
    .join('');
}

function replacing(tokens: Tokens, insert: string, hint: string): SqlHabit {
  return { hint, span: { from: tokens[0]?.from ?? 0, to: tokens.at(-1)?.to ?? 0 }, insert };
}

/** What stands between the bracket at `open` and its partner. */
function inside(tokens: Tokens, open: number): Tokens {
  const close = tokens.findIndex(({ depth }, index) => index > open && depth === tokens[open]?.depth);
  return tokens[open]?.word === '(' && close > 0 ? tokens.slice(open + 1, close) : [];
}

function listItems(tokens: Tokens): Tokens[] {
  const items: Placed[][] = [[]];
  for (const token of tokens) {
    if (token.word === ',' && token.depth === 0) items.push([]);
    else items.at(-1)?.push(token);
  }
  return items.filter((item) => item.length > 0);
}

function splitAlias(item: Tokens): Readonly<{ value: string; name: string }> {
  if (item.at(-2)?.word !== 'AS') return { value: textOf(item), name: textOf(item) };
  return { value: textOf(item.slice(0, -2)), name: textOf(item.slice(-1)) };
}

function castHabit(tokens: Tokens): SqlHabit | null {
  const start = tokens.findIndex(({ word }, index) => /^(TRY_)?CAST$/.test(word) && tokens[index + 1]?.word === '(');
  const inner = start < 0 ? [] : inside(tokens, start + 1);
  const as = inner.findLastIndex(({ word }) => word === 'AS');
  const [, name] = conversions.find(([pattern]) => as > 0 && pattern.test(inner[as + 1]?.word ?? '')) ?? [];
  if (name === undefined) return null;
  const places = name === 'to_decimal' && inner[as + 4]?.word === ',' ? `, ${inner[as + 5]?.text}` : '';
  const insert = `${name}(${textOf(inner.slice(0, as))}${places})`;
  return replacing(tokens.slice(start, start + inner.length + 3), insert, `There is no CAST. Write ${insert}.`);
}

function countHabit(tokens: Tokens): SqlHabit | null {
  const start = tokens.findIndex(({ word }, index) => word === 'COUNT' && tokens[index + 2]?.word === 'DISTINCT');
  const inner = start < 0 ? [] : inside(tokens, start + 1);
  if (inner.length < 2) return null;
  const insert = `count_distinct(${textOf(inner.slice(1))})`;
  return replacing(tokens.slice(start, start + inner.length + 3), insert, `Write ${insert}.`);
}

function windowHabit(tokens: Tokens): SqlHabit | null {
  const items = tokens[0]?.word === 'SELECT' ? listItems(tokens.slice(1)) : [];
  const windows: string[] = [];
  const kept = items.flatMap((item) => {
    const over = item.findIndex(({ word }, index) => word === 'OVER' && item[index + 1]?.word === '(');
    if (over < 1) return textOf(item);
    const open = item.findLastIndex(({ depth }, index) => index < over - 1 && depth === item[over]?.depth);
    const clause = inside(item, over + 1);
    const [before, after] = [item.slice(0, Math.max(0, open - 1)), item.slice(over + clause.length + 3)];
    const isWhole = before.length === 0 && (after.length === 0 || after[0]?.word === 'AS');
    const name = isWhole && after.length > 0 ? textOf(after.slice(1)) : `window_${windows.length + 1}`;
    const rest = textOf(clause[0]?.word === 'PARTITION' ? clause.slice(1) : clause);
    windows.push(`WINDOW ${textOf(item.slice(before.length, over))} AS ${name} ${rest}`.trim());
    if (!isWhole) return `${textOf(before)} ${name} ${textOf(after)}`.trim();
    return items.some((other) => textOf(other) === '*') ? [] : name;
  });
  if (windows.length === 0) return null;
  const select = kept.join() === '*' ? [] : [`SELECT ${kept.join(', ')}`];
  return replacing(
    tokens,
    [...windows, ...select].join(';\n'),
    `There is no OVER. Write ${windows[0]}; as a statement of its own.`,
  );
}

const CLAUSES = ['FROM', 'WHERE', 'GROUP', 'HAVING', 'ORDER', 'LIMIT'];
const JOIN_WORDS = ['INNER', 'LEFT', 'RIGHT', 'FULL', 'OUTER', 'CROSS', 'JOIN'];

/** A query's clauses by their first word, without it. A table's alias is taken off the names that it qualifies. */
function clausesOf(tokens: Tokens): Map<string, Tokens> {
  const from = tokens.findIndex(({ word, depth }) => word === 'FROM' && depth === 0);
  const table = from < 0 ? [] : [tokens[from + 1], tokens[from + (tokens[from + 2]?.word === 'AS' ? 3 : 2)]];
  const isQualifier = (index: number): boolean =>
    index !== from + 1 && tokens[index + 1]?.word === '.' && table.some((name) => name?.text === tokens[index]?.text);
  const clauses = new Map<string, Placed[]>();
  let clause: Placed[] = [];
  tokens.forEach((token, index) => {
    const starts = index === 0 || (token.depth === 0 && CLAUSES.includes(token.word));
    if (starts) clauses.set(token.word, (clause = []));
    else if (!isQualifier(index) && !isQualifier(index - 1) && (token.word !== 'BY' || clause.length > 0))
      clause.push(token);
  });
  return clauses;
}

function sourceStatements(from: Tokens): string[] {
  const tables: Placed[][] = [[]];
  from.forEach((token, index) => {
    const isJoin = JOIN_WORDS.includes(token.word) && token.depth === 0 && from[index + 1]?.word !== '(';
    if (isJoin && !JOIN_WORDS.includes(from[index - 1]?.word ?? '')) tables.push([]);
    tables.at(-1)?.push(token);
  });
  const [first = [], ...joins] = tables;
  const name = textOf(first).replace(/^((?:"[^"]*"|'[^']*'|\S)+).*/, '$1');
  const joined = joins.map((join) =>
    textOf(join).replace(
      /JOIN ("[^"]*"|\S+)(?: AS)?( (?!ON\b)\w+)?/i,
      (_, table: string, alias?: string) => `JOIN WITH ${table}${alias ? ` AS${alias}` : ''}`,
    ),
  );
  return name === '' ? [] : [`USE ${name}`, ...joined];
}

/** GROUP gives the keys first, so a SELECT follows if the query lists its columns otherwise. */
function groupStatements(items: readonly Tokens[], by: Tokens, having: Tokens): string[] {
  const listed = items.map((item) => ({ ...splitAlias(item), text: textOf(item) }));
  const keys = listItems(by).map((key) => {
    const text = textOf(key);
    const own = listed.find(({ value, name }, index) => [value, name, String(index + 1)].includes(text));
    return own ?? { value: text, name: text, text };
  });
  const aggregates = listed.filter((item) => !keys.includes(item));
  const spelt = ({ name }: { name: string }): string =>
    /^("[^]*"|[\p{L}\p{N}_]+)$/u.test(name) ? name : JSON.stringify(name);
  const condition = aggregates.reduce((text, item) => text.replaceAll(item.value, spelt(item)), textOf(having));
  // A condition on an aggregate that is not listed is worked out with the others.
  const isOwn = condition.replace(/"[^"]*"|'[^']*'/g, '').match(/\w\(/) !== null;
  const outputs = [...aggregates.map(({ text }) => text), ...(isOwn ? [`${condition} AS is_kept`] : [])].join(', ');
  const isInOrder = !isOwn && [...keys, ...aggregates].every((item, index) => item === listed[index]);
  return [
    ['GROUP', outputs, keys.length > 0 ? `BY ${keys.map(({ text }) => text).join(', ')}` : '']
      .filter(Boolean)
      .join(' '),
    ...(condition === '' ? [] : [`FILTER ${isOwn ? 'is_kept' : condition}`]),
    ...(isInOrder ? [] : [`SELECT ${listed.map(spelt).join(', ')}`]),
  ];
}

function queryHabit(tokens: Tokens): SqlHabit | null {
  const [first, second] = tokens;
  if (first?.word === 'WHERE' || first?.word === 'HAVING')
    return replacing([first], 'FILTER', sqlHints[first.word] ?? '');
  if (first?.word === 'FROM') return replacing([first], 'USE', sqlHints.FROM ?? '');
  if (first?.word !== 'SELECT') return null;
  const isDistinct = second?.word === 'DISTINCT';
  const clauses = clausesOf(isDistinct ? tokens.toSpliced(1, 1) : tokens);
  if (!isDistinct && !clauses.has('FROM') && !clauses.has('WHERE')) return null;

  const clause = (word: string): Tokens => clauses.get(word) ?? [];
  const statement = (keyword: string, word: string): string[] =>
    clauses.has(word) ? [`${keyword} ${textOf(clause(word))}`] : [];
  const items = listItems(clause('SELECT'));
  const list = textOf(clause('SELECT'));
  const groups = clauses.has('GROUP') || (/\b(count|sum|avg|min|max)\(/i.test(list) && !/\bover\b/i.test(list));
  const outputs = items.map(splitAlias);
  const order = listItems(clause('ORDER')).map((item) => {
    const end = item.findIndex(({ word }) => ['ASC', 'DESC', 'NULLS'].includes(word));
    const [key, direction] = end < 0 ? [textOf(item), ''] : [textOf(item.slice(0, end)), ` ${textOf(item.slice(end))}`];
    const output = outputs.find(({ value, name }, index) => [value, name, String(index + 1)].includes(key));
    const name = output && (output.name.includes('(') ? JSON.stringify(output.name) : output.name);
    return { before: (output?.value ?? key) + direction, after: name && name + direction };
  });
  // A sort by a column that the query does not keep must come before the SELECT.
  const sortsFirst = !groups && list !== '*' && order.some(({ after }) => after === undefined);
  const keys = order.map(({ before, after }) => (sortsFirst ? before : (after ?? before)));
  const sort = keys.length === 0 ? [] : [`ORDER BY ${keys.join(', ')}`];
  const statements = [
    ...sourceStatements(clause('FROM')),
    ...statement('FILTER', 'WHERE'),
    ...(sortsFirst ? sort : []),
    ...(groups ? groupStatements(items, clause('GROUP'), clause('HAVING')) : list === '*' ? [] : [`SELECT ${list}`]),
    ...(isDistinct ? ['DISTINCT'] : []),
    ...(sortsFirst ? [] : sort),
    ...statement('LIMIT', 'LIMIT'),
  ];
  const hint = isDistinct
    ? 'Write DISTINCT; as a statement of its own, after the SELECT.'
    : sqlHints[clauses.has('FROM') ? 'FROM' : 'WHERE'];
  return replacing(tokens, statements.join(';\n'), hint ?? '');
}
