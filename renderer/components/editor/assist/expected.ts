import { keywords, unquote, type Token } from '#shared/language/tokens.ts';
import { dottedPath, isJoin, nameOf, openBrackets, statementSoFar, wordOf } from './statement-place.ts';

/** What can stand at the cursor. */
export type Expected = Readonly<
  | { kind: 'nothing' | 'statement' | 'dataset' | 'function' | 'property-key' }
  /** Without a key, those of every key. */
  | { kind: 'property-value'; key?: string }
  | { kind: 'column-value'; column: string }
  | { kind: 'keyword'; words: readonly string[] }
  /** `several` allows COLUMNS(…). */
  | { kind: 'column'; qualifier?: string; several?: boolean }
  | { kind: 'expression'; aggregates: 'none' | 'group' | 'window'; several: boolean }
>;

const operators = ['AND', 'OR', 'IS NULL', 'IS NOT NULL', 'IS EMPTY', 'IS NOT EMPTY', 'IN', 'BETWEEN', 'LIKE', 'NOT'];
const sorting = ['ASC', 'DESC', 'NULLS FIRST', 'NULLS LAST'];

/** By a statement's first word: those that can follow a name or value in it. */
const continuations: Readonly<Record<string, readonly string[]>> = {
  SELECT: ['AS'],
  GROUP: ['AS', 'BY'],
  WINDOW: ['AS', 'BY', 'ORDER BY', ...sorting, 'ROWS', 'RANGE'],
  MATCH: ['ORDER BY', ...sorting],
  ORDER: sorting,
  PIVOT: ['FOR', 'BY', 'AS', 'WHEN', 'SELECT', 'ELSE SELECT', 'MERGE BY'],
  UNPIVOT: ['INTO', 'EXCEPT', 'AS'],
  ROWS: ['AS'],
  EXPLODE: ['AS'],
  MERGE: ['AS'],
  SAMPLE: ['PERCENT', 'SEED'],
  RENAME: ['TO'],
  APPLY: ['TO'],
  RECODE: ['TO'],
  SPLIT: ['ON', 'INTO'],
  FILL: ['DOWN', 'UP', 'WITH', 'BY'],
  REPLACE: ['WITH', 'IN'],
};

/** A statement's opening words, and what must come next. */
const openings: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^(LEFT|RIGHT|FULL|CROSS|SEMI|ANTI|INNER|OUTER)( OUTER| SEMI| ANTI)?$/, ['JOIN WITH']],
  [/^(\w+ ){0,2}JOIN$|^LOOKUP$|^MATCH$|^UNION ALL$/, ['WITH']],
  [/^UNION$/, ['ALL WITH']],
  [/^(ORDER|MERGE|DISTINCT)$/, ['BY']],
];

const valueWords = new Set([
  'NULL',
  'TRUE',
  'FALSE',
  'END',
  'EMPTY',
  'ASC',
  'DESC',
  'FIRST',
  'LAST',
  'DOWN',
  'UP',
  ')',
]);

export function expectedAt(before: readonly Token[], inString: boolean): Expected {
  const statement = statementSoFar(before);
  const words = statement.map(wordOf);
  const [first = ''] = words;
  const last = words.at(-1);
  const brackets = openBrackets(before);
  const inColumns = brackets.some(({ name }) => name === 'columns');

  if (inString) return expectedText(statement, brackets[0]?.name, inColumns);
  if (last === undefined) return { kind: 'statement' };
  const opening = openings.find(([pattern]) => pattern.test(words.join(' ')));
  if (opening) return { kind: 'keyword', words: opening[1] };
  if (last === '.') return { kind: 'column', qualifier: dottedPath(statement.slice(0, -1)) };
  if (last === 'IS') return { kind: 'keyword', words: ['NULL', 'NOT NULL', 'EMPTY', 'NOT EMPTY'] };
  if (last === 'NOT' && words.at(-2) === 'IS') return { kind: 'keyword', words: ['NULL', 'EMPTY'] };
  if (last === 'AS' || words.lastIndexOf('LAMBDA') > words.lastIndexOf(':')) return { kind: 'nothing' };

  const frame = first === 'WINDOW' ? frameWords(statement) : null;
  if (frame) return { kind: 'keyword', words: frame };

  const choosesDataset = first === 'USE' || first === 'UNION' || (isJoin(statement) && !words.includes('ON'));
  const slot = choosesDataset ? ({ kind: 'dataset' } as const) : slotOf(words);
  if (endsValue(statement)) {
    const own = choosesDataset && isJoin(statement) ? ['AS', 'ON'] : (continuations[first] ?? []);
    const inCase = words.lastIndexOf('CASE') > words.lastIndexOf('END') ? ['THEN', 'WHEN', 'ELSE', 'END'] : [];
    const general = inColumns || slot.kind === 'expression' ? operators : [];
    return { kind: 'keyword', words: [...new Set([...inCase, ...own, ...general])] };
  }
  return inColumns ? { kind: 'property-key' } : slot;
}

