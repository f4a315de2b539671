import { storedName, withNames } from '#shared/features/arrangement.ts';
import { addProject } from './projects.ts';
import { alter, at, call, edit, load, loadNew, rowWhere, tag, textOf, whole } from './workspace.ts';

export async function users() {
  await call('user.save', { name: 'curator', role: 'curator', clearance: 'P4', isNew: true });
  await call('user.save', { name: 'analyst', role: 'analyst', clearance: 'P2', isNew: true });
  await call('user.save', { name: 'retired', role: 'curator', clearance: 'P4', disabled: true, isNew: true });
}

export async function privacy() {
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

/** Pseudonyms, private constants, names made from values, and a column that nobody has classified. */
export async function safeExtract() {
  const dataset = 'admissions.csv';
  await load(dataset);
  await tag(dataset, null, 'privacy', 'P3');
  await tag(dataset, 'nights', 'description', 'Counted at midnight');
  const columns = [{ attribute: 'condition', treatment: 'keep' }];
  await call('share.create', { dataset, level: 'P1', name: 'study', columns, purpose: 'sleep', reason: 'Sleep study' });
  await addProject('stays', dataset, "FILTER condition != 'diabetes'; PIVOT sum(nights) FOR condition;");
  await loadNew('wards.csv', 'ward\nElm\n', 'wards');
  await tag('wards', null, 'privacy', 'P1');
  await loadNew('wards.csv', 'ward,sister\nOak,Nuala Pell\n', 'wards', { mode: 'append' });
}

export async function rules() {
  const dataset = 'towns';
  for (const rule of [
    { name: 'long', dataset, test: { kind: 'require', expression: 'length(town) > 4' }, warn: true },
    { name: 'sum', dataset, test: { kind: 'overall', expression: 'sum(id) > 0' } },
    { name: 'once', dataset, test: { kind: 'unique', attributes: ['town'] } },
    { name: 'steady', dataset, test: { kind: 'row-change', percent: 50 } },
    { name: 'stocked', dataset: 'orders', test: { kind: 'found-in', attribute: 'sku', dataset: 'stock', as: 'sku' } },
    { name: 'enough', dataset: 'study_unified_dataset', test: { kind: 'row-count', min: 10 } },
    { name: 'prices', property: { key: 'unit', value: '£' }, test: { kind: 'require', expression: 'value >= 0' } },
  ])
    await call('rule.save', { rule });
  await call('rule.check');
}

export async function savedExports() {
  const study = {
    tables: [whole('study_unified_dataset')],
    limit: { level: 'P1', withhold: 'columns' },
    manifest: true,
    bom: true,
  };
  await call('export.save', { definition: { name: 'extract', path: at('extract.csv'), ...study } });
  await call('export.runSaved', { name: 'extract' });
  const text = `${textOf('depot-report.yaml').replace('stock.csv', 'stock')}rules: [{ name: filled, min_rows: 1 }]\n`;
  await call('project.apply', { text, folder: at('.') });
}

export async function charts() {
  const chart = { kind: 'bars', x: 'town', y: 'id', aggregate: 'max' };
  await call('query.save', { query: { name: 'charted', script: 'USE towns;', builder: null, chart } });
  const arrangement = {
    filters: [{ column: 'town', operator: 'not-equals', value: 'Molde', matchCase: true }],
    sort: [{ column: 'town', descending: true }],
    hidden: ['id'],
    chart,
  };
  const { summary, attributes } = await call('dataset.describe', { dataset: 'towns' });
  const stored = withNames(arrangement, (column) => storedName(attributes.find(({ name }) => name === column)));
  await call('arrangement.save', { grid: { dataset: summary.id }, arrangement: stored });
  const { id } = await call('project.create', { name: 'town_list', inputs: ['towns'] });
  await call('arrangement.save', { grid: { project: id }, arrangement });
}

/** One of each kind that the others have not deleted, and one that is gone for good. */
export async function deletions() {
  const project = 'town_list';
  const { id } = await call('project.saveInputScript', { project, script: 'LIMIT 2;' });
  await call('draft.save', { project, inputScript: id, script: 'LIMIT' });
  await call('project.deleteInputScript', { project, id });
  await call('uploader.save', { uploader: { name: 'spare', dataset: 'towns', mode: 'append' } });
  await call('uploader.delete', { uploader: 'spare' });
  const pipeline = { name: 'spare', source: 'USE towns;', script: '', dataset: 'copies', mode: 'append' };
  await call('pipeline.save', { pipeline });
  await call('pipeline.delete', { pipeline: 'spare' });
  await call('export.save', { definition: { name: 'spare', path: at('spare.csv'), tables: [whole('towns')] } });
  await call('export.delete', { name: 'spare' });
  await call('component.delete', { component: 'bank' });
  await load('partners.csv', 'purged');
  const { ids } = await call('dataset.delete', { datasets: ['purged'] });
  await call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] });
}
