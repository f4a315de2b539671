import { describe, expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { component, folderApp } from './folder.ts';

const PEOPLE = ['Ann Lee,555-0101', 'Bo Chan,555-0202', 'Cy Holt,555-0303', 'Di Moss,555-0404'];
const csv = (lines) => `name,phone\n${lines.join('\n')}\n`;
const NEXT = csv(['Ed Roe,555-0505', ...PEOPLE.toReversed()]);

describe.each([
  ['replace', (app, text) => app.import('visits', text, { mode: 'replace' })],
  [
    'refresh',
    (app, text) => (app.put('a.csv', text), app.put('b.csv', csv(['Flo Ng,555-0606'])), app.read(component())),
  ],
])('after a %s without a key', (_, load) => {
  async function project(kind) {
    const app = await folderApp();
    await load(app, csv(PEOPLE));
    await app.call('project.create', { name: 'p', kind, inputs: ['visits'] });
    const call = (name, input) => app.call(name, { project: 'p', ...input });
    await call(kind === 'mastering' ? 'project.run' : 'categories.prepare');
    return { app, call, ids: pick(await app.rows('USE p_unified_dataset;'), 'tamr_id') };
  }

  test('mastering decisions follow the unchanged records', async () => {
    const { app, call, ids } = await project('mastering');
    await call('mastering.decide', { decision: { kind: 'match', records: [ids[0], ids[2]] } });
    await load(app, NEXT);
    await call('project.run');
    const rows = await app.rows('USE p_clusters; ORDER BY name;');
    expect(
      pick(
        rows.filter((row) => row.cluster_id === rows[0].cluster_id),
        'name',
      ),
    ).toEqual(['Ann Lee', 'Cy Holt']);
  });

  test('labels follow the unchanged records', async () => {
    const { app, call, ids } = await project('categorization');
    await call('categories.label', {
      labels: [
        { id: ids[0], category: 'Staff' },
        { id: ids[1], category: 'Guest' },
      ],
    });
    await load(app, NEXT);
    await call('project.run');
    const rows = await app.rows('USE p_categories; FILTER confidence == 1; ORDER BY name;');
    expect(pick(rows, 'name', 'predicted_category')).toEqual([
      ['Ann Lee', 'Staff'],
      ['Bo Chan', 'Guest'],
    ]);
  });
});
