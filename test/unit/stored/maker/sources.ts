import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { everyFormat } from '#test/packaged/formats.ts';
import { workbook } from '#test/unit/ingest/workbooks.ts';
import { alter, at, call, cells, edit, load, loadNew, rowWhere, textOf, whole } from './workspace.ts';

export async function formats() {
  const view = whole('partners.csv');
  for (const name of ['partners.tsv', 'partners.jsonl', 'partners.parquet', 'partners.xlsx']) {
    await call('export.run', { view, path: at(name) });
    await load(name);
  }
  writeFileSync(
    at('nested.json'),
    '[{"id":9007199254740993,"ok":true,"ratio":1e-30,"at":"2025-05-04T13:30:00Z","opens":"08:30","tags":["a","b"],"site":{"floor":2}},{"id":2}]',
  );
  await load('nested.json');
  writeFileSync(at('german.csv.gz'), gzipSync(Buffer.from('Ort;Betrag;Tag\nGörlitz;1.234,50;31.01.2025\n', 'latin1')));
  await load('german.csv.gz');
  await load('partners.csv', 'deleted');
  await call('dataset.delete', { datasets: ['deleted'] });
  await call('dataset.rename', { dataset: 'german.csv.gz', name: 'spellings' });
  await call('dataset.setTags', { dataset: 'spellings', tags: ['finance', '2025'] });
}

export async function layouts() {
  const read = (name, content, options) => {
    writeFileSync(at(name), content);
    return call('import.run', { files: [{ file: { path: at(name) }, dataset: name, options }] });
  };
  const files = await everyFormat(at('.'));
  for (const ending of ['zip', 'xml', 'html', 'xls', 'xlsb', 'ods', 'arrow', 'sqlite', 'duckdb'])
    await loadNew(`tea.${ending}`, files[`tea.${ending}`]);
  await load('branch_sales.csv');
  await read('fixed.txt', 'codeqty\n0041 12\n0042  7\n', { widths: [4, 3] });
  await read('wrapped.json', '{"data":{"items":[{"n":1},{"n":2}]}}', { records: 'data.items' });
  const survey =
    ',May,May,May,May\nsite,share,mass,month,day\nA,12%,-999,Feb-2019,1/2/31\nB,n/a,(5),Mar-2019,3/4/68\nC,,,,\n';
  await read('survey.csv', survey, { headerRows: 2, lastRow: 4, missing: ['-999'], dateOrder: 'dmy', yearsFrom: 1930 });
  await read('misfits.csv', 'n\n1\nmany\n', { types: [{ column: 'n', type: 'integer' }], allowMisfits: true });
  const sheet = (shop, days) => [
    ['shop', 'open'],
    [shop, [days, '[h]:mm']],
  ];
  await read('hours.xlsx', workbook({ North: sheet('Elm', 1.5), South: sheet('Oak', 0.25) }), { sheets: 'all' });
  for (const year of [2024, 2025]) {
    mkdirSync(at(`parts/year=${year}`), { recursive: true });
    writeFileSync(at(`parts/year=${year}/part-0.csv`), `n\n${year % 100}\n`);
  }
  await load('parts');
  const pasted = await call('import.paste', { text: 'item\tqty\nsalt\t2\n' });
  await call('import.run', { files: [{ file: pasted, dataset: 'pasted' }] });
}

export async function propertyRules() {
  await call('property.setRule', { key: 'country_of_origin', rule: { type: 'list', values: ['CA', 'US'] } });
  await call('property.setRule', { key: 'last_modified_date', rule: { type: 'date' } });
}

export async function everyWrite() {
  const dataset = 'stock';
  const first = (await load('stock.csv', dataset, { key: ['sku'] }))[0].writeIndex;
  await load('depot_may.csv', dataset, {
    mode: 'upsert',
    uploader: 'depot',
    absent: 'delete',
    ignore: ['Memo'],
    mapping: [
      { attribute: 'sku', column: 'Code' },
      { attribute: 'quantity', formula: 'Boxes * PerBox' },
    ],
  });
  await call('history.restore', { dataset, writeIndex: first });
  await load('stock.csv', dataset, { mode: 'replace', uploader: 'recount' });
  await call('import.run', { files: [{ file: { path: at('depot_june.csv') } }], uploader: 'depot' });
  await alter(dataset, { kind: 'add', name: 'shelf', type: 'string' });
  await alter(dataset, { kind: 'rename', attribute: 'item', name: 'product' });
  await alter(dataset, { kind: 'require', attribute: 'product', required: true });
  await alter(dataset, { kind: 'reorder', attributes: ['product'] });
  await alter(dataset, { kind: 'type', attribute: 'quantity', type: 'double' });
  // Enough edits to be compacted, and then more on top of the compacted segment.
  for (let shelf = 1; shelf <= 9; shelf += 1) await edit(dataset, "sku == 'B-100'", { shelf: `A${shelf}` });
  await call('user.actAs', { user: 'curator' });
  await call('rows.edit', {
    dataset,
    inserts: [cells({ sku: 'Z-900', product: 'Zinc tape', quantity: '7' })],
    deletes: [await rowWhere(dataset, "sku == 'M-500'")],
  });
  await call('user.actAs', { user: null });
  await call('history.undo', { dataset });
  await call('history.redo', { dataset });
  await load('partners.csv', 'partners.tsv', { mode: 'append' });
}

/** A correction in the review, an edit that a file overrules, and one that still stands. */
export async function handEdits() {
  const dataset = 'towns';
  const fixes = [{ file: 0, record: 3, attribute: 'town', text: 'Bodø' }];
  await loadNew('towns.csv', 'id,town\n1,Olso\n2,Bregen\n3,Bodo\n', dataset, { key: ['id'], fixes });
  await edit(dataset, 'id == 1', { town: 'Oslo' });
  await edit(dataset, 'id == 2', { town: 'Bergen' });
  await loadNew('towns.csv', 'id,town\n1,Olso\n2,Molde\n', dataset, { mode: 'upsert' });
}

export async function dataflows() {
  const source = 'USE stock; FILTER quantity < 10;';
  const script = 'SELECT sku, 24 - quantity AS wanted;';
  await call('pipeline.save', {
    pipeline: { name: 'reorder', source, script, dataset: 'orders', mode: 'upsert', key: ['sku'] },
  });
  await call('pipeline.run', { pipeline: 'reorder' });
  await call('connection.add', {
    connection: { name: 'clinic_share', root: at('clinic_share'), uriPrefix: 'gs://clinic/' },
  });
  await call('component.run', { component: 'visits', yaml: textOf('visits.yaml') });
}

/** A folder that has gained and lost a file, and whose last refresh a rule refused. */
export async function refusedRefresh() {
  await call('connection.add', { connection: { name: 'books', root: at('books') } });
  await call('component.run', { component: 'ledger', yaml: textOf('ledger.yaml') });
  await call('component.run', { component: 'bank', yaml: textOf('bank.yaml') });
  cpSync(at('books_february'), at('books'), { recursive: true });
  rmSync(at('books/bank/2025-01.csv'));
  await call('refresh.run', { names: ['ledger', 'bank'] });
  writeFileSync(at('books/ledger/2025-03.csv'), 'entry,day,payee,amount\n900,2025-03-01,Unknown,\n');
  await call('refresh.run', { names: ['ledger'] });
}

export async function followedFile() {
  await loadNew('rates.csv', 'currency,rate\nEUR,1.10\n', 'rates', { follow: true });
  writeFileSync(at('rates.csv'), 'currency,rate\nEUR,1.10\nGBP,1.275\n');
  await call('refresh.run', { names: ['rates'] });
}
