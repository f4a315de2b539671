import { readFileSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { watchSources } from '#shared/features/refresh.ts';
import { pick } from '#test/support/test-app.ts';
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
  expect(pick(await app.rows('USE log;'), 'n')).toEqual([10, 20, 15, 20]);
});
