import { isNumeric } from '../data-type.ts';
import type { Recodings } from '../features/cleanup.ts';
import { parseScript } from '../language/parse/parse-script.ts';
import { renameColumn } from '../language/renames.ts';
import type { Statement } from '../language/syntax.ts';
import { scriptString } from '../language/tokens.ts';
import { countOf } from '../names.ts';
import { constantFor } from './conditions.ts';
import { required, type Start, type StepKind } from './kind.ts';
import { presetUse, readPreset, sayPreset, writePreset, type Preset, type Presets, type PresetUse } from './presets.ts';
import { matchTemplate } from './templates.ts';
import {
  columnTerm,
  NO_TEXT,
  parseTerm,
  readOperand,
  readTerm,
  readTerms,
  writeName,
  writeOperand,
  writeTerm,
  type Operand,
} from './terms.ts';
import { clause, clauses, sayGroups, sayList, sayOperand, sayTerm, sayTerms, sayText } from './wording.ts';

/** What a formula calls the value that it changes. */
export const VALUE = 'x';
const NO_COLUMNS = 'Choose at least one column.';

/** An APPLY statement with its lambda's parameter under the name that forms use, unless it has that name for another. */
export function withUsualLambda(statement: string): string {
  const [, parameter] = /^APPLY\s+lambda\s+(\w+)\s*:/i.exec(statement) ?? [];
  const [parsed] = parameter === undefined ? [] : parseScript(statement);
  if (parameter === undefined || parsed?.kind !== 'apply') return statement;
  // The columns are left out, as one of them may have the parameter's name.
  const end = parsed.change.span.to;
  const renamed = renameColumn(`${statement.slice(0, end)} TO *`, parameter, VALUE);
  return renamed === null ? statement : renamed.slice(0, -' TO *'.length) + statement.slice(end);
}

function chosen({ column }: Start): string[] {
  return column ? [column.term] : [];
}

export type Applying<Name extends string> = Readonly<{ columns: readonly string[]; change: PresetUse<Name> }>;

/** The statement APPLY, with the presets as its functions. */
function applying<Name extends string>(
  presets: Presets<Name>,
): Pick<StepKind<Applying<Name>>, 'read' | 'write' | 'title'> {
  return {
    read(statement, source) {
      if (statement.kind !== 'apply') return null;
      const { change: given } = statement;
      const text = given.kind === 'lambda' ? readTerm(given.body, source) : `${readTerm(given, source)}(${VALUE})`;
      const change = readPreset(presets, parseTerm(text), text);
      const isOfValue = change && (change.a === VALUE || presets[change.preset].template === 'a');
      return isOfValue ? { columns: readTerms(statement.columns, source), change } : null;
    },
    write({ columns, change }) {
      const targets = clause('TO', required(columns, NO_COLUMNS));
      const body = writePreset(presets, change);
      return clauses(`APPLY ${/^([\w.]+)\(x\)$/.exec(body)?.[1] ?? `lambda ${VALUE}: ${body}`}`, targets);
    },
    title({ columns, change }) {
      const isFormula = presets[change.preset].template === 'a';
      return sayPreset(presets, isFormula ? { ...change, b: change.a } : change, sayTerms(columns));
    },
  };
}

function toType(label: string, name: string, setting?: Preset['setting']): Preset {
  const plain = `${name}(a)`;
  const phrase = `Change {a} to ${label.replace(/ \(.*/, '').toLowerCase()}`;
  return setting
    ? { label, phrase, setting, template: `${name}(a, s)`, withoutSetting: plain }
    : { label, phrase, template: plain };
}

function spelt(example: string): Preset['setting'] {
  return { label: 'Pattern, unless ISO 8601', kind: 'text', example };
}

const conversionTable = {
  string: toType('Text', 'to_string'),
  integer: toType('Whole number', 'to_int'),
  long: toType('Long whole number', 'to_long'),
  decimal: toType('Decimal', 'to_decimal', { label: 'Decimal places', kind: 'count', initial: '2', example: '2' }),
  amount: toType('Number (from £1,204.10 or 45%)', 'parse_number', {
    label: 'Decimal mark',
    kind: 'text',
    example: '.',
  }),
  double: toType('Floating-point number', 'to_double'),
  boolean: toType('True or false', 'to_boolean'),
  date: toType('Date', 'to_date', spelt('dd/MM/yyyy')),
  time: toType('Time', 'to_time', spelt('h:mm a')),
  timestamp: toType('Date and time', 'to_timestamp', spelt('dd/MM/yyyy HH:mm')),
} satisfies Presets<string>;

