import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const STOCK = 'sku,name,qty\n007,Bolt,4\nA2,Nut,9\nA3,Washer,1\n';

async function stocked() {
  const app = testApp();
  await app.import('stock', STOCK, { key: ['sku'] });
  const request = (text, rest = {}) => ({
    files: [{ file: { path: app.file('next.csv', text) }, dataset: 'stock' }],
    mode: 'upsert',
    ...rest,
  });
  return {
    ...app,
    plan: async (text, rest) => (await app.call('import.plan', request(text, rest)))[0],
    upload: async (text, rest) => (await app.call('import.run', request(text, rest)))[0],
    table: async () => (await app.rows('USE stock;')).map(Object.values),
    async set(sku, attribute, text) {
      const [{ id }] = await app.rows(`USE stock; FILTER sku == '${sku}'; SELECT _internal_id AS id;`);
      return app.call('rows.edit', { dataset: 'stock', updates: [{ row: { id }, values: [{ attribute, text }] }] });
    },
  };
}

describe('an upsert', () => {
  test('keeps what the file lacks, sets blanks to null, and moves the metadata of a row that did not change', async () => {
    const app = await stocked();
    expect(await app.upload('qty,sku\n,A2\n1,A3\n5,B1\n')).toMatchObject({ inserted: 1, updated: 2, deleted: 0 });
    expect(await app.table()).toEqual([
      ['007', 'Bolt', 4],
      ['A2', 'Nut', null],
      ['A3', 'Washer', 1],
      ['B1', null, 5],
    ]);
    expect(
      pick(
        await app.rows('USE stock; SELECT _write_index, _source_row, _raw_source_json;'),
        '_write_index',
        '_source_row',
        '_raw_source_json',
      ),
    ).toEqual([
      [1, 1, '{"sku":"007","name":"Bolt","qty":"4"}'],
      [2, 1, '{"qty":null,"sku":"A2"}'],
      [2, 2, '{"qty":"1","sku":"A3"}'],
      [2, 3, '{"qty":"5","sku":"B1"}'],
    ]);
  });

  test('says that a column stays text only if its attribute is text', async () => {
    const app = await stocked();
    const { notes, issues } = await app.plan('sku,qty,size\nB1,1,1\nB2,2,2\nB3,3,3\nB4,few,few\n');
    expect(issues.count).toBe(1);
    expect(notes).toEqual([expect.stringMatching(/^"size" stays text/), expect.stringMatching(/^New attributes/)]);
  });

  test('is described before it writes', async () => {
    const app = await stocked();
    await app.set('A2', 'name', 'Hex nut');
    const plan = await app.plan('SKU,Name,qty,colour\nA2,Nuts,9,\nA3,Washer,1,\n7,Bolt,4,red\na 3,Other,1,\n');
    expect(plan).toMatchObject({
      uploader: 'stock uploader',
      inserted: 2,
      changed: 1,
      same: 1,
      absent: { count: 1, first: ['007'] },
      handEdits: {
        count: 1,
        overwritten: 1,
        first: [{ key: 'A2', attribute: 'name', edited: 'Hex nut', incoming: 'Nuts', stands: false }],
      },
      similarKeys: {
        count: 2,
        first: [
          { incoming: '7', existing: '007' },
          { incoming: 'a 3', existing: 'A3' },
        ],
      },
      issues: { count: 0 },
      notes: ['New attributes: "colour".'],
    });
    expect((await app.call('history.list', { dataset: 'stock' })).total).toBe(2);
  });

  test('matches on several attributes and on 64-bit keys exactly', async () => {
    const app = testApp();
    await app.import('t', 'id,part,v\n9007199254740993,a,1\n9007199254740992,a,2\n9007199254740992,b,3\n', {
      key: ['id', 'part'],
    });
    await app.import('t', 'id,part,v\n9007199254740992,a,20\n', { mode: 'upsert' });
    expect(pick(await app.rows('USE t;'), 'v')).toEqual([1, 20, 3]);
  });

  test('needs a key that the rows really have', async () => {
    const app = testApp();
    await app.import('t', 'id,v\n1,a\n1,b\n');
    await expect(app.import('t', 'id,v\n1,c\n', { mode: 'upsert' })).rejects.toThrow('needs a key');
    await expect(app.import('t', 'id,v\n1,c\n', { mode: 'upsert', key: ['id'] })).rejects.toThrow(
      'more than one row has "1"',
    );
    await app.import('t', 'id,v\n7,b\n', { mode: 'upsert', key: ['v'] });
    expect(pick(await app.rows('USE t;'), 'id')).toEqual([1, 7]);
  });

  test('widens a type where nothing is lost, and keeps how prices print', async () => {
    const app = testApp();
    await app.import('t', 'id,price,n\n1,12.50,1\n', { key: ['id'] });
    await app.import('t', 'id,price,n\n2,3.5,2.25\n3,4,5000000000\n', { mode: 'upsert' });
    expect((await app.page('USE t;')).rows).toEqual([
      ['1', '12.50', '1'],
      ['2', '3.50', '2.25'],
      ['3', '4.00', '5000000000'],
    ]);
  });
});

