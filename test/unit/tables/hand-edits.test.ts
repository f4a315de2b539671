import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';
import { source, table } from './table.ts';

const upload = async (app, text, request) => (await app.import('t', text, request))[0];
const plan = async (app, text, request) =>
  (
    await app.call('import.plan', { files: [{ file: { path: app.file('next.csv', text) }, dataset: 't' }], ...request })
  )[0];
const origin = async (app, offset, attribute) => {
  const { cells } = await app.call('rows.inspect', { dataset: 't', row: await app.rowAt(offset) });
  const { kind, write, source: from, raw } = cells.find((cell) => cell.attribute === attribute).origin;
  return [kind, write.writeIndex, from && `${from.uri.split('/').at(-1)}:${from.record}`, raw];
};

const pipelineInto = async (app, query, mode) => {
  await app.call('pipeline.save', { pipeline: { name: 'p', source: query, script: '', dataset: 't', mode } });
  return app.call('pipeline.run', { pipeline: 'p' });
};
const CITIES = 'id,city,n\n1,Olso,5\n2,Rome,6\n';

describe.each([
  ['with a key', ['id']],
  ['without a key', undefined],
])('%s, a hand edit', (_, key) => {
  test('that a pipeline reads and gives back is still an edit, and outlasts the next file', async () => {
    const app = await table(CITIES, key);
    await app.set(0, 'city', 'Oslo');
    expect(await pipelineInto(app, 'USE t; FILTER n < 6;', 'replace')).toMatchObject({ updated: 1, notes: [] });
    expect(await origin(app, 0, 'city')).toEqual(['edit', 2, null, 'Oslo']);
    await upload(app, CITIES, { mode: 'replace' });
    expect(pick(await app.rows('USE t;'), 'city')).toEqual(['Oslo', 'Rome']);
  });

  test('that mends a value keeps the same value in the next file from being an issue', async () => {
    const faulty = 'id,city,n\n1,,5\n2,Rome,4O\n';
    const app = await table(faulty, key);
    await app.set(0, 'city', 'Oslo');
    await app.set(1, 'n', '40');
    await app.alter({ kind: 'require', attribute: 'city', required: true });
    await app.alter({ kind: 'type', attribute: 'n', type: 'integer' });
    await upload(app, faulty, { mode: 'replace' });
    expect(pick(await app.rows('USE t;'), 'city', 'n')).toEqual([
      ['Oslo', 5],
      ['Rome', 40],
    ]);
    expect((await plan(app, faulty.replace('4O', '5O'), { mode: 'replace' })).issues.count).toBe(1);
    expect((await plan(app, faulty, { mode: 'replace', handEdits: 'overwrite' })).issues.count).toBe(2);
  });

  test('outlasts the next file after history is erased', async () => {
    const app = await table(CITIES, key);
    await app.set(0, 'city', 'Oslo');
    await app.set(1, 'n', '7');
    await app.history('erase');
    await upload(app, `${CITIES}3,Rome,6\n`, { mode: 'replace' });
    expect(pick(await app.rows('USE t;'), 'city', 'n')).toEqual([
      ['Oslo', 5],
      ['Rome', 7],
      ['Rome', 6],
    ]);
  });

  test.each(['merge', 'keep'])(
    'in an added attribute stays under %s, though a file once had that column',
    async (handEdits) => {
      const app = await table('id,note\n1,old\n', key);
      await app.alter({ kind: 'remove', attribute: 'note' });
      await app.alter({ kind: 'add', name: 'note', type: 'string' });
      await app.set(0, 'note', 'mine');
      await upload(app, 'id\n1\n', { mode: 'replace', handEdits });
      expect(await app.shown()).toEqual([['1', 'mine']]);
    },
  );
});