export const conversions: Presets<keyof typeof conversionTable> = conversionTable;

export const convert: StepKind<Applying<keyof typeof conversions>> = {
  label: 'Change type',
  summary: 'Parse numbers and dates',
  start: (start) => ({
    columns: chosen(start),
    change: presetUse(conversions, (start.column?.type.kind ?? 'string') === 'string' ? 'integer' : 'string', VALUE),
  }),
  ...applying(conversions),
};

function onText(label: string, name: string, phrase: string): Preset {
  return { label, template: `${name}(a)`, phrase, suits: ({ kind }) => kind === 'string' };
}

const changeTable = {
  trim: onText('Trim', 'trim', 'Trim {a}'),
  squish: onText('Trim and collapse spaces', 'squish', 'Trim and collapse the spaces of {a}'),
  upper: onText('Upper case', 'upper', 'Put {a} in upper case'),
  lower: onText('Lower case', 'lower', 'Put {a} in lower case'),
  title: onText('Title case', 'title_case', 'Put {a} in title case'),
  accents: onText('Remove accents', 'strip_accents', 'Remove the accents from {a}'),
  blanks: onText('Blank to null', 'empty_to_null', 'Make the blanks of {a} null'),
  pad: {
    label: 'Pad with zeros',
    template: "lpad(a, s, '0')",
    phrase: 'Pad {a} with zeros to {s} characters',
    setting: { label: 'Width', kind: 'count', initial: '5' },
  },
  round: {
    label: 'Round',
    template: 'round(a, s)',
    withoutSetting: 'round(a)',
    phrase: 'Round {a}',
    setting: { label: 'Decimal places', kind: 'count', example: '0' },
    suits: isNumeric,
  },
  abs: { label: 'Remove the sign', template: 'abs(a)', phrase: 'Remove the sign of {a}', suits: isNumeric },
  formula: { label: 'A formula', template: 'a', phrase: 'Change {a} to {b}' },
} satisfies Presets<string>;

export const changes: Presets<keyof typeof changeTable> = changeTable;

export const change: StepKind<Applying<keyof typeof changes>> = {
  label: 'Change values',
  summary: 'Trim, case, round, pad',
  start: (start) => ({
    columns: chosen(start),
    change: presetUse(changes, start.column && isNumeric(start.column.type) ? 'round' : 'trim', VALUE),
  }),
  ...applying(changes),
};

export const split: StepKind<Readonly<{ column: string; separator: string; names: readonly string[] }>> = {
  label: 'Split into columns',
  summary: 'At a separator',
  start: ({ column, freeName }) => ({
    column: column?.term ?? '',
    separator: ',',
    names: [1, 2].map((place) => freeName(`${column?.name ?? 'part'}_${place}`)),
  }),
  read(statement, source) {
    if (statement.kind !== 'split') return null;
    const { column, separator, names } = statement;
    return { column: readTerm(column, source), separator: separator.text, names: names.map(({ text }) => text) };
  },
  write: ({ column, separator, names }) =>
    clauses(
      `SPLIT ${writeTerm(column)} ON ${scriptString(required(separator, 'Type the separator.'))}`,
      clause(
        'INTO',
        required(names, 'Add a column.').map((name) => writeName(name)),
      ),
    ),
  title: ({ column, separator, names }) => `Split ${sayTerm(column)} at ${sayText(separator)} into ${sayList(names)}`,
};

type Replacing = Readonly<{ columns: readonly string[]; piece: string; replacement: string; isPattern: boolean }>;

function readPatternReplace(statement: Statement, source: string): Replacing | null {
  if (statement.kind !== 'apply' || statement.change.kind !== 'lambda') return null;
  const { p, r } = matchTemplate('regex_replace(p, a, r)', statement.change.body) ?? {};
  if (p?.kind !== 'string' || r?.kind !== 'string') return null;
  return { columns: readTerms(statement.columns, source), piece: p.value, replacement: r.value, isPattern: true };
}

