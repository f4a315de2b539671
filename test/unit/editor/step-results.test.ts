import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { types } from '#shared/data-type.ts';
import { scriptName, scriptString } from '#shared/language/tokens.ts';
import { aggregates } from '#shared/steps/aggregates.ts';
import { changes, conversions, writeRecode } from '#shared/steps/cleaning-steps.ts';
import { conditional, parts, withLikelyKinds } from '#shared/steps/column-steps.ts';
import { constantFor } from '#shared/steps/conditions.ts';
import { cellCondition, filterConditions } from '#shared/steps/from-grid.ts';
import { newStep, writeStep } from '#shared/steps/index.ts';
import { aliasFor, likelyPairs, partnerScripts } from '#shared/steps/partners.ts';
import { presetUse } from '#shared/steps/presets.ts';
import { comparisons } from '#shared/steps/table-steps.ts';
import { columnTerm, sortKey } from '#shared/steps/terms.ts';
import { neighbours, ranks } from '#shared/steps/window-steps.ts';
import { filterOperator } from '#shared/view.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const names = ['a"; DROP x; --', "it's \\", 'select', 'count', 'a.b', '*', 'line\nbreak', '/* 1', 'x'];
const ODD = `O'Hara "\\n" \\u0041 \\\n\r// ;\0 %_ $1 😀`;

beforeAll(() => app.import('metadata.csv', 'id,note\n1,one\n3,three\n', { dataset: 'metadata' }));

const start = (name, values) =>
  `ROWS ${values.map((value, id) => `(${id} AS id, ${value === null ? 'null' : scriptString(value)} AS ${scriptName(name)})`).join()};\n`;

const step = (kind, values, column) => {
  const started = newStep(kind, { column, freeName: (wanted) => wanted });
  return writeStep({ kind, values: { ...started.values, ...values } });
};
const text = (value) => ({ kind: 'text', text: value });
const filtering = (...conditions) => step('filter', { conditions });
const cellFilter = ({ name, type }, value, keep) =>
  filtering(cellCondition({ term: scriptName(name), name, type }, value, keep));

test.each(names)('statements about the column %j do what they say', async (name) => {
  const column = { term: scriptName(name), name, type: types.string };
  const { term } = column;
  const rows = (statement) => app.rows(start(name, [ODD, null, ' a|B ']) + statement);
  const values = async (kind, given, shown = name) => pick(await rows(step(kind, given, column)), shown);

  expect(await values('rename', { columns: [{ term, name: `${name}'"` }] }, `${name}'"`)).toEqual([ODD, null, ' a|B ']);
  expect(Object.keys((await rows(step('drop', {}, column)))[0])).toEqual(['id']);
  expect(await values('change', {})).toEqual([ODD, null, 'a|B']);
  expect(await values('fill', { value: text(ODD) })).toEqual([ODD, ODD, ' a|B ']);
  expect(await values('fill', { from: 'below' })).toEqual([ODD, ' a|B ', ' a|B ']);
  expect(await values('replace', { piece: '|', replacement: ODD })).toEqual([ODD, null, ` a${ODD}B `]);
  expect(await values('split', { separator: '|' }, `${name}_2`)).toEqual([null, null, 'B ']);
  expect(pick(await rows(cellFilter(column, ODD, true)), 'id')).toEqual([0]);
  expect(pick(await rows(cellFilter(column, ODD, false)), 'id')).toEqual([1, 2]);
  expect(await values('sort', {}, 'id')).toEqual([2, 0, 1]);
  expect((await rows(step('group', {}, column))).map(Object.values)).toContainEqual([ODD, 1]);
  const swap = new Map().set(ODD, null).set(null, ODD);
  expect(pick(await rows(writeRecode(name, swap)), name)).toEqual([null, ODD, ' a|B ']);
  const joined = step('join', {
    table: '"metadata"',
    alias: 'on',
    pairs: [presetUse(comparisons, 'as-text', term, '"on".id')],
  });
  expect(pick(await app.rows(start(name, ['3', 'x']) + joined), 'note')).toEqual(['three', null]);
});

describe('on orders', () => {
  const ORDERS = 'USE orders;\n';
  const ids = async (statement) => pick(await app.rows(ORDERS + statement), 'id');
  const columnsOf = async (script, qualifier) =>
    (await app.call('script.check', { source: { kind: 'script', script } })).columns
      .filter((column) => !column.hidden && column.qualifier === qualifier)
      .map(({ name, type }) => ({ term: columnTerm(name, qualifier), name, type }));
  const find = async (name) => (await columnsOf(ORDERS, null)).find((column) => column.name === name);

  beforeAll(async () => {
    await app.import(
      'orders.csv',
      'id,customer_id,name,total,placed,paid\n1,7,Anvil,12.50,2025-05-04 09:00:00,true\n2,8,bolt,0.10,2025-05-04 23:30:00,false\n3,9,,4600.00,2025-05-05 00:00:00,\n4,7,Big bolt,,,true\n',
      { dataset: 'orders' },
    );
    const customers =
      'id,name,owed,seen\n7,"Bolt,  BIG",12.49,2025-05-06\n8,Blot,4640.00,2025-05-20\n6, ANVIL,1.00,2025-06-01\n';
    await app.import('customers.csv', customers, { dataset: 'customers', key: ['id'] });
  });

  test.each([
    ['name', 'same-text', ['BOLT'], [2]],
    ['name', 'other-text', ['BOLT'], [1, 3, 4]],
    ['name', 'equals', ['BOLT'], []],
    ['name', 'not-equals', ['bolt'], [1, 3, 4]],
    ['name', 'differs', ['bolt'], [1, 4]],
    ['name', 'contains', ['BOLT'], [2, 4]],
    ['name', 'lacks', ['bolt'], [1, 3]],
    ['name', 'starts-with', ['b'], [2, 4]],
    ['name', 'ends-with', ['L'], [1]],
    ['name', 'matches', ['[A-Z].*'], [1, 4]],
    ['name', 'none-of', ['Anvil', 'bolt'], [3, 4]],
    ['name', 'is-empty', [], [3]],
    ['total', 'greater', ['4,500'], [3]],
    ['total', 'equals', [' $0.1'], [2]],
    ['total', 'between', ['-1e1', '12.5'], [1, 2]],
    ['total', 'is-null', [], [4]],
    ['id', 'one-of', ['1', '4'], [1, 4]],
    ['placed', 'at-most', ['2025-05-04'], [1, 2]],
    ['placed', 'less', ['2025-05-04 10:00'], [1]],
    ['paid', 'is-true', [], [1, 4]],
    ['paid', 'is-false', [], [2]],
  ])('%s %s %j keeps its rows, and removing them keeps the others', async (subject, test, typed, kept) => {
    const { type } = await find(subject);
    const conditions = [{ subject, test, operands: typed.map((value) => constantFor(type, value)) }];
    expect(await ids(step('filter', { conditions }))).toEqual(kept);
    expect(await ids(step('filter', { conditions, keep: false }))).toEqual(
      [1, 2, 3, 4].filter((id) => !kept.includes(id)),
    );
  });

  test('a filter of the grid keeps the same rows as a step', async () => {
    for (const [column, value] of Object.entries({ name: 'BOLT', total: '12.5', placed: '2025-05-04', paid: 'true' })) {
      for (const operator of filterOperator.options) {
        const filter = { column, operator, value };
        const conditions = filterConditions(filter, await find(column));
        if (conditions === null) continue;
        const shown = await app.rows({ source: { kind: 'script', script: ORDERS }, filters: [filter] });
        expect(await ids(filtering(...conditions)), `${column} ${operator}`).toEqual(pick(shown, 'id'));
      }
    }
  });

  test('every named formula runs on a column that it is offered for', async () => {
    const columns = await columnsOf(ORDERS, null);
    const uses = (presets) =>
      Object.entries(presets)
        .filter(([name]) => name !== 'formula')
        .map(([name, { suits = () => true, setting, withoutSetting }]) => {
          const { term } = columns.find(({ type }) => suits(type));
          const use = presetUse(presets, name, term);
          return setting && !withoutSetting && !use.setting ? { ...use, setting: '(l)' } : use;
        });
    const order = [sortKey('id')];
    const statements = [
      ...uses(parts).map((part) => step('extract', { part })),
      ...uses(changes).map((use) => step('change', { columns: [use.a], change: { ...use, a: 'x' } })),
      ...uses(conversions).map((use) => step('convert', { columns: ['name'], change: { ...use, a: 'x' } })),
      ...uses(aggregates).map((use) => step('totals', { over: 'group', aggregates: [{ ...use, name: 'result' }] })),
      ...uses(ranks).map((value) => step('rank', { value, order })),
      ...uses(neighbours).map((value) => step('neighbour', { value, order })),
    ];
    for (const statement of statements) expect(await ids(statement), statement).toHaveLength(4);
  });

  test.each([
    ['any-case', 'name', 'name', '', [[1, 6]]],
    [
      'loosely',
      'name',
      'name',
      '',
      [
        [1, 6],
        [4, 7],
      ],
    ],
    [
      'typos',
      'name',
      'name',
      '1',
      [
        [1, 6],
        [2, 8],
      ],
    ],
    [
      'inside',
      'name',
      'name',
      '',
      [
        [1, 6],
        [2, 7],
      ],
    ],
    [
      'days',
      'placed',
      'seen',
      '1',
      [
        [1, 7],
        [2, 7],
        [3, 7],
      ],
    ],
    ['amount', 'total', 'owed', '0.01', [[1, 7]]],
    [
      'percent',
      'total',
      'owed',
      '1',
      [
        [1, 7],
        [3, 8],
      ],
    ],
  ])('a join that compares by %s', async (preset, a, b, setting, found) => {
    const joined = step('join', {
      table: 'customers',
      alias: 'c',
      keep: 'inner',
      pairs: [{ preset, a, b: `c.${b}`, setting }],
    });
    expect(pick(await app.rows(ORDERS + joined), 'id', 'c.id')).toEqual(found);
  });

  test('a join starts from the other dataset’s key, and the rows without a partner are listed for each side', async () => {
    const sides = {
      left: await columnsOf(ORDERS, null),
      right: await columnsOf(`${ORDERS}CROSS JOIN WITH customers AS customers;`, 'customers'),
    };
    const pairing = { table: 'customers', alias: 'customers', pairs: likelyPairs(sides, 'customers', ['id']) };
    expect(step('join', pairing)).toContain('ON customer_id == customers.id;');
    const listed = async (values) => {
      const { pairs, leftAlone, rightAlone } = partnerScripts({ ...pairing, ...values }, sides);
      return [await ids(pairs), await ids(leftAlone), await ids(rightAlone)];
    };
    expect(await listed({ keep: 'left' })).toEqual([[1, 2, 4], [3], [6]]);
    expect(await listed({ closestFirst: true, order: [] })).toEqual([[1, 2], [3, 4], [6]]);
  });
});

test('a cell of any type filters to its own row, and is excluded without the nulls', async () => {
  const cells = [
    'to_int(v)',
    "to_long(v || '000000000000000001')",
    'to_decimal(v) / 7',
    "to_decimal(v || '.10')",
    'to_double(v) / 3e-300',
    "v == '1'",
    "add_days(to_date('2025-01-01'), to_int(v))",
    "add_seconds(to_timestamp('2025-01-01 10:00:00.000001'), to_int(v))",
    'CASE WHEN v IS NOT NULL THEN array(v) END',
    "CASE WHEN v IS NOT NULL THEN record('a', v) END",
  ];
  for (const cell of cells) {
    const script = `${start('v', ['-1', '1', null])}SELECT id, ${cell} AS c;`;
    const { columns, rows } = await app.page(script);
    const ids = async (row, keep) => pick(await app.rows(script + cellFilter(columns[1], rows[row][1], keep)), 'id');
    expect([await ids(0, true), await ids(0, false), await ids(2, true)], cell).toEqual([[0], [1, 2], [2]]);
  }
});

test('a conversion takes a pattern or places', async () => {
  const converted = async (value, preset, setting) =>
    (
      await app.page(
        start('v', [value]) + step('convert', { columns: ['v'], change: { preset, a: 'x', b: '', setting } }),
      )
    ).rows;
  expect(await converted('4/5/2025', 'date', 'd/M/yyyy')).toEqual([['0', '2025-05-04']]);
  expect(await converted('1.125', 'decimal', '3')).toEqual([['0', '1.125']]);
});

test('an input script that stops marks only what its last statement did', async () => {
  await app.call('project.create', { name: 'Notes', inputs: ['metadata'] });
  const script = 'SELECT *, id + 1 AS next; APPLY upper TO note;';
  const marked = async (statements) => {
    const source = { kind: 'script', script, statements, project: 'Notes', inputScript: { inputs: [] } };
    return pick(
      (await app.page({ source })).columns.filter(({ change }) => change),
      'name',
    );
  };
  expect([await marked(1), await marked(2), await marked(undefined)]).toEqual([['next'], ['note'], ['note', 'next']]);
});

test('a preview that stops marks only what its last statement did', async () => {
  const script = 'USE "metadata"; SELECT *, id + 1 AS next; APPLY upper TO note; USE "metadata";';
  const marks = async (statements) =>
    pick((await app.page({ source: { kind: 'script', script, statements } })).columns, 'change');
  expect([await marks(1), await marks(2), await marks(3), await marks(4)]).toEqual([
    [null, null],
    [null, null, 'added'],
    [null, 'changed', null],
    [null, null],
  ]);
});

test("a group's key is marked as changed only if it is computed", async () => {
  const marks = async (keys) => {
    const script = `USE "metadata"; GROUP count(id) AS n BY ${keys};`;
    const { columns } = await app.page({ source: { kind: 'script', script } });
    return Object.fromEntries(pick(columns, 'name', 'change'));
  };
  expect(await marks('note')).toEqual({ note: null, n: 'added' });
  expect(await marks('upper(note) AS note')).toEqual({ note: 'changed', n: 'added' });
});

test("the grid's valid, missing and failing values become steps that keep the same rows", async () => {
  await app.import('sizes', 'id,size\n1,5\n2,large\n3,\n4,n/a\n');
  const change = { kind: 'type', attribute: 'size', type: 'integer', allowMisfits: true };
  await app.call('dataset.alter', { dataset: 'sizes', change });
  await app.call('project.create', { name: 'sized', inputs: ['sizes'] });
  const column = { term: 'size', name: 'size', type: types.integer };
  for (const [operator, ids] of Object.entries({ 'is-valid': [1], 'is-failing': [2], 'is-missing': [3, 4] })) {
    const statement = filtering(...filterConditions({ column: 'size', operator }, column));
    expect(pick(await app.rows(`USE sizes; ORDER BY id; ${statement}`), 'id')).toEqual(ids);
    expect(pick(await app.rows(statement, 'sized'), 'id')).toEqual(ids);
  }
});

test("a conditional column's results are numbers while all that was typed is, unless a kind was chosen", () => {
  const blank = conditional.start({ freeName: (name) => name });
  const [branch] = blank.branches;
  const typing = (values, result, otherwise) =>
    withLikelyKinds(values, {
      ...values,
      branches: [{ ...branch, result: { ...values.branches[0].result, text: result } }],
      otherwise: { ...values.otherwise, text: otherwise },
    });
  const kinds = ({ branches, otherwise }) => [branches[0].result.kind, otherwise.kind];
  const flags = typing(typing(blank, '-1', ''), '-1', '0');
  expect(kinds(flags)).toEqual(['number', 'number']);
  expect(kinds(typing(flags, '-1', '0+'))).toEqual(['text', 'text']);
  expect(kinds(typing(blank, '007', '1'))).toEqual(['text', 'text']);
  const chosen = withLikelyKinds(flags, { ...flags, otherwise: text('0') });
  expect(kinds(typing(chosen, '-1', '10'))).toEqual(['number', 'text']);
});

test("a joined dataset is not named after its file's extension", () => {
  expect(['07-27-2020.csv', 'Orders 2025.xlsx'].map((name) => aliasFor(name, () => false))).toEqual([
    'other',
    'orders',
  ]);
});

test('a column that a join brings is added, though an earlier one had its name', async () => {
  const { columns } = await app.page('USE "metadata"; SELECT id + 0 AS id; JOIN WITH "metadata" AS m ON id == m.id;');
  expect(pick(columns, 'change')).toEqual(['changed', 'added', 'added']);
});
