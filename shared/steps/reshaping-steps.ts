import { isNumeric } from '../data-type.ts';
import { scriptString } from '../language/tokens.ts';
import { isMoment } from '../widen.ts';
import { newAggregate, readAggregates, sayAggregates, writeAggregates, type Aggregate } from './aggregates.ts';
import { required, type StepKind } from './kind.ts';
import { matchTemplate } from './templates.ts';
import {
  parseTerm,
  readNamed,
  readOperand,
  readTerm,
  readTerms,
  writeName,
  writeNamed,
  writeNumber,
  writeOperand,
  writeTerm,
  type NamedTerm,
  type Operand,
} from './terms.ts';
import { clause, clauses, sayGroups, sayOperand, sayTerm, sayTerms, sayText } from './wording.ts';

function termsOf(keys: readonly NamedTerm[]): string[] {
  return keys.map(({ term }) => term);
}

export const group: StepKind<Readonly<{ keys: readonly NamedTerm[]; aggregates: readonly Aggregate[] }>> = {
  label: 'Group and summarise',
  summary: 'Aggregate: count, sum, average',
  start: ({ column }) => ({
    keys: column ? [{ term: column.term, name: '' }] : [],
    aggregates: [newAggregate('rows')],
  }),
  read(statement, source) {
    if (statement.kind !== 'group') return null;
    const keys = statement.keys.map((key) => readNamed(key, source));
    return { keys, aggregates: readAggregates(statement.aggregates, source) };
  },
  write({ keys, aggregates }) {
    const head = aggregates.length === 0 && keys.length > 0 ? 'GROUP' : clause('GROUP', writeAggregates(aggregates));
    return clauses(head, clause('BY', keys.map(writeNamed)));
  },
  title: ({ keys, aggregates }) =>
    aggregates.length === 0
      ? `List each ${sayTerms(termsOf(keys))} once`
      : `Work out the ${sayAggregates(aggregates)}${sayGroups(termsOf(keys))}`,
};

type Pivot = Readonly<{
  subject: string;
  aggregates: readonly Aggregate[];
  keys: readonly NamedTerm[];
  /** Without any, there is a column for each value in the data. */
  values: readonly Readonly<{ value: Operand; name: string }>[];
}>;

export const pivot: StepKind<Pivot> = {
  label: 'Pivot',
  summary: 'Rows to columns, crosstab',
  start: ({ column }) => ({
    subject: column?.term ?? '',
    aggregates: [{ ...newAggregate('rows'), name: '' }],
    keys: [],
    values: [],
  }),
  read(statement, source) {
    if (statement.kind !== 'pivot-for') return null;
    return {
      subject: readTerm(statement.subject, source),
      aggregates: readAggregates(statement.aggregates, source),
      keys: statement.keys.map((key) => readNamed(key, source)),
      values: (statement.values ?? []).map(({ expression, alias }) => ({
        value: readOperand(expression, source),
        name: alias?.text ?? '',
      })),
    };
  },
  write({ subject, aggregates, keys, values }) {
    const term = writeTerm(subject, 'Choose the column whose values become columns.');
    const listed = values.map(({ value, name }) => writeNamed({ term: writeOperand(value), name }));
    // FOR stops before a comparison, so that it can see IN.
    const isCompound = ['binary', 'unary', 'in'].includes(parseTerm(term).kind);
    return clauses(
      clause('PIVOT', writeAggregates(aggregates)),
      `FOR ${isCompound ? `(${term})` : term}${listed.length > 0 ? ` IN (${listed.join(', ')})` : ''}`,
      clause('BY', keys.map(writeNamed)),
    );
  },
  title: ({ subject, aggregates, keys }) =>
    `Pivot ${sayTerm(subject)} into columns of the ${sayAggregates(aggregates)}${sayGroups(termsOf(keys))}`,
};

type Unpivot = Readonly<{
  /** With `allBut`, the columns that stay as they are. */
  columns: readonly string[];
  allBut: boolean;
  name: string;
  value: string;
}>;

