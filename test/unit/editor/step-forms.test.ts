import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scriptName } from '#shared/language/tokens.ts';
import { aggregates } from '#shared/steps/aggregates.ts';
import { changes, conversions } from '#shared/steps/cleaning-steps.ts';
import { parts } from '#shared/steps/column-steps.ts';
import { tests } from '#shared/steps/conditions.ts';
import { readStep, rewriteStep, stepKinds, summarizeStep, tryWriting, writeStep } from '#shared/steps/index.ts';
import { comparisons, joinKinds } from '#shared/steps/table-steps.ts';
import { hasHole } from '#shared/steps/templates.ts';
import { dateUnits } from '#shared/steps/reshaping-steps.ts';
import { typedNumber } from '#shared/steps/terms.ts';
import { frameUnits, neighbours, ranks } from '#shared/steps/window-steps.ts';

const { constant: just, constantFrom: among, oneof, boolean } = fc;
const record = (members) => fc.record(members, { noNullPrototype: true });
const some = (item, minLength = 1) => fc.array(item, { minLength, maxLength: 3 });

const pieces = among(
  ...Array.from('aZé名😀 \n\t;,.*()'),
  "'",
  '"',
  '\\',
  '//',
  '/*',
  '--',
  '\\u0041',
  '$1',
  '{a}',
  'END',
  'x',
);
const text = some(pieces).map((all) => all.join(''));
const name = oneof(
  among('amount', 'a', 's', 'x', 'v0', 'by', 'lambda', 'Net Total'),
  text.filter((one) => one.trim() !== ''),
);
const column = oneof(
  name.map(scriptName),
  fc.tuple(name, name).map((both) => both.map(scriptName).join('.')),
);
const formula = fc
  .tuple(column, column, among('$1 + $2', '$1 * ($2 - 1)', '-$1', '$1 || /* why */ $2', 'coalesce($1, $2)'))
  .map(([a, b, shape]) => shape.replace(/\$[12]/g, (hole) => (hole === '$1' ? a : b)));
const term = oneof(column, formula);
const count = fc.integer({ min: 1, max: 9999 }).map(String);
const number = oneof(count, among('-3', '0.25', '1e3', '12345678901234567.02'));
const optional = (value) => oneof(just(''), value);
const NO_TEXT = { kind: 'text', text: '' };
const operand = oneof(
  record({ kind: just('text'), text }),
  record({ kind: just('number'), text: number }),
  record({ kind: just('term'), text: term }),
);
const named = record({ term, name: optional(name) });
const order = some(record({ term, descending: boolean(), nullsFirst: boolean() }));
const [columns, keys] = [some(column), some(column, 0)];

const condition = among(...Object.keys(tests)).chain((test) => {
  const arity = tests[test].operands;
  const day = just({ kind: 'day', text: '2025-05-04' });
  const list = (item) => (arity === 'list' ? some(item) : fc.array(item, { minLength: arity, maxLength: arity }));
  return record({ subject: term, test: just(test), operands: oneof(list(operand), list(day)) });
});
const conditions = fc
  .tuple(
    fc.uniqueArray(condition, { minLength: 1, maxLength: 3, selector: ({ subject }) => subject }),
    among('all', 'any'),
  )
  .map(([all, match]) => ({ conditions: all, match: all.length > 1 ? match : 'all' }));
const spread = (...all) => fc.tuple(...all).map((values) => Object.assign({}, ...values));

function use(presets, a = term) {
  return among(...Object.keys(presets)).chain((preset) => {
    const { template, setting, withoutSetting } = presets[preset];
    const typed = { text, number, count }[setting?.kind] ?? just('');
    return record({
      preset: just(preset),
      a: template === 'a' ? formula : hasHole(template, 'a') ? a : just(''),
      b: hasHole(template, 'b') ? term : just(''),
      setting: withoutSetting ? optional(typed) : typed,
    });
  });
}
const aggregate = spread(use(aggregates), record({ name: optional(name) }));
const table = oneof(name.map(scriptName), just('metadata("a.csv")'));
const pairing = record({ table, alias: optional(name), pairs: some(use(comparisons)) });
const placing = (presets) => record({ value: use(presets), name, keys, order });
const REACH = { before: '6', after: '0', unit: 'rows' };

