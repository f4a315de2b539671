import { readFileSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { watchSources } from '#shared/features/refresh.ts';
import { program, resultOf, startNode } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { component, folderApp } from '#test/unit/read-components/folder.ts';

/** A folder and a followed file, a project on both, and one on the file alone. */
async function monthly() {
  const app = await folderApp({ 'jan.csv': 'id,site,n\n1,a,10\n2,b,20\n' });
  await app.read(component('key: id'));
  await app.import('sites', 'site,region\na,North\nb,South\n', { follow: true });
  for (const [name, input, script] of [
    ['totals', 'visits', 'JOIN WITH sites AS s ON site == s.site; GROUP sum(n) AS n BY region;'],
    ['regions', 'sites', ''],
  ]) {
    await app.call('project.create', { name, inputs: [input] });
    await app.call('project.saveScript', { project: name, script });
  }
  const refresh = async (...names) => pick((await app.call('refresh.run', { names })).entries, 'name', 'outcome');
  const due = async () =>
    pick(
      (await app.call('refresh.status')).tasks.filter(({ state }) => state !== 'Up to date'),
      'name',
      'state',
    );
  const totals = async () => pick(await app.rows('USE totals_unified_dataset;'), 'n');
  await refresh();
  return { ...app, refresh, due, totals };
}

async function editFirst(app, dataset, attribute, text) {
  const [{ _internal_id: id }] = await app.rows(`USE ${dataset}; SELECT _internal_id;`);
  await app.call('rows.edit', { dataset, updates: [{ row: { id }, values: [{ attribute, text }] }] });
}

describe('a new file in a folder', () => {
  test('makes all that follows it out of date, until one refresh', async () => {
    const app = await monthly();
    expect(await app.due()).toEqual([]);
    app.put('feb.csv', 'id,site,n\n3,a,5\n');
    expect(await app.due()).toEqual([
      ['visits', 'Out of date'],
      ['totals', 'Out of date'],
    ]);
    expect((await app.call('project.describe', { project: 'totals' })).outOfDate).toMatchObject([{ kind: 'upstream' }]);
    expect((await app.call('refresh.status')).datasets).toContainEqual(
      expect.objectContaining({ name: 'totals_unified_dataset', state: 'Out of date' }),
    );
    expect(await app.refresh('regions')).toEqual([]);
    expect(await app.refresh()).toEqual([
      ['visits', 'refreshed'],
      ['totals', 'refreshed'],
    ]);
    expect([await app.totals(), await app.due()]).toEqual([[15, 20], []]);
  });

  test('that is bad blocks only what depends on it, until it is taken away', async () => {
    const app = await monthly();
    app.put('feb.csv', 'id,site,n\n1,a,5\n');
    app.file('sites', 'site,region\na,North\nb,East\n');
    expect(await app.refresh()).toEqual([
      ['sites', 'refreshed'],
      ['visits', 'failed'],
      ['totals', 'blocked'],
      ['regions', 'refreshed'],
    ]);
    await app.reopen();
    expect(await app.due()).toEqual([
      ['visits', 'Failing'],
      ['totals', 'Blocked'],
    ]);
    expect((await app.call('job.list'))[0]).toMatchObject({ kind: 'refresh', status: 'failed' });
    await expect(app.call('project.run', { project: 'totals' })).rejects.toThrow('"totals" is blocked');
    expect(await app.totals()).toEqual([10, 20]);
    app.remove('feb.csv');
    expect(await app.due()).toEqual([['totals', 'Out of date']]);
  });

  test('that holds nothing is out of date only until it has been looked at', async () => {
    const app = await monthly();
    app.put('feb.csv', '\n');
    await app.refresh();
    expect(await app.due()).toEqual([]);
  });

  test('is waited for while it is being written', async () => {
    const app = await monthly();
    const controller = new AbortController();
    const events = watchSources(app.call, controller.signal);
    const seen = [(await events.next()).value];
    for (const text of ['id,site,n\n3,', 'id,site,n\n3,a,5\n', undefined]) {
      if (text) app.put('feb.csv', text);
      seen.push((await events.next()).value);
    }
    controller.abort();
    expect(seen).toEqual(['settled', 'changing', 'changing', 'settled']);
  });
});

test('a followed file counts as changed only if its bytes are, and as failing while it is missing', async () => {
  const app = await monthly();
  const path = `${app.root}/sites`;
  const text = readFileSync(path, 'utf8');
  utimesSync(path, 1, 1);
  expect(await app.due()).toEqual([]);
  rmSync(path);
  expect(await app.due()).toEqual([
    ['sites', 'Failing'],
    ['totals', 'Blocked'],
    ['regions', 'Blocked'],
  ]);
  app.file('sites', text.replace('b,South\n', ''));
  await app.refresh();
  expect(await app.rows('USE sites;')).toEqual([{ site: 'a', region: 'North' }]);
  await app.call('refresh.unfollow', { dataset: 'sites' });
  app.file('sites', text);
  expect(await app.due()).toEqual([]);
});

test('an append runs once for each new input, however often that is written again', async () => {
  const app = await monthly();
  const pipeline = {
    name: 'keep',
    source: 'USE totals_unified_dataset;',
    script: 'SELECT n;',
    dataset: 'log',
    mode: 'append',
  };
  await app.call('pipeline.save', { pipeline });
  await Promise.all([app.refresh(), app.refresh()]);
  await app.call('project.run', { project: 'totals' });
  await app.refresh();
  await app.call('pipeline.save', { pipeline: { ...pipeline, script: 'SELECT n AS n;' }, previousName: 'keep' });
  expect(await app.due()).toEqual([]);
  app.put('feb.csv', 'id,site,n\n3,a,5\n');
  await app.refresh();
  expect(pick(await app.rows('USE log;'), 'n')).toEqual([10, 20, 15]);
});

describe('an append whose input grows', () => {
  async function archive(key) {
    const app = await folderApp({ 'jan.csv': 'id,n\n1,10\n2,20\n' });
    await app.read(component());
    await app.call('pipeline.save', {
      pipeline: { name: 'keep', source: 'USE visits;', script: '', dataset: 'log', mode: 'append', key },
    });
    const logged = async () => {
      const { entries } = await app.call('refresh.run');
      expect(entries.filter(({ outcome }) => outcome !== 'refreshed')).toEqual([]);
      return pick(await app.rows('USE log;'), 'n');
    };
    await logged();
    return { ...app, logged };
  }

  test('adds only the new rows, equal ones too, whatever becomes of the earlier files', async () => {
    const app = await archive();
    app.put('feb.csv', 'id,n,more\n2,20,\n3,30,x\n');
    expect(await app.logged()).toEqual([10, 20, 20, 30]);
    app.remove('jan.csv');
    expect(await app.logged()).toEqual([10, 20, 20, 30]);
    app.put('renamed.csv', 'id,n\n1,10\n4,40\n');
    expect(await app.logged()).toEqual([10, 20, 20, 30, 40]);
  });

  test('says when a row that it left out may be a real repeat, which can then be added', async () => {
    const app = await archive();
    const said = async () => (await app.call('refresh.run')).entries.find(({ name }) => name === 'keep').notes;
    app.put('jan.csv', 'id,n\n1,10\n2,20\n3,30\n');
    expect(await said()).toEqual(['Left out 2 rows that it had appended before.']);
    app.put('jan.csv', 'id,n\n1,10\n4,40\n');
    expect(await said()).toEqual([expect.stringMatching(/^Left out 1 row.*real repeats/)]);
    await app.call('history.undo', { dataset: 'log' });
    await app.call('pipeline.run', { pipeline: 'keep' });
    expect(pick(await app.rows('USE log;'), 'n')).toEqual([10, 20, 30, 10, 40]);
  });

  test('knows a row by its key, if it has one', async () => {
    const app = await archive(['id']);
    app.put('jan.csv', 'id,n\n1,11\n2,20\n3,30\n');
    expect(await app.logged()).toEqual([10, 20, 30]);
  });

  test('knows a row that was edited, and does not take the rows of others for its own', async () => {
    const app = await archive();
    await app.import('other', 'id,n\n3,30\n', { dataset: 'log', mode: 'append' });
    await editFirst(app, 'log', 'n', '99');
    app.put('feb.csv', 'id,n\n3,30\n');
    expect(await app.logged()).toEqual([99, 20, 30, 30]);
  });

  test('from a followed file adds its new lines, and nothing while the file is empty', async () => {
    const app = await monthly();
    await app.import('calls', 'n\n1\n1\n', { follow: true, mode: 'append' });
    app.file('calls', '');
    expect((await app.call('refresh.run')).entries).toMatchObject([
      { outcome: 'failed', message: 'Cannot import "calls": it is empty.' },
    ]);
    app.file('calls', 'n\n1\n1\n1\n2\n');
    await app.refresh();
    expect(pick(await app.rows('USE calls;'), 'n')).toEqual([1, 1, 1, 2]);
  });
});

describe('a rule that looks in another dataset', () => {
  const lookUp = (app, dataset, attribute, other) =>
    app.call('rule.save', {
      rule: { name: 'found', dataset, test: { kind: 'found-in', attribute, dataset: other, as: attribute } },
    });

  test('sees the new rows of that one', async () => {
    const app = await monthly();
    await lookUp(app, 'visits', 'site', 'regions_unified_dataset');
    app.put('feb.csv', 'id,site,n\n3,c,5\n');
    app.file('sites', 'site,region\na,North\nb,South\nc,West\n');
    await app.refresh();
    expect([await app.totals(), await app.due()]).toEqual([[10, 20, 5], []]);
  });

  test('is checked after that one, if it is made from its own', async () => {
    const app = await monthly();
    await app.call('project.create', { name: 'kept', inputs: ['visits'] });
    await app.run('kept', 'FILTER n > 0;');
    await app.call('project.create', { name: 'last', inputs: ['kept_unified_dataset'] });
    await app.run('last', '');
    await lookUp(app, 'visits', 'id', 'last_unified_dataset');
    const tables = [{ source: { kind: 'dataset', dataset: 'last_unified_dataset' } }];
    await app.call('export.save', { definition: { name: 'out', path: `${app.root}/out.csv`, tables } });
    app.put('feb.csv', 'id,site,n\n3,a,5\n');
    expect(await app.refresh('out')).toContainEqual(['out', 'refreshed']);
    expect(await app.due()).toEqual([['totals', 'Out of date']]);
    app.put('mar.csv', 'id,site,n\n4,a,-1\n');
    expect((await app.refresh()).slice(-2)).toEqual([
      ['last_unified_dataset', 'failed'],
      ['out', 'blocked'],
    ]);
  });
});

test('a saved export is not written by hand from rows that break a rule, unless it is forced', async () => {
  const app = await monthly();
  const [path, tables] = [`${app.root}/out.csv`, [{ source: { kind: 'dataset', dataset: 'visits' } }]];
  await app.call('export.save', { definition: { name: 'out', path, tables } });
  await app.call('rule.save', {
    rule: { name: 'n', dataset: 'visits', test: { kind: 'require', expression: 'n > 0' } },
  });
  await app.refresh();
  await editFirst(app, 'visits', 'n', '-7');
  await expect(app.call('export.runSaved', { name: 'out' })).rejects.toThrow('"out" is blocked');
  expect(readFileSync(path, 'utf8')).not.toContain('-7');
  await app.call('export.runSaved', { name: 'out', force: true });
  expect(readFileSync(path, 'utf8')).toContain('-7');
});

test('`refresh --watch` refreshes on each change, outlives a failure, and stops on Ctrl-C', async () => {
  const app = await monthly();
  const child = startNode([program, '-w', app.folder, 'refresh', '--watch']);
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = resultOf(child);
  const soon = (look) => expect.poll(look, { timeout: 20_000, interval: 250 });
  app.put('feb.csv', 'id,site,n\n1,a,5\n');
  await soon(app.due).toContainEqual(['visits', 'Failing']);
  app.put('feb.csv', 'id,site,n\n3,a,5\n');
  await soon(app.totals).toEqual([15, 20]);
  child.kill('SIGINT');
  const { stdout, stderr } = await ended;
  expect(stdout).toContain('visits: 1 row added\n  Added: feb.csv\n');
  expect(stderr).toContain('1 failed, 1 blocked');
}, 60_000);

test('the report tells of a copy of a file, but not of one that was renamed', async () => {
  const app = await folderApp({ 'jan.csv': 'n\n1\n' });
  await app.read(component());
  const notes = async () => (await app.call('refresh.run')).entries[0].notes;
  app.remove('jan.csv');
  app.put('01.csv', 'n\n1\n');
  expect(await notes()).toEqual(['Added: 01.csv', 'Removed: jan.csv']);
  app.put('copy.csv', 'n\n1\n');
  expect(await notes()).toEqual([
    'Added: copy.csv',
    expect.stringMatching(/^copy.csv: Already in "visits", read from 01/),
  ]);
});

test('what a followed file or a pipeline wrote is out of date while it is undone', async () => {
  const app = await monthly();
  const pipeline = { name: 'copy', source: 'USE visits;', script: '', dataset: 'log', mode: 'replace' };
  await app.call('pipeline.save', { pipeline });
  await app.refresh();
  app.put('feb.csv', 'id,site,n\n3,a,5\n');
  app.file('sites', 'site,region\na,West\nb,South\n');
  await app.refresh();
  await editFirst(app, 'log', 'n', '7');
  const step = (command, dataset) => app.call(`history.${command}`, { dataset });
  await step('undo', 'log');
  expect(await app.due()).toEqual([]);
  await step('undo', 'log');
  expect(await app.due()).toEqual([['copy', 'Out of date']]);
  await step('redo', 'log');
  expect(await app.due()).toEqual([]);
  await step('undo', 'sites');
  expect(await app.refresh('sites')).toEqual([['sites', 'refreshed']]);
  expect(pick(await app.rows('USE sites;'), 'region')).toEqual(['West', 'South']);
});

test('a file that has left its folder is no longer named as a source, until that is undone', async () => {
  const app = await monthly();
  const files = async () =>
    (await app.call('lineage.graph', { dataset: 'visits' })).nodes.flatMap(({ kind, name }) =>
      kind === 'file' ? name : [],
    );
  app.put('feb.csv', 'id,site,n\n3,a,5\n');
  await app.refresh();
  app.remove('jan.csv');
  await app.refresh();
  expect(await files()).toEqual(['feb.csv']);
  await app.call('history.undo', { dataset: 'visits' });
  expect(await files()).toEqual(['jan.csv', 'feb.csv']);
});

test('a script that new data breaks is reported with its line', async () => {
  const app = await monthly();
  await app.run('totals', 'SELECT n;\nSELECT n * 2 AS n;');
  app.put('feb.csv', 'id,site,n\n3,a,few\n');
  expect((await app.call('refresh.run')).entries[1].message).toMatch(/^Line 2: /);
});

test.each([[[]], [['site']]])('a followed file leaves the rows that were typed in, with the key %j', async (key) => {
  const app = testApp();
  await app.import('sites', 'site,size\na,small\nb,large\n', { follow: true, ...(key.length > 0 && { key }) });
  const typed = (site, size) => Object.entries({ site, size }).map(([attribute, text]) => ({ attribute, text }));
  await app.call('rows.edit', { dataset: 'sites', inserts: [typed('y', 'tiny'), typed('z', '5')] });
  const after = async (text) => {
    app.file('sites', `site,size\n${text}`);
    const { entries } = await app.call('refresh.run');
    expect(pick(entries, 'outcome')).toEqual(['refreshed']);
    expect((await app.call('workspace.check')).problems).toEqual([]);
    return pick(await app.rows('USE sites; ORDER BY site;'), 'site', 'size').join(' ');
  };
  expect(await after('a,1\nc,3\n')).toBe('a,1 c,3 y,tiny z,5');
  expect(await after('d,4\n')).toBe('d,4 y,tiny z,5');
  if (key.length === 0) return;
  // Once the file has given a row, that row goes when the file drops it.
  expect(await after('z,6\n')).toBe('y,tiny z,6');
  expect(await after('d,4\n')).toBe('d,4 y,tiny');
});

test('a hand edit that breaks a rule blocks a project that is run by itself', async () => {
  const app = testApp();
  await app.import('t', 'n\n1\n');
  await app.call('rule.save', { rule: { name: 'r', dataset: 't', test: { kind: 'require', expression: 'n > 0' } } });
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.run('p', '');
  await app.call('rows.edit', { dataset: 't', inserts: [[{ attribute: 'n', text: '-1' }]] });
  await expect(app.call('project.run', { project: 'p' })).rejects.toThrow('"p" is blocked');
});
