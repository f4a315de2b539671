import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sql } from '#shared/sql.ts';
import { Engine } from '#main/engine/engine.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { pick } from '#test/support/test-app.ts';
import { source, table } from './table.ts';

describe('an edit', () => {
  const PEOPLE = 'id,name,born,balance\n1,Ann,23/05/1990,12.50\n2,Bob,01/02/1985,3.00\n';

  test('takes values as the grid shows them, and makes room for more places', async () => {
    const app = await table(PEOPLE, ['id']);
    await app.set(0, 'born', '1990-05-24');
    await app.set(1, 'balance', '7');
    expect(await app.shown()).toEqual([
      ['1', 'Ann', '1990-05-24', '12.50'],
      ['2', 'Bob', '1985-02-01', '7.00'],
    ]);
    await app.set(1, 'balance', '0.125');
    await app.set(0, 'name', '');
    await app.set(0, 'born', ' ');
    expect(await app.shown()).toEqual([
      ['1', '', null, '12.5'],
      ['2', 'Bob', '1985-02-01', '0.125'],
    ]);
  });

  test.each([
    ['born', '04/05/2025', '"04/05/2025" is not a date'],
    ['id', '1.5', '"1.5" is not an integer'],
    ['id', '007', 'would lose its leading zero'],
    ['id', '2', 'Another row already has the key "2"'],
    ['id', null, '"id" is part of the key'],
    ['nmae', 'x', 'no attribute named "nmae"'],
  ])('of %s to %j is refused and writes nothing', async (attribute, text, message) => {
    const app = await table(PEOPLE, ['id']);
    await expect(app.set(0, attribute, text)).rejects.toThrow(message);
    expect((await app.call('history.list', { dataset: 't' })).total).toBe(1);
  });

  test('can swap two keys in one paste, but cannot reach a row that is gone', async () => {
    const app = await table(PEOPLE, ['id']);
    const rows = [await app.rowAt(0), await app.rowAt(1)];
    await app.edit({
      updates: rows.map((row, index) => ({ row, values: [{ attribute: 'id', text: String(2 - index) }] })),
    });
    expect(pick(await app.shown(), 0)).toEqual(['2', '1']);
    await app.edit({ deletes: [rows[0]] });
    await expect(app.edit({ deletes: [rows[0]] })).rejects.toThrow('That row is not in "t"');
  });

  test('gets the next write index when the clock goes back', async () => {
    const app = await table(PEOPLE);
    vi.useFakeTimers({ toFake: ['Date'], now: 0 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await app.set(0, 'name', 'Anna')).writeIndex).toBe(2);
    expect(pick(await app.shown(), 1)).toEqual(['Anna', 'Bob']);
  });

  test("leaves a project's tamr_id as it was, and is refused in a project's output", async () => {
    const app = await table(PEOPLE);
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    const before = pick(await app.rows('', 'p'), 'tamr_id');
    await app.set(0, 'name', 'Anna');
    await app.run('p', '');
    expect(pick(await app.rows('USE p_unified_dataset;'), 'name', 'tamr_id')).toEqual([
      ['Anna', before[0]],
      ['Bob', before[1]],
    ]);
    await expect(app.call('rows.edit', { dataset: 'p_unified_dataset', inserts: [[]] })).rejects.toThrow(
      'written by a project',
    );
  });
});

test('a large table stays in order at any offset through edits, deletions, upserts and compaction', async () => {
  let rows = Array.from({ length: 600_000 }, (_, id) => [String(id), 'old']);
  const app = await table(`id,v\n${rows.join('\n')}\n`, ['id']);
  const agree = async () => {
    for (const offset of [0, 1_000, 491_500, 550_000, rows.length - 20]) {
      expect((await app.page({ source }, { offset, limit: 60 })).rows).toEqual(rows.slice(offset, offset + 60));
    }
    expect((await app.print({ source }, 'csv')) === `id,v\n${rows.join('\n')}\n`).toBe(true);
  };
  for (const offset of [3, 1_023, 1_024, 491_519, 491_520, 599_999, 3, 4, 5, 6]) {
    await app.set(offset, 'v', `edited ${offset}`);
    rows[offset][1] = `edited ${offset}`;
  }
  await agree();

  await app.edit({
    deletes: [await app.rowAt(10), await app.rowAt(491_510)],
    inserts: [
      [
        { attribute: 'id', text: '-1' },
        { attribute: 'v', text: 'new' },
      ],
    ],
  });
  rows = [...rows.filter((_, index) => index !== 10 && index !== 491_510), ['-1', 'new']];
  await agree();

  const changed = rows.filter((_, index) => index % 7 === 0);
  for (const row of changed) row[1] = 'upserted';
  await app.import('t', `id,v\n${changed.toReversed().join('\n')}\n`, { mode: 'upsert' });
  await agree();
  await app.settle();
  await agree();
  expect((await app.call('workspace.check')).problems).toEqual([]);
});

