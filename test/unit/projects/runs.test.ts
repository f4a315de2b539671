import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function twoInputs() {
  const app = testApp();
  await app.import('north', 'Item Code,qty,seen\n007,1,23/05/2025\nA8,2,04/05/2025\n');
  await app.import('south', 'item_code,qty,seen,sku\n9,2.5,soon,s1\n10,4,later,s2\n', { key: ['sku'] });
  await app.call('project.create', { name: 'p', inputs: ['north', 'south'] });
  return app;
}

const output = (app, tail = '') => app.rows(`USE p_unified_dataset; ${tail}`);

test('inputs are mapped by name, and types widen without loss or fall back to the source spelling', async () => {
  const app = await twoInputs();
  const { unifiedAttributes } = await app.call('project.describe', { project: 'p' });
  expect(unifiedAttributes.map(({ name, type }) => `${name} ${type.kind}`)).toEqual([
    'Item Code string',
    'qty decimal',
    'seen string',
    'sku string',
  ]);
  await app.run('p', '');
  expect(pick(await output(app), 'Item Code', 'qty', 'seen', 'sku', 'origin_source_name', 'origin_entity_id')).toEqual([
    ['007', 1, '23/05/2025', null, 'north', '1'],
    ['A8', 2, '04/05/2025', null, 'north', '2'],
    ['9', 2.5, 'soon', 's1', 'south', 's1'],
    ['10', 4, 'later', 's2', 'south', 's2'],
  ]);
});

test('two attributes of one input are never merged unasked', async () => {
  const app = testApp();
  await app.import('a', 'a_b,ab,tamr_id\n1,2,x\n');
  await app.import('b', 'ab,a b\n3,4\n');
  await app.call('project.create', { name: 'p', inputs: ['a', 'b'] });
  expect(pick(await app.rows('', 'p'), 'a_b', 'ab', 'source_tamr_id')).toEqual([
    [1, 2, 'x'],
    [4, 3, null],
  ]);
});

test('a changed mapping drops the attribute left unused, and of several the first filled value wins', async () => {
  const app = testApp();
  await app.import('a', 'home,work\n,w1\nh2,w2\n');
  await app.call('project.create', { name: 'p', inputs: ['a'] });
  await app.call('project.map', { project: 'p', dataset: 'a', attribute: 'work', unified: 'home' });
  await app.call('project.renameAttribute', { project: 'p', unified: 'home', name: 'phone' });
  const { columns, rows } = await app.page('', {}, 'p');
  expect(pick(columns, 'name')).toEqual(['phone', 'origin_source_name', 'origin_entity_id', 'tamr_id']);
  expect(pick(rows, 0)).toEqual(['w1', 'h2']);
});

test('an attribute that an input gains later is mapped too', async () => {
  const app = await twoInputs();
  await app.import('more.csv', 'Item Code,SKU\nB1,n1\n', { dataset: 'north', mode: 'append' });
  expect(pick(await app.rows('', 'p'), 'sku')).toEqual([null, null, 'n1', 's1', 's2']);
});

test.each([
  '',
  'FILTER qty > 1;',
  'ORDER BY qty DESC;',
  'ORDER BY qty DESC; LIMIT 3;',
  "SELECT qty, 'x' AS fixed, null AS nothing, 5 AS five;",
  'LEFT JOIN WITH south AS s ON qty <= s.qty;',
  'LEFT JOIN WITH south AS s ON sku == s.sku;',
  'GROUP sum(qty) AS total BY origin_source_name;',
  'FILTER false;',
  'USE south;',
  'USE metadata;',
])('a run of "%s" stores what the preview shows, with a tamr_id for each row', async (script) => {
  const app = await twoInputs();
  await app.tag('north', 'k', 'v');
  const preview = await app.page(script, { limit: 100 }, 'p');
  await app.run('p', script);
  await app.reopen();
  const stored = await app.page('USE p_unified_dataset;');
  expect(stored.rows).toEqual(preview.rows);
  expect(pick(stored.columns, 'name')).toEqual(pick(preview.columns, 'name'));
  expect(new Set(pick(await output(app), 'tamr_id').filter(Boolean)).size).toBe(preview.rows.length);
});

