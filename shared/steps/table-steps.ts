import { isNumeric } from '../data-type.ts';
import type { StatementOf } from '../language/syntax.ts';
import { scriptName } from '../language/tokens.ts';
import { isMoment } from '../widen.ts';
import { chained, chainOf } from './conditions.ts';
import { required, type Start, type StepKind } from './kind.ts';
import {
  isSingle,
  presetUse,
  readPreset,
  sayPreset,
  writePreset,
  type Preset,
  type Presets,
  type PresetUse,
} from './presets.ts';
import { fillTemplate } from './templates.ts';
import { readOrder, readTable, readTerm, sortKey, writeName, writeOrder, type SortKey } from './terms.ts';
import { clause, clauses, sayList, sayTerm, sayTerms } from './wording.ts';

// A table is held as a script names it: a dataset, a label or `metadata(…)`.

const NO_TABLE = 'Choose a dataset.';

export const source: StepKind<Readonly<{ table: string }>> = {
  label: 'Start from a dataset',
  summary: 'Or from named rows',
  start: () => ({ table: '' }),
  read: (statement, text) => (statement.kind === 'use' ? { table: readTable(statement.source, text) } : null),
  write: ({ table }) => `USE ${required(table, NO_TABLE)}`,
  title: ({ table }) => `Start from ${sayTerm(table)}`,
};

export const bookmark: StepKind<Readonly<{ name: string }>> = {
  label: 'Name these rows',
  summary: 'To join or append them later',
  start: () => ({ name: '' }),
  read: ({ kind, label }) => (kind === 'checkpoint' && label ? { name: label.text } : null),
  write: ({ name }) => `${writeName(name, 'Type a name.')}: CHECKPOINT`,
  title: ({ name }) => `Name these rows ${name}`,
};

export const append: StepKind<Readonly<{ tables: readonly string[] }>> = {
  label: 'Append rows',
  summary: 'Union, stack datasets',
  start: () => ({ tables: [''] }),
  read: (statement, text) =>
    statement.kind === 'union' ? { tables: statement.sources.map((table) => readTable(table, text)) } : null,
  write: ({ tables }) =>
    clause(
      'UNION ALL WITH',
      required(tables, NO_TABLE).map((table) => required(table, NO_TABLE)),
    ),
  title: ({ tables }) => `Append the rows of ${sayTerms(tables)}`,
};

/** `distance` says how far apart two values are that are near enough. */
type Comparison = Preset & Readonly<{ distance?: string }>;

function exactly(label: string, template: string, suits: Preset['suits'] = isSingle): Comparison {
  return { label, template, phrase: `{a} ${label} {b}`, suits };
}

function within(label: string, distance: string, phrase: string, rest: Partial<Preset>): Comparison {
  return { label, distance, template: `${distance} <= s`, phrase: `{a} is within ${phrase} of {b}`, ...rest };
}

const isText: Preset['suits'] = ({ kind }) => kind === 'string';
const isOrdered: Preset['suits'] = (type) => isNumeric(type) || isMoment(type) || type.kind === 'time';

const comparisonTable = {
  'any-case': {
    ...exactly('is, ignoring case and spacing', 'lower(squish(a)) == lower(squish(b))', isText),
    phrase: '{a} is {b} in any case',
  },
  loosely: {
    // Two texts without a letter or digit are not alike.
    ...exactly('has the same words as', "nullif(fingerprint(a), '') == fingerprint(b)", isText),
  },
  'as-text': { ...exactly('is, as text', 'to_string(a) == to_string(b)'), phrase: '{a} is {b} as text' },
  equals: exactly('is', 'a == b', () => true),
  typos: within('is within some typos of', 'damerau_levenshtein(lower(a), lower(b))', '{s} typos', {
    setting: { label: 'Typos', kind: 'count', initial: '2' },
    suits: isText,
  }),
  contains: exactly('contains', 'contains(lower(a), lower(b))', isText),
  inside: exactly('is contained in', 'index_of(lower(b), lower(a)) IS NOT NULL'),
  starts: exactly('is the start of', 'starts_with(lower(b), lower(a))'),
  ends: exactly('is the end of', 'ends_with(lower(b), lower(a))'),
  days: within('is within some days of', 'abs(days_between(a, b))', '{s} days', {
    setting: { label: 'Days', kind: 'count', initial: '3' },
    suits: isMoment,
  }),
  amount: within('is within an amount of', 'abs(a - b)', '{s}', {
    setting: { label: 'Tolerance', kind: 'number', initial: '0.01' },
    suits: isNumeric,
  }),
  percent: within('is within a percentage of', 'abs(a - b)', '{s}%', {
    template: '100 * abs(a - b) <= s * abs(b)',
    setting: { label: 'Percent', kind: 'number', initial: '1' },
    suits: isNumeric,
  }),
  'at-least': exactly('is at least', 'a >= b', isOrdered),
  greater: exactly('is over', 'a > b', isOrdered),
  'at-most': exactly('is at most', 'a <= b', isOrdered),
  less: exactly('is under', 'a < b', isOrdered),
  formula: { label: 'meets a formula', template: 'a', phrase: '{a}' },
} satisfies Record<string, Comparison>;