describe('records with issues', () => {
  const FAULTY =
    'Stock in May\n\nsku,name,qty\nA2,"two\nlines",2\n,Blank,1\nA2,Again,3\nB1,,5\nB2,Pin,many\nB3,Code,0042\nB4,Fine,6\n';

  async function strict() {
    const app = await stocked();
    await app.call('dataset.alter', {
      dataset: 'stock',
      change: { kind: 'require', attribute: 'name', required: true },
    });
    return app;
  }

  test('stop the write and are listed with their line', async () => {
    const app = await strict();
    expect(pick((await app.plan(FAULTY)).issues.first, 'message')).toEqual([
      'Line 6: the key "sku" has no value.',
      'Line 7: the key "A2" is also on line 4.',
      'Line 8: "name" is required, but has no value.',
      'Line 9: "many" is not an integer, so it does not fit "qty".',
      'Line 10: "0042" would lose its leading zero in "qty".',
    ]);
    await expect(app.upload(FAULTY)).rejects.toThrow(/because of 5 issues:\nLine 6/);
    expect(await app.table()).toHaveLength(3);
  });

  test('can be fixed in place or skipped on purpose, and the raw record keeps what the file said', async () => {
    const app = await strict();
    const fixes = [
      { file: 0, record: 5, attribute: 'qty', text: '12' },
      { file: 0, record: 4, attribute: 'name', text: 'Clip' },
    ];
    const choices = { fixes, skip: [{ file: 0, record: 1 }] };
    expect((await app.plan(FAULTY, choices)).issues.count).toBe(2);
    await app.upload(FAULTY, { ...choices, skipInvalid: true });
    expect((await app.table()).slice(1)).toEqual([
      ['A2', 'Again', 3],
      ['A3', 'Washer', 1],
      ['B1', 'Clip', 5],
      ['B2', 'Pin', 12],
      ['B4', 'Fine', 6],
    ]);
    expect((await app.rows("USE stock; FILTER sku == 'B2'; SELECT _raw_source_json AS raw;"))[0].raw).toContain(
      '"many"',
    );
  });

  test('have their true line in a large file too', async () => {
    const app = testApp();
    const lines = Array.from({ length: 40_000 }, (_, index) => `${index},value`);
    const text = [
      'id,v',
      ...lines.slice(0, 5_000),
      '',
      '40000,"a\nb"',
      ...lines.slice(5_000),
      '17,again',
      '40001,end',
      '',
    ].join('\n');
    await expect(app.import('t', text, { key: ['id'] })).rejects.toThrow(
      'Line 40005: the key "17" is also on line 19.',
    );
  });

  test('include a key that an append would repeat', async () => {
    const app = await stocked();
    await expect(app.upload('sku\nB1\nA2\n', { mode: 'append' })).rejects.toThrow(
      'Line 3: "stock" already has the key "A2".',
    );
  });

  test('do not make their rows absent', async () => {
    const app = await stocked();
    await app.upload('sku,qty\nA2,lots\nA3,2\n', { absent: 'delete', skipInvalid: true });
    expect(await app.table()).toEqual([
      ['A2', 'Nut', 9],
      ['A3', 'Washer', 2],
    ]);
  });

  test('do not arise once the user makes the attribute text', async () => {
    const app = await stocked();
    const files = [
      {
        file: { path: app.file('n.csv', 'sku,qty\nA2,0042\n') },
        dataset: 'stock',
        options: { types: [{ column: 'qty', type: 'string' }] },
      },
    ];
    await app.call('import.run', { files, mode: 'upsert' });
    expect(pick(await app.rows('USE stock;'), 'qty')).toEqual(['4', '0042', '1']);
  });

  test('include dates that read either way', async () => {
    const app = testApp();
    await app.import('t', 'id,day\n1,23/05/2025\n');
    await expect(app.import('t', 'id,day\n2,04/05/2025\n', { mode: 'append' })).rejects.toThrow(
      'can be read in two ways',
    );
  });
});

