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
