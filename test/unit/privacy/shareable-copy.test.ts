import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { groupSizes, indirectOf, patients } from '#test/support/patients.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const COPY = 'patients_P1_unified_dataset';
const view = { source: { kind: 'dataset', dataset: COPY } };
const keep = (...names) => names.map((attribute) => ({ attribute, treatment: 'keep' }));
const choices = { dataset: 'patients', level: 'P1', columns: keep('sex', 'condition') };
const indirect = (row) => [row.birth_date, row.sex, row.postcode];

async function clinic(csv = patients(0, 300)) {
  const app = testApp();
  await app.import('patients', csv);
  await app.call('user.save', { name: 'visitor', role: 'analyst', clearance: 'P1', isNew: true });
  await app.call('user.save', { name: 'curator', role: 'curator', clearance: 'P3', isNew: true });
  return app;
}

const levels = async (app, dataset = COPY) =>
  new Set(pick(await app.call('privacy.attributes', { datasets: [dataset] }), 'level'));

test('nothing stricter is kept as it is unless it is chosen, and the counts are those of the rows', async () => {
  const app = await clinic();
  const proposal = await app.call('share.plan', { dataset: 'patients', level: 'P1' });
  expect(Object.fromEntries(pick(proposal.columns, 'attribute', 'treatment'))).toEqual({
    patient_id: 'pseudonym',
    full_name: 'drop',
    email: 'pseudonym',
    birth_date: 'year',
    sex: 'drop',
    postcode: 'district',
    condition: 'drop',
    weight_kg: 'band',
  });
  const sizes = groupSizes(indirectOf(patients(0, 300)), (key) => key);
  const under = (k) => sizes.filter((size) => size < k).length;
  expect(under(2)).toBeGreaterThan(0);
  expect((await app.call('share.plan', choices)).groups).toEqual({ unique: under(2), underK: under(5) });
  expect((await app.call('share.plan', { ...choices, k: 9 })).groups.underK).toBe(under(9));
  expect((await app.call('share.plan', { ...choices, indirect: [] })).groups).toBeNull();
  expect((await app.call('share.create', choices)).rowCount).toBe(300 - under(5));
  expect((await app.call('share.create', { ...choices, name: 'all', suppress: false })).rowCount).toBe(300);
});

test('a house number is dropped, since cutting it like a postcode would leave it whole', async () => {
  const app = await clinic('street_number,zip\n7,02139\n12,02140\n64,02141\n');
  const { columns } = await app.call('share.plan', { dataset: 'patients', level: 'P1' });
  expect(pick(columns, 'treatment')).toEqual(['drop', 'district']);
});

test('next month the copy refreshes, stays P1 with k of 5, and leaves a new column out', async () => {
  const app = await clinic();
  await app.call('share.create', { ...choices, reason: 'The sleep study' });
  const path = join(app.root, 'out.jsonl');
  const limit = { level: 'P1', withhold: 'columns' };
  await app.call('export.save', { definition: { name: 'e', path, tables: [view], limit, manifest: true } });
  expect((await app.call('project.describe', { project: 'patients_P1' })).outOfDate).toEqual([]);
  const before = await app.rows(view);

  await app.import('patients', patients(100, 500, 'secret'), { mode: 'replace' });
  expect(Object.keys((await app.rows('USE patients;'))[0])).toContain('secret');
  await app.call('refresh.run');
  expect(await levels(app)).toEqual(new Set(['P1']));
  const rows = readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
  expect(Object.keys(rows[0]).join()).toBe('patient_id,email,birth_date,sex,postcode,condition,weight_kg');
  expect(Math.min(...groupSizes(rows, indirect))).toBeGreaterThanOrEqual(5);
  expect(rows).toHaveLength(groupSizes(indirectOf(patients(100, 500)), (key) => key).filter((n) => n >= 5).length);
  const known = new Set(pick(before, 'patient_id'));
  expect(rows.filter((row) => known.has(row.patient_id)).length).toBeGreaterThan(100);
  const { lowered } = JSON.parse(readFileSync(`${path}.manifest.json`, 'utf8')).tables[0];
  expect(lowered.find(({ attribute }) => attribute === 'postcode').reason).toBe(
    'Generalised to its district, in groups of at least 5, for a shareable copy: The sleep study',
  );
});

test('neither the order, the IDs, the row metadata nor a trace leads back to a source row', async () => {
  const [header, ...lines] = patients(0, 300).trim().split('\n');
  const app = await clinic();
  await app.tag('patients', 'privacy', 'P1', 'patient_id');
  await app.call('share.create', choices);
  const everything = `USE ${COPY}; SELECT *, _source_uri, _source_row;`;
  const before = await app.rows(everything);
  expect(pick(before, 'origin_entity_id')).toEqual(before.map((_, index) => String(index + 1)));
  expect(new Set(pick(before, 'origin_source_name', '_source_uri', '_source_row').map(String))).toEqual(
    new Set(['patients_P1,,']),
  );
  const [{ patient_id: traced }] = await app.rows({
    source: { kind: 'source records', of: { view, row: { offset: 7 } }, only: { writeIndex: 1 } },
  });
  expect((await app.rows(`ROWS (pseudonym(${traced}) AS p);`))[0].p).toBe(before[7].patient_id);

  // The same patients in another order, from another file, give the very same copy.
  await app.import('other.csv', [header, ...lines.toReversed()].join('\n'), { dataset: 'patients', mode: 'replace' });
  await app.call('refresh.run');
  await app.reopen('visitor');
  expect(await app.rows(everything)).toEqual(before);
  const records = await app.call('rows.sources', { view, row: { offset: 7 } });
  expect(JSON.stringify(records)).toContain('are withheld');
  expect(JSON.stringify(records)).not.toMatch(/other\.csv|"patients"/);
});