describe('an uploader', () => {
  test('remembers its mapping, formulas and choices, so that the next file needs only its name', async () => {
    const app = await stocked();
    const mapping = [
      { attribute: 'sku', column: 'Code' },
      { attribute: 'qty', formula: 'Boxes * to_int(Size)' },
    ];
    await app.upload('Code,Boxes,Size,Memo\nA2,2,10,x\nA3,1,5,y\n', {
      uploader: 'Depot',
      mapping,
      ignore: ['Memo'],
      absent: 'delete',
      handEdits: 'keep',
    });
    await app.set('A3', 'qty', '6');
    await app.call('dataset.alter', {
      dataset: 'stock',
      change: { kind: 'rename', attribute: 'qty', name: 'quantity' },
    });
    await app.reopen();

    await app.call('import.run', {
      uploader: 'Depot',
      files: [{ file: { path: app.file('june.csv', 'Code,Boxes,Size,Memo\nA3,9,9,z\nC1,3,3,z\n') } }],
    });
    expect(await app.table()).toEqual([
      ['A3', 'Washer', 6],
      ['C1', null, 9],
    ]);
    const [row] = await app.rows('USE stock; SELECT _uploader_id, _dataflow_id, _raw_source_json;');
    const depot = (await app.call('uploader.list')).find(({ name }) => name === 'Depot');
    expect(Object.values(row)).toEqual([depot.id, depot.id, '{"Code":"A3","Boxes":"9","Size":"9","Memo":"z"}']);
    expect(depot.mapping[1]).toEqual({ attribute: 'quantity', formula: 'Boxes * to_int(Size)' });
  });

  test('is reused by a plain import, finds a renamed attribute, and then deletes nothing unasked', async () => {
    const app = await stocked();
    await app.upload(STOCK, { absent: 'delete' });
    await app.call('dataset.alter', {
      dataset: 'stock',
      change: { kind: 'rename', attribute: 'qty', name: 'quantity' },
    });
    await app.upload('sku,qty\nA2,50\n');
    expect(pick(await app.rows('USE stock;'), 'quantity')).toEqual([4, 50, 1]);
    expect(await app.call('uploader.list')).toHaveLength(1);
  });

  test('reports a formula that is wrong, and values that its conversions cannot read', async () => {
    const app = await stocked();
    const withFormula = (formula) => ({ mapping: [{ attribute: 'qty', formula }] });
    await expect(app.plan('sku,n\nA2,x\n', withFormula('to_int(m); LIMIT 1'))).rejects.toThrow(
      'The formula for "qty" has an error.',
    );
    expect(pick((await app.plan('sku,n\nA2,x\n', withFormula('to_int(n)'))).issues.first, 'kind', 'value')).toEqual([
      ['wrong-type', 'x'],
    ]);
  });
});

test('a pipeline writes its result with the source record, its own ID and no uploader', async () => {
  const app = await stocked();
  const pipeline = {
    name: 'Reorder',
    source: 'USE stock; FILTER qty < 5 // low',
    script: 'SELECT sku, 10 - qty AS wanted;',
    dataset: 'orders',
    mode: 'upsert',
    key: ['sku'],
  };
  await expect(app.call('pipeline.save', { pipeline: { ...pipeline, script: 'SELECT skew;' } })).rejects.toThrow(
    'no column named "skew"',
  );
  await app.call('pipeline.save', { pipeline });
  await app.call('pipeline.run', { pipeline: 'Reorder' });
  await app.call('dataset.rename', { dataset: 'orders', name: 'wanted' });
  await app.set('A2', 'qty', '0');
  expect(await app.call('pipeline.run', { pipeline: 'Reorder' })).toMatchObject({
    dataset: 'wanted',
    inserted: 1,
    updated: 2,
  });
  const [{ id }] = await app.call('pipeline.list');
  expect(
    (await app.rows('USE wanted; SELECT wanted, _dataflow_id, _uploader_id, _raw_source_json, _source_row;'))
      .map(Object.values)
      .at(-1),
  ).toEqual([10, id, null, '{"sku":"A2","name":"Nut","qty":0}', 2]);
  expect(pick(await app.call('dataset.dependents', { datasets: ['stock'] }), 'kind', 'name', 'use')).toEqual([
    ['pipeline', 'Reorder', 'script'],
    ['uploader', 'stock uploader', 'destination'],
  ]);
});

test('writers that race for one new dataset all get their rows in', async () => {
  const app = testApp();
  await Promise.all(
    [1, 2, 3, 4].map((id) => app.import(`${id}.csv`, `id\n${id}\n`, { dataset: 't', key: ['id'], mode: 'upsert' })),
  );
  expect(pick(await app.rows('USE t; ORDER BY id;'), 'id')).toEqual([1, 2, 3, 4]);
});

test('files that are read side by side keep their own rows, and the first at fault is the one named', async () => {
  const app = testApp();
  const files = Array.from({ length: 9 }, (_, n) => ({
    file: { path: app.file(`${n}.csv`, `n\n${`${n}\n`.repeat(n + 1)}`) },
  }));
  const [late, early] = [app.file('late.jsonl', `${'{"a":1}\n'.repeat(20_000)}{`), app.file('early.csv', '')];
  const faulty = [late, early].map((path) => ({ file: { path } }));
  await expect(app.call('import.run', { files: [...faulty, ...files] })).rejects.toThrow('Cannot import "late.jsonl"');
  const results = await app.call('import.run', { files });
  expect(results.map(({ dataset, rowCount }) => [dataset, rowCount])).toEqual(files.map((_, n) => [`${n}.csv`, n + 1]));
});
