import { isNumeric, type DataType } from '../data-type.ts';
import type { Expression, NamedExpression, Statement } from '../language/syntax.ts';
import { isMoment } from '../widen.ts';
import { conditionsTerm, newCondition, readConditions, sayConditions, type Conditions } from './conditions.ts';
import { required, type StepKind } from './kind.ts';
import { presetUse, readPreset, sayPreset, writePreset, type Preset, type Presets, type PresetUse } from './presets.ts';
import {
  NO_TEXT,
  readNamed,
  readOperand,
  readTerm,
  readTerms,
  writeName,
  writeNamed,
  writeOperand,
  writeTerm,
  type NamedTerm,
  type Operand,
} from './terms.ts';
import { clause, sayList, sayOperand, sayTerm, sayTerms } from './wording.ts';

/** The items of `SELECT *, … AS name`, and none for any other statement. */
function addedBy(statement: Statement): NamedExpression[] {
  if (statement.kind !== 'select' || statement.items[0]?.kind !== 'star') return [];
  return statement.items.filter((item) => item.kind === 'expression');
}

export const calculate: StepKind<Readonly<{ columns: readonly NamedTerm[] }>> = {
  label: 'Calculated column',
  summary: 'From a formula',
  start: ({ column, freeName }) => ({ columns: [{ term: column?.term ?? '', name: freeName('result') }] }),
  read(statement, source) {
    const columns = addedBy(statement).map((item) => readNamed(item, source));
    return columns.length > 0 ? { columns } : null;
  },
  write: ({ columns }) =>
    clause('SELECT', [
      '*',
      ...required(columns, 'Add a column.').map(
        ({ term, name }) => `${writeTerm(term, 'Type a formula.')} AS ${writeName(name)}`,
      ),
    ]),
  title({ columns }) {
    const formula = columns.length === 1 ? ` as ${sayTerms(columns.map(({ term }) => term))}` : '';
    return `Calculate ${sayList(columns.map(({ name }) => name))}${formula}`;
  },
};

/** A result that is left empty is null. */
export type Branch = Conditions & Readonly<{ result: Operand }>;

function readResult(result: Expression | null, source: string): Operand {
  return result === null || result.kind === 'null' ? NO_TEXT : readOperand(result, source);
}

type Conditional = Readonly<{ name: string; branches: readonly Branch[]; otherwise: Operand }>;

const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

function resultsOf({ branches, otherwise }: Conditional): Operand[] {
  return [...branches.map(({ result }) => result), otherwise];
}

function likelyKind(values: Conditional): 'number' | 'text' {
  const typed = resultsOf(values).filter(({ kind, text }) => kind !== 'term' && text !== '');
  return typed.length > 0 && typed.every(({ text }) => PLAIN_NUMBER.test(text)) ? 'number' : 'text';
}

/** Results such as 1 and 0 are numbers, which can be added up. They stay as they are once the user has chosen a kind. */
export function withLikelyKinds(before: Conditional, after: Conditional): Conditional {
  const [old, now] = [resultsOf(before), resultsOf(after)];
  const wasChosen = old.some(
    ({ kind, text }) => kind !== 'term' && kind !== likelyKind(before) && (text !== '' || kind === 'number'),
  );
  if (wasChosen || now.every(({ text }, at) => text === old[at]?.text)) return after;
  const kind = likelyKind(after);
  const retyped = (result: Operand): Operand => (result.kind === 'term' ? result : { ...result, kind });
  const branches = after.branches.map((branch) => ({ ...branch, result: retyped(branch.result) }));
  return { ...after, branches, otherwise: retyped(after.otherwise) };
}

