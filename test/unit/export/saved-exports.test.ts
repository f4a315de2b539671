import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { withApp } from '../faults/state.ts';

const dataset = (name, rest = {}) => ({ source: { kind: 'dataset', dataset: name }, ...rest });
const upTo = (level) => ({ level, withhold: 'columns' });

async function withPeople() {
  const app = testApp();
  await app.import('t', 'name,email,n\nAda,a@x.org,1\nBo,b@x.org,2\n');
  const path = join(app.root, 'out.csv');
  const first = async () => (await app.call('export.list'))[0];
  return {
    ...app,
    path,
    first,
    save: (rest = {}) => app.call('export.save', { definition: { name: 'e', path, tables: [dataset('t')], ...rest } }),
    edit: async (change, confirm) =>
      app.call('export.save', { definition: { ...(await first()).definition, ...change }, previousName: 'e', confirm }),
    write: async () => readFileSync((await app.call('export.runSaved', { name: 'e' })).path, 'utf8'),
    changes: async () => (await first()).changes,
  };
}

test('it says why its file is out of date, and a run brings it up to date and is audited', async () => {
  const app = await withPeople();
  await app.save();
  expect(await app.changes()).toEqual(['It has not been written yet.']);
  for (const [change, expected] of [
    [() => app.import('t', 'name,email,n\nCy,c@x.org,3\n', { mode: 'append' }), ['"t" has changed.']],
    [() => app.edit({ bom: true }), ['Its settings have changed.']],
    [() => rmSync(app.path), [`The file ${app.path} is missing.`]],
    [() => app.tag('t', 'privacy', 'P1'), ['The privacy levels of "t" have changed.']],
    [() => app.tag('t', 'owner', 'me'), []],
    [() => app.call('dataset.rename', { dataset: 't', name: 'u' }), []],
    [() => app.edit({ dated: false }), []],
    [() => app.call('dataset.delete', { datasets: ['u'] }), ['"u" has been deleted.']],
  ]) {
    await app.write();
    expect(await app.changes()).toEqual([]);
    await change();
    expect(await app.changes()).toEqual(expected);
  }
  await expect(app.write()).rejects.toThrow('no dataset named "u"');
  expect(readFileSync(app.path, 'utf8')).toContain('Cy');
  const { events } = await app.call('audit.list', { kind: 'export' });
  expect(events[0].summary).toMatch(/^Exported 3 rows of "u" to .*out.csv \(the saved export "e"\), up to P1$/);
  expect(events.at(-1).summary).toBe(`Saved the export "e" to ${app.path}, up to Unclassified`);
});

test('it follows renames, and fails whole when a column that it filters by is gone', async () => {
  const app = await withPeople();
  const arrangement = {
    columns: ['email', 'name'],
    filters: [{ column: 'n', operator: 'at-least', value: '1' }],
    sort: [{ column: 'name', descending: true }],
  };
  await app.save({ tables: [dataset('t', arrangement)] });
  await app.call('dataset.rename', { dataset: 't', name: 'people' });
  await app.import('t', 'name,email,n\nOther,o@x.org,9\n');
  const alter = (change) => app.call('dataset.alter', { dataset: 'people', change });
  await alter({ kind: 'rename', attribute: 'name', name: 'who' });
  await alter({ kind: 'rename', attribute: 'n', name: 'name' });
  const expected = 'email,who\nb@x.org,Bo\na@x.org,Ada\n';
  expect(await app.write()).toBe(expected);
  await alter({ kind: 'remove', attribute: 'name' });
  await expect(app.write()).rejects.toThrow('no column named "n"');
  expect(readFileSync(app.path, 'utf8')).toBe(expected);
});

test('a column that is left out stays out under a new name, and a new column comes in', async () => {
  const app = await withPeople();
  await app.save({ tables: [dataset('t', { without: ['email'], search: 'b@' })] });
  await app.import('t', 'name,email,n,city\nCy,b@y.org,3,Oslo\n', { mode: 'append' });
  await app.call('dataset.alter', { dataset: 't', change: { kind: 'rename', attribute: 'email', name: 'contact' } });
  expect(await app.write()).toBe('name,n,city\nBo,2,\nCy,3,Oslo\n');
});