/** What can come next within a window's ROWS or RANGE. Null outside them. */
function frameWords(statement: readonly Token[]): readonly string[] | null {
  const words = statement.map(wordOf);
  const start = words.findIndex(
    (word, at) => ['ROWS', 'RANGE'].includes(word) && at > 1 && endsValue(statement.slice(0, at)),
  );
  const last = words.at(-1) ?? '';
  if (start < 0) return null;
  if (['ROWS', 'RANGE', 'BETWEEN', 'AND'].includes(last))
    return [...(start === words.length - 1 ? ['BETWEEN'] : []), 'UNBOUNDED', 'CURRENT ROW'];
  if (['PRECEDING', 'FOLLOWING', 'ROW'].includes(last)) return words.includes('AND', start) ? [] : ['AND'];
  const units =
    words[start] === 'RANGE' && statement.at(-1)?.kind === 'number' ? ['DAYS', 'WEEKS', 'MONTHS', 'HOURS'] : [];
  return [...units, 'PRECEDING', 'FOLLOWING'];
}

function endsValue(statement: readonly Token[]): boolean {
  const word = wordOf(statement.at(-1));
  const kind = statement.at(-1)?.kind;
  if (word === '*') return ['SELECT', ',', '.', 'TO', 'IN', 'FILL', 'UNPIVOT'].includes(wordOf(statement.at(-2)));
  return valueWords.has(word) || (kind !== 'symbol' && !keywords.has(word));
}

function slotOf(words: readonly string[]): Expected {
  const has = (word: string): boolean => words.includes(word);
  const [first] = words;
  const choice: Expected = { kind: 'column', several: true };
  if (first === 'LIMIT' || first === 'SAMPLE' || first === 'HINT') return { kind: 'nothing' };
  if (first === 'RENAME') return { kind: words.at(-1) === 'TO' ? 'nothing' : 'column' };
  if (first === 'SPLIT' || first === 'RECODE') return { kind: has('ON') || has('(') ? 'nothing' : 'column' };
  if (first === 'REPLACE') return has('IN') ? choice : { kind: 'nothing' };
  if (first === 'DROP' || (first === 'FILL' && !has('WITH')) || (first === 'APPLY' && has('TO'))) return choice;
  if (first === 'FLATTEN') return { kind: 'column' };
  if (first === 'UNPIVOT' && words[1] !== '(') return has('INTO') ? { kind: 'nothing' } : choice;
  if (first === 'APPLY' && words.length === 1) return { kind: 'function' };
  const groups = first === 'GROUP' || (first === 'PIVOT' && !has('FOR') && !has('WHEN'));
  const aggregates = has('BY') ? 'none' : groups ? 'group' : first === 'WINDOW' ? 'window' : 'none';
  return { kind: 'expression', aggregates, several: first === 'SELECT' };
}

function expectedText(statement: readonly Token[], callee: string | undefined, inColumns: boolean): Expected {
  const words = statement.map(wordOf);
  if (callee === 'property') return { kind: 'property-key' };
  if (callee === 'metadata') return { kind: 'dataset' };
  const recoded = words[0] === 'RECODE' && words.at(-1) !== 'TO' ? nameOf(statement[1]) : undefined;
  if (recoded !== undefined) return { kind: 'column-value', column: recoded };

  const comparison = callee === 'in' ? words.lastIndexOf('IN') : words.length - 1;
  if (!['==', '=', '!=', '<>', 'IN'].includes(words[comparison] ?? '')) return { kind: 'nothing' };
  const at = comparison - (words[comparison - 1] === 'NOT' ? 2 : 1);
  const subject = nameOf(statement[at]);
  if (inColumns) return { kind: 'property-value', key: subject };
  const key = statement[at - 1];
  if (words[at] === ')' && key?.kind === 'string' && words[words.lastIndexOf('(', at) - 1] === 'PROPERTY')
    return { kind: 'property-value', key: unquote(key.text) };
  return subject === undefined ? { kind: 'nothing' } : { kind: 'column-value', column: subject };
}