export const conditional: StepKind<Conditional> = {
  label: 'Conditional column',
  summary: 'If, then, else; bands',
  start: ({ column, freeName }) => ({
    name: freeName('category'),
    branches: [{ match: 'all', conditions: [newCondition(column)], result: NO_TEXT }],
    otherwise: NO_TEXT,
  }),
  read(statement, source) {
    const [item] = addedBy(statement);
    if (item?.expression.kind !== 'case' || !item.alias) return null;
    const { branches, otherwise } = item.expression;
    return {
      name: item.alias.text,
      branches: branches.map(({ when, result }) => ({
        ...readConditions(when, source),
        result: readResult(result, source),
      })),
      otherwise: otherwise ? readOperand(otherwise, source) : NO_TEXT,
    };
  },
  write({ name, branches, otherwise }) {
    const lines = required(branches, 'Add a rule.').map(
      (branch) =>
        `WHEN ${conditionsTerm(branch)} THEN ${branch.result.text === '' ? 'null' : writeOperand(branch.result)}`,
    );
    if (otherwise.text !== '') lines.push(`ELSE ${writeOperand(otherwise)}`);
    return `SELECT *, CASE\n  ${lines.join('\n  ')}\nEND AS ${writeName(name)}`;
  },
  title({ name, branches, otherwise }) {
    const say = (result: Operand): string => (result.text === '' ? 'null' : sayOperand(result));
    const [only] = branches;
    if (only && branches.length === 1)
      return `Set ${name} to ${say(only.result)} if ${sayConditions(only)}, else ${say(otherwise)}`;
    return `Set ${name} to ${sayList([...new Set([...branches.map(({ result }) => result), otherwise].map(say))], 'or')}`;
  },
};

function ofText(label: string, template: string, phrase: string, setting?: Preset['setting']): Preset {
  return {
    label,
    template,
    phrase: `${phrase} {a}`,
    setting,
    suits: (type) => type.kind === 'string' || isNumeric(type),
  };
}

function ofDate(label: string, template: string): Preset {
  return { label, template, phrase: `the ${label.toLowerCase()} of {a}`, suits: isMoment };
}

const separator = { label: 'Separator', kind: 'text' } as const;
const length = { label: 'Characters', kind: 'count', initial: '3' } as const;
const pattern = { label: 'Regular expression', kind: 'text', example: String.raw`[A-Z]+-(\d+)` } as const;

const partTable = {
  before: ofText('Text before a separator', 'get(split(a, s), 0)', 'the text before {s} in', separator),
  after: ofText(
    'Text after a separator',
    'substring(a, index_of(a, s) + length(s))',
    'the text after {s} in',
    separator,
  ),
  'after-last': ofText(
    'Text after the last separator',
    'get(split(a, s), -1)',
    'the text after the last {s} in',
    separator,
  ),
  first: ofText('First characters', 'left(a, s)', 'the first {s} characters of', length),
  last: ofText('Last characters', 'right(a, s)', 'the last {s} characters of', length),
  digits: ofText('Digits only', String.raw`regex_replace('\D', a, '')`, 'the digits of'),
  letters: ofText('Letters only', String.raw`regex_replace('[^\pL\pM]', a, '')`, 'the letters of'),
  match: ofText('Match of a pattern', 'regex_extract(s, a)', 'the match of {s} in', pattern),
  group: ofText('Bracketed part of a pattern', 'regex_extract(s, a, 1)', 'the bracketed part of {s} in', pattern),
  bin: {
    label: 'Bin',
    template: 'bin(a, s)',
    phrase: 'bins of {s} from {a}',
    setting: { label: 'Width', kind: 'number', initial: '10' },
    suits: isNumeric,
  },
  year: ofDate('Year', 'year(a)'),
  quarter: ofDate('Quarter', 'quarter(a)'),
  month: ofDate('Month', 'month(a)'),
  'month-name': ofDate('Month name', "format_date(a, 'MMMM')"),
  'month-start': ofDate('Month start', "start_of('month', a)"),
  week: ofDate('Week number', 'week(a)'),
  'week-start': ofDate('Week start', "start_of('week', a)"),
  day: ofDate('Day', 'day(a)'),
  weekday: ofDate('Weekday', "format_date(a, 'EEEE')"),
  hour: { ...ofDate('Hour', 'hour(a)'), suits: ({ kind }) => kind === 'timestamp' },
  formatted: {
    label: 'Text by a date pattern',
    template: 'format_date(a, s)',
    phrase: '{a} written as {s}',
    setting: { label: 'Date pattern', kind: 'text', initial: 'dd/MM/yyyy' },
    suits: isMoment,
  },
} satisfies Presets<string>;

