import { describe, expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { component, folderApp } from './folder.ts';

async function edit(app, id, attribute, text) {
  const row = (await app.select('id, _internal_id')).find((one) => one.id === id);
  await app.call('rows.edit', {
    dataset: 'visits',
    updates: [{ row: { id: row._internal_id }, values: [{ attribute, text }] }],
  });
}

const typeOf = async (app, name) =>
  (await app.page({ source: { kind: 'dataset', dataset: 'visits' } })).columns.find((one) => one.name === name).type
    .kind;

describe.each([
  ['with a key', 'key: id'],
  ['without a key', ''],
])('%s', (_, key) => {
  const FILES = { 'a.csv': 'id,city,n\n1,Olso,10\n2,Bergn,20\n', 'b.csv': 'id,city,n\n3,Rome,30\n' };

  test('a hand edit outlasts a refresh that leaves its record alone, and a new column', async () => {
    const app = await folderApp(FILES);
    await app.read(component(key));
    await edit(app, 1, 'city', 'Oslo');
    await edit(app, 2, 'city', 'Bergen');
    const [before] = await app.select('_internal_id');
    app.put('a.csv', 'id,city,n\n4,Lyon,40\n2,Tromsø,20\n1,Olso,10\n');
    await app.read();
    const cities = async () => pick(await app.rows('USE visits; ORDER BY id;'), 'city');
    expect(await cities()).toEqual(['Oslo', 'Tromsø', 'Rome', 'Lyon']);

    await app.read(component(`columns: ["*", {_ascend_source: {as: source_uri}}]\n    ${key}`));
    expect(await cities()).toEqual(['Oslo', 'Tromsø', 'Rome', 'Lyon']);
    expect(await app.rows('USE visits; FILTER id == 1; SELECT _internal_id;')).toEqual([before]);
  });

  test('data tests see the hand edits that stand', async () => {
    const app = await folderApp({ 'a.csv': 'id,city\n1,\n2,Rome\n' });
    await app.read(component(key));
    await edit(app, 1, 'city', 'Oslo');
    app.put('a.csv', 'id,city\n1,\n2,Rome\n3,Cork\n');
    await app.read(component(key, 'tests: {columns: {city: [not_null, unique]}}'));
    app.put('a.csv', 'id,city\n1,\n2,Rome\n3,Oslo\n');
    await expect(app.read()).rejects.toThrow('The rule "city.unique" failed');
  });

  test('a file that is empty for a moment keeps its rows and their edits', async () => {
    const app = await folderApp(FILES);
    await app.read(component(key));
    await edit(app, 1, 'city', 'Oslo');
    const before = await app.select('*, _internal_id');
    app.put('a.csv', '');
    expect(await app.read()).toMatchObject({ writeIndex: null, notes: [expect.stringMatching(/^a.csv: Empty/)] });
    await expect(app.read(component(`normalize: true\n    ${key}`))).rejects.toThrow('a.csv is empty now');
    app.put('b.csv', 'id,city,n\n3,Rome,31\n');
    expect(await app.read()).toMatchObject({ rowCount: 3, files: { changed: ['b.csv'], removed: [] } });
    app.put('a.csv', FILES['a.csv']);
    expect((await app.read()).writeIndex).toBeNull();
    expect((await app.select('*, _internal_id')).slice(0, 2)).toEqual(before.slice(0, 2));
  });

  test.each([
    ['mended', (app) => app.put('odd.csv', 'id;n\n9;5\n'), 0],
    ['removed', (app) => app.remove('odd.csv'), 0],
    ['removed from among many', (app) => app.remove('odd.csv'), 40],
  ])('a type comes back when the file that made it text is %s', async (_, mend, more) => {
    const others = Array.from({ length: more }, (_, index) => [`m${index}.csv`, `id;n\n${100 + index};7\n`]);
    const app = await folderApp({ 'a.csv': 'id;n\n1;999,5\n2;1.200,5\n3;1.000\n', ...Object.fromEntries(others) });
    await app.read(component(key));
    app.put('odd.csv', 'id;n\n9;ask Kim\n');
    expect((await app.read()).notes.join()).toMatch(/"n" was decimal.* and is now string/);
    // This stores the row again, with "n" as text.
    await edit(app, 2, 'id', '22');
    const asText = await app.select();
    mend(app);
    expect((await app.read()).notes.join()).toMatch(/"n" was string and is now decimal/);
    expect(
      pick(await app.select(), 'n')
        .slice(0, 3)
        .map(Number),
    ).toEqual([999.5, 1200.5, 1000]);
    await app.call('history.undo', { dataset: 'visits' });
    expect(await app.select()).toEqual(asText);
  });

  test.each([
    ['the only file', {}],
    ['one of two', { 'b.csv': 'id,n\n3,7%\n' }],
  ])('percentages that were text keep their meaning for scripts when %s is mended', async (_, others) => {
    const app = await folderApp({ 'a.csv': 'id,n\n1,12%\n2,ask Kim\n', ...others });
    await app.read(component(key));
    app.put('a.csv', 'id,n\n1,12%\n2,5%\n');
    expect((await app.read()).notes.join()).not.toContain('fractions');
    const script = "USE visits; FILTER id < 3; SELECT to_double(replace(n, '%', '')) / 100 AS share;";
    expect(pick(await app.rows(script), 'share')).toEqual([0.12, 0.05]);
  });

  test('an attribute stays text for the sake of a hand edit', async () => {
    const app = await folderApp({ ...FILES, 'odd.csv': 'id,city,n\n9,Cork,ask Kim\n' });
    await app.read(component(key));
    await edit(app, 1, 'n', 'about ten');
    app.remove('odd.csv');
    await app.read();
    expect([await typeOf(app, 'n'), ...pick(await app.select(), 'n')]).toEqual(['string', 'about ten', '20', '30']);
  });
});

describe('a date from the file name', () => {
  const DATED = { '2025-01-31.csv': 'n\n1\n', '2025-02-28.csv': 'n\n2\n', 'latest.csv': 'n\n3\n4\n' };
  const withDate = async (app) => {
    const { date } = await app.call('component.preview', { yaml: component() });
    return component(
      `columns: ["*", {_ascend_source: {as: day, cast: date, load_expr: ${JSON.stringify(date.loadExpr)}}}]`,
    );
  };

  test('is null for a name that holds none, and a note names the file', async () => {
    const app = await folderApp(DATED);
    expect((await app.read(await withDate(app))).notes).toEqual([
      'latest.csv: The path gives no value for "day", so that is null in its rows.',
    ]);
    expect(pick(await app.select(), 'day')).toEqual(['2025-01-31', '2025-02-28', null, null]);
  });

  test('that is no date is refused once, with its file', async () => {
    const app = await folderApp(DATED);
    await app.read(await withDate(app));
    app.put('2025-02-30.csv', 'n\n5\n6\n7\n');
    await expect(app.read()).rejects.toThrow(/^2025-02-30.csv: In the path, "2025-02-30" is not a date[^\n]*$/);
  });
});

test('an unclear date order names its file', async () => {
  const app = await folderApp({ 'a.csv': 'day\n25/01/2025\n' });
  await app.read(component());
  app.put('b.csv', 'day\n01/02/2025\n');
  await expect(app.read()).rejects.toThrow('b.csv: The values of "day" can be read in two ways.');
});
