import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { Catalog } from '#main/store/catalog/catalog.ts';
import { pick, testApp } from '#test/support/test-app.ts';

/** The files of a workspace that hold the marker, also where it is compressed. */
async function filesWithMarker(folder) {
  const duck = await (await DuckDBInstance.create()).connect();
  const holders = [];
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }).filter((one) => one.isFile())) {
    const path = join(entry.parentPath, entry.name);
    const bytes = readFileSync(path);
    let text = bytes.toString();
    if (text.startsWith('PAR1')) text += JSON.stringify((await duck.runAndReadAll(`FROM '${path}'`)).getRowsJson());
    if (entry.name.endsWith('.sqlite')) {
      const catalog = await Catalog.create();
      catalog.load(bytes);
      text += JSON.stringify(catalog.all('SELECT id FROM documents').map(({ id }) => catalog.document(id)));
    }
    if (/marker/i.test(text)) holders.push(`${entry.name}: ${/.{0,60}marker.{0,20}/is.exec(text)[0]}`);
  }
  duck.closeSync();
  return holders;
}

async function withCopies() {
  const app = testApp();
  await app.import('t', 'id,illness\n1,flu\n2,MARKER\n', { key: ['id'] });
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.run('p', "SELECT *, to_int(illness) AS n, illness == 'MARKER';");
  await app.call('project.create', { name: 'v', inputs: ['p_unified_dataset'] });
  await app.run('v', 'PIVOT count() FOR illness BY id;');
  await app.call('project.create', { name: 'w', inputs: ['v_unified_dataset'] });
  await app.run('w', '');
  const pipeline = {
    name: 'f',
    source: 'USE t;',
    script: "FILTER illness != 'MARKER';",
    dataset: 'rest',
    mode: 'replace',
  };
  await app.call('pipeline.save', { pipeline });
  return app;
}

const deleteRow = (app) => app.call('rows.edit', { dataset: 't', deletes: [{ key: '1:1' }] });

test('an erased value is left in no output, job message, column name or past script', async () => {
  const app = await withCopies();
  await deleteRow(app);
  await app.call('project.saveScript', { project: 'p', script: 'SELECT *, to_int(illness) AS n;' });
  const { id } = await app.call('pipeline.delete', { pipeline: 'f' });
  await app.call('deleted.purge', { items: [{ kind: 'pipeline', id }] });
  expect((await filesWithMarker(app.folder)).join()).toMatch(/^(?=.*jobs)(?=.*workspace\.sqlite)(?=.*parquet)/s);

  const { notes } = await app.call('history.erase', { dataset: 't' });
  expect(notes).toEqual(['Ran again, and erased the earlier runs of: "p", "v", "w".']);
  expect(await filesWithMarker(app.folder)).toEqual([]);

  expect(await app.rows('USE w_unified_dataset; SELECT id, flu;')).toEqual([{ id: 1, flu: 1 }]);
  expect((await app.call('workspace.check')).problems).toEqual([]);
  expect(pick((await app.call('refresh.status')).tasks, 'state')).toEqual(Array(3).fill('Up to date'));
  const source = { kind: 'dataset', dataset: 'w_unified_dataset' };
  const { sets } = await app.call('rows.sources', { view: { source }, row: { offset: 0 }, column: 'flu' });
  expect(sets).toMatchObject([{ dataset: 't', count: 1 }]);
});

test('erasing names what it could not reach', async () => {
  const app = await withCopies();
  await app.call('pipeline.run', { pipeline: 'f' });
  await app.call('project.delete', { project: 'w' });
  await app.call('project.saveScript', { project: 'v', script: 'PIVOT count() FOR illness BY id; SELECT MARKER;' });
  await deleteRow(app);
  expect((await app.call('history.erase', { dataset: 't' })).notes).toEqual([
    'Ran again, and erased the earlier runs of: "p".',
    expect.stringMatching(/^"v" could not be run again/),
    expect.stringMatching(/^These may still hold.*(?=.*"rest")(?=.*"v_unified_dataset")(?=.*"w_unified_dataset")/),
    'The constants in these scripts may quote its values: "p", "f".',
  ]);
});

test('a column that was named after an erased value is not given away by what referred to it', async () => {
  const app = testApp();
  await app.import('t', 'id,illness\n1,flu\n2,MARKER\n', { key: ['id'] });
  await app.tag('t', 'privacy', 'P1');
  await app.tag('t', 'privacy', 'P3', 'illness');
  await app.call('user.save', { name: 'ann', role: 'curator', clearance: 'P2', isNew: true });
  await app.call('project.create', { name: 'v', inputs: ['t'] });
  await app.run('v', 'PIVOT count() FOR illness BY id;');
  const dataset = 'v_unified_dataset';
  await app.tag(dataset, 'unit', 'visits', 'MARKER');
  await app.call('query.save', { query: { name: 'q', script: `USE ${dataset}; SELECT MARKER;`, builder: null } });
  const rule = { name: 'MARKER is not negative', dataset, test: { kind: 'require', expression: 'MARKER >= 0' } };
  await app.call('rule.save', { rule: { ...rule, warn: true } });
  await app.call('rule.check');
  const tables = [{ source: { kind: 'dataset', dataset }, columns: ['id', 'MARKER'] }];
  await app.call('export.save', { definition: { name: 'e', path: join(app.root, 'e.csv'), tables } });

  const lists = ['audit.list', 'query.list', 'rule.list', 'export.list'];
  const showing = async (user) => {
    await app.call('user.actAs', { user });
    const shown = [];
    for (const name of [...lists, 'rule.check', 'refresh.status'])
      if (/marker/i.test(JSON.stringify(await app.call(name)))) shown.push(name);
    const path = join(app.root, 'dictionary.html');
    await app.call('dictionary.write', { path, level: 'P2' });
    expect(readFileSync(path, 'utf8')).not.toMatch(/marker/i);
    await app.call('user.actAs', { user: null });
    return shown;
  };
  expect(await showing(null)).toEqual(expect.arrayContaining(lists));
  expect(await showing('ann')).toEqual([]);

  await deleteRow(app);
  const { notes } = await app.call('history.erase', { dataset: 't' });
  expect(notes.at(-1)).toBe(`These scripts and rules name a column after an erased value: "q", "${rule.name}".`);
  expect(await showing('ann')).toEqual([]);
  await app.call('query.delete', { query: 'q' });
  await app.call('rule.delete', { rule: rule.name });
  await app.call('history.erase', { dataset: 't' });
  expect(await filesWithMarker(app.folder)).toEqual([]);
});