export const replace: StepKind<Replacing> = {
  label: 'Replace text',
  summary: 'Find and replace',
  start: (start) => ({ columns: chosen(start), piece: '', replacement: '', isPattern: false }),
  read(statement, source) {
    if (statement.kind !== 'replace') return readPatternReplace(statement, source);
    const { columns, piece, replacement } = statement;
    return { columns: readTerms(columns, source), piece: piece.text, replacement: replacement.text, isPattern: false };
  },
  write({ columns, piece, replacement, isPattern }) {
    required(columns, NO_COLUMNS);
    const [from, to] = [required(piece, 'Type the text to find.'), replacement].map(scriptString);
    return isPattern
      ? clauses(`APPLY lambda ${VALUE}: regex_replace(${from}, ${VALUE}, ${to})`, clause('TO', columns))
      : clauses(`REPLACE ${from} WITH ${to}`, clause('IN', columns));
  },
  title({ columns, piece, replacement, isPattern }) {
    const found = `${isPattern ? 'matches of ' : ''}${sayText(piece)}`;
    if (replacement === '') return `Remove ${found} from ${sayTerms(columns)}`;
    return `Replace ${found} with ${sayText(replacement)} in ${sayTerms(columns)}`;
  },
};

type Recoding = Readonly<{ from: string | null; to: string | null }>;

export const recode: StepKind<Readonly<{ column: string; pairs: readonly Recoding[] }>> = {
  label: 'Replace whole values',
  summary: 'Recode, merge spellings',
  start: ({ column }) => ({ column: column?.term ?? '', pairs: [{ from: null, to: null }] }),
  read(statement, source) {
    if (statement.kind !== 'recode') return null;
    return { column: readTerm(statement.column, source), pairs: statement.pairs.map(({ from, to }) => ({ from, to })) };
  },
  write({ column, pairs }) {
    const term = writeTerm(column);
    const literal = (value: string | null): string => (value === null ? 'null' : scriptString(value));
    const changed = pairs.filter(({ from, to }) => from !== null || to !== null);
    const lines = required(changed, 'Type a value.').map(({ from, to }) => `${literal(from)} TO ${literal(to)}`);
    return `RECODE ${term} (${lines.length === 1 ? lines.join() : `\n  ${lines.join(',\n  ')}\n`})`;
  },
  title({ column, pairs }) {
    const say = (value: string | null): string => (value === null ? 'null' : sayText(value));
    const [only] = pairs;
    const what = only && pairs.length === 1 ? `${say(only.from)} with ${say(only.to)}` : countOf(pairs.length, 'value');
    return `Replace ${what} in ${sayTerm(column)}`;
  },
};

/** Pairs with the same new value are listed together. */
export function writeRecode(column: string, recodings: Recodings): string {
  const pairs = Array.from(recodings, ([from, to]) => ({ from, to }));
  pairs.sort((a, b) => (a.to ?? '').localeCompare(b.to ?? '', 'en'));
  return `${recode.write({ column: columnTerm(column), pairs })};`;
}

type Filling = Readonly<{
  columns: readonly string[];
  from: 'above' | 'below' | 'value';
  value: Operand;
  keys: readonly string[];
}>;

export const fill: StepKind<Filling> = {
  label: 'Fill empty values',
  summary: 'Down, up or with a value',
  start: (start) => ({ columns: chosen(start), from: 'value', value: constantFor(start.column?.type), keys: [] }),
  read(statement, source) {
    if (statement.kind !== 'fill' && statement.kind !== 'fill-along') return null;
    const columns = readTerms(statement.columns, source);
    if (statement.kind === 'fill')
      return { columns, from: 'value', value: readOperand(statement.value, source), keys: [] };
    const from = statement.upwards ? 'below' : 'above';
    return { columns, from, value: NO_TEXT, keys: readTerms(statement.keys, source) };
  },
  write({ columns, from, value, keys }) {
    const head = clause('FILL', required(columns, NO_COLUMNS));
    if (from === 'value') return clauses(head, `WITH ${writeOperand(value)}`);
    return clauses(head, from === 'above' ? 'DOWN' : 'UP', clause('BY', keys));
  },
  title({ columns, from, value, keys }) {
    const how = from === 'value' ? `with ${sayOperand(value)}` : `from ${from}${sayGroups(keys)}`;
    return `Fill empty values of ${sayTerms(columns)} ${how}`;
  },
};