export const unpivot: StepKind<Unpivot> = {
  label: 'Unpivot',
  summary: 'Columns to rows',
  start: ({ column, freeName }) => ({
    columns: column ? [column.term] : [],
    allBut: true,
    name: freeName('attribute'),
    value: freeName('value'),
  }),
  read(statement, source) {
    if (statement.kind !== 'unpivot-columns') return null;
    const columns = readTerms(statement.columns, source);
    const allBut = columns.join() === '*';
    const [name, value] = [statement.name.text, statement.value.text];
    return { columns: allBut ? readTerms(statement.except, source) : columns, allBut, name, value };
  },
  write: ({ columns, allBut, name, value }) =>
    clauses(
      allBut
        ? `UNPIVOT *${columns.length > 0 ? ` EXCEPT (${columns.join(', ')})` : ''}`
        : clause('UNPIVOT', required(columns, 'Choose the columns that become rows.')),
      `INTO ${writeName(name)}, ${writeName(value)}`,
    ),
  title({ columns, allBut, name, value }) {
    const others = columns.length > 0 ? `all columns but ${sayTerms(columns)}` : 'all columns';
    return `Unpivot ${allBut ? others : sayTerms(columns)} into ${name} and ${value}`;
  },
};

export const dateUnits = ['day', 'week', 'month', 'quarter', 'year', 'hour', 'minute', 'second'] as const;

type Series = Readonly<{
  first: Operand;
  last: Operand;
  /** Null for whole numbers, which go up by `step`, or else by one. */
  unit: (typeof dateUnits)[number] | null;
  step: string;
  name: string;
}>;

export const generate: StepKind<Series> = {
  label: 'Generate rows',
  summary: 'A series of numbers or dates',
  start({ column, freeName }) {
    const isDate = column !== undefined && isMoment(column.type);
    const own: Operand = { kind: 'term', text: column && (isDate || isNumeric(column.type)) ? column.term : '' };
    return isDate
      ? { first: own, last: { kind: 'term', text: '' }, unit: 'day', step: '', name: freeName('date') }
      : { first: { kind: 'number', text: '1' }, last: own, unit: null, step: '', name: freeName('number') };
  },
  read(statement, source) {
    if (statement.kind !== 'explode' || !statement.item.alias) return null;
    const { expression, alias } = statement.item;
    const templates = ['range(a, b)', 'range(a, b, s)', 'date_range(a, b, u)'];
    const { a, b, s, u } = templates.map((template) => matchTemplate(template, expression)).find(Boolean) ?? {};
    if (!a || !b) return null;
    return {
      first: readOperand(a, source),
      last: readOperand(b, source),
      unit: dateUnits.find((unit) => u?.kind === 'string' && u.value === unit) ?? null,
      step: s?.kind === 'number' ? s.text : '',
      name: alias.text,
    };
  },
  write({ first, last, unit, step, name }) {
    const ends = `${writeOperand(first, 'Say where the series starts.')}, ${writeOperand(last, 'Say where it ends.')}`;
    const series = unit
      ? `date_range(${ends}, ${scriptString(unit)})`
      : `range(${ends}${step && `, ${writeNumber(step)}`})`;
    return `EXPLODE ${series} AS ${writeName(name)}`;
  },
  title: ({ first, last, unit, name }) =>
    `Make a row for each ${unit ?? 'number'} from ${sayOperand(first)} to ${sayOperand(last)} as ${name}`,
};

/** Without a separator, the term is an array. */
export const explode: StepKind<NamedTerm & Readonly<{ separator: string; keepsEmpty: boolean }>> = {
  label: 'Split into rows',
  summary: 'A row for each piece or element',
  start: ({ column, freeName }) => ({
    term: column?.term ?? '',
    separator: column?.type.kind === 'array' ? '' : ',',
    name: column?.name ?? freeName('piece'),
    keepsEmpty: true,
  }),
  read(statement, source) {
    if (statement.kind !== 'explode') return null;
    const whole = { ...readNamed(statement.item, source), separator: '', keepsEmpty: statement.outer };
    const { a, s } = matchTemplate('split(a, s)', statement.item.expression) ?? {};
    return a && s?.kind === 'string' && s.value ? { ...whole, term: readTerm(a, source), separator: s.value } : whole;
  },
  write({ term, separator, name, keepsEmpty }) {
    const pieces = separator === '' ? term : `split(${writeTerm(term)}, ${scriptString(separator)})`;
    return `EXPLODE ${keepsEmpty ? 'OUTER ' : ''}${writeNamed({ term: pieces, name })}`;
  },
  title: ({ term, separator }) =>
    separator === ''
      ? `Make a row for each element of ${sayTerm(term)}`
      : `Split ${sayTerm(term)} into rows at ${sayText(separator)}`,
};
