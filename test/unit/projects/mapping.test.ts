import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function people() {
  const app = testApp();
  await app.import('a', 'first,last,junk\nAda,Byron,x\n,Plato,y\n');
  await app.call('project.create', { name: 'p', inputs: ['a'] });
  const edit = (command, input) => app.call(`project.${command}`, { project: 'p', ...input });
  const names = async () => pick((await edit('describe')).unifiedAttributes, 'name');
  await edit('addAttribute', { name: 'name' });
  return { app, edit, names };
}

test('an attribute made by hand stays while unmapped, and can be moved and deleted', async () => {
  const { edit, names } = await people();
  await edit('map', { dataset: 'a', attribute: 'last', unified: 'name' });
  await edit('map', { dataset: 'a', attribute: 'last', unified: null });
  await edit('changeAttribute', { unified: 'name', position: 0 });
  expect(await names()).toEqual(['name', 'first', 'junk']);
  await expect(edit('addAttribute', { name: 'JUNK' })).rejects.toThrow('already a unified attribute named "junk"');

  const before = await edit('describe');
  await edit('deleteAttribute', { unified: 'first' });
  expect(pick((await edit('describe')).mappings, 'unified')).toEqual([null, null, 'junk']);
  await edit('setSchema', { attributes: before.unifiedAttributes, mappings: before.mappings });
  expect(await names()).toEqual(['name', 'first', 'junk']);
  expect((await edit('describe')).mappings).toEqual(before.mappings);
});

test('a new input is mapped as the last one was, even after that one has left', async () => {
  const { app, edit, names } = await people();
  for (const attribute of ['first', 'last']) await edit('map', { dataset: 'a', attribute, unified: 'name' });
  await edit('map', { dataset: 'a', attribute: 'junk', unified: null });
  await edit('changeAttribute', { unified: 'name', rule: 'join', separator: '_' });
  await app.import('other', 'age\n3\n');
  await app.import('b', 'First,Last,Junk\nEmmy,Noether,z\n');
  await edit('setInputs', { inputs: ['other'] });
  await edit('setInputs', { inputs: ['b', 'a'] });
  expect(await names()).toEqual(['name']);
  expect(pick(await app.rows('', 'p'), 'name')).toEqual(['Emmy_Noether', 'Ada_Byron', 'Plato']);
  await edit('changeAttribute', { unified: 'name', rule: 'array' });
  expect((await app.rows('', 'p'))[0].name).toEqual(['Emmy', 'Noether']);
});

test('two names that went to one attribute from different inputs are not merged in an input that has both', async () => {
  const { app, edit } = await people();
  await app.import('b', 'surname\nCurie\n');
  await app.import('c', 'surname,last\nHopper,2020\n');
  await edit('setInputs', { inputs: ['a', 'b'] });
  await edit('map', { dataset: 'b', attribute: 'surname', unified: 'last' });
  await edit('setInputs', { inputs: ['a', 'b', 'c'] });
  expect(pick((await edit('describe')).mappings.slice(-2), 'unified')).toEqual(['surname', 'last']);
});

test('input scripts run in order on their own inputs, and never spread to others', async () => {
  const { app, edit } = await people();
  await app.import('b', 'last\nCurie\n');
  await app.import('titles', 'title\nDr\n');
  await edit('setInputs', { inputs: ['a', 'b'] });
  const lasts = async () => pick(await app.rows('', 'p'), 'last');
  const { id } = await edit('saveInputScript', { script: 'SELECT *, upper(last) AS last;', inputs: ['b'] });
  await edit('saveInputScript', { script: 'CROSS JOIN WITH titles; SELECT *, concat(title, last) AS last;' });
  expect(await lasts()).toEqual(['DrByron', 'DrPlato', 'DrCURIE']);
  await edit('saveInputScript', { id, position: 1 });
  expect((await lasts())[2]).toBe('DRCURIE');
  expect(pick(await app.call('dataset.dependents', { datasets: ['titles'] }), 'name', 'use')).toContainEqual([
    'p',
    'script',
  ]);
  await expect(edit('saveInputScript', { id, script: 'SELECT lsat;' })).rejects.toThrow('no column named "lsat"');

  await edit('deleteInputScript', { id });
  expect((await lasts())[2]).toBe('DrCurie');
  await edit('undeleteInputScript', { id });
  await edit('setInputs', { inputs: ['a'] });
  expect(await lasts()).toEqual(['DrByron', 'DrPlato']);
  expect(pick((await edit('describe')).inputScripts, 'inputs')).toEqual([null, []]);
});

test('doubles and decimals meet as doubles with every digit, or not at all', async () => {
  const app = testApp();
  await app.import('short', 'x\n-82.46170658\n');
  await app.import('long', 'x\n30.295064899999996\n0.1\n');
  await app.import('double', 'x\n1.5e-30\n');
  await app.import('exact', 'x\n0.12345678901234567\n');
  await app.call('project.create', { name: 'p', inputs: ['short', 'long', 'double'] });
  expect(pick(await app.rows('', 'p'), 'x')).toEqual([-82.46170658, 30.295064899999996, 0.1, 1.5e-30]);

  await expect(app.rows('USE "double"; UNION ALL WITH exact;')).rejects.toThrow(/^"x" mixes doubles/);
  await app.call('project.setInputs', { project: 'p', inputs: ['double', 'exact'] });
  await expect(app.run('p', '')).rejects.toThrow(/^"x" mixes doubles/);
  expect(await app.rows('USE exact; SELECT to_double(x) AS x; UNION ALL WITH "double";')).toHaveLength(2);
});