describe('a hand edit', () => {
  test('gives way to a pipeline that computes from it, even if that arrives at what the file said', async () => {
    const app = await table(CITIES, ['id']);
    await app.set(0, 'n', '4');
    await pipelineInto(app, 'USE t; SELECT id, n + 1 AS n;', 'upsert');
    expect(pick(await app.rows('USE t;'), 'n')).toEqual([5, 7]);
  });

  test.each(['merge', 'keep'])(
    'of a key does not hand the row to a new record of that key, under %s',
    async (handEdits) => {
      const app = await table(CITIES, ['id']);
      await app.set(0, 'id', '3');
      const next = `${CITIES}3,Lyon,9\n`;
      await expect(upload(app, next, { mode: 'upsert', handEdits })).rejects.toThrow(
        'Line 4: "t" already has the key "3"',
      );
      await upload(app, next, { mode: 'replace', handEdits, skipInvalid: true });
      expect(pick(await app.rows('USE t;'), 'id', 'city')).toEqual([
        [3, 'Olso'],
        [2, 'Rome'],
      ]);
    },
  );

  test.each([
    ['as it was', 'id,city,n\n1,Olso,50\n2,Rome,60\n'],
    ['that has been corrected too', 'id,city,n\n2,Olso,50\n1,Rome,60\n'],
  ])('that swaps two keys outlasts a file %s', async (_, next) => {
    const app = await table(CITIES, ['id']);
    const rows = [await app.rowAt(0), await app.rowAt(1)];
    await app.edit({
      updates: rows.map((row, index) => ({ row, values: [{ attribute: 'id', text: String(2 - index) }] })),
    });
    for (const mode of ['upsert', 'replace']) {
      await upload(app, next, { mode });
      expect((await app.shown()).map(String)).toEqual(['2,Olso,50', '1,Rome,60']);
    }
  });

  test('that passes keys along leaves each record with its row', async () => {
    const app = await table('id\n1\n2\n', ['id']);
    await app.set(1, 'id', '3');
    await app.set(0, 'id', '2');
    await upload(app, 'id,city\n1,Oslo\n2,Rome\n', { mode: 'upsert' });
    expect((await app.shown()).map(String)).toEqual(['2,Oslo', '3,Rome']);
  });

  test('that went with a changed record is told of, with a way to get it back', async () => {
    const app = await table(CITIES);
    await app.set(0, 'city', 'Oslo');
    const next = CITIES.replace('5', '50');
    expect((await upload(app, next, { mode: 'replace' })).notes).toEqual([
      expect.stringMatching(/held 1 cell edited by hand.*undo this write, give the dataset a key/),
    ]);
    await app.history('undo');
    await upload(app, next, { mode: 'replace', key: ['id'] });
    expect((await app.shown()).map(String)).toEqual(['1,Oslo,50', '2,Rome,6']);
  });

  test('follows its row through the replace that gives the dataset a key', async () => {
    const app = await table(CITIES);
    await app.set(0, 'city', 'Oslo');
    await upload(app, 'id,city,n\n1,Olso,50\n', { mode: 'replace', key: ['id'] });
    expect(await app.shown()).toEqual([['1', 'Oslo', '50']]);
  });

  test('stands until the file changes that very cell, which the review and the history then say', async () => {
    const app = await table('id,city,n\n1,Olso,1\n2,Rom,2\n', ['id']);
    await app.set(0, 'city', 'Oslo');
    await app.set(1, 'city', 'Rome');
    const next = 'id,city,n\n1,Olso,10\n2,Paris,2\n';
    expect((await plan(app, next, { mode: 'upsert' })).handEdits).toEqual({
      count: 2,
      overwritten: 1,
      first: [
        { key: '2', attribute: 'city', edited: 'Rome', incoming: 'Paris', stands: false },
        { key: '1', attribute: 'city', edited: 'Oslo', incoming: 'Olso', stands: true },
      ],
    });
    expect((await upload(app, next, { mode: 'upsert' })).notes).toEqual([
      'Kept 1 cell edited by hand.',
      'Overwrote 1 cell edited by hand: "city" of 2.',
    ]);
    expect(await app.shown()).toEqual([
      ['1', 'Oslo', '10'],
      ['2', 'Paris', '2'],
    ]);
    expect((await app.history('list')).writes[0].summary).toBe('Upserted t, overwriting 1 hand edit of "city"');
  });

  test('stands when the file only spells its value another way, or the type has changed', async () => {
    const app = await table('id;price;day\n1;1,50;31.01.2025\n', ['id']);
    await app.set(0, 'price', '2.25');
    await app.set(0, 'day', '2025-02-01');
    const file = { path: app.file('b.csv', 'id,price,day\n1,1.5000,2025-01-31\n') };
    await app.call('import.run', { mode: 'upsert', files: [{ file, dataset: 't', options: { decimalMark: '.' } }] });
    await app.alter({ kind: 'type', attribute: 'day', type: 'string' });
    await upload(app, 'id,day\n1,2025-01-31\n', { mode: 'upsert' });
    expect(await app.rows('USE t;')).toEqual([{ id: 1, price: 2.25, day: '2025-02-01' }]);
  });

  test('of a key stands too, and the record is not added a second time', async () => {
    const app = await table('id,v\nA 1,x\nB2,y\n', ['id']);
    await app.set(0, 'id', 'A1');
    await upload(app, 'id,v\nA 1,z\nB2,y\n', { mode: 'replace' });
    expect(await app.shown()).toEqual([
      ['A1', 'z'],
      ['B2', 'y'],
    ]);
  });

  test('that does not fit the type of the next file keeps the attribute text', async () => {
    const app = await table('id,v\n1,7\n2,none\n', ['id']);
    await app.set(0, 'v', 'ask Kim');
    const { notes } = await upload(app, 'id,v\n1,7\n2,8\n', { mode: 'replace' });
    expect(pick(await app.rows('USE t;'), 'v')).toEqual(['ask Kim', '8']);
    expect(notes).toContainEqual(expect.stringContaining('"v" will be text'));
  });

  test('in an attribute that was added by hand outlasts a replace, but not the removal of that attribute', async () => {
    const app = await table('item\nnut\nbolt\n');
    await app.alter({ kind: 'add', name: 'comment', type: 'string' });
    await app.set(1, 'comment', 'reorder');
    await upload(app, 'item\nbolt\nscrew\n', { mode: 'replace' });
    expect(await app.shown()).toEqual([
      ['bolt', 'reorder'],
      ['screw', null],
    ]);
    await app.alter({ kind: 'remove', attribute: 'comment' });
    await app.alter({ kind: 'add', name: 'comment', type: 'string' });
    expect((await origin(app, 0, 'comment'))[0]).toBe('none');
  });
});

