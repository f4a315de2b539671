// Usage: node scripts/build.js node format-1 && node dist/format-1/make.js
// Once format 1 is released, never run this again: the point of its output is that an old release wrote it.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openApp } from '#main/app.ts';
import { root } from '#test/support/command-line.ts';
import { ADMIN, contentsOf, rowsOf } from './contents.ts';

// A workspace records its host, its folder and those of its sources, so these are the same on every machine.
const folder = '/tmp/colophon-format-1';
os.hostname = () => 'example';
syncBuiltinESMExports();

const at = (name: string) => join(folder, name);
const textOf = (name: string) => readFileSync(at(name), 'utf8');
const app = openApp(at('workspace'), ADMIN);

/** Each write's compaction ends before the next write, so the segments do not depend on timing. */
async function call(name, input = {}) {
  const result = await app.call(name, input);
  await app.settle();
  return result;
}

const load = (name, dataset = name, request = {}) =>
  call('import.run', { files: [{ file: { path: at(name) }, dataset }], ...request });
const tag = (dataset, attribute, key, value, reason?) =>
  call('property.set', { dataset, attribute, key, value, reason });
const alter = (dataset, change) => call('dataset.alter', { dataset, change });
const cells = (values) => Object.entries(values).map(([attribute, text]) => ({ attribute, text }));

async function rowWhere(dataset, condition) {
  const [{ id }] = await rowsOf(app, `USE "${dataset}"; FILTER ${condition}; SELECT _internal_id AS id;`);
  return { id };
}

async function edit(dataset, condition, values) {
  await call('rows.edit', { dataset, updates: [{ row: await rowWhere(dataset, condition), values: cells(values) }] });
}

async function formats() {
  const view = { source: { kind: 'dataset', dataset: 'partners.csv' } };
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

async function propertyRules() {
  await call('property.setRule', { key: 'country_of_origin', rule: { type: 'list', values: ['CA', 'US'] } });
  await call('property.setRule', { key: 'last_modified_date', rule: { type: 'date' } });
}

async function everyWrite() {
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

async function dataflows() {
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

async function privacy() {
  const dataset = 'patients.csv';
  await load(dataset);
  await edit(dataset, 'patient_id == 102', { city: 'Montréal' });
  await call('rows.edit', { dataset, deletes: [await rowWhere(dataset, 'patient_id == 105')] });
  await alter(dataset, { kind: 'remove', attribute: 'email' });
  await call('history.erase', { dataset });
  await tag(dataset, null, 'privacy', 'P2');
  for (const attribute of ['full_name', 'birth_date']) await tag(dataset, attribute, 'privacy', 'P3');
  await call('project.create', { name: 'ages', inputs: [dataset] });
  await call('project.saveScript', { project: 'ages', script: textOf('birth-years.txt') });
  await call('project.run', { project: 'ages' });
  await tag('ages_unified_dataset', 'birth_year', 'privacy', 'P2', 'A year alone identifies nobody.');
}

async function schemaMapping() {
  await call('project.apply', { text: textOf('addresses.yaml') });
  for (const project of ['addresses', 'postal_codes', 'datasets_by_type']) await call('project.run', { project });
  await call('project.create', { name: 'never_run', inputs: ['clinics_canada.csv', 'suppliers_us.csv'] });
  await call('project.dismissSuggestion', {
    project: 'never_run',
    from: 'zip_code',
    to: 'postal_code',
    dismissed: true,
  });
  await call('project.delete', { project: 'confidentiality' });
  await call('draft.save', { project: 'addresses', script: 'SELECT *, upper(' });
  await call('draft.save', { project: null, script: 'USE stock; FILTER' });
  await call('query.save', { query: { name: 'levels', script: textOf('list-properties.txt'), builder: null } });
  await call('query.save', {
    query: {
      name: 'built',
      script: 'USE stock;',
      builder: JSON.stringify({
        dataset: 'stock',
        allAttributes: true,
        match: 'all',
        limit: null,
        joins: [],
        columns: [],
        filters: [],
        groupBy: [],
        aggregates: [],
        order: [],
      }),
    },
  });
}

async function mastering() {
  const project = 'shops';
  for (const name of ['shops_directory.csv', 'shops_survey.csv']) await load(name, name, { key: ['id'] });
  await call('project.apply', { text: textOf('shops.yaml') });
  await call('project.run', { project });
  const rows = await rowsOf(app, 'USE shops_clusters; SELECT id, tamr_id, cluster_id;');
  const records = (...ids) => ids.map((id) => rows.find((row) => row.id === id).tamr_id);
  const clusters = (...ids) => ids.map((id) => rows.find((row) => row.id === id).cluster_id);
  for (const decision of [
    { kind: 'match', records: records('D1', 'S1') },
    { kind: 'not-match', records: records('D5', 'S4') },
    { kind: 'merge', clusters: clusters('D7', 'S8') },
    { kind: 'split', records: records('S3') },
    { kind: 'lock', cluster: clusters('D2')[0] },
  ])
    await call('mastering.decide', { project, decision });
  await call('project.run', { project });
}

async function categorization() {
  const project = 'expenses';
  const inputs = ['expenses_labelled.csv', 'expenses_new.csv'];
  for (const name of inputs) await load(name);
  await call('project.create', {
    name: project,
    kind: 'categorization',
    inputs,
    settings: { labelAttribute: 'category' },
  });
  const { paths } = await call('taxonomy.read', { file: { path: at('expense_categories.csv') } });
  await call('taxonomy.change', { project, change: { kind: 'replace', paths } });
  const renaming = { kind: 'rename', path: 'Travel > Hotels', to: 'Travel > Lodging' };
  await call('taxonomy.change', { project, change: renaming });
  await call('categories.prepare', { project });
  const [{ tamr_id: id }] = await rowsOf(app, "USE expenses_unified_dataset; FILTER description == 'Folding chair';");
  await call('categories.label', { project, labels: [{ id, category: 'Travel > Other' }] });
  await call('project.run', { project });
}

mkdirSync(folder);
try {
  cpSync(join(root, 'examples'), folder, { recursive: true });
  await call('example.open');
  await call('user.save', { name: 'curator', role: 'curator', clearance: 'P4', isNew: true });
  await call('user.save', { name: 'analyst', role: 'analyst', clearance: 'P2', isNew: true });
  for (const add of [formats, propertyRules, everyWrite, dataflows, privacy, schemaMapping, mastering, categorization])
    await add();
  const contents = await contentsOf(app);
  await app.close();

  const target = join(root, 'test/fixtures/format-1');
  rmSync(target, { recursive: true, force: true });
  const filter = (path: string) => !['locks', 'tmp'].includes(basename(path));
  cpSync(at('workspace'), join(target, 'workspace'), { recursive: true, filter });
  writeFileSync(join(target, 'contents.json'), `${JSON.stringify(contents, null, 1)}\n`);
} finally {
  await app.close();
  rmSync(folder, { recursive: true });
}