test('tamr_id survives re-runs, filters, renames and a join with properties, and differs between projects', async () => {
  const app = await twoInputs();
  await app.run('p', '');
  const ids = pick(await output(app), 'tamr_id');
  await app.call('dataset.rename', { dataset: 'north', name: 'boreal' });
  await app.tag('boreal', 'k', 'v');
  await app.run(
    'p',
    "LEFT JOIN WITH metadata AS m ON m.datasetName == origin_source_name AND m.attribute IS NULL AND m.key == 'k'; FILTER qty > 1; SELECT qty;",
  );
  expect(pick(await output(app), 'tamr_id')).toEqual(ids.slice(1));
  await app.call('project.create', { name: 'q', inputs: ['boreal', 'south', 'p_unified_dataset'] });
  expect(new Set([...ids, ...pick(await app.rows('', 'q'), 'tamr_id')]).size).toBe(4 + 7);
});

test('a join with properties that is not pinned to one key multiplies rows like any other', async () => {
  const app = await twoInputs();
  await app.tag('north', 'a', '1');
  await app.tag('north', 'b', '2');
  const rows = await app.rows(
    'JOIN WITH metadata AS m ON m.datasetName == origin_source_name; SELECT qty, m.key;',
    'p',
  );
  expect(pick(rows, 'qty', 'key')).toEqual([
    [1, 'a'],
    [1, 'b'],
    [2, 'a'],
    [2, 'b'],
  ]);
});

test('an output row still says which file and record it came from', async () => {
  const app = await twoInputs();
  for (const script of ['FILTER qty > 1;', 'FILTER qty > 1; ORDER BY qty;']) {
    await app.run('p', script);
    const rows = await output(app, 'SELECT _source_uri, _source_row;');
    expect(rows.map((row) => `${row._source_uri.split('/').at(-1)} ${row._source_row}`)).toEqual([
      'north 2',
      'south 1',
      'south 2',
    ]);
  }
});

test('a tamr_id that two rows share is an error that shows the clash, and the earlier output stays', async () => {
  const app = await twoInputs();
  await app.run('p', 'SELECT *, "Item Code" AS tamr_id;');
  await expect(app.run('p', 'SELECT *, origin_source_name AS tamr_id;')).rejects.toThrow(
    '"north" in 2 rows, "south" in 2 rows',
  );
  expect(pick(await output(app), 'tamr_id')).toEqual(['007', 'A8', '9', '10']);
});

test('using an attribute that an input lacks is reported, and so is the input that it makes a FILTER drop', async () => {
  const app = await twoInputs();
  expect(await app.findings("FILTER sku LIKE 's%';", 'p')).toEqual([
    'No row of "north" is left after this FILTER.',
    '"sku" is null in every row of "north", where nothing is mapped to it.',
  ]);
});

test('a script with an error is not saved, while its draft is kept across a restart', async () => {
  const app = await twoInputs();
  await app.call('draft.save', { project: 'p', script: 'SELECT qyt;' });
  await expect(app.call('project.saveScript', { project: 'p', script: 'SELECT qyt;' })).rejects.toThrow(
    'no column named "qyt"',
  );
  await app.reopen();
  expect((await app.call('project.describe', { project: 'p' })).script).toBe('');
  expect(await app.call('draft.get', { project: 'p' })).toBe('SELECT qyt;');
  await app.call('draft.save', { project: 'p', script: 'SELECT qty;', replaces: 'SELECT qyt;' });
  await app.call('project.saveScript', { project: 'p', script: 'SELECT qty;' });
  expect(await app.call('draft.get', { project: 'p' })).toBeNull();
});

test('a project keeps its last two outputs, and properties of the output outlive a run', async () => {
  const app = await twoInputs();
  await app.run('p', '');
  await app.tag('p_unified_dataset', 'unit', 'kg', 'qty');
  for (let run = 0; run < 3; run += 1) await app.run('p', '');
  expect(readdirSync(join(app.folder, 'segments'))).toHaveLength(2 + 2 * 2);
  expect(pick(await app.call('property.list', { dataset: 'p_unified_dataset' }), 'attribute', 'value')).toEqual([
    ['qty', 'kg'],
  ]);
});

test('a project cannot read its own output, and an input cannot be deleted from under it', async () => {
  const app = await twoInputs();
  await app.run('p', '');
  await app.call('project.create', { name: 'q', inputs: ['p_unified_dataset'] });
  await app.run('q', '');
  await expect(app.call('project.setInputs', { project: 'p', inputs: ['q_unified_dataset'] })).rejects.toThrow(
    'is made from this project',
  );
  await expect(app.call('dataset.delete', { datasets: ['north'] })).rejects.toThrow('"north" is an input of "p".');
});
