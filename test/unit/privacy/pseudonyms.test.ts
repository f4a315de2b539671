import { createHmac } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { root } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const PEOPLE = 'email,city\nann@a.example,Oslo\nbo@b.example,Bern\n';
const OUTPUT = 'p_unified_dataset';
const KEY = /key that pseudonyms are made with is P4/;

async function keyIn(folder) {
  const workspace = new Workspace(folder);
  const row = await workspace.read((catalog) =>
    catalog.first("SELECT value FROM settings WHERE key = 'pseudonym key'"),
  );
  await workspace.close();
  return row?.value;
}

const one = async (app, expression) => (await app.rows(`ROWS (${expression} AS p);`))[0].p;
const levelOf = async (app, dataset, name) =>
  (await app.call('privacy.attributes', { datasets: [dataset] })).find(({ attribute }) => attribute === name).level;
const lower = (app, dataset = OUTPUT) =>
  app.call('property.set', { dataset, attribute: 'who', key: 'privacy', value: 'P1', reason: 'A pseudonym' });

async function as(app, user, work) {
  await app.call('user.actAs', { user });
  await work();
  await app.call('user.actAs', { user: null });
}

async function people() {
  const app = testApp();
  await app.import('people', PEOPLE);
  await app.tag('people', 'privacy', 'P3');
  await app.tag('people', 'privacy', 'P1', 'city');
  for (const clearance of ['P2', 'P3'])
    await app.call('user.save', { name: clearance, role: 'curator', clearance, isNew: true });
  return app;
}

async function released(inputs = ['people'], app?) {
  app ??= await people();
  await app.call('project.create', { name: 'p', inputs });
  await app.run('p', 'SELECT pseudonym(email) AS who, city;');
  expect(await levelOf(app, OUTPUT, 'who')).toBe('P4');
  await lower(app);
  expect(await levelOf(app, OUTPUT, 'who')).toBe('P1');
  return app;
}

test("a pseudonym is HMAC-SHA-256 under the workspace's own key, whatever the type that holds the value", async () => {
  const app = await people();
  const key = Buffer.from(await keyIn(app.folder), 'hex');
  const hmac = (message) => createHmac('sha256', key).update(message).digest('hex').slice(0, 32);
  expect(pick(await app.rows('USE people; SELECT pseudonym(email) AS p;'), 'p')).toEqual(
    ['0:ann@a.example', '0:bo@b.example'].map(hmac),
  );
  expect(await one(app, String.raw`pseudonym('Zoë \\x41', 'é')`)).toBe(hmac(String.raw`2:éZoë \x41`));
  for (const same of ['42', "'42'", '42L', '42.00', '42e0', 'to_decimal(42, 2)', '84 / 2'])
    expect(await one(app, `pseudonym(${same})`), same).toBe(hmac('0:42'));
  expect(await one(app, 'pseudonym(1e20)')).toBe(hmac(`0:1${'0'.repeat(20)}`));
  expect(await one(app, 'pseudonym(2.50) == pseudonym(25e-1)')).toBe(true);
  expect(await one(app, "pseudonym(to_date('2025-05-04'))")).toBe(hmac('0:2025-05-04'));
  expect(await one(app, "pseudonym('042')")).toBe(hmac('0:042'));
  expect(await one(app, "pseudonym('bc', 'a') == pseudonym('c', 'ab')")).toBe(false);
  for (const missing of ['null', "''", "'a', null"]) expect(await one(app, `pseudonym(${missing})`)).toBeNull();
  expect(await one(await people(), 'pseudonym(42)')).not.toBe(hmac('0:42'));
});

test('the key lasts through a restart and a backup, and a workspace of format 1 gets one that it keeps', async () => {
  const app = await people();
  await app.call('backup.create', { path: join(app.root, 'backup.zip') });
  const expected = await one(app, 'pseudonym(1)');
  await app.reopen();
  expect(await one(app, 'pseudonym(1)')).toBe(expected);
  const restored = testApp();
  await app.call('backup.restore', { file: { path: join(app.root, 'backup.zip') }, folder: restored.folder });
  expect(await one(restored, 'pseudonym(1)')).toBe(expected);

  const old = testApp();
  cpSync(join(root, 'test/fixtures/format-1/workspace'), old.folder, { recursive: true });
  const admin = (await old.call('user.list')).find(({ role }) => role === 'admin').name;
  await old.reopen(admin);
  expect(await keyIn(old.folder)).toBeUndefined();
  const first = await one(old, 'pseudonym(1)');
  await old.reopen(admin);
  expect(await one(old, 'pseudonym(1)')).toBe(first);
});

