import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function ran(script) {
  const app = testApp();
  await app.import('a', 'code,qty\nx,1\ny,2\n');
  await app.import('prices', 'item,price\nx,5\ny,7\n');
  await app.tag('a', 'country', 'NO');
  await app.call('project.create', { name: 'p', inputs: ['a'] });
  await app.run('p', script);
  const why = async (project = 'p') => pick((await app.call('project.describe', { project })).outOfDate, 'message');
  return { app, why };
}

const append = (app, dataset, text) => app.import('more.csv', text, { dataset, mode: 'append' });

test('each kind of change is named, and a run clears it', async () => {
  const { app, why } = await ran('LEFT JOIN WITH prices ON code == prices.item;');
  const edit = (command, input) => () => app.call(`project.${command}`, { project: 'p', ...input });
  for (const [change, message] of [
    [() => append(app, 'a', 'code,qty,extra\nz,3,e\n'), 'The data of "a" changed.'],
    [() => append(app, 'prices', 'item,price\nz,3\n'), 'The data of "prices" changed.'],
    [edit('map', { dataset: 'a', attribute: 'qty', unified: 'count' }), 'The mapping of "qty" changed.'],
    [edit('changeAttribute', { unified: 'count', rule: 'array' }), 'The rule of "count" changed.'],
    [edit('addAttribute', { name: 'note' }), 'Unified attributes were added, deleted or reordered.'],
    [edit('saveInputScript', { script: 'LIMIT 2;' }), 'Input script 1 is new or changed.'],
    [edit('saveScript', { script: '' }), 'The script changed.'],
    [edit('setInputs', { inputs: ['a', 'prices'] }), 'The inputs now include "prices".'],
    [() => app.call('dataset.rename', { dataset: 'a', name: 'b' }), '"a" is now named "b".'],
  ]) {
    expect(await why()).toEqual([]);
    await change();
    expect(await why()).toEqual([message]);
    await app.call('project.run', { project: 'p' });
  }
});

test.each([
  "LOOKUP WITH metadata AS m ON m.attribute IS NULL AND m.key == 'region' AND m.datasetName == origin_source_name AND property('country') == 'NO';",
  "SELECT *, property('country') AS country;",
  "LEFT JOIN WITH metadata AS m ON m.datasetName == origin_source_name AND m.attribute IS NULL AND m.key == 'country'; SELECT *, m.value AS country;",
])('only the properties that a script reads count: %s', async (script) => {
  const { app, why } = await ran(script);
  await app.tag('a', 'owner', 'me');
  await app.tag('a', 'country', 'DK', 'code');
  await app.tag('prices', 'country', 'FI');
  expect(await why()).toEqual([]);
  await app.tag('a', 'country', 'SE');
  expect(await why()).toEqual(['The property "country" of "a" changed.']);
  await app.tag('a', 'country', 'NO');
  expect(await why()).toEqual([]);
});

test('a property that a script looked for in vain counts once it is there', async () => {
  const { app, why } = await ran("DROP COLUMNS(kind == 'secret');");
  await app.tag('a', 'kind', 'secret', 'qty');
  expect(await why()).toEqual(['The property "kind" of "qty" in "a" was added.']);
});

async function chain() {
  const { app, why } = await ran('FILTER qty > 1; SELECT code, qty * 2 AS twice;');
  await app.call('project.create', { name: 'q', inputs: ['prices'] });
  await app.run('q', 'JOIN WITH p_unified_dataset AS u ON item == u.code; SELECT price * u.twice AS total;');
  await app.call('project.create', { name: 'r', inputs: ['q_unified_dataset'] });
  await app.run('r', '');
  return { app, why };
}

test('being out of date passes downstream, and a run can start upstream', async () => {
  const { app, why } = await chain();
  await append(app, 'a', 'code,qty\nx,10\n');
  expect(await why('r')).toEqual(['The project "q", whose output it reads, is out of date.']);
  const { upstream } = await app.call('project.run', { project: 'r', upstream: true });
  expect(pick(upstream, 'project')).toEqual(['p', 'q']);
  expect(pick(await app.rows('USE r_unified_dataset;'), 'total')).toEqual([100, 28]);
  expect(await why('r')).toEqual([]);
  expect((await app.call('project.run', { project: 'r', upstream: true })).upstream).toEqual([]);
});