/** Values as a form can hold them, with what it does not show left as it starts. */
const valuesOf = {
  source: record({ table }),
  bookmark: record({ name }),
  append: record({ tables: some(table) }),
  join: spread(pairing, record({ keep: among(...Object.keys(joinKinds)) })).map((values) =>
    values.keep === 'cross' ? { ...values, pairs: [] } : values,
  ),
  match: spread(pairing, record({ closestFirst: boolean(), order: oneof(just([]), order) })).filter(
    ({ closestFirst, pairs }) => closestFirst || pairs.some(({ preset }) => comparisons[preset].distance),
  ),
  filter: spread(conditions, record({ keep: boolean() })),
  sort: record({ order }),
  distinct: record({ keys }),
  top: record({ count, keys, order, withTies: boolean(), helper: name }),
  limit: record({ count }),
  sample: oneof(
    record({ size: count, isPercent: just(false), seed: optional(count) }),
    record({ size: among('0.5', '10', '100'), isPercent: just(true), seed: optional(count) }),
  ),
  conditional: record({
    name,
    branches: some(spread(conditions, record({ result: oneof(operand, just(NO_TEXT)) }))),
    otherwise: oneof(operand, just(NO_TEXT)),
  }),
  extract: record({ part: use(parts), name }),
  calculate: record({ columns: some(record({ term, name })) }),
  keep: record({ columns: some(named) }),
  drop: record({ columns }),
  rename: record({ columns: some(record({ term: column, name })) }),
  flatten: record({ columns }),
  convert: record({ columns, change: use(conversions, just('x')) }),
  replace: record({ columns, piece: text, replacement: optional(text), isPattern: boolean() }),
  change: record({ columns, change: use(changes, just('x')) }),
  split: record({ column, separator: text, names: some(name) }),
  recode: record({
    column,
    pairs: some(record({ from: fc.option(optional(text)), to: fc.option(text) }).filter(({ from, to }) => from !== to)),
  }),
  fill: oneof(
    record({ columns, from: just('value'), value: operand, keys: just([]) }),
    record({ columns, from: among('above', 'below'), value: just(NO_TEXT), keys }),
  ),
  group: record({ keys: some(named, 0), aggregates: some(aggregate, 0) }).filter(
    (values) => values.keys.length + values.aggregates.length > 0,
  ),
  pivot: record({
    subject: term,
    aggregates: some(aggregate),
    keys: some(named, 0),
    values: some(record({ value: operand, name: optional(name) }), 0),
  }),
  unpivot: record({ columns, allBut: boolean(), name, value: name }),
  generate: spread(
    record({ first: operand, last: operand, name }),
    oneof(record({ unit: just(null), step: optional(number) }), record({ unit: among(...dateUnits), step: just('') })),
  ),
  explode: spread(named, record({ separator: optional(text), keepsEmpty: boolean() })),
  rank: placing(ranks),
  neighbour: placing(neighbours),
  totals: spread(
    record({ aggregates: some(aggregate), keys }),
    oneof(
      just({ over: 'group', order: [], ...REACH }),
      spread(record({ over: among('running', 'running-with-ties'), order }), just(REACH)),
      record({
        over: just('moving'),
        order,
        before: count,
        after: oneof(just('0'), count),
        unit: among(...frameUnits),
      }),
    ),
  ),
};

test.each(Object.keys(stepKinds))('form to text to form changes nothing: %s', (kind) => {
  const property = fc.property(valuesOf[kind], (values) => {
    expect(readStep(writeStep({ kind, values }))).toEqual({ kind, values });
  });
  fc.assert(property, { seed: 17, numRuns: 100 });
});