describe('a replace with no key', () => {
  test('moves no edit to another record when the column that told them apart is renamed', async () => {
    const app = await table('name,country,fee\nAnn,US,10\nBo,US,10\nDi,NO,10\n');
    await app.set(0, 'fee', '0');
    await app.set(2, 'fee', '1');
    const next = 'full name,country,fee\nCy,US,10\nDi,NO,10\nBo,US,10\nAnn,US,10\n';
    expect((await plan(app, next, { mode: 'replace' })).absentEdits).toBe(1);
    await upload(app, next, { mode: 'replace' });
    expect(pick(await app.rows('USE t;'), 'fee')).toEqual([10, 1, 10, 10]);
  });

  test('compares records as they were spelt when a type changes', async () => {
    const app = await table('item;due\nnut;31.01.2025\nbolt;ask Kim\n');
    await app.set(0, 'item', 'big nut');
    await app.set(1, 'item', 'big bolt');
    await upload(app, 'item;due\nnut;31.01.2025\nbolt;\n', { mode: 'replace' });
    expect(await app.shown()).toEqual([
      ['big nut', '2025-01-31'],
      ['bolt', null],
    ]);
  });

  test("keeps the identity and edits of unchanged records, in the file's order", async () => {
    const app = await table('item,n\nnut,1\nbolt,2\nbolt,2\ngear,3\n');
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    const ids = async () => (await app.run('p', ''), pick(await app.rows('USE p_unified_dataset;'), 'tamr_id'));
    await app.set(2, 'item', 'big bolt');
    await app.set(3, 'item', 'cog');
    const [before, stale] = [await ids(), await app.rowAt(0)];
    const next = 'item,n,colour\npin,0,red\nbolt,2,red\nnut,1,red\nbolt,2,red\ngear,4,red\n';
    expect(await plan(app, next, { mode: 'replace' })).toMatchObject({
      inserted: 2,
      absent: { count: 1 },
      absentEdits: 1,
    });
    expect(await upload(app, next, { mode: 'replace' })).toMatchObject({ inserted: 2, updated: 3, deleted: 1 });

    expect(pick(await app.rows('USE t;'), 'item')).toEqual(['pin', 'bolt', 'nut', 'big bolt', 'gear']);
    expect((await ids()).map((id) => before.indexOf(id))).toEqual([-1, 1, 0, 2, -1]);
    expect(pick(await app.rows('USE p_unified_dataset;'), 'origin_entity_id')).toEqual(['1', '2', '3', '4', '5']);
    expect(await origin(app, 3, 'item')).toEqual(['edit', 2, null, 'big bolt']);
    await expect(app.edit({ deletes: [stale] })).rejects.toThrow('not in "t"');
    await app.set(2, 'n', '9');
    expect(pick(await app.rows('USE t;'), 'n')).toEqual([0, 2, 9, 2, 4]);
  });
});

test('a record that is skipped in a replace leaves its row, from a file or a pipeline', async () => {
  const app = await table('id,name\n1,Ann\n2,Bo\n3,Cy\n', ['id']);
  await app.alter({ kind: 'require', attribute: 'name', required: true });
  const next = 'id,name\n1,Anna\n2,\n';
  expect(await upload(app, next, { mode: 'replace', skipInvalid: true })).toMatchObject({ updated: 1, deleted: 1 });
  expect(await app.shown()).toEqual([
    ['1', 'Anna'],
    ['2', 'Bo'],
  ]);
  await app.import('from', 'id,name\n1,\n2,Bob\n');
  await app.call('pipeline.save', {
    pipeline: { name: 'p', source: 'USE from;', script: '', dataset: 't', mode: 'replace' },
  });
  await app.call('pipeline.run', { pipeline: 'p', skipInvalid: true });
  expect(await app.shown()).toEqual([
    ['1', 'Anna'],
    ['2', 'Bob'],
  ]);
});

