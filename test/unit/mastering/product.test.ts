import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readThreshold } from '#shared/features/mastering-settings.ts';
import { Resolution } from '#main/features/mastering/decisions/resolve-decisions.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { scratch } from '#test/support/scratch.ts';

const project = 'm';
const HEAD = 'id,name,phone,city,updated\n';
const CRM = `${HEAD}a1,Ada Lovelace,555-0101,London,2020-01-01
a2,Alan Turing,555-0202,Wilmslow,2020-01-01
a3,Grace Hopper,555-0303,Arlington,2020-01-01
a4,Edsger Dijkstra,555-0404,Nuenen,2020-01-01
`;
const SHOP = `${HEAD}b1,Ada Lovelace,555-0101,London,2021-01-01
b2,Augusta Ada King,555-0999, ,2023-01-01
b3,Barbara Liskov,555-0505,Boston,2019-01-01
`;

async function mastered(settings = {}, script = '') {
  const app = testApp();
  await app.import('crm', CRM, { key: ['id'] });
  await app.import('shop', SHOP, { key: ['id'] });
  await app.call('project.create', {
    name: project,
    kind: 'mastering',
    inputs: ['crm', 'shop'],
    settings: { ignore: ['id', 'updated'], ...settings },
  });
  let records;
  async function run() {
    const result = await app.call('project.run', { project });
    records = Object.fromEntries((await app.rows('USE m_clusters;')).map((row) => [row.id, row]));
    return pick(result.findings, 'message');
  }
  await app.call('project.saveScript', { project, script });
  await run();
  const clusterOf = (id) => records[id].cluster_id;
  const decide = (decision) => app.call('mastering.decide', { project, decision });
  return {
    ...app,
    run,
    clusterOf,
    idOf: (id) => records[id].tamr_id,
    with: (id) => Object.keys(records).filter((other) => clusterOf(other) === clusterOf(id)),
    say: (kind, ...ids) => decide({ kind, records: ids.map((id) => records[id].tamr_id) }),
    merge: (...ids) => decide({ kind: 'merge', clusters: ids.map(clusterOf) }),
    lock: (id) => decide({ kind: 'lock', cluster: clusterOf(id) }),
    reasons: async () => pick((await app.call('project.describe', { project })).outOfDate, 'message'),
  };
}

test('decisions win, the later over the earlier, and a lock over all', async () => {
  const app = await mastered();
  expect(app.with('a1')).toEqual(['a1', 'b1']);
  const { pairs } = await app.call('mastering.pairs', { project });
  expect(pairs.map(({ left, right }) => [left.values[0], right.values[0]])).toContainEqual(['a1', 'b1']);

  const within = await app.call('mastering.pairs', { project, cluster: app.clusterOf('a1') });
  expect(within.pairs.map(({ evidence }) => pick(evidence, 'attribute'))).toEqual([['name', 'phone', 'city']]);

  await app.say('not-match', 'a1', 'b1');
  await app.say('match', 'a2', 'a3');
  await app.say('match', 'a3', 'a4');
  expect(await app.say('not-match', 'a2', 'a4')).toEqual({ id: 4, overruled: [2] });
  await expect(app.lock('a3')).rejects.toThrow('Decision 3 changes this cluster');
  expect(await app.reasons()).toEqual(['Decisions were made or undone.']);
  await app.run();
  expect(['a1', 'a2', 'a3'].map(app.with)).toEqual([['a1'], ['a2'], ['a3', 'a4']]);
  const after = await app.call('mastering.pairs', { project });
  expect(after.pairs.map(({ left, right }) => [left.values[0], right.values[0]])).not.toContainEqual(['a1', 'b1']);

  await app.call('mastering.undo', { project });
  await app.lock('b3');
  await expect(app.say('match', 'b3', 'a1')).rejects.toThrow('This would change a locked cluster.');
  await app.import('shop', `${HEAD}b4,Barbara Liskov,555-0505,Boston,2019-01-01\n`, { mode: 'append' });
  await app.run();
  expect(['a2', 'b3'].map(app.with)).toEqual([['a2', 'a3', 'a4'], ['b3']]);
  const { decisions } = await app.call('mastering.decisions', { project });
  expect(pick(decisions, 'id')).toEqual([5, 3, 2, 1]);
  const locked = await app.call('mastering.clusters', { project, show: 'locked' });
  expect(locked).toMatchObject({ total: 1, clusters: [{ lock: 5, label: 'Barbara Liskov · 555-0505 · Boston' }] });
});

