import { arrayOf, MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { sql, sqlType, type Sql } from '../../sql.ts';
import { asDecimal } from '../../widen.ts';
import { defineFunction, examples, wholeBetween, type FunctionDefinition } from './define.ts';
import { ITEM, overElements } from './row-set.ts';

function totalType(type: DataType): DataType {
  if (type.kind === 'integer') return types.long;
  const exact = asDecimal(type);
  return exact ? { ...exact, precision: MAX_DECIMAL_DIGITS } : types.double;
}

function end(name: 'first' | 'last', result: number): FunctionDefinition {
  return defineFunction({
    name,
    summary: `The ${name} value that is not null, in the order of the rows.`,
    params: { value: 'any' },
    aggregate: true,
    ordered: true,
    returns: ({ value }) => value.type,
    toSql: ({ value }, _, rows) => rows.end(value.sql, name === 'last'),
    examples: examples({ [`${name}(x)`]: result, [`${name}(null)`]: null }),
  });
}

function truth(name: string, engineName: 'bool_and' | 'bool_or', summary: string, result: boolean): FunctionDefinition {
  return defineFunction({
    name,
    summary,
    params: { condition: 'boolean' },
    aggregate: true,
    returns: types.boolean,
    toSql: ({ condition }, _, rows) => rows.aggregate(engineName, condition.sql),
    examples: examples({ [`${name}(x > 1)`]: result, [`${name}(null)`]: null }),
  });
}

function ranking(name: string, call: Sql, summary: string, result: unknown): FunctionDefinition {
  return defineFunction({
    name,
    summary,
    params: {},
    window: true,
    ordered: name === 'row_number',
    streams: name === 'row_number',
    returns: name === 'percent_rank' ? types.double : types.integer,
    toSql: (_, type, rows) =>
      sql`CAST(${name === 'row_number' ? rows.inSequence(call) : rows.ranked(call)} AS ${sqlType(type)})`,
    examples: [{ source: `${name}()`, result }],
  });
}

function neighbour(name: 'lag' | 'lead', where: string, cases: Record<string, unknown>): FunctionDefinition {
  return defineFunction({
    name,
    summary: `The value some rows ${where}, one by default. Null past the edge of the partition.`,
    params: { value: 'any', count: 'constant?' },
    window: true,
    ordered: true,
    streams: name === 'lag',
    fault: ({ count }) => wholeBetween(count, 'The count', 1, 1_000_000_000),
    returns: ({ value }) => value.type,
    toSql: ({ value, count }, _, rows) =>
      rows.inSequence(sql`${name === 'lag' ? sql`lag` : sql`lead`}(${value.sql}, ${Number(count?.literal ?? 1)})`),
    examples: examples(cases),
  });
}

export const windowFunctions = [
  ranking('row_number', sql`row_number()`, 'The place of the row in its partition, from 1.', [1, 2, 3, 4]),
  ranking('rank', sql`rank()`, 'The rank, from 1. Ties share a rank and leave a gap.', [1, 2, 2, 4]),
  ranking('dense_rank', sql`dense_rank()`, 'The rank, from 1. Ties share a rank and leave no gap.', [1, 2, 2, 3]),
  ranking('percent_rank', sql`percent_rank()`, 'The rank as a share, from 0 to 1.', [0, 1 / 3, 1 / 3, 1]),
  defineFunction({
    name: 'ntile',
    summary: 'Which of some groups of equal size the row falls in, from 1.',
    params: { groups: 'constant' },
    window: true,
    ordered: true,
    fault: ({ groups }) => wholeBetween(groups, 'The number of groups', 1, 1_000_000_000),
    returns: types.integer,
    toSql: ({ groups }, _, rows) => sql`CAST(${rows.inSequence(sql`ntile(${Number(groups.literal)})`)} AS INTEGER)`,
    examples: examples({ 'ntile(2)': [1, 1, 2, 2] }),
  }),
  neighbour('lag', 'before', { 'lag(x)': [null, 1, 2, 2], 'lag(x, 2)': [null, null, 1, 2] }),
  neighbour('lead', 'after', { 'lead(x)': [2, 2, null, null] }),
];

export const aggregateFunctions = [
  defineFunction({
    name: 'count',
    summary: 'The number of rows, or of values that are not null.',
    params: { value: 'any?' },
    aggregate: true,
    returns: types.long,
    toSql: ({ value }, _, rows) => rows.aggregate('count', value?.sql ?? sql`*`),
    examples: [
      { source: 'count()', result: 4 },
      { source: 'count(x)', result: 3 },
      { source: 'count(null)', result: 0 },
    ],
  }),
  defineFunction({
    name: 'count_distinct',
    summary: 'The number of different values, null not among them.',
    params: { value: 'any' },
    aggregate: true,
    returns: types.long,
    toSql: ({ value }, _, rows) => rows.countDistinct(value.sql),
    examples: [
      { source: 'count_distinct(x)', result: 2 },
      { source: 'count_distinct(null)', result: 0 },
    ],
  }),
  defineFunction({
    name: 'sum',
    summary: 'The total. It is exact for whole numbers and decimals.',
    params: { number: 'number' },
    aggregate: true,
    returns: ({ number }) => totalType(number.type),
    toSql: ({ number }, type, rows) =>
      sql`CAST(${rows.aggregate(type.kind === 'double' ? 'fsum' : 'sum', number.sql)} AS ${sqlType(type)})`,
    examples: [
      { source: 'sum(x)', result: 5 },
      { source: 'sum(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'avg',
    summary: 'The mean of the values that are not null.',
    params: { number: 'number' },
    aggregate: true,
    returns: types.double,
    toSql: ({ number }, _, rows) => rows.aggregate(number.type.kind === 'double' ? 'favg' : 'avg', number.sql),
    examples: [
      { source: 'avg(x * 3)', result: 5 },
      { source: 'avg(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'min',
    summary: 'The smallest value.',
    params: { value: 'scalar' },
    aggregate: true,
    returns: ({ value }) => value.type,
    toSql: ({ value }, _, rows) => rows.aggregate('min', value.sql),
    examples: [
      { source: 'min(x)', result: 1 },
      { source: 'min(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'max',
    summary: 'The largest value.',
    params: { value: 'scalar' },
    aggregate: true,
    returns: ({ value }) => value.type,
    toSql: ({ value }, _, rows) => rows.aggregate('max', value.sql),
    examples: [
      { source: 'max(x)', result: 2 },
      { source: 'max(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'median',
    summary: 'The middle value, or the mean of the two in the middle.',
    params: { number: 'number' },
    aggregate: true,
    returns: types.double,
    // Between two decimals, the engine would round to their places.
    toSql: ({ number }, _, rows) =>
      rows.aggregate('median', sql`CAST(${number.sql} AS ${rows === overElements ? sql`DOUBLE[]` : sql`DOUBLE`})`),
    examples: examples({
      'median(x)': 2,
      "median(...array(to_decimal('0.1', 1), to_decimal('0.4', 1)))": 0.25,
      'median(null)': null,
    }),
  }),
  defineFunction({
    name: 'stddev',
    summary: 'The standard deviation of a sample, to 12 digits. Null for fewer than two values.',
    params: { number: 'number' },
    aggregate: true,
    returns: types.double,
    // The last digits depend on the order in which threads finish.
    toSql: ({ number }, _, rows) => sql`CAST(printf('%.12g', ${rows.aggregate('stddev_samp', number.sql)}) AS DOUBLE)`,
    examples: examples({ 'stddev(x)': 0.57735026919, 'stddev(null)': null }),
  }),
  defineFunction({
    name: 'mode',
    summary: 'The most frequent value that is not null; of several, the smallest.',
    params: { value: 'scalar' },
    aggregate: true,
    returns: ({ value }) => value.type,
    // The engine's own mode gives whichever it met first.
    toSql: ({ value }, type, rows) => {
      const entry = sql`struct_pack(rarity := -CAST(struct_extract(${ITEM}, 'value') AS BIGINT), item := struct_extract(${ITEM}, 'key'))`;
      const entries = sql`list_transform(map_entries(${rows.aggregate('histogram', value.sql)}), lambda ${ITEM}: ${entry})`;
      return sql`CAST(struct_extract(list_min(${entries}), 'item') AS ${sqlType(type)})`;
    },
    examples: examples({ 'mode(x)': 2, "mode(...array('b', 'a'))": 'a', 'mode(null)': null }),
  }),
  end('first', 1),
  end('last', 2),
  defineFunction({
    name: 'collect',
    summary: 'The values that are not null as an array, in the order of the rows.',
    params: { value: 'any' },
    aggregate: true,
    ordered: true,
    returns: ({ value }) => arrayOf(value.type),
    toSql: ({ value }, type, rows) => sql`CAST(${rows.values(value.sql)} AS ${sqlType(type)})`,
    examples: examples({ 'collect(x)': [1, 2, 2], 'collect(null)': [] }),
  }),
  defineFunction({
    name: 'collect_distinct',
    summary: 'The different values that are not null as an array, in ascending order.',
    params: { value: 'any' },
    aggregate: true,
    returns: ({ value }) => arrayOf(value.type),
    toSql: ({ value }, type, rows) => sql`CAST(list_sort(${rows.distinct(value.sql)}) AS ${sqlType(type)})`,
    examples: examples({ 'collect_distinct(-x)': [-2, -1], 'collect_distinct(null)': [] }),
  }),
  truth('every', 'bool_and', 'Whether a condition holds in every row where it is not null.', false),
  truth('any', 'bool_or', 'Whether a condition holds in some row.', true),
];