test('a run of edits is compacted once it pauses', async () => {
  const app = await table('id,v\n1,a\n');
  for (let count = 0; count < 9; count += 1) {
    const updates = [{ row: { key: '1:0' }, values: [{ attribute: 'v', text: `v${count}` }] }];
    await app.call('rows.edit', { dataset: 't', updates });
  }
  await expect.poll(() => readdirSync(join(app.folder, 'segments')), { timeout: 10_000 }).toHaveLength(11);
  expect(await app.rows('USE t;')).toEqual([{ id: 1, v: 'v8' }]);
});

describe('an attribute', () => {
  test('keeps its properties and the rows their metadata when it is renamed, moved or retyped', async () => {
    const app = await table('id,code\n1,007\n2,few\n');
    await app.tag('t', 'privacy', 'P2', 'code');
    const metadata = () =>
      app.rows('USE t; SELECT _internal_id, _date_modified, _job_id, _write_index, _raw_source_json;');
    const before = await metadata();
    await app.alter({ kind: 'rename', attribute: 'code', name: 'number' });
    await app.alter({ kind: 'reorder', attributes: ['number'] });
    expect(await app.call('dataset.misfits', { dataset: 't', attribute: 'number', type: 'integer' })).toMatchObject({
      count: 1,
      examples: ['few'],
    });
    await expect(app.alter({ kind: 'type', attribute: 'number', type: 'integer' })).rejects.toThrow(
      '1 value of "number" would not fit',
    );
    await app.alter({ kind: 'type', attribute: 'number', type: 'integer', allowMisfits: true });
    expect(await app.shown()).toEqual([
      ['7', '1'],
      [null, '2'],
    ]);
    expect(await metadata()).toEqual(before);
    expect(pick(await app.call('property.list'), 'attribute')).toEqual(['number']);

    await app.set(0, 'id', '10');
    await app.set(1, 'id', '20');
    await app.alter({ kind: 'type', attribute: 'number', type: 'string' });
    expect(pick(await app.shown(), 0)).toEqual(['007', 'few']);
  });

  test('of dates that read either way takes its type only with a date order', async () => {
    const app = await table('id,day,kg\n1,04/05/2025,2.5\n2,01/02/2025,x\n');
    await expect(app.alter({ kind: 'type', attribute: 'day', type: 'date' })).rejects.toThrow('two ways');
    await app.alter({ kind: 'type', attribute: 'day', type: 'date', dateOrder: 'dmy' });
    await app.alter({ kind: 'type', attribute: 'kg', type: 'decimal', allowMisfits: true });
    expect(await app.shown()).toEqual([
      ['1', '2025-05-04', '2.5'],
      ['2', '2025-02-01', null],
    ]);
  });

  test('cannot become required, or the key, while rows would break that', async () => {
    const app = await table('id,code,note\n1,07,\n2,7,x\n');
    await expect(app.alter({ kind: 'require', attribute: 'note', required: true })).rejects.toThrow(
      '"note" has no value in 1 row',
    );
    await app.alter({ kind: 'key', attributes: ['code'] });
    await expect(app.alter({ kind: 'type', attribute: 'code', type: 'integer' })).rejects.toThrow(
      'more than one row has "7"',
    );
  });

  test('that is removed does not come back with a new one of its name, but does with undo', async () => {
    const app = await table('id,secret\n1,x\n');
    await app.alter({ kind: 'remove', attribute: 'secret' });
    await app.alter({ kind: 'add', name: 'secret', type: 'string' });
    expect(await app.shown()).toEqual([['1', null]]);
    await app.call('history.undo', { dataset: 't' });
    await app.call('history.undo', { dataset: 't' });
    expect(await app.shown()).toEqual([['1', 'x']]);
  });
});