test('a cycle through a script is refused, also one that a rename makes', async () => {
  const { app } = await chain();
  const refusal = '"r_unified_dataset" is made from this project';
  await expect(app.run('p', 'USE r_unified_dataset;')).rejects.toThrow(refusal);
  const script = '{ CROSS JOIN WITH r_unified_dataset; }';
  await expect(app.call('project.saveInputScript', { project: 'p', script })).rejects.toThrow(refusal);
  await app.run('p', 'r_unified_dataset: LIMIT 1; USE r_unified_dataset;');

  await app.import('spare', 'n\n1\n');
  await app.call('project.saveScript', { project: 'p', script: 'USE spare;' });
  await app.call('dataset.delete', { datasets: ['spare'] });
  await app.call('dataset.rename', { dataset: 'r_unified_dataset', name: 'spare' });
  await expect(app.call('project.run', { project: 'p' })).rejects.toThrow('"spare" is made from this project');
});

test('so is a cycle through a pipeline, though a pipeline may read its own destination', async () => {
  const { app } = await chain();
  const save = (name, source, dataset) =>
    app.call('pipeline.save', { pipeline: { name, source, script: '', dataset, mode: 'replace' } });
  await save('copy', 'USE q_unified_dataset;', 'copied');
  await app.call('pipeline.run', { pipeline: 'copy' });
  await save('trim', 'USE copied; LIMIT 1;', 'copied');
  expect(await app.call('pipeline.run', { pipeline: 'trim' })).toMatchObject({ rowCount: 1 });
  await expect(app.call('project.setInputs', { project: 'p', inputs: ['copied'] })).rejects.toThrow(
    '"copied" is made from this project',
  );

  await app.import('spare', 'n\n1\n');
  await app.call('project.saveScript', { project: 'p', script: 'USE spare;' });
  const refusal = 'reads what the project "q" makes from "spare"';
  await expect(save('back', 'USE copied;', 'spare')).rejects.toThrow(refusal);
  await app.call('dataset.delete', { datasets: ['spare'] });
  await app.call('dataset.rename', { dataset: 'copied', name: 'spare' });
  await expect(app.call('pipeline.run', { pipeline: 'copy' })).rejects.toThrow(refusal);
});

test('a cancelled run leaves the output, still out of date', async () => {
  const { app, why } = await ran('');
  await app.call('project.saveScript', { project: 'p', script: 'LIMIT 1;' });
  const controller = new AbortController();
  const options = { signal: controller.signal, onEvent: () => controller.abort() };
  await expect(app.call('project.run', { project: 'p' }, options)).rejects.toMatchObject({
    failure: { code: 'cancelled' },
  });
  expect(await app.rows('USE p_unified_dataset;')).toHaveLength(2);
  expect(await why()).toEqual(['The script changed.']);
});

test('an output is renamed with its project, unless a script names it', async () => {
  const { app } = await chain();
  for (const project of ['p', 'q']) await app.call('project.rename', { project, name: `${project}2` });
  expect((await app.call('project.list')).map(({ output }) => output.dataset)).toEqual([
    'p_unified_dataset',
    'q2_unified_dataset',
    'r_unified_dataset',
  ]);
});

test('lineage leads from files through projects and pipelines, and one column back to its sources', async () => {
  const { app } = await chain();
  await app.import('unrelated', 'n\n1\n');
  const pipeline = {
    name: 'copy',
    source: 'USE r_unified_dataset;',
    script: 'SELECT total;',
    dataset: 'totals',
    mode: 'replace',
    key: [],
  };
  await app.call('pipeline.save', { pipeline });
  await app.call('pipeline.run', { pipeline: 'copy' });
  const { nodes, edges } = await app.call('lineage.graph', { dataset: 'totals' });
  const nameOf = (id) => nodes.find((node) => node.id === id).name;
  expect(edges.map(({ from, to, byScript }) => `${nameOf(from)} ${byScript ? '~' : '>'} ${nameOf(to)}`)).toEqual([
    'a > a',
    'prices > prices',
    'a > p',
    'p > p_unified_dataset',
    'prices > q',
    'p_unified_dataset ~ q',
    'q > q_unified_dataset',
    'q_unified_dataset > r',
    'r > r_unified_dataset',
    'r_unified_dataset > copy',
    'copy > totals',
  ]);

  const { attributes } = await app.call('lineage.column', { dataset: 'totals', attribute: 'total' });
  const named = (ids) =>
    ids
      .map((id) => attributes[id].attribute)
      .sort()
      .join('+');
  const told = Object.values(attributes).map(
    ({ dataset, attribute, steps, files }) =>
      `${dataset}.${attribute}: ${steps.map(({ name, values, rows }) => `${name}(${named(values)} / ${named(rows)})`).join()}${pick(files.newest, 'name').join()}`,
  );
  expect(told).toEqual(
    expect.arrayContaining([
      'totals.total: copy(total / )',
      'q_unified_dataset.total: q(code+item+price+twice / code+item)',
      'p_unified_dataset.twice: p(qty / qty)',
      'a.qty: a',
    ]),
  );
});