test('tagging the source less strictly changes nothing, and raising a tag or changing the script ends the lowering', async () => {
  const app = await clinic();
  await app.tag('patients', 'privacy', 'P1', 'condition');
  await app.call('share.create', choices);
  await app.tag('patients', 'privacy', 'P3');
  expect(await levels(app)).toEqual(new Set(['P1']));
  await app.tag('patients', 'privacy', 'P2', 'condition');
  await app.call('user.actAs', { user: 'visitor' });
  expect(Object.keys((await app.rows(view))[0])).not.toContain('condition');
  await app.call('user.actAs', { user: null });

  const { script } = await app.call('project.describe', { project: 'patients_P1' });
  const { findings } = await app.run('patients_P1', script.replace('>= 5', '>= 1'));
  expect(findings[0].message).toContain('has lapsed');
  expect(await levels(app)).toEqual(new Set(['P4']));
});

test('a choice of rows by something stricter, and rows from someone uncleared, must be accepted', async () => {
  const app = await clinic();
  await app.tag('patients', 'privacy', 'P3');
  await app.call('project.create', { name: 'ill', inputs: ['patients'] });
  await app.run('ill', "FILTER condition != 'gout';");
  const cohort = { dataset: 'ill_unified_dataset', level: 'P2' };
  await expect(app.call('share.create', cohort)).rejects.toThrow('"condition" of "patients", which is P3');
  expect(pick(await app.call('project.list'), 'name')).toEqual(['ill']);
  const { dataset } = await app.call('share.create', { ...cohort, acceptCautions: true });
  expect(await levels(app, dataset)).toEqual(new Set(['P2']));
  await app.tag('patients', 'privacy', 'P4', 'condition');
  expect(await levels(app, dataset)).toEqual(new Set(['P4']));

  await app.call('user.actAs', { user: 'curator' });
  const values = [{ attribute: 'email', text: 'guess@mail.example' }];
  await app.call('rows.edit', { dataset: 'patients', updates: [{ row: { key: '1:0' }, values }] });
  await app.call('user.actAs', { user: null });
  await expect(app.call('share.create', choices)).rejects.toThrow('curator, who may not compute pseudonyms');
});

test('a curator with less than P4 can copy what they are cleared for, without pseudonyms', async () => {
  const app = await clinic();
  await app.tag('patients', 'privacy', 'P3');
  await app.tag('patients', 'privacy', 'P4', 'condition');
  await app.call('user.actAs', { user: 'curator' });
  await expect(app.call('share.create', choices)).rejects.toThrow('"condition" is P4');
  const pseudonyms = [{ attribute: 'email', treatment: 'pseudonym' }];
  await expect(app.call('share.plan', { ...choices, columns: pseudonyms })).rejects.toThrow('The key');
  await app.call('share.create', { ...choices, columns: keep('sex') });
  await app.reopen('visitor');
  expect(
    Object.keys((await app.rows(view))[0])
      .slice(0, 5)
      .join(),
  ).toBe('birth_date,sex,postcode,weight_kg,origin_source_name');
});

test('groups can be measured in people, and awkward names and short values are safe', async () => {
  const visits = ['a', 'a', 'a', 'b', 'c', 'd'].map(
    (who, n) => `${who},${n < 3 ? 'x' : 'y'},${n},Li,4111 1111 1111 1111`,
  );
  const app = await clinic(`person,group_size,Group_Size,"it's ""x""",card number\n${visits.join('\n')}\n`);
  const names = pick((await app.call('dataset.describe', { dataset: 'patients' })).attributes, 'name');
  const columns = [
    ...keep(names[1]),
    { attribute: names[2], treatment: 'band', width: 2.5 },
    { attribute: names[3], treatment: 'mask' },
  ];
  const own = { ...choices, columns, indirect: [names[1]], k: 3 };
  expect((await app.call('share.plan', own)).groups).toEqual({ unique: 0, underK: 0 });
  expect((await app.call('share.plan', { ...own, person: 'person' })).groups).toEqual({ unique: 3, underK: 3 });
  await expect(app.call('share.create', { ...own, k: 4 })).rejects.toThrow('the copy would be empty');
  await app.call('share.create', { ...own, person: 'person' });
  expect((await app.rows(view)).map((row) => Object.values(row).slice(0, 4).join()).sort()).toEqual([
    'y,2.5,**,**** **** **** 1111',
    'y,2.5,**,**** **** **** 1111',
    'y,5,**,**** **** **** 1111',
  ]);
  await expect(
    app.call('share.plan', { ...own, columns: [{ attribute: 'person', treatment: 'year' }] }),
  ).rejects.toThrow('does not suit');
});
