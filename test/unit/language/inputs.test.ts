import { beforeEach, expect, test, vi } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { sharedShop } from './shop.ts';

// These tests set a project's input scripts and rules directly, whatever the commands that save them.
const settings = vi.hoisted(() => ({ scripts: [], rule: {} }));
vi.mock('#main/store/catalog/projects.ts', async (original) => {
  const real = await original();
  const projectSchema = (...args) => {
    const project = real.projectSchema(...args);
    const idOf = (name) => project.inputs.find((input) => input.name === name).id;
    return {
      ...project,
      unified: project.unified.map((one) => (one.name === 'sku' ? { ...one, ...settings.rule } : one)),
      inputScripts: settings.scripts.map(([script, ...inputs], id) => ({ id, script, inputs: inputs.map(idOf) })),
    };
  };
  return { ...real, projectSchema };
});

const app = sharedShop();
beforeEach(() => void Object.assign(settings, { scripts: [], rule: {} }));
const draft = (script, inputScript) => ({ kind: 'script', script, project: 'stock', inputScript });

test('input scripts run in order on their inputs, with their own types, before the union widens them', async () => {
  settings.scripts = [
    ["RECODE qty ('two' TO '2'); APPLY to_int TO qty; SELECT *, 1 AS extra;", 'south.csv'],
    ['SELECT *, qty * 10 AS qty;'],
  ];
  const rows = await app.rows('', 'stock');
  expect(pick(rows, 'qty', 'extra')).toEqual([
    [50, null],
    [70, null],
    [10, null],
    [20, 1],
    [40, 1],
  ]);
  expect(Object.keys(rows[0]).slice(-4)).toEqual(['extra', 'origin_source_name', 'origin_entity_id', 'tamr_id']);
});

test.each([
  'GROUP count() AS n BY sku;',
  'EXPLODE array(1, 2) AS n;',
  'USE customers;',
  'ROWS (1 AS n);',
  'FULL JOIN WITH customers ON false;',
  'MERGE BY sku;',
  'ORDER BY sku DESC;',
])('after "%s" on each input, a run stores what the preview shows, with a tamr_id for each row', async (script) => {
  settings.scripts = [[script]];
  const { dataset } = await app.run('stock', '');
  const rows = await app.rows({ source: { kind: 'dataset', dataset } });
  expect(rows).toEqual(await app.rows('', 'stock'));
  expect(new Set(pick(rows, 'tamr_id')).size).toBe(rows.length);
});

test('a draft takes the place of its saved script, and shows only its own inputs', async () => {
  settings.scripts = [['SELECT *, qty + 1 AS qty;', 'north.csv'], ['FILTER false;'], ['FILTER false;']];
  const { columns, rows } = await app.page({
    source: draft('SELECT *, qty * 2 AS qty, 1 AS one;', { id: 1, inputs: ['north.csv'] }),
  });
  expect(rows.map((row) => row[1])).toEqual(['12', '16', '4']);
  expect(
    pick(
      columns.filter(({ change }) => change),
      'name',
      'change',
    ),
  ).toEqual([
    ['qty', 'changed'],
    ['one', 'added'],
  ]);
});

test('a problem names the input that has it, and in a saved script also the script and line', async () => {
  const script = 'LIMIT 9;\nFILTER qty > 1;';
  const { problems } = await app.call('script.check', { source: draft(script, { inputs: [] }) });
  expect(problems).toMatchObject([
    { span: { from: 22 }, message: 'For "south.csv": This is an integer, which does not go with text.' },
  ]);
  settings.scripts = [['LIMIT 9;'], [script]];
  expect((await app.problems('LIMIT 1;', 'stock'))[0].slice(0, 2)).toEqual([
    '',
    'Input script 2, line 2, for "south.csv": This is an integer, which does not go with text.',
  ]);
  settings.scripts = [["FILTER matches('(', sku);"]];
  expect(pick(await app.problems('', 'stock'), 1)).toEqual([
    'Input script 1, line 1: This pattern cannot be used: a "(" is never closed.',
  ]);
  settings.scripts = [['SELECT to_int(qty) AS n;']];
  expect(await app.findings('', 'stock')).toEqual([
    expect.stringMatching(/^Input script 1, line 1, for "south.csv": to_int gave null for 1 value/),
  ]);
});

test('a script cannot be scoped to a dataset that is not an input', async () => {
  await expect(app.call('script.check', { source: draft('', { inputs: ['orders'] }) })).rejects.toThrow(
    '"orders" is not an input of "stock".',
  );
});

test.each([
  [{ rule: 'first' }, ['A1', 'A1', 'A1']],
  [{ rule: 'join', separator: '/' }, ['A1/2025-01-02', 'A1', 'A1']],
  [{ rule: 'array' }, [['A1', '2025-01-02'], ['A1', null], ['A1']]],
])('two attributes of one input are mapped to one by %j', async (rule, expected) => {
  await app.call('project.map', { project: 'stock', dataset: 'north.csv', attribute: 'sold', unified: 'sku' });
  settings.rule = rule;
  expect(pick(await app.rows("FILTER starts_with(get(sku, 0), 'A1');", 'stock'), 'sku')).toEqual(expected);
});