test("it follows a project's name and its unified attributes", async () => {
  const app = await withPeople();
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.call('project.run', { project: 'p' });
  await app.save({ tables: [dataset('p_unified_dataset', { columns: ['name'] })] });
  await app.call('project.renameAttribute', { project: 'p', unified: 'name', name: 'who' });
  await app.call('project.rename', { project: 'p', name: 'q' });
  expect(await app.write()).toBe('name\nAda\nBo\n');
  await app.call('project.run', { project: 'q' });
  expect(await app.write()).toBe('who\nAda\nBo\n');
});

test.each([
  ['a tag is raised', 'P2', (app) => app.tag('t', 'privacy', 'P3', 'email'), 'P3'],
  [
    'a level is removed',
    'P2',
    (app) => app.call('property.unset', { dataset: 't', attribute: null, key: 'privacy' }),
    'Unclassified',
  ],
  [
    'a tag is raised among unclassified data',
    null,
    (app) => app.tag('t', 'privacy', 'P3', 'email'),
    'P3 and Unclassified',
  ],
])('without a limit it stops when %s, until that is confirmed', async (_, level, change, now) => {
  const app = await withPeople();
  if (level) await app.tag('t', 'privacy', level);
  await app.save();
  await change(app);
  const refusal = `"e" would now hold ${now} data, and was saved for ${level ?? 'Unclassified'}.`;
  await expect(app.write()).rejects.toThrow(refusal);
  await expect(app.edit({ bom: true })).rejects.toThrow(refusal);
  expect(existsSync(app.path)).toBe(false);
  await app.edit({}, true);
  expect(await app.write()).toContain('a@x.org');
});

test('with a limit it withholds what has grown stricter', async () => {
  const app = await withPeople();
  await app.tag('t', 'privacy', 'P1');
  await app.save({ limit: upTo('P2') });
  await app.tag('t', 'privacy', 'P2', 'name');
  await app.tag('t', 'privacy', 'P3', 'email');
  expect(await app.write()).toBe('name,n\nAda,1\nBo,2\n');
});

test('it runs with the rights of whoever runs it, and never writes a thinner file for them', async () => {
  const app = await withPeople();
  await app.tag('t', 'privacy', 'P1');
  await app.tag('t', 'privacy', 'P3', 'email');
  await app.call('user.save', { name: 'reader', role: 'analyst', clearance: 'P2', isNew: true });
  await app.save();
  const whole = await app.write();
  await app.call('user.actAs', { user: 'reader' });
  await expect(app.write()).rejects.toThrow('"e" holds "email", which is P3, above the clearance of reader');
  await expect(app.edit({ limit: upTo('P2') })).rejects.toThrow('needs a curator');
  expect(readFileSync(app.path, 'utf8')).toBe(whole);
  await app.call('user.actAs', { user: null });
  await app.edit({ limit: upTo('P2') });
  await app.call('user.actAs', { user: 'reader' });
  expect(await app.write()).toBe('name,n\nAda,1\nBo,2\n');
});

test('what cannot run is not saved', async () => {
  const app = await withPeople();
  await app.save();
  const other = { name: 'f', path: join(app.root, 'f.csv') };
  for (const [rest, message] of [
    [{ path: other.path }, 'already a saved export named "e"'],
    [{ name: 'f' }, 'The saved export "e" already writes to'],
    [{ ...other, path: 'f.csv' }, 'full path'],
    [{ ...other, path: join(app.root, 'none', 'f.csv') }, 'does not exist'],
    [{ ...other, tables: [dataset('s')] }, 'no dataset named "s"'],
    [{ ...other, tables: [dataset('t', { columns: ['nam'] })] }, 'no column named "nam"'],
    [{ ...other, tables: [{ source: { kind: 'script', script: 'USE t;' } }] }, 'Only the current rows'],
  ])
    await expect(app.save(rest)).rejects.toThrow(message);
  expect(await app.call('export.list')).toHaveLength(1);
});

test('it is brought back after a deletion, and a copy of the workspace does not write over its file', async () => {
  const app = await withPeople();
  await app.save();
  const { id } = await app.call('export.delete', { name: 'e' });
  expect(pick(await app.call('deleted.list'), 'kind', 'name')).toEqual([['saved export', 'e']]);
  await expect(app.write()).rejects.toThrow('no saved export named "e"');
  await app.call('dataflow.undelete', { id });
  await app.reopen();
  cpSync(app.folder, join(app.root, 'copy'), { recursive: true });
  await withApp(join(app.root, 'copy'), (copy) =>
    expect(copy.call('export.runSaved', { name: 'e' })).rejects.toThrow('another copy of this workspace'),
  );
  expect(await app.write()).toContain('Ada');
});

