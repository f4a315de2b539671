import { isNumeric } from '../data-type.ts';
import type { NamedExpression } from '../language/syntax.ts';
import { required } from './kind.ts';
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
import { columnNameOf, readTerm, writeNamed } from './terms.ts';
import { sayList } from './wording.ts';

function of(label: string, name: string, suits?: Preset['suits']): Preset {
  return { label, template: `${name}(a)`, phrase: `${label.toLowerCase()} of {a}`, suits };
}

const aggregateTable = {
  rows: { label: 'Number of rows', template: 'count()', phrase: 'number of rows' },
  sum: of('Sum', 'sum', isNumeric),
  avg: of('Average', 'avg', isNumeric),
  min: of('Minimum', 'min', isSingle),
  max: of('Maximum', 'max', isSingle),
  median: of('Median', 'median', isNumeric),
  count: of('Count', 'count'),
  count_distinct: of('Distinct count', 'count_distinct'),
  percentile: {
    label: 'Percentile',
    template: 'percentile(a, s)',
    phrase: '{s} percentile of {a}',
    setting: { label: 'Fraction', kind: 'number', initial: '0.9' },
    suits: isNumeric,
  },
  stddev: of('Standard deviation', 'stddev', isNumeric),
  mode: of('Commonest value', 'mode', isSingle),
  first: of('First value', 'first'),
  last: of('Last value', 'last'),
  joined: {
    label: 'Joined text',
    template: 'join_text(a, s)',
    phrase: 'joined text of {a}',
    setting: { label: 'Separator', kind: 'text', initial: ', ' },
    suits: isSingle,
  },
  list: of('List', 'collect'),
  distinct_list: of('Distinct list', 'collect_distinct'),
  /** It reads the row's own value, so only a window can hold it. */
  percent: {
    label: 'Percent of total',
    template: '100 * a / sum(a)',
    phrase: 'percent of the total of {a}',
    suits: isNumeric,
  },
  formula: { label: 'A formula', template: 'a', phrase: '{a}' },
} satisfies Presets<string>;

export type AggregateName = keyof typeof aggregateTable;
export const aggregates: Presets<AggregateName> = aggregateTable;

/** An empty name is left to the language. */
export type Aggregate = PresetUse<AggregateName> & Readonly<{ name: string }>;

export function suggestedName({ preset, a }: PresetUse<AggregateName>): string {
  if (preset === 'rows') return 'row_count';
  const column = preset === 'formula' ? null : columnNameOf(a);
  return column === null ? 'result' : `${preset}_${column.replace(/^_+/, '')}`;
}

export function newAggregate(preset: AggregateName, term = ''): Aggregate {
  const use = presetUse(aggregates, preset, term);
  return { ...use, name: suggestedName(use) };
}

export function readAggregates(items: readonly NamedExpression[], source: string): Aggregate[] {
  return items.map(({ expression, alias }) => ({
    ...(readPreset(aggregates, expression, source) ?? presetUse(aggregates, 'formula', readTerm(expression, source))),
    name: alias?.text ?? '',
  }));
}

export function writeAggregates(items: readonly Aggregate[]): string[] {
  return required(items, 'Add a value to work out.').map((item) =>
    writeNamed({ term: writePreset(aggregates, item), name: item.name }),
  );
}

export function sayAggregates(items: readonly Aggregate[]): string {
  return sayList(items.map((item) => (item.preset === 'formula' && item.name) || sayPreset(aggregates, item)));
}