export const parts: Presets<keyof typeof partTable> = partTable;

export function firstPart(type: DataType | undefined): keyof typeof parts {
  return type && isMoment(type) ? 'year' : type && isNumeric(type) ? 'bin' : 'before';
}

export const extract: StepKind<Readonly<{ part: PresetUse<keyof typeof parts>; name: string }>> = {
  label: 'Extract',
  summary: 'Part of a text or date; bins',
  start: ({ column, freeName }) => ({
    part: presetUse(parts, firstPart(column?.type), column?.term),
    name: freeName(column ? `${column.name}_part` : 'part'),
  }),
  read(statement, source) {
    const [item] = addedBy(statement);
    const part = item && readPreset(parts, item.expression, source);
    return part && item.alias ? { part, name: item.alias.text } : null;
  },
  write: ({ part, name }) => `SELECT *, ${writePreset(parts, part)} AS ${writeName(name)}`,
  title: ({ part, name }) => `Extract ${sayPreset(parts, part)} as ${name}`,
};

/** A term may also stand for several columns, as `*` does. */
export const keep: StepKind<Readonly<{ columns: readonly NamedTerm[] }>> = {
  label: 'Choose columns',
  summary: 'Keep, reorder, add metadata',
  start: () => ({ columns: [{ term: '*', name: '' }] }),
  read(statement, source) {
    if (statement.kind !== 'select') return null;
    return {
      columns: statement.items.map((item) =>
        item.kind === 'expression' ? readNamed(item, source) : { term: readTerm(item, source), name: '' },
      ),
    };
  },
  write: ({ columns }) =>
    clause(
      'SELECT',
      required(columns, 'Choose at least one column.').map((item) => (item.name === '' ? item.term : writeNamed(item))),
    ),
  title: ({ columns }) => `Keep ${sayList(columns.map(({ term, name }) => name || sayTerm(term)))}`,
};

type Columns = Readonly<{ columns: readonly string[] }>;

export const drop: StepKind<Columns> = {
  label: 'Remove columns',
  summary: 'Drop',
  start: ({ column }) => ({ columns: column ? [column.term] : [] }),
  read: (statement, source) => (statement.kind === 'drop' ? { columns: readTerms(statement.columns, source) } : null),
  write: ({ columns }) => clause('DROP', required(columns, 'Choose the columns to remove.')),
  title: ({ columns }) => `Remove ${sayTerms(columns)}`,
};

export const rename: StepKind<Readonly<{ columns: readonly NamedTerm[] }>> = {
  label: 'Rename columns',
  summary: 'Give new names',
  start: ({ column }) => ({ columns: [{ term: column?.term ?? '', name: '' }] }),
  read(statement, source) {
    if (statement.kind !== 'rename') return null;
    return { columns: statement.pairs.map(({ from, to }) => ({ term: readTerm(from, source), name: to.text })) };
  },
  write: ({ columns }) =>
    clause(
      'RENAME',
      required(columns, 'Add a column.').map(
        ({ term, name }) => `${writeTerm(term)} TO ${writeName(name, 'Type the new name.')}`,
      ),
    ),
  title: ({ columns }) => `Rename ${sayList(columns.map(({ term, name }) => `${sayTerm(term)} to ${name}`))}`,
};

export const flatten: StepKind<Columns> = {
  label: 'Flatten records',
  summary: 'A column for each field',
  start: ({ column }) => ({ columns: column ? [column.term] : [] }),
  read: (statement, source) =>
    statement.kind === 'flatten' ? { columns: readTerms(statement.columns, source) } : null,
  write: ({ columns }) => clause('FLATTEN', required(columns, 'Choose a column of records.')),
  title: ({ columns }) => `Make a column of each field of ${sayTerms(columns)}`,
};