const DEFINITION = `project: p
inputs:
  - dataset: t
exports:
  - name: e
    file: out.csv
    max_privacy: P2
    delimiter: ;
    tables:
      - output: unified_dataset
        without: [origin_source_name, origin_entity_id, tamr_id]
        filters:
          - { column: name, operator: not-equals, value: '' }
        sort:
          - { column: n, descending: true }
`;

test('one from a definition file writes nothing until its place is confirmed, nor more than was agreed', async () => {
  const app = await withPeople();
  await app.tag('t', 'privacy', 'P1');
  await app.tag('t', 'privacy', 'P3', 'email');
  const apply = (text, rest) => app.call('project.apply', { text, folder: app.root, ...rest });
  expect((await apply(DEFINITION)).notes.join()).toContain(`"e" would write to ${app.path}`);
  const { entries } = await app.call('refresh.run', { names: ['e'] });
  expect(entries).toMatchObject([
    { name: 'p', outcome: 'refreshed' },
    { name: 'e', outcome: 'failed' },
  ]);
  await expect(app.write()).rejects.toThrow(`nobody has confirmed that it may write to ${app.path}`);
  await expect(app.edit({ bom: true })).rejects.toThrow('nobody has confirmed');
  await app.edit({}, true);
  expect(await app.write()).toBe('name;n\nBo;2\nAda;1\n');

  expect((await apply(DEFINITION)).outcome).toBe('unchanged');
  expect((await apply(await app.call('project.export', { project: 'p' }))).outcome).toBe('unchanged');
  await apply(`${DEFINITION}script: SELECT *;\n`);
  expect(await app.changes()).toEqual([]);
  await apply(DEFINITION.replace('P2', 'P4'));
  await expect(app.write()).rejects.toThrow('would now hold P3 data, and was saved for P2');
  await apply(DEFINITION.replace('out.csv', 'elsewhere.csv'));
  await expect(app.write()).rejects.toThrow('elsewhere.csv');
  expect(existsSync(join(app.root, 'elsewhere.csv'))).toBe(false);

  expect((await apply(DEFINITION, { name: 'copy' })).notes.join()).toContain("not this project's");
  expect((await apply('project: p\ninputs:\n  - dataset: t\n')).notes.join()).toContain(
    '"e" is not in the file, and stays',
  );
  await expect(apply(DEFINITION.replace('out.csv', 'run.sh'))).rejects.toThrow(
    'Line 5: The name "run.sh" does not say',
  );
  await expect(apply(DEFINITION.replace('unified_dataset', 'clusters'))).rejects.toThrow('Line 10');
});

test('the command line saves, lists, edits, confirms and runs', async () => {
  const app = await withPeople();
  await app.import('u', 'name,city\nAda,Oslo\n');
  const cli = (...args) => runCli(app.folder, args, { cwd: app.root });
  const saved = await cli(
    'export',
    't',
    'u',
    'book.xlsx',
    '--column',
    'city',
    '--column',
    'name',
    '--dated',
    '--save-as',
    'e',
  );
  expect(saved.stdout).toMatch(/book-\d{4}-\d\d-\d\d\.xlsx: 3 rows/);
  expect(readdirSync(app.root).filter((name) => name.startsWith('book'))).toHaveLength(1);
  expect(pick((await app.first()).definition.tables, 'columns')).toEqual([['name'], ['city', 'name']]);
  await cli('exports', 'edit', 'e', '--reset', '--dataset', 'u', '--file', 'out.tsv', '--bom');
  await app.tag('u', 'privacy', 'P4');
  expect(await cli('exports', 'confirm', 'e')).toMatchObject({ code: 1, stdout: expect.stringContaining('level: P4') });
  expect((await cli('exports', 'confirm', 'e', '--yes')).code).toBe(0);
  await cli('exports', 'run', 'e');
  expect(readFileSync(join(app.root, 'out.tsv'), 'utf8')).toBe('\ufeffname\tcity\nAda\tOslo\n');
  expect((await cli('exports')).stdout).toMatch(/^e +u +\S+out.tsv +P4 +\S+ +written$/m);
});