export type ComparisonName = keyof typeof comparisonTable;
export const comparisons: Presets<ComparisonName> & Readonly<Record<ComparisonName, Comparison>> = comparisonTable;

/** In each pair, `a` is of the current rows and `b` of the other table. An empty alias is the table's name. */
export type Pairing = Readonly<{ table: string; alias: string; pairs: readonly PresetUse<ComparisonName>[] }>;

function newPairing({ column }: Start): Pairing {
  return { table: '', alias: '', pairs: [presetUse(comparisons, 'equals', column?.term)] };
}

function readPairing(statement: StatementOf<'join' | 'lookup' | 'match'>, text: string): Pairing {
  return {
    table: readTable(statement.source, text),
    alias: statement.alias?.text ?? '',
    pairs: chainOf(statement.condition, 'AND').map(
      (part) => readPreset(comparisons, part, text) ?? presetUse(comparisons, 'formula', readTerm(part, text)),
    ),
  };
}

function writeWith(keyword: string, { table, alias }: Pairing): string {
  return `${keyword} WITH ${required(table, NO_TABLE)}${alias && ` AS ${scriptName(alias)}`}`;
}

function writeOn({ pairs }: Pairing): string {
  const terms = required(pairs, 'Add a pair of columns.').map((pair) => writePreset(comparisons, pair));
  return clause('ON', chained(terms), 'AND');
}

function sayPairs({ pairs }: Pairing): string {
  return sayList(pairs.map((pair) => sayPreset(comparisons, pair)));
}

export const joinKinds = {
  left: { keyword: 'LEFT JOIN', label: 'All these rows (left join)', verb: 'Add the columns of' },
  inner: { keyword: 'JOIN', label: 'Only pairs (inner join)', verb: 'Join with' },
  right: { keyword: 'RIGHT JOIN', label: 'All the other’s rows (right join)', verb: 'Join with every row of' },
  full: { keyword: 'FULL JOIN', label: 'All rows of both (full join)', verb: 'Join, keeping both sides, with' },
  lookup: { keyword: 'LOOKUP', label: 'Each of these rows once (lookup)', verb: 'Look up' },
  semi: { keyword: 'SEMI JOIN', label: 'Rows with a partner, no new columns', verb: 'Keep rows with a partner in' },
  anti: { keyword: 'ANTI JOIN', label: 'Rows without a partner (anti join)', verb: 'Keep rows with no partner in' },
  cross: { keyword: 'CROSS JOIN', label: 'Every possible pair (cross join)', verb: 'Pair every row with each of' },
} as const;

export type Join = Pairing & Readonly<{ keep: keyof typeof joinKinds }>;

export const join: StepKind<Join> = {
  label: 'Join',
  summary: 'Merge, look up in a dataset',
  start: (start) => ({ ...newPairing(start), keep: 'left' }),
  read(statement, text) {
    if (statement.kind !== 'join' && statement.kind !== 'lookup') return null;
    const pairing = readPairing(statement, text);
    const keep = statement.kind === 'lookup' ? 'lookup' : statement.join;
    const isCross = keep === 'inner' && statement.condition.kind === 'boolean';
    return isCross ? { ...pairing, pairs: [], keep: 'cross' } : { ...pairing, keep };
  },
  write: (values) =>
    clauses(writeWith(joinKinds[values.keep].keyword, values), values.keep === 'cross' ? '' : writeOn(values)),
  title: (values) =>
    `${joinKinds[values.keep].verb} ${sayTerm(values.table)}${values.keep === 'cross' ? '' : ` where ${sayPairs(values)}`}`,
};

/** Of rival pairs the closest is taken, then the first by `order`. */
export type Match = Pairing & Readonly<{ closestFirst: boolean; order: readonly SortKey[] }>;

function distancesOf({ pairs }: Pairing): SortKey[] {
  return pairs.flatMap(({ preset, a, b }) => {
    const { distance } = comparisons[preset];
    return distance === undefined ? [] : sortKey(fillTemplate(distance, { a, b }));
  });
}

export const match: StepKind<Match> = {
  label: 'Match one to one',
  summary: 'Reconcile two lists',
  start: (start) => ({ ...newPairing(start), closestFirst: true, order: [] }),
  read(statement, text) {
    if (statement.kind !== 'match') return null;
    const pairing = readPairing(statement, text);
    const [order, distances] = [readOrder(statement.closeness, text), distancesOf(pairing)];
    const closestFirst = JSON.stringify(order.slice(0, distances.length)) === JSON.stringify(distances);
    return { ...pairing, closestFirst, order: closestFirst ? order.slice(distances.length) : order };
  },
  write: (values) =>
    clauses(
      writeWith('MATCH', values),
      writeOn(values),
      clause('ORDER BY', writeOrder([...(values.closestFirst ? distancesOf(values) : []), ...values.order])),
    ),
  title: (values) => `Match one to one with ${sayTerm(values.table)} where ${sayPairs(values)}`,
};
