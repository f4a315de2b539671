import { describe, expect, test } from 'vitest';
import { detectAll } from '#main/features/curation/suggest-levels.ts';
import { tagsFor } from '#shared/features/privacy.ts';
import { pick, testApp } from '#test/support/test-app.ts';

describe('a suggestion', () => {
  test.each([
    ['contact', ['a@x.example', 'b@y.example', 'c@z.example'], 'e-mail address'],
    ['col7', ['4111 1111 1111 1111', '5500000000000004', '340000000000009'], 'card number'],
    ['ref', ['078-05-1120', '219-09-9999', '457-55-5462'], 'national ID'],
    ['soc_sec_id', ['5304218', '1234567'], 'national ID'],
    ['homePhone', ['020 7946 0000', '5551234567'], 'phone number'],
    ['x', ['+44 20 7946 0000', '(555) 123-4567', '555-123-4567'], 'phone number'],
    ['DOB', ['1990-05-23', '19850201'], 'birth date'],
    ['line1', ['12 Mill Lane', '7 Rue Neuve', 'Lindenstraße 4'], 'address'],
    ['given_name', ['Zoë', "O'Neil"], "person's name"],
    ['postcode', ['4011', 'T5M 4G5'], 'postcode'],
    ['Longitude', ['-113.49093', '7.4474'], 'exact location'],
    ['Name', ['Maria Okonkwo', 'Tevita Fonua', 'Ngaire Smith'], "person's name"],
    ['col2', ['SMITH, Anna', 'VRIES, Jan', 'Dr P. de Silva'], "person's name"],
    ['Approved by', ['Karen', 'Tevita'], "person's name"],
    ['Contact Number', ['5551234567', '07700900123'], 'phone number'],
    ['reach', ['020 7946 0000', '06 12 34 56 78', '+447700900123'], 'phone number'],
    ['Account Number', ['31926819', '00123456'], 'bank account'],
    ['Account #', ['31926819', '00123456'], 'bank account'],
    ['pay_to', ['20-00-00 55779911', '40-47-84 70872490', '60-16-13 31926819'], 'bank account'],
    ['Date of Birth', ['May 23, 1990'], 'birth date'],
    ['field4', ['1948-03-17', '1971-11-02', '23/05/1990', '2001-07-30'], 'birth date'],
    ['Ethnicity', ['1', '2', '9'], 'ethnic origin'],
    ['grp', ['White', 'Black or African American', 'Hispanic', 'Other', 'Prefer not to say'], 'ethnic origin'],
    ['Q12', ['Muslim', 'Roman Catholic', 'None', 'Hindu'], 'religion'],
    ['Q13', ['Straight', 'Bisexual', 'Gay'], 'sexual orientation'],
    ['code', ['E11.9', 'I10', 'J45.909'], 'health'],
    ['reason', ['Type 2 diabetes', 'Asthma', 'Tonsillitis', 'Check-up'], 'health'],
    ['Name', ['Blue Widget', 'Steel Hinge', 'Oak Shelf'], undefined],
    ['Name', ['St Mary Hospital', 'Smith and Sons', 'John Lewis Plc'], undefined],
    ['city', ['Charlotte', 'Jackson', 'Sofia'], undefined],
    ['colour', ['White', 'Black', 'Mixed'], undefined],
    ['race', ['Monaco', 'Monza', 'Spa'], undefined],
    ['Account Number', ['400', '410'], undefined],
    ['GL account no', ['400100', '410200'], undefined],
    ['diagnosis_count', ['1', '2', '3'], undefined],
    ['released', ['1948-03-17', '1971-11-02', '1990-05-23'], undefined],
    ['x', ['1950-01-01', '1970-01-01', '1990-01-01'], undefined],
    ['x', ['01-02-2020', '03-04-2021', '05-06-2022'], undefined],
    ['long_term', ['12', '24'], undefined],
    ['email_opt_in', ['true', 'false'], undefined],
    ['ip_address', ['10.0.0.1'], undefined],
    ['order_id', ['1000000000000001', '1000000000000002', '1000000000000003'], undefined],
    ['created', ['2025-01-02', '2025-01-03', '2025-01-04'], undefined],
    ['file_name', ['a', 'b', 'c'], undefined],
  ])('for %s is right', (name, values, kind) => {
    expect(detectAll([[name, values]])[0]?.kind).toBe(kind);
  });

  test('gives its evidence, and tags nothing', async () => {
    const app = testApp();
    await app.import('t', 'n,Email\n1,a@x.example\n2,b@x.example\n');
    expect(await app.call('privacy.suggest')).toEqual([
      {
        dataset: 't',
        attribute: 'Email',
        level: 'P3',
        kind: 'e-mail address',
        evidence: ['Its name says "email".', '100% of 2 sampled values look like e-mail addresses.'],
        targets: [{ dataset: 't', attribute: 'Email' }],
      },
    ]);
    expect(await app.call('property.list')).toEqual([]);
  });
});

test('weak signs count only where the rows are people', () => {
  const weak = [
    ['Name', ['Tevita Fonua', 'Ngaire Parata', 'Oyelaran Bankole']],
    ['when', ['1948-03-17', '1971-11-02', '1990-05-23']],
    ['hired', ['1978-03-17', '1991-11-02', '2010-05-23']],
  ];
  const kinds = (all) => detectAll(all).map((found) => found?.kind);
  expect(kinds(weak)).toEqual([undefined, undefined, undefined]);
  expect(kinds([...weak, ['religion', ['A']]])).toEqual(["person's name", 'birth date', undefined, 'religion']);
});

test.each([null, 'P1'])(
  "an output's attributes are found, and accepting protects their sources (default %s)",
  async (level) => {
    const app = testApp();
    await app.import('t', 'n,d,e\n1,2019-03-17,A\n2,2020-11-02,B\n');
    if (level) await app.tag('t', 'privacy', level);
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    await app.run('p', 'SELECT n, d AS "Date of Birth", e AS Ethnicity;');
    const suggestions = await app.call('privacy.suggest');
    expect(pick(suggestions, 'dataset', 'attribute', 'level')).toEqual([
      ['p_unified_dataset', 'Date of Birth', 'P3'],
      ['p_unified_dataset', 'Ethnicity', 'P4'],
    ]);
    const properties = tagsFor(suggestions).map(({ level: value, ...target }) => ({
      ...target,
      key: 'privacy',
      value,
    }));
    await app.call('property.setMany', { properties });
    const levels = Object.fromEntries(pick(await app.call('privacy.attributes'), 'attribute', 'level'));
    expect(levels).toMatchObject({ d: 'P3', e: 'P4', 'Date of Birth': 'P3', Ethnicity: 'P4' });
    expect(await app.call('privacy.suggest')).toEqual([]);
  },
);