test('a cluster keeps its ID by largest overlap, and no ID passes to another', async () => {
  const app = await mastered();
  const [ada, king, alan, last] = ['a1', 'b2', 'a2', 'b3'].map(app.clusterOf);
  await app.merge('b2', 'a1');
  await app.import('shop', SHOP.replace(/b3.*\n/, 'b5,Donald Knuth,555-0707,Stanford,2019-01-01\n'), {
    mode: 'replace',
  });
  await app.call('project.setInputs', { project, inputs: ['shop', 'crm'] });
  await app.run();
  expect(['b2', 'a2', 'b5'].map(app.clusterOf)).toEqual([ada, alan, last + 1]);
  await expect(app.call('mastering.cluster', { project, cluster: king })).rejects.toThrow('There is no cluster');

  await app.say('split', 'b1');
  await app.call('project.saveScript', { project, script: "FILTER id != 'a2';" });
  await app.run();
  expect(['a1', 'b2', 'b1'].map(app.clusterOf)).toEqual([ada, ada, last + 2]);
  await app.call('project.saveScript', { project, script: '' });
  await app.reopen();
  await app.run();
  expect(app.clusterOf('a2')).toBe(alan);
  expect((await app.call('workspace.check')).problems).toEqual([]);
});

test('the newest by text is refused when it is set, and by a run if the type has changed since', async () => {
  const app = await mastered({ golden: [{ attribute: 'city', rule: 'newest', by: 'updated' }] });
  const golden = [{ attribute: 'city', rule: 'newest', by: 'Name' }];
  await expect(app.call('project.configure', { project, settings: { golden } })).rejects.toThrow(
    '"name", which is text',
  );
  await app.call('project.saveScript', { project, script: 'SELECT *, to_string(updated) AS updated;' });
  await app.call('project.configure', { project, settings: { threshold: 0.6 } });
  await expect(app.run()).rejects.toThrow('"updated", which is text');
});

test('each golden value follows its rule, and leads back to its file and record', async () => {
  const app = await mastered({
    golden: [
      { attribute: 'name', rule: 'longest' },
      { attribute: 'city', rule: 'newest', by: 'updated' },
      { attribute: 'updated', rule: 'newest' },
      { attribute: 'id', rule: 'preferred-source', property: 'rank' },
    ],
  });
  await app.merge('a1', 'b2');
  await app.tag('shop', 'rank', '9');
  expect(await app.run()).toEqual(['Preferred sources put "crm" last, for lack of the property "rank".']);
  const cluster = app.clusterOf('a1');
  const { golden } = await app.call('mastering.cluster', { project, cluster });
  expect(golden.map(({ value, from }) => [value, from.origin.uri.split('/').at(-1), from.origin.record])).toEqual([
    ['b1', 'shop', 1],
    ['Augusta Ada King', 'shop', 2],
    ['555-0101', 'crm', 1],
    ['London', 'shop', 1],
    ['2021-01-01', 'shop', 1],
  ]);
  await app.tag('crm', 'rank', '10');
  await app.tag('shop', 'rank', '11');
  expect(await app.reasons()).toEqual(['The order of preferred sources changed.']);
  await app.run();
  const rows = await app.rows('USE m_golden_records;');
  expect(pick(rows, 'id', 'cluster_size')).toEqual([
    ['a1', 3],
    ['a2', 1],
    ['a3', 1],
    ['a4', 1],
    ['b3', 1],
  ]);
  expect(rows[0]).toMatchObject({ cluster_id: cluster, name: 'Augusta Ada King' });
  await app.call('project.saveScript', { project, script: "SELECT *, 'all' AS origin_source_name;" });
  await expect(app.run()).rejects.toThrow("no row's origin_source_name names an input");
});

test('a value of only spaces or nulls never wins, however many attributes come before it', async () => {
  const fillers = Array.from({ length: 30 }, (_, at) => `${at} AS n${at}`).join();
  const script = `SELECT *, ${fillers}, CASE WHEN id = 'b2' THEN 'x' ELSE '\u00a0\u3000' END AS note,
    array(CASE WHEN id = 'b2' THEN name END, CASE WHEN id = 'a1' THEN ' ' END) AS names;`;
  const app = await mastered({}, script);
  await app.merge('a1', 'b2');
  await app.run();
  expect((await app.rows('USE m_golden_records;'))[0]).toMatchObject({ note: 'x', names: ['Augusta Ada King', null] });
});

