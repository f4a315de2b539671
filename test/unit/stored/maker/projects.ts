import { rowsOf } from '#test/unit/stored/contents.ts';
import { app, at, call, load, textOf } from './workspace.ts';

export async function schemaMapping() {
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

export async function mastering() {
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

export async function categorization() {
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

export async function addProject(project, input, script) {
  await call('project.create', { name: project, inputs: [input] });
  await call('project.saveScript', { project, script });
  await call('project.run', { project });
}

export async function reconciliation() {
  await load('books/ledger/2025-01.csv', 'entries');
  await load('books/bank/2025-01.csv', 'statement');
  await addProject('matched', 'entries', 'MATCH WITH statement AS b ON amount == b.amount;');
}