describe('the origin of a value', () => {
  test("that a pipeline's source query made is not put down as what the file said", async () => {
    const app = await table('id,city\n9,Cork\n', ['id']);
    await app.import('from', CITIES);
    await pipelineInto(app, 'USE from; SELECT id, upper(city) AS city;', 'replace');
    expect(await origin(app, 1, 'city')).toEqual(['computed', 3, 'from:2', null]);
  });

  test('that was corrected in the review is what the file said, until history is erased', async () => {
    const app = await table('id,qty\n1,5\n', ['id']);
    await upload(app, 'id,qty\n2,4O\n', {
      mode: 'upsert',
      fixes: [{ file: 0, record: 1, attribute: 'qty', text: '41' }],
    });
    expect(await origin(app, 1, 'qty')).toEqual(['correction', 2, 't:1', '4O']);
    await app.history('erase');
    expect(await origin(app, 1, 'qty')).toEqual(['correction', 2, 't:1', null]);
    expect(await app.shown(['_raw_source_json'])).toEqual([['{"id":"1","qty":"5"}'], [null]]);
    expect(await origin(app, 1, 'id')).toEqual(['file', 2, 't:1', '2']);
  });

  test('is the file that gave it, through a file that lacks the column, an edit and an undo', async () => {
    const app = await table('id,item,qty\n1,nut,5\n', ['id']);
    await app.import('counts.csv', 'id,qty\n2,1\n1,6\n', { dataset: 't', mode: 'upsert' });
    await app.set(0, 'item', 'bolt');
    await app.history('undo');
    expect(await origin(app, 0, 'item')).toEqual(['file', 1, 't:1', 'nut']);
    expect(await origin(app, 0, 'qty')).toEqual(['file', 2, 'counts.csv:2', '6']);
    expect((await origin(app, 1, 'item')).slice(2)).toEqual([null, null]);
    await app.history('erase');
    expect(await origin(app, 0, 'item')).toMatchObject({ 0: 'erased', 2: null });
  });

  test("from the other side of a join is not put down to the row's own file", async () => {
    const app = testApp();
    await app.import('orders', 'customer,total\n7,10\n');
    await app.import('customers', 'id,name\n7,Ann\n');
    await app.call('project.create', { name: 'p', inputs: ['orders'] });
    await app.run('p', 'JOIN WITH customers AS c ON customer == c.id; SELECT total, c.name AS name;');
    const dataset = 'p_unified_dataset';
    const [row] = (await app.page({ source: { ...source, dataset } }, { rowKeys: true })).rows;
    const { cells } = await app.call('rows.inspect', { dataset, row: { key: row.at(-1) } });
    const fileOf = (name) =>
      cells
        .find(({ attribute }) => attribute === name)
        .origin.source?.uri.split('/')
        .at(-1);
    expect([fileOf('total'), fileOf('name')]).toEqual(['orders', undefined]);
  });
});

describe('the review', () => {
  test('tells of a file that comes twice at once, but not of another table of the same file', async () => {
    const app = await table('id\n9\n');
    const [file, copy] = ['may.json', 'may (1).json'].map((name) => ({
      path: app.file(name, '{"a":[{"id":1}],"b":[{"id":2}]}'),
    }));
    const append = async (...files) =>
      (
        await app.call('import.run', {
          mode: 'append',
          files: files.map(([one, records]) => ({ file: one, dataset: 't', options: { records } })),
        })
      )[0].notes;
    expect(await append([file, 'a'], [copy, 'a'])).toEqual([
      'may (1).json: The same as may.json. Reading both doubles its rows.',
    ]);
    expect(await append([file, 'b'])).toEqual([]);
  });

  test('tells of a file whose rows are there already, under any name', async () => {
    const MAY = 'item\nnut\nbolt\n';
    const app = await table('item\ngear\n');
    const notes = async (text) => (await plan(app, text, { mode: 'append' })).notes;
    expect(await notes(MAY)).toEqual([]);
    await upload(app, MAY, { mode: 'append' });
    expect(await notes(MAY)).toEqual([expect.stringMatching(/^next.csv: Already in "t", read from t on \d{4}-/)]);
    await app.call('history.undo', { dataset: 't' });
    expect(await notes(MAY)).toEqual([]);
  });

  test('tells of a change of type', async () => {
    const app = await table('id,n\n1,999\n');
    const { notes } = await plan(app, 'id,n\n1,ask Kim\n', { mode: 'replace' });
    expect(notes).toEqual(['"n" was integer and is now string.']);
  });
});