test('a lowered golden value is raised again when another attribute is mapped to it', async () => {
  const app = await mastered();
  for (const dataset of ['crm', 'shop']) await app.tag(dataset, 'privacy', 'P4');
  const dataset = 'm_golden_records';
  await app.call('property.set', { dataset, attribute: 'city', key: 'privacy', value: 'P1', reason: 'Towns only' });
  await app.call('user.save', { name: 'low', role: 'analyst', clearance: 'P1', isNew: true });
  const read = async () => {
    await app.call('user.actAs', { user: 'low' });
    return app.rows(`USE ${dataset}; SELECT city;`).finally(() => app.call('user.actAs', { user: null }));
  };
  await app.merge('a1', 'b2');
  await app.run();
  expect((await read())[0]).toEqual({ city: 'London' });
  await app.call('project.map', { project, dataset: 'crm', attribute: 'phone', unified: 'city' });
  await app.run();
  await expect(read()).rejects.toThrow('P4');
});

test('a definition can be applied although attributes that its settings name were dropped or deleted', async () => {
  const app = await mastered({}, 'DROP id;');
  await app.call('project.deleteAttribute', { project, unified: 'updated' });
  const text = await app.call('project.export', { project });
  await app.call('project.apply', { text, name: 'copy' });
  expect((await app.call('project.describe', { project: 'copy' })).settings.ignore).toEqual(['id']);
});

test('nothing tells of a withheld attribute, and kept files hold no value', async () => {
  const app = await mastered(
    { golden: [{ attribute: 'city', rule: 'newest', by: 'updated' }] },
    'SELECT *, concat(id, name) AS tamr_id;',
  );
  await app.say('match', 'a2', 'a3');
  for (const dataset of ['crm', 'shop']) await app.tag(dataset, 'privacy', 'P1');
  await app.tag('shop', 'privacy', 'P3', 'updated');
  await app.call('user.save', { name: 'low', role: 'curator', clearance: 'P1', isNew: true });
  const asLow = async (command, input = {}) => {
    await app.call('user.actAs', { user: 'low' });
    return app.call(command, { project, ...input }).finally(() => app.call('user.actAs', { user: null }));
  };
  const { attributes, golden } = await asLow('mastering.cluster', { cluster: 1 });
  expect(attributes).toEqual(['id', 'name', 'phone', 'city']);
  expect(pick(golden, 'attribute')).toEqual(['id', 'name', 'phone']);
  expect((await asLow('mastering.clusters', { search: '2023' })).total).toBe(0);
  expect((await app.call('mastering.clusters', { project, search: '2023' })).total).toBe(1);

  await app.tag('crm', 'privacy', 'P3', 'phone');
  await expect(asLow('mastering.clusters')).rejects.toThrow('"cluster_id" is P3');
  for (const attribute of ['cluster_id', 'match_confidence'])
    await app.call('property.set', { dataset: 'm_clusters', attribute, key: 'privacy', value: 'P1', reason: 'Seen' });
  expect((await asLow('mastering.cluster', { cluster: 1 })).golden).toEqual([]);
  for (const command of ['mastering.pairs', 'mastering.overview', 'mastering.accuracy'])
    await expect(asLow(command)).rejects.toThrow('"phone" is P3');

  const kept = await keptFilesOf(app.folder);
  expect(kept).toHaveLength(4);
  for (const bytes of [...kept, readFileSync(join(app.folder, 'workspace.sqlite'))])
    expect(bytes.toString('latin1')).not.toMatch(/Turing|Lovelace|555-/);
});

async function keptFilesOf(folder) {
  const workspace = new Workspace(folder);
  const files = await workspace.read((catalog) => catalog.all('SELECT file FROM project_files'));
  await workspace.close();
  return files.map(({ file }) => readFileSync(join(folder, 'segments', file)));
}

test('the command line creates, sets up, runs and reviews a project', async () => {
  const { ok, json, write } = scratch();
  await ok('import', write('crm.csv', CRM), write('shop.csv', SHOP));
  await ok(
    ...'project create m --kind mastering --input crm.csv --input shop.csv --ignore id --across-sources'.split(' '),
  );
  await ok('mastering', 'blocking', 'm', 'phone', 'NAME:start+city');
  expect(await ok('project', 'run', 'm')).toBe(
    'm_unified_dataset: 7 rows\nm_clusters: 7 rows\nm_golden_records: 6 rows\n',
  );
  expect(await ok('mastering', 'model', 'm')).toMatch(/phone:value +1\nname:start\+city:value +0\n/);
  expect(await ok('mastering', 'accuracy', 'm')).toBe(
    'Answer 10 more pairs for an estimate of precision and recall.\n',
  );
  expect(await ok('mastering', 'lock', 'm', '1')).toBe('decision 1\n');
  expect(await json('mastering', 'cluster', 'm', '1')).toMatchObject({ size: 2, lock: 1 });
});

