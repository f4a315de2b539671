import { arrayOf, isNumeric, MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { sql, sqlType, type Sql } from '../../sql.ts';
import { asDecimal } from '../../widen.ts';
import { defineFunction, examples, wholeBetween, type Argument, type FunctionDefinition } from './define.ts';
import { ITEM, type RowSet } from './row-set.ts';
import { collationKey, sortedArray } from '../../text-order.ts';
import { unlessHuge } from './growth.ts';
import { powerOfTen, unscaledDouble } from './rounding.ts';

function totalType(type: DataType): DataType {
  if (type.kind === 'integer') return types.long;
  const exact = asDecimal(type);
  return exact ? { ...exact, precision: MAX_DECIMAL_DIGITS } : types.double;
}

/** Exact numbers are interpolated without their point, and the noise past the last place that can occur is rounded off. */
function percentile({ sql: number, type }: Argument, fraction: string, rows: RowSet): Sql {
  const found = rows.quantile(number, (one) => unscaledDouble(one, type), sql`CAST(${fraction} AS DOUBLE)`);
  const [exact, places] = [asDecimal(type), /^\d*\.(\d{1,6})$/.exec(fraction)?.[1]?.length];
  if (exact === null) return found;
  if (places === undefined) return sql`(${found} / ${powerOfTen(exact.scale)})`;
  return sql`(round(${found} * ${powerOfTen(places)}) / ${powerOfTen(exact.scale + places)})`;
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
    takesFrom: 'own row',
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
    takesFrom: 'neighbour',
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
    takesFrom: 'own row',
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
    ifEmpty: sql`0`,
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
    ifEmpty: sql`0`,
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
    toSql: ({ number }, _, rows) => {
      const exact = asDecimal(number.type);
      if (exact === null) return rows.aggregate('favg', number.sql);
      const total = unscaledDouble(rows.aggregate('sum', number.sql), exact);
      return sql`(${total} / (${rows.aggregate('count', number.sql)} * ${powerOfTen(exact.scale)}))`;
    },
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
    toSql: ({ value }, _, rows) => rows.extreme(value.sql, value.type, false),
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
    toSql: ({ value }, _, rows) => rows.extreme(value.sql, value.type, true),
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
    toSql: ({ number }, _, rows) => percentile(number, '0.5', rows),
    examples: examples({ 'median(x)': 2, 'median(...array(0.1, 0.2))': 0.15, 'median(null)': null }),
  }),
  defineFunction({
    name: 'percentile',
    summary: "The value below which a fraction of the values lie, interpolated as by a spreadsheet's PERCENTILE.",
    params: { number: 'number', fraction: 'constant' },
    aggregate: true,
    fault: ({ fraction: { type, literal } }) =>
      isNumeric(type) && Number(literal) >= 0 && Number(literal) <= 1
        ? undefined
        : 'The fraction must be a number from 0 to 1, such as 0.9 for the 90th percentile.',
    returns: types.double,
    toSql: ({ number, fraction }, _, rows) => percentile(number, fraction.literal ?? '', rows),
    examples: examples({ 'percentile(x, 0.1)': 1.2, 'percentile(x, 1)': 2, 'percentile(null, 0.5)': null }),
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
    collects: true,
    // The engine's own mode gives whichever it met first.
    toSql: ({ value }, type, rows) => {
      const own = sql`struct_extract(${ITEM}, 'key')`;
      const entry = sql`struct_pack(rarity := -CAST(struct_extract(${ITEM}, 'value') AS BIGINT), place := ${collationKey(own, type)}, item := ${own})`;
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
    collects: true,
    ifEmpty: sql`[]`,
    toSql: ({ value }, type, rows) => sql`CAST(${rows.values(value.sql)} AS ${sqlType(type)})`,
    examples: examples({ 'collect(x)': [1, 2, 2], 'collect(null)': [] }),
  }),
  defineFunction({
    name: 'collect_distinct',
    summary: 'The different values that are not null as an array, in ascending order.',
    params: { value: 'any' },
    aggregate: true,
    returns: ({ value }) => arrayOf(value.type),
    collects: true,
    ifEmpty: sql`[]`,
    toSql: ({ value }, type, rows) =>
      sql`CAST(${sortedArray(rows.distinct(value.sql), value.type)} AS ${sqlType(type)})`,
    examples: examples({ 'collect_distinct(-x)': [-2, -1], 'collect_distinct(null)': [] }),
  }),
  defineFunction({
    name: 'join_text',
    summary: 'The values that are not null as one text, in the order of the rows. Null if there are none.',
    params: { value: 'string', separator: 'constant' },
    aggregate: true,
    ordered: true,
    returns: types.string,
    collects: true,
    toSql: ({ value, separator }, _, rows) =>
      unlessHuge(
        rows.aggregate('count', value.sql),
        separator,
        sql`list_aggregate(${rows.values(value.sql)}, 'string_agg', ${separator.literal ?? ''})`,
      ),
    examples: examples({ "join_text(x, ', ')": '1, 2, 2', "join_text(null, ', ')": null }),
  }),
  truth('every', 'bool_and', 'Whether a condition holds in every row where it is not null.', false),
  truth('any', 'bool_or', 'Whether a condition holds in some row.', true),
];