describe('history', () => {
  async function changed() {
    const app = await table('id,name,day\n1,Ann,23/05/2025\n2,Bob,24/05/2025\n3,Cy,25/05/2025\n', ['id']);
    await app.import('june.csv', 'id,name,day\n4,Dee,26/06/2025\n2,Bob,27/06/2025\n1,Ann,23/05/2025\n', {
      dataset: 't',
      mode: 'upsert',
      absent: 'delete',
    });
    await app.set(1, 'name', 'Rob');
    return app;
  }

  test('lists who did what, with counts', async () => {
    const { writes, undo, redo } = await (await changed()).call('history.list', { dataset: 't' });
    expect(pick(writes, 'summary', 'inserted', 'updated', 'deleted', 'rowCount')).toEqual([
      ['Edited 1 cell of "name"', 0, 1, 0, 3],
      ['Upserted june.csv', 1, 2, 1, 3],
      ['Imported t', 3, 0, 0, 3],
    ]);
    expect([undo, redo]).toEqual(['Edited 1 cell of "name"', null]);
  });

  test('gives the cells that differ between two writes', async () => {
    const difference = await (await changed()).call('history.diff', { dataset: 't', from: 1, to: 3 });
    expect(difference).toMatchObject({ inserted: 1, changed: 1, deleted: 1, changedCells: 2, schema: [] });
    expect(pick(difference.rows, 'kind', 'label')).toEqual([
      ['changed', '2'],
      ['deleted', '3'],
      ['inserted', '4'],
    ]);
    expect(difference.rows[0].cells).toEqual([
      { attribute: 'name', before: 'Bob', after: 'Rob' },
      { attribute: 'day', before: '2025-05-24', after: '2025-06-27' },
    ]);
  });

  test("compares a project's last two outputs by tamr_id", async () => {
    const app = await changed();
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    for (const script of ['', '', 'FILTER id > 1; SELECT *, upper(name) AS name;']) await app.run('p', script);
    const diff = (from) => app.call('history.diff', { dataset: 'p_unified_dataset', from, to: 6 });
    expect(await diff(5)).toMatchObject({ inserted: 0, changed: 2, deleted: 1 });
    await expect(diff(4)).rejects.toThrow('no longer kept');
  });

  test('says where each value of a row came from, and lists its versions', async () => {
    const app = await changed();
    const { cells, versions, metadata } = await app.call('rows.inspect', { dataset: 't', row: await app.rowAt(1) });
    expect(
      cells.map(({ value, origin }) => [
        value,
        origin.write.writeIndex,
        origin.source?.uri.split('/').at(-1),
        origin.source?.record,
        origin.raw,
      ]),
    ).toEqual([
      ['2', 1, 't', 2, '2'],
      ['Rob', 3, undefined, undefined, 'Rob'],
      ['2025-06-27', 2, 'june.csv', 2, '27/06/2025'],
    ]);
    expect(pick(versions, 'changed')).toEqual([['name'], ['day'], ['id', 'name', 'day']]);
    expect(metadata._raw_source_json).toBe('{"id":"2","name":"Bob","day":"27/06/2025"}');
  });

  test('once erased, leaves no deleted, replaced or removed value on the disk', async () => {
    const app = await table(
      'id,name,pin\n1,GONE-deleted,GONE-1\n2,GONE-edited,GONE-2\n3,GONE-upserted,GONE-3\n4,stays,GONE-4\n',
      ['id'],
    );
    await app.import('t', 'id,name,pin\n3,newer,GONE-5\n', { mode: 'upsert' });
    await app.set(1, 'name', 'typed');
    await app.edit({ deletes: [await app.rowAt(0)] });
    await app.alter({ kind: 'remove', attribute: 'pin' });
    const metadata = () => app.rows('USE t; SELECT *, _internal_id, _date_created, _write_index, _source_row;');
    const before = await metadata();
    await app.call('history.erase', { dataset: 't' });
    expect(await metadata()).toEqual(before);
    expect(pick(await app.rows('USE t; SELECT _raw_source_json AS raw;'), 'raw')).toEqual([
      null,
      '{"id":"3","name":"newer"}',
      '{"id":"4","name":"stays"}',
    ]);
    await expect(app.call('history.restore', { dataset: 't', writeIndex: 1 })).rejects.toThrow('no longer kept');

    const engine = new Engine(async () => app.root);
    onTestFinished(() => engine.close());
    const files = readdirSync(app.folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    for (const path of files.map((entry) => join(entry.parentPath, entry.name))) {
      const content = path.endsWith('.parquet')
        ? JSON.stringify(await engine.rows(sql`FROM ${parquetScan(path)}`))
        : readFileSync(path, 'latin1');
      expect(content).not.toContain('GONE');
    }
  });
});