test('the key is in the catalog, and in no other file, export, definition or error', async () => {
  const app = await released();
  const key = Buffer.from(await keyIn(app.folder), 'hex');
  const forms = [0, 0x36, 0x5c].flatMap((pad) => {
    const padded = Buffer.from(key.map((byte) => byte ^ pad));
    return [padded.toString('hex').slice(0, 16), padded.toString('latin1')];
  });
  const view = { source: { kind: 'dataset', dataset: OUTPUT } };
  for (const format of ['csv', 'parquet'])
    await app.call('export.run', { view, path: join(app.root, `out.${format}`), manifest: true });
  await app.call('project.export', { project: 'p', path: join(app.root, 'p.yaml') });
  const error = await app
    .rows("USE people; SELECT regex_contains(concat('(', pseudonym(email)), city) AS x;")
    .catch((failure) => failure);
  expect(error.cause.message).toMatch(/Invalid Input/);
  expect(forms.filter((form) => `${error.message} ${error.cause.message}`.includes(form))).toEqual([]);
  const holders = readdirSync(app.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .filter(({ parentPath, name }) =>
      forms.some((form) => readFileSync(join(parentPath, name), 'latin1').includes(form)),
    );
  expect(pick(holders, 'name').sort()).toEqual(['workspace.copy.sqlite', 'workspace.sqlite']);
});

const GUESSES = [
  "ROWS (pseudonym('ann@a.example') AS p);",
  'ROWS (1 AS n); EXPLODE range(1, 3) AS id; SELECT pseudonym(id) AS p;',
  "ROWS ('a' AS p); APPLY pseudonym TO p;",
  "ROWS ('a' AS x); SELECT get(map(pseudonym, array(x)), 0) AS p;",
  "ROWS ('a' AS x); SELECT reduce(lambda a, b: pseudonym(b), array(x), '') AS p;",
  "ROWS ('a' AS x); GROUP max(pseudonym(x)) AS p;",
  "ROWS ('a' AS x); GROUP BY pseudonym(x) AS p;",
  "ROWS ('a' AS x); WINDOW first(pseudonym(x)) AS p;",
  "ROWS ('a' AS x); UNPIVOT (pseudonym('a') AS p);",
  "ROWS ('a' AS x); EXPLODE array(pseudonym('a')) AS p;",
  "ROWS ('' AS p); FILL p WITH pseudonym('a');",
  "ROWS ('a' AS x); SELECT round(index_of(pseudonym(x), 'a') / 3, 2) AS p;",
  "ROWS ('a' AS p); FILTER pseudonym('a') > '8';",
  "ROWS ('a' AS p), ('b' AS p); ORDER BY pseudonym(p);",
  "ROWS ('a' AS p); SEMI JOIN WITH people AS o ON pseudonym('a') > '8';",
  "ROWS ('a' AS x); PIVOT count() FOR pseudonym(x);",
  'USE people; SELECT pseudonym(city) AS p;',
];

test('whatever a pseudonym goes into is P4, and nobody with less can compute one', async () => {
  const app = await people();
  for (const script of GUESSES) expect((await app.page(script)).columns.at(-1).privacy, script).toBe('P4');
  await app.call('user.actAs', { user: 'P3' });
  for (const script of GUESSES) {
    await expect(app.rows(script), script).rejects.toThrow(KEY);
    await expect(app.findings(script), script).rejects.toThrow(KEY);
  }
});

test('an uncleared curator can leave no guess for someone else to run', async () => {
  const app = await people();
  const script = "FILTER pseudonym('ann@a.example') > '8';";
  const test = { kind: 'require', expression: "pseudonym(city) > '8'" };
  await expect(app.call('rule.save', { rule: { name: 'r', dataset: 'people', test } })).rejects.toThrow(
    'cannot make pseudonyms',
  );
  const formulas = [{ attribute: 'city', formula: 'pseudonym(city)' }];
  await expect(
    app.call('import.run', {
      files: [{ file: { path: app.file('more.csv', PEOPLE) }, dataset: 'people' }],
      mode: 'append',
      mapping: formulas,
    }),
  ).rejects.toThrow('cannot make pseudonyms');
  mkdirSync(join(app.root, 'share'));
  app.file('share/a.csv', PEOPLE);
  await app.call('connection.add', { connection: { name: 'c', root: join(app.root, 'share') } });
  const yaml = 'component:\n  read:\n    connection: c\n    local_file:\n      path: a.csv\n';
  await app.call('component.run', { component: 'fed', yaml });

  await app.call('user.actAs', { user: 'P2' });
  await app.call('project.create', { name: 'mine', inputs: ['people'] });
  const pipeline = { name: 'f', source: "ROWS ('a' AS x);", script, dataset: 'piped', mode: 'append' };
  for (const [name, input] of [
    ['project.saveScript', { project: 'mine', script }],
    ['project.saveInputScript', { project: 'mine', script }],
    ['project.apply', { text: `project: other\ninputs:\n  - dataset: people\nscript: ${script}\n` }],
    // Neither of these can be checked to its end before it runs.
    [
      'project.apply',
      { text: `project: other\ninputs:\n  - dataset: people\nscript: PIVOT count() FOR city; ${script}\n` },
    ],
    [
      'project.apply',
      { text: `project: other\ninputs:\n  - dataset: people\ninput_scripts:\n  - inputs: []\n    script: ${script}\n` },
    ],
    ['pipeline.save', { pipeline }],
  ])
    await expect(app.call(name, input), name).rejects.toThrow(KEY);
  await expect(
    app.call('connection.add', { connection: { name: 'c', root: app.root }, replace: true }),
  ).rejects.toThrow('above the clearance');
});

test('a lowered pseudonym holds through a refresh, and lapses when an uncleared curator has supplied values', async () => {
  const app = await people();
  await app.import('walk_ins', 'email,city\ncy@c.example,Rome\n');
  await app.tag('walk_ins', 'privacy', 'P1');
  await app.call('project.create', { name: 'all', inputs: ['people', 'walk_ins'] });
  await app.call('project.run', { project: 'all' });
  await released(['all_unified_dataset'], app);
  const levelAfterRefresh = async () => {
    await app.call('refresh.run');
    return levelOf(app, OUTPUT, 'who');
  };
  await app.import('people', 'email,city\ndi@d.example,Pisa\n', { mode: 'append' });
  await as(app, 'P3', () => app.call('project.run', { project: 'all' }));
  expect(await levelAfterRefresh()).toBe('P1');

  const guess = [{ attribute: 'email', text: 'ann@a.example' }];
  for (const [user, supply] of [
    ['P2', () => app.call('rows.edit', { dataset: 'walk_ins', inserts: [guess] })],
    ['P2', () => app.import('walk_ins', PEOPLE, { mode: 'append' })],
    ['P3', () => app.call('rows.edit', { dataset: 'people', inserts: [guess] })],
    [
      'P3',
      () =>
        app.call('project.saveScript', {
          project: 'all',
          script: "SELECT *, coalesce(nullif(email, email), 'ann@a.example') AS email;",
        }),
    ],
    ['P3', () => app.call('project.saveScript', { project: 'all', script: '' })],
    ['P3', () => app.call('project.setInputs', { project: 'all', inputs: ['walk_ins'] })],
  ]) {
    await as(app, user, supply);
    expect(await levelAfterRefresh(), String(supply)).toBe('P4');
    await as(app, user, async () => {
      expect(Object.keys((await app.rows(`USE ${OUTPUT};`))[0])).not.toContain('who');
      await expect(lower(app)).rejects.toThrow('above the clearance');
    });
    await lower(app);
    expect(await levelOf(app, OUTPUT, 'who')).toBe('P1');
  }
});

test('it also lapses when an uncleared curator chooses whose pseudonyms remain', async () => {
  const app = await people();
  await app.import('invited', 'email\nann@a.example\nbo@b.example\n');
  await app.tag('invited', 'privacy', 'P1');
  await app.call('project.create', { name: 'p', inputs: ['people'] });
  await app.run('p', 'SEMI JOIN WITH invited AS i ON email == i.email; SELECT pseudonym(email) AS who; UNLINK;');
  await lower(app);
  expect(await levelOf(app, OUTPUT, 'who')).toBe('P1');
  await as(app, 'P2', () => app.import('invited', 'email\nann@a.example\n', { mode: 'replace' }));
  await app.call('refresh.run');
  expect(await levelOf(app, OUTPUT, 'who')).toBe('P4');
});

test("the path of a pseudonym's level ends at the key", async () => {
  const app = await released();
  const { steps } = await app.call('privacy.explain', { source: { kind: 'dataset', dataset: OUTPUT }, column: 'who' });
  expect(pick(steps, 'because')).toEqual(['lowered', 'values', 'key']);
  const { attributes } = await app.call('lineage.column', { dataset: OUTPUT, attribute: 'who' });
  expect(pick(Object.values(attributes), 'attribute').sort()).toEqual(['email', 'who']);
});