test.each([
  ['USE "shops.csv";', 'Start from shops.csv'],
  ['filter (amount > 100)', 'Keep rows where amount is over 100'],
  [
    "FILTER day >= '2025-01-01' AND city IN ('Oslo', 'Rome');",
    'Keep rows where day is on or after 2025-01-01 and city is one of “Oslo” or “Rome”',
  ],
  ['FILTER a OR b AND c > 1;', 'Keep rows where a is true or b AND c > 1 is true'],
  ['big: FILTER 1 < a;', 'Keep rows where 1 is under a, named big'],
  ['SELECT *, price * qty AS total;', 'Calculate total as price * qty'],
  ['SELECT *, YEAR(day) AS y;', 'Extract the year of day as y'],
  ["SELECT *, CASE a WHEN 1 THEN 'x' WHEN 2 THEN 'y' END AS b;", 'Set b to “x”, “y” or null'],
  ["SELECT id, c.*, COLUMNS(privacy == 'P1');", "Keep id, c.* and COLUMNS(privacy == 'P1')"],
  ['APPLY to_int TO a, b;', 'Change a and b to whole number'],
  ['APPLY lambda x: x * 2 TO a;', 'Change a to x * 2'],
  ['APPLY lambda value: round(value, 2) TO a;', 'Round a'],
  ['APPLY md5 TO a;', 'Change a to md5(x)'],
  ['GROUP count(*), sum(a) AS total BY city;', 'Work out the number of rows and sum of a for each city'],
  ['LEFT OUTER JOIN WITH c ON id = c.id;', 'Add the columns of c where id is c.id'],
  [
    'WINDOW avg(a) AS m BY k ORDER BY day ROWS 6 PRECEDING;',
    'Add the moving average of a from 6 rows before for each k',
  ],
  ['UNPIVOT * EXCEPT (id) INTO month, sales;', 'Unpivot all columns but id into month and sales'],
])('%s opens in a form, as "%s"', (statement, title) => {
  expect(summarizeStep(statement)).toMatchObject({ form: expect.anything(), title });
});

test.each([
  'WINDOW max(a) AS m ORDER BY day ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING;',
  '{ WINDOW rank() AS r ORDER BY a; FILTER r <= 3; DROP a; }',
  'UNPIVOT a, b EXCEPT (b) INTO c, d;',
  'MERGE BY a;',
  'FILTER (',
])('%s says more than a form holds, and stays text', (statement) => expect(readStep(statement)).toBeNull());

test('a changed step keeps its comments, label and hint, and an unchanged one its very text', () => {
  const statement = 'big: HINT(pkmanagement.manual) filter a /* net */ + b>1 // agreed\n  and c';
  const opened = readStep(statement);
  expect(rewriteStep(statement, opened, opened)).toBe(statement);
  const changed = { kind: 'filter', values: { ...opened.values, match: 'any' } };
  expect(rewriteStep(statement, opened, changed)).toBe(
    '// agreed\nbig: HINT(pkmanagement.manual) FILTER a /* net */ + b > 1 OR c;',
  );
});

test('a formula cannot reach past its own place', () => {
  const calculated = (typed) => tryWriting({ kind: 'calculate', values: { columns: [{ term: typed, name: 'n' }] } });
  for (const typed of ['1; DROP a', '1 AS m, 2', '(1', '/* 1', '']) expect(calculated(typed).text).toBeUndefined();
  expect(calculated('1 // one').text).toBe('SELECT *, 1 // one\n AS n;');
});

test('a number is read as people type it, or not at all', () => {
  expect(['4,500', '1 200 000.5', '-$12.50', '+7', '.5'].map(typedNumber)).toEqual([
    '4500',
    '1200000.5',
    '-12.50',
    '7',
    '.5',
  ]);
  expect(['4,5', '4,50', '0,500', '1.200,00', '1.2.3', '4 500,000', 'ten'].filter(typedNumber)).toEqual([]);
});