test('too little to work on gets a message that says what is needed', async () => {
  const app = testApp();
  await app.import('crm', CRM);
  await app.call('project.create', {
    name: project,
    kind: 'mastering',
    inputs: ['crm'],
    settings: { acrossSources: true },
  });
  await expect(app.call('mastering.pairs', { project })).rejects.toThrow('has no clusters yet');
  await expect(app.call('project.run', { project })).rejects.toThrow('needs records from at least 2 inputs');
  await expect(app.run(project, 'LIMIT 0;')).rejects.toThrow('needs at least 2 records, and there are none.');
  await app.call('project.saveScript', { project, script: '' });
  const ignore = (await app.call('project.describe', { project })).unifiedAttributes.map(({ name }) => name);
  await app.call('project.configure', { project, settings: { acrossSources: false, ignore } });
  await expect(app.call('project.run', { project })).rejects.toThrow('No attribute can be compared');
});

test('whatever was decided, the result is consistent and each decision that is not overruled holds', () => {
  const some = fc.shuffledSubarray('abcdef'.split(''), { minLength: 2 });
  const decision = fc.tuple(fc.constantFrom('merge', 'split'), some, fc.nat()).map(([kind, keys, cut]) => {
    const at = kind === 'merge' ? keys.length : 1 + (cut % (keys.length - 1));
    return { kind, records: keys.slice(0, at), others: keys.slice(at) };
  });
  fc.assert(
    fc.property(fc.array(decision, { minLength: 1 }), (made) => {
      const { groups, overruled } = new Resolution(made.map((one, id) => ({ ...one, id })));
      const groupOf = (key) => [...groups].find(({ members }) => members.includes(key));
      expect(overruled.has(made.length - 1)).toBe(false);
      for (const group of groups) expect(group.apart.has(group)).toBe(false);
      for (const { records, others } of made.filter((_, id) => !overruled.has(id))) {
        expect(new Set(records.map(groupOf)).size).toBe(1);
        for (const other of others) expect(groupOf(records[0]).apart.has(groupOf(other))).toBe(true);
      }
    }),
  );
});

test('decisions move to another workspace as a table, once, and give way only to its locks', async () => {
  const app = await mastered();
  const path = join(app.root, 'decisions.csv');
  expect((await app.call('mastering.export', { project, path })).rowCount).toBe(0);
  await app.say('match', 'a2', 'a3');
  await app.say('not-match', 'a2', 'a3');
  await app.say('split', 'b1');
  await app.merge('a4', 'b3');
  await app.lock('b2');
  await app.say('match', 'a1', 'a2');
  await app.call('mastering.undo', { project });
  await app.run();
  await app.call('mastering.export', { project, path });
  const lines = readFileSync(path, 'utf8').split('\n');
  expect(lines[0]).toBe(
    '\ufeffdecision,kind,side,decided_by,decided_at,input,input_key,input_row,id,name,phone,city,updated',
  );
  expect(lines[5]).toMatch(/^3,split,1,.*,shop,b1,,b1,Ada Lovelace,555-0101,London,2021-01-01$/);

  const clusters = (one) => ['a1', 'a2', 'a3', 'a4', 'b2'].map((id) => one.with(id).join());
  const load = (one, from = path) => one.call('mastering.import', { project, file: { path: from } });
  const other = await mastered();
  await other.say('not-match', 'a3', 'a2');
  expect(await load(other)).toMatchObject({ added: 5, leftOut: 0, notes: [] });
  await other.run();
  expect(clusters(other)).toEqual(['a1', 'a2', 'a3', 'a4,b3', 'b2']);
  expect(clusters(app)).toEqual(clusters(other));
  expect(await load(other)).toMatchObject({ added: 0, unchanged: 5 });
  expect((await other.call('audit.list', { kind: 'import' })).events).toHaveLength(1);

  const given = (text) => load(other, other.file('given.csv', `decision,kind,id\n${text}`));
  expect(await given('1,Match,b2\n1,Match,a1\n2,match,zz\n2,match,a1\n3,Not a match,a4\n3,not-match,b3\n')).toEqual({
    added: 1,
    replaced: 1,
    unchanged: 0,
    leftOut: 2,
    notes: [expect.stringMatching(/^No single record.* line 4\.$/), expect.stringMatching(/^A locked.* line 2\.$/)],
  });
  await expect(given('1,match,a1\n')).rejects.toThrow('needs two rows');
  await expect(given('1,join,a1\n1,join,a2\n')).rejects.toThrow('See lines 2, 3.');
});

test('a threshold is a probability or a percentage', () => {
  expect(['0.8', '0,8', '.8', '80', ' 80 %'].map(readThreshold)).toEqual(Array(5).fill(0.8));
  expect(['0.8%', '1', '0', '100', '', 'high'].map(readThreshold)).toEqual([0.008, ...Array(5).fill(undefined)]);
});
