import { afterAll, beforeAll, expect, test } from 'vitest';
import { filterByWords, hasPair, togglePair } from '#shared/features/search.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);

beforeAll(async () => {
  await app.import('suppliers', 'name,ZipCode,email\na,1,x\n');
  await app.import('us_users', 'surname,email,phone,Größe\na,b,c,1\n');
  await app.import('ledger', 'amount,顧客名\n1,a\n');
  await app.tag('suppliers', 'country_of_origin', 'US');
  await app.tag('us_users', 'country_of_origin', 'CA');
  await app.tag('ledger', 'owner', 'Ann Russell');
  await app.tag('ledger', 'owner', 'Bob', 'amount');
  await app.tag('ledger', 'description', 'Net of the café’s tax', 'amount');
  await app.tag('ledger', 'unit', '€', 'amount');
  await app.tag('us_users', 'privacy', 'P1');
  await app.tag('us_users', 'privacy', 'P3', 'email');
  await app.call('dataset.setTags', { dataset: 'suppliers', tags: ['vendors', 'gold'] });
  await app.call('dataset.setTags', { dataset: 'ledger', tags: ['gold', 'year end'] });
});

async function found(text, rest = {}) {
  const { datasets } = await app.call('search.run', { text, ...rest });
  return datasets.flatMap(({ name, matchesItself, attributes }) => [
    ...(matchesItself ? [name] : []),
    ...attributes.map((attribute) => `${name}.${attribute.name}`),
  ]);
}

test.each([
  ['country_of_origin US', ['suppliers']],
  ['Country_Of_Origin = us', ['suppliers']],
  ['country_of_origin=U', []],
  ['country_of_origin=', ['suppliers', 'us_users']],
  ['US', ['us_users', 'suppliers']],
  ['le', ['ledger']],
  ['gold vendors', ['suppliers']],
  ['tag=gold tag="year end"', ['ledger']],
  ['email', ['suppliers.email', 'us_users.email']],
  ['email supp', ['suppliers.email']],
  ['email phone', ['us_users.email', 'us_users.phone']],
  ['zip_code', ['suppliers.ZipCode']],
  ['zipcode', ['suppliers.ZipCode']],
  ['name', ['suppliers.name']],
  ['rname', ['us_users.surname']],
  ['CAFE tax', ['ledger.amount']],
  ['"net of"', ['ledger.amount']],
  ['"of net"', []],
  ['größe', ['us_users.Größe']],
  ['客名', ['ledger.顧客名']],
  ['€', ['ledger.amount']],
  ['privacy=P3 email', ['us_users.email']],
  ['data_type=integer gold led', ['ledger.amount']],
  ["') OR 1=1 --", []],
])('%s finds %j', async (text, expected) => {
  expect(await found(text)).toEqual(expected);
});

test('an attribute is also found through its dataset, unless its own value differs', async () => {
  expect(await found('owner="ann russell"', { everyAttribute: true })).toEqual(['ledger', 'ledger.顧客名']);
  expect(await found('russell', { everyAttribute: true })).toEqual(['ledger']);
  expect(await found('email', { within: ['us_users'] })).toEqual(['us_users.email']);
});

test('a facet counts the datasets that choosing it leaves', async () => {
  const { facets } = await app.call('search.run', { text: 'gold' });
  expect(pick(facets, 'key').slice(0, 3)).toEqual(['privacy', 'tag', 'owner']);
  expect(facets[1].values[0]).toEqual({ value: 'gold', count: 2 });
  for (const { key, values } of facets) {
    for (const { value, count } of values)
      expect((await app.call('search.run', { text: togglePair('gold', key, value) })).datasets).toHaveLength(count);
  }
  const odd = togglePair('"open', 'a b', 'say "x=1"');
  expect([hasPair(odd, 'A b', 'say "x=1"'), togglePair(odd, 'a b', 'say "x=1"')]).toEqual([true, '"open']);
});

test('labels are matched by the same words', () => {
  expect(filterByWords(['Go to Datasets', 'Russell', 'us.csv'], 'us', String)).toEqual(['us.csv']);
  expect(filterByWords(['Go to Datasets', 'Go to Jobs'], 'data go', String)).toEqual(['Go to Datasets']);
});

test('a change is found at once, and a name made from private values never', async () => {
  await app.import('visits', 'ward,diagnosis,days\nA,Measles,3\n');
  await app.tag('visits', 'privacy', 'P1');
  await app.tag('visits', 'privacy', 'P3', 'diagnosis');
  expect(await found('measles')).toEqual([]);
  await app.call('project.create', { name: 'wide', inputs: ['visits'] });
  await app.run('wide', 'PIVOT sum(days) FOR diagnosis BY ward;');
  expect(await found('measles')).toEqual(['wide_unified_dataset.Measles']);
  await app.call('user.save', { name: 'low', role: 'analyst', clearance: 'P2', isNew: true });
  await app.call('user.actAs', { user: 'low' });
  for (const guess of ['measles', 'me', 'easle', '"Measles"']) expect(await found(guess)).toEqual([]);
  expect(JSON.stringify(await app.call('search.run', { text: '', everyAttribute: true }))).not.toContain('Measles');
});
