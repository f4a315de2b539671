import { isNumeric } from '../data-type.ts';
import { findTimeUnit } from '../language/functions/time-units.ts';
import type { WindowFrame } from '../language/syntax.ts';
import { newAggregate, readAggregates, sayAggregates, writeAggregates, type Aggregate } from './aggregates.ts';
import { required, type StepKind } from './kind.ts';
import { presetUse, readPreset, sayPreset, writePreset, type Presets, type PresetUse } from './presets.ts';
import {
  readOrder,
  readTerms,
  sortKey,
  writeCount,
  writeName,
  writeNumber,
  writeOrder,
  type SortKey,
} from './terms.ts';
import { clause, clauses, sayGroups, sayOrder } from './wording.ts';

type Partitioned = Readonly<{ keys: readonly string[]; order: readonly SortKey[] }>;

function writeWindow(items: readonly string[], { keys, order }: Partitioned, frame = ''): string {
  return clauses(clause('WINDOW', items), clause('BY', keys), clause('ORDER BY', writeOrder(order)), frame);
}

/** `values` measures a number that the rows are sorted by. */
export const frameUnits = [
  'rows',
  'days',
  'weeks',
  'months',
  'quarters',
  'years',
  'hours',
  'minutes',
  'seconds',
  'values',
] as const;

type Frame = Readonly<{
  over: 'group' | 'running' | 'running-with-ties' | 'moving';
  /** The reach of a moving frame. */
  before: string;
  after: string;
  unit: (typeof frameUnits)[number];
}>;

const USUAL_REACH = { before: '6', after: '0', unit: 'rows' } as const;

function readFrame(frame: WindowFrame | null, isOrdered: boolean): Frame {
  if (frame === null) return { ...USUAL_REACH, over: isOrdered ? 'running-with-ties' : 'group' };
  const { start, end } = frame;
  if (start.distance === null) return { ...USUAL_REACH, over: 'running' };
  const timeUnit = start.timeUnit ?? end.timeUnit;
  const unit = frame.unit === 'rows' ? 'rows' : (frameUnits.find((one) => findTimeUnit(one) === timeUnit) ?? 'values');
  return { over: 'moving', before: start.distance, after: end.distance ?? '', unit };
}

function writeFrame({ over, before, after, unit }: Frame): string {
  if (over !== 'moving') return over === 'running' ? 'ROWS UNBOUNDED PRECEDING' : '';
  const bound = (typed: string, side: string): string => {
    const distance = (unit === 'values' ? writeNumber : writeCount)(typed, 'Say how far the window reaches.');
    return distance === '0'
      ? 'CURRENT ROW'
      : `${distance}${findTimeUnit(unit) ? ` ${unit.toUpperCase()}` : ''} ${side}`;
  };
  const [start, end] = [bound(before, 'PRECEDING'), bound(after, 'FOLLOWING')];
  return `${unit === 'rows' ? 'ROWS' : 'RANGE'} ${end === 'CURRENT ROW' ? start : `BETWEEN ${start} AND ${end}`}`;
}

export const totals: StepKind<Partitioned & Frame & Readonly<{ aggregates: readonly Aggregate[] }>> = {
  label: 'Running and moving totals',
  summary: 'Also a group’s total on each row',
  start: ({ column }) => ({
    aggregates: [newAggregate('sum', column && isNumeric(column.type) ? column.term : '')],
    keys: [],
    order: [sortKey('')],
    over: 'running',
    ...USUAL_REACH,
  }),
  read(statement, source) {
    if (statement.kind !== 'window') return null;
    return {
      aggregates: readAggregates(statement.items, source),
      keys: readTerms(statement.keys, source),
      order: readOrder(statement.order, source),
      ...readFrame(statement.frame, statement.order.length > 0),
    };
  },
  write(values) {
    const items = writeAggregates(values.aggregates);
    const order = values.over === 'group' ? [] : required(values.order, 'Add a column to sort by.');
    return writeWindow(items, { keys: values.keys, order }, writeFrame(values));
  },
  title({ aggregates, keys, order, over, before, after, unit }) {
    const what = sayAggregates(aggregates);
    if (over === 'group') return `Add the ${what}${sayGroups(keys) || ' over all rows'}`;
    if (over !== 'moving') return `Add the running ${what} by ${sayOrder(order)}${sayGroups(keys)}`;
    const reach = `${before}${unit === 'values' ? '' : ` ${unit}`} before${after === '0' ? '' : ` to ${after} after`}`;
    return `Add the moving ${what} from ${reach}${sayGroups(keys)}`;
  },
};

export type Placing<Name extends string> = Partitioned & Readonly<{ value: PresetUse<Name>; name: string }>;

/** A WINDOW of one function that goes by the order of the rows. */
function placing<Name extends string>(
  presets: Presets<Name>,
): Pick<StepKind<Placing<Name>>, 'read' | 'write' | 'title'> {
  return {
    read(statement, source) {
      if (statement.kind !== 'window') return null;
      const [item] = statement.items;
      const value = item && readPreset(presets, item.expression, source);
      if (!value || !item.alias) return null;
      const [keys, order] = [readTerms(statement.keys, source), readOrder(statement.order, source)];
      return { value, name: item.alias.text, keys, order };
    },
    write: (values) => writeWindow([`${writePreset(presets, values.value)} AS ${writeName(values.name)}`], values),
    title: ({ value, name, keys, order }) =>
      `${sayPreset(presets, value)}${order.length > 0 ? ` by ${sayOrder(order)}` : ''}${sayGroups(keys)} as ${name}`,
  };
}

const rankTable = {
  rank: { label: 'Rank: 1, 2, 2, 4', template: 'rank()', phrase: 'Rank' },
  dense: { label: 'Rank without gaps: 1, 2, 2, 3', template: 'dense_rank()', phrase: 'Rank without gaps' },
  number: { label: 'Row number: 1, 2, 3, 4', template: 'row_number()', phrase: 'Number the rows' },
  share: { label: 'Rank as a share, from 0 to 1', template: 'percent_rank()', phrase: 'Rank from 0 to 1' },
  tiles: {
    label: 'Bands of equal size',
    template: 'ntile(s)',
    phrase: 'Put the rows in {s} equal bands',
    setting: { label: 'Bands', kind: 'count', initial: '4' },
  },
} satisfies Presets<string>;

export const ranks: Presets<keyof typeof rankTable> = rankTable;

export const rank: StepKind<Placing<keyof typeof ranks>> = {
  label: 'Rank',
  summary: 'Or number the rows',
  start: ({ column, freeName }) => ({
    value: presetUse(ranks, 'rank'),
    name: freeName('rank'),
    keys: [],
    order: [sortKey(column?.term ?? '', true)],
  }),
  ...placing(ranks),
};

const distance = { label: 'Rows away', kind: 'count', example: '1' } as const;

export const neighbours: Presets<'previous' | 'next'> = {
  previous: {
    label: 'An earlier row',
    template: 'lag(a, s)',
    withoutSetting: 'lag(a)',
    phrase: 'Add an earlier row’s {a}',
    setting: distance,
  },
  next: {
    label: 'A later row',
    template: 'lead(a, s)',
    withoutSetting: 'lead(a)',
    phrase: 'Add a later row’s {a}',
    setting: distance,
  },
};

export const neighbour: StepKind<Placing<keyof typeof neighbours>> = {
  label: 'Value from another row',
  summary: 'Previous or next; lag, lead',
  start: ({ column, freeName }) => ({
    value: presetUse(neighbours, 'previous', column?.term),
    name: freeName('neighbour'),
    keys: [],
    order: [sortKey('')],
  }),
  ...placing(neighbours),
};
