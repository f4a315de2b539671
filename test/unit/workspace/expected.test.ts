import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { schemaOf } from '#shared/features/projects.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const [t, p] = [{ dataset: 't' }, { project: 'p' }];
const owner = { ...t, attribute: null, key: 'owner' };
const city = (text) => ({ ...t, updates: [{ row: { key: '1:0' }, values: [{ attribute: 'city', text }] }] });

async function workspace() {
  const app = testApp();
  for (const name of ['t', 'u', 'v']) await app.import(name, 'id,city\n1,Oslo\n');
  await app.call('project.create', { name: 'p', kind: 'categorization', inputs: ['t'] });
  await app.call('user.save', { name: 'ann', role: 'analyst', clearance: 'P1', isNew: true });
  return app;
}

/** `change` makes the nth change and gives the call that undoes it. `read` gives what both are about. */
const cases = {
  'a deleted or changed property': {
    change: async ({ call }, n) => {
      const value = n === 1 ? null : ` name ${n} `;
      return [
        'property.setMany',
        { properties: await call('property.setMany', { properties: [{ ...owner, value }] }) },
      ];
    },
    read: ({ call }) => call('property.list'),
  },
  "a key's rule": {
    change: async ({ call }, n) => {
      const before = (await call('property.keys')).find(({ key }) => key === 'k')?.rule ?? { type: 'text' };
      const expected = await call('property.setRule', {
        key: 'k',
        rule: { type: 'list', values: [` v${n}`, `v${n}`] },
      });
      return ['property.setRule', { key: 'k', rule: before, expected }];
    },
    read: ({ call }) => call('property.keys'),
  },
  'a cell': {
    change: async ({ call }, n) => [
      'history.undo',
      { ...t, expected: (await call('rows.edit', city(`city ${n}`))).writeIndex },
    ],
    read: (app) => app.rows('USE t;'),
  },
  'a taxonomy': {
    change: async ({ call }, n) => {
      const change = n === 1 ? { kind: 'rename', path: 'A0', to: 'Z > B' } : { kind: 'add', paths: [`A${n} > x`] };
      const { before, after } = await call('taxonomy.change', { ...p, change });
      return ['taxonomy.change', { ...p, change: { kind: 'restore', categories: before }, expected: after }];
    },
    read: ({ call }) => call('taxonomy.get', p),
  },
  "a user's rights": {
    change: async ({ call }, n) => {
      const before = (await call('user.list')).find(({ name }) => name === 'ann');
      const expected = { ...before, clearance: `P${n + 2}` };
      await call('user.save', expected);
      return ['user.save', { ...before, expected }];
    },
    read: ({ call }) => call('user.list'),
  },
  "a project's inputs": {
    change: async ({ call }, n) => {
      const { inputs } = await call('project.describe', p);
      const expected = [['t', 'u', 'v'], ['t', 'u'], ['t']][n];
      await call('project.setInputs', { ...p, inputs: expected });
      return ['project.setInputs', { ...p, inputs, expected }];
    },
    read: async ({ call }) => (await call('project.describe', p)).inputs,
  },
  'a schema mapping': {
    change: async ({ call }, n) => {
      const before = schemaOf(await call('project.describe', p));
      await call('project.addAttribute', { ...p, name: `extra${n}` });
      return ['project.setSchema', { ...p, ...before, expected: schemaOf(await call('project.describe', p)) }];
    },
    read: ({ call }) => call('project.export', p),
  },
  'an applied definition': {
    change: async ({ call }, n) => {
      const text = `project: p\nkind: categorization\ninputs:\n  - dataset: t\nscript: FILTER id > ${n};\n`;
      const { previous } = await call('project.apply', { text });
      return ['project.apply', { text: previous, expected: await call('project.export', p) }];
    },
    read: ({ call }) => call('project.export', p),
  },
};

test.each(Object.keys(cases))('undoing %s is refused after a later change, until that is undone', async (name) => {
  const { change, read } = cases[name];
  const app = await workspace();
  await change(app, 0);
  const original = await read(app);
  const undoFirst = await change(app, 1);
  const undoSecond = await change(app, 2);
  const latest = await read(app);

  await expect(app.call(...undoFirst)).rejects.toThrow('has been changed since');
  expect(await read(app)).toEqual(latest);
  await app.call(...undoSecond);
  await app.call(...undoFirst);
  expect(await read(app)).toEqual(original);
});

test('a project that a definition created is not deleted by Undo once it has been worked on', async () => {
  const app = await workspace();
  const expected = await app.call('project.export', p);
  await app.call('project.saveScript', { ...p, script: 'FILTER id > 0;' });
  await expect(app.call('project.delete', { ...p, expected })).rejects.toThrow('has been changed since');
});

test('quick changes take effect in the order in which they were sent, even if the app closes at once', async () => {
  const app = await workspace();
  const sent = [
    ...Array.from({ length: 6 }, (_, n) => app.call('rows.edit', city(`city ${n}`))),
    app.call('history.undo', t),
  ];
  await app.reopen();
  await Promise.all(sent);
  expect(pick(await app.rows('USE t;'), 'city')).toEqual(['city 4']);
});

test("one window's draft is untouched by another's typing and saving, and is in a backup", async () => {
  const app = await workspace();
  const [mine, theirs] = ['FILTER id >', 'FILTER id > 0;'];
  await app.call('draft.save', { ...p, script: mine, replaces: null });
  await app.call('draft.save', { ...p, script: 'FIL', replaces: null });
  await app.call('draft.save', { ...p, script: theirs, replaces: 'FIL' });
  await app.call('backup.create', { path: `${app.root}/backup.zip` });
  await app.call('backup.restore', { file: { path: `${app.root}/backup.zip` }, folder: `${app.root}/copy` });
  expect(readdirSync(`${app.root}/copy/drafts`)).toHaveLength(2);

  await app.call('project.saveScript', { ...p, script: theirs });
  expect(await app.call('draft.get', p)).toBe(mine);
  await app.call('deleted.purge', { items: [{ kind: 'project', ...(await app.call('project.delete', p)) }] });
  expect(readdirSync(`${app.folder}/drafts`)).toEqual([]);
});
