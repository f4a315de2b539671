import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function people(level = 'P3') {
  const app = testApp();
  await app.import('t', 'id,city,email\n1,Oslo,a@b.no\n');
  await app.tag('t', 'privacy', 'P2');
  await app.tag('t', 'privacy', level, 'email');
  await app.call('user.save', { name: 'ann', role: 'analyst', clearance: 'P2', isNew: true });
  const levels = async () => Object.fromEntries(pick((await app.page('USE t;')).columns, 'name', 'privacy'));
  return { app, levels };
}

test.each(['append', 'replace'])(
  'a column that a later file brings is Unclassified until it is tagged (%s)',
  async (mode) => {
    const { app, levels } = await people();
    const [{ notes }] = await app.import('t', 'id,city,contact_email\n2,Bern,c@d.ch\n', { mode });
    expect(notes).toContain('New and Unclassified until given a privacy level: "contact_email".');
    await app.tag('t', 'privacy', 'P1');
    expect(await levels()).toMatchObject({ city: 'P1', contact_email: 'Unclassified' });
    await app.tag('t', 'privacy', 'P2', 'contact_email');
    expect(await levels()).toMatchObject({ contact_email: 'P2' });
  },
);

test('one that comes as a P4 column goes is P4, and one that comes back has the level that it had', async () => {
  const { app, levels } = await people('P4');
  await app.import('t', 'id,city,contact\n2,Bern,c@d.ch\n', { mode: 'replace' });
  await app.import('t', 'id,contact\n2,c@d.ch\n', { mode: 'replace' });
  await app.import('t', 'id,city,contact\n2,Bern,c@d.ch\n', { mode: 'replace' });
  expect(await levels()).toMatchObject({ city: 'P2', contact: 'P4' });
});

test('a default covers the columns that came before it was set', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  await app.import('t', 'a,b\n1,2\n', { mode: 'append' });
  await app.tag('t', 'privacy', 'P1');
  expect(pick((await app.page('USE t;')).columns, 'privacy')).toEqual(['P1', 'P1']);
});

test('an ignored column makes the raw record Unclassified, and the inspector says that it is withheld', async () => {
  const app = testApp();
  await app.import('t', 'id,ssn\n1,078-05-1120\n', { ignore: ['ssn'] });
  await app.tag('t', 'privacy', 'P1');
  await app.reopen('stranger');
  await expect(app.rows('USE t; SELECT _raw_source_json;')).rejects.toThrow('is Unclassified');
  const detail = await app.call('rows.inspect', { dataset: 't', row: { key: '1:0' } });
  expect(detail).toMatchObject({ isRawWithheld: true, metadata: { _raw_source_json: null } });
});
