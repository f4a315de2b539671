import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const corpus = process.env.COLOPHON_CORPUS;

const words = (text) => text.split(' ');
const cycle =
  (values, step = 1) =>
  (row) =>
    values[(row * step) % values.length];
const city = cycle(words('Oslo Lima Quito Perth Turin Leeds Osaka Cork Graz Lyon Bern Porto Accra'));
const person = cycle(words('Ann Ben Cleo Dev Eli Fay Gus Hana Ivo Jun Kai Lee Max'));
const otherPerson = cycle(words('Olga Pia Quin Rui Sam Tove Uma Vic Wes Xia Yan Zed Abe'));
const day = (row) => `2024-03-${String((row % 28) + 1).padStart(2, '0')}`;
const amount = (row) => (row * 7.25 + 0.1).toFixed(2);
const count = (row) => (row * 3) % 40;
const phone = (offset) => (row) => `555-${1000 + offset + row}`;

function csv(columns) {
  const rows = Array.from({ length: 40 }, (_, row) => Object.values(columns).map((value) => value(row)));
  return [Object.keys(columns), ...rows].map((cells) => `${cells.join()}\n`).join('');
}

async function projectOf(...inputs) {
  const app = testApp();
  for (const [index, columns] of inputs.entries()) await app.import(`in${index}`, csv(columns));
  await app.call('project.create', { name: 'p', inputs: inputs.map((_, index) => `in${index}`) });
  return app;
}

const suggestions = (app) => app.call('project.suggestions', { project: 'p' });
const pairs = async (app) => (await suggestions(app)).map(({ from, to }) => `${from} > ${to}`);

test('look-alikes each find their own', async () => {
  const app = await projectOf(
    {
      billing_city: city,
      shipping_city: city,
      first_name: person,
      last_name: person,
      start_date: day,
      end_date: day,
      quantity: count,
      date_of_birth: day,
      telephone: phone(0),
      fax: phone(0),
    },
    {
      ShipCity: city,
      BillCity: city,
      surname: person,
      given_name: person,
      end_dt: day,
      start_dt: day,
      qty: count,
      DOB: day,
      fax_number: phone(500),
      tel: phone(500),
    },
  );
  expect(await pairs(app)).toEqual([
    'ShipCity > shipping_city',
    'BillCity > billing_city',
    'surname > last_name',
    'given_name > first_name',
    'end_dt > end_date',
    'start_dt > start_date',
    'qty > quantity',
    'DOB > date_of_birth',
    'fax_number > fax',
    'tel > telephone',
  ]);
});

test.each([
  [
    'opposites with equal values',
    {
      billing_city: city,
      first_name: person,
      start_date: day,
      min_price: amount,
      employer_id: count,
      address_1: otherPerson,
    },
    {
      shipping_city: city,
      last_name: person,
      end_date: day,
      max_price: amount,
      employee_id: count,
      address_2: otherPerson,
    },
  ],
  [
    'a plain name between two qualified ones',
    { billing_city: city, shipping_city: city, order_date: day, due_date: day },
    { city, date: day },
  ],
  ['values that fit two attributes', { author: person, editor: person }, { who: person }],
  [
    'names that are only spelt alike',
    { county: person, contact: phone(0), count, price: amount, state: cycle(words('open shut late')), part: phone(9) },
    {
      country: city,
      contract: day,
      counter_name: otherPerson,
      unit_price: amount,
      prize: amount,
      statement: otherPerson,
      partner: city,
    },
  ],
  [
    'numbers, dates and patterns under other names',
    { weight: amount, hired: day, phone: phone(0), origin: city },
    { height: amount, fired: day, pager: phone(500), destination: city },
  ],
])('nothing is suggested for %s', async (_, first, second) => {
  expect(await pairs(await projectOf(first, second))).toEqual([]);
});

test('values alone can make a suggestion, which shows them and can be dismissed', async () => {
  const app = await projectOf({ ville: city, nom: person }, { place: city, label: otherPerson });
  const [found, ...others] = await suggestions(app);
  expect(others).toEqual([]);
  expect(found).toMatchObject({ from: 'place', to: 'ville', inputs: ['in1'] });
  expect(found.evidence).toEqual([expect.stringMatching(/^100% of sampled values are in both, such as "\w+" and/)]);
  await app.call('project.dismissSuggestion', { project: 'p', from: 'place', to: 'ville', dismissed: true });
  expect(await pairs(app)).toEqual([]);
});

test('three spellings go to the one that the script uses, and a later input follows', async () => {
  const code = (row) => `0${1000 + row}`;
  const app = await projectOf({ zip: code }, { postcode: code }, { postal_code: code });
  await app.call('project.saveScript', { project: 'p', script: 'SELECT postal_code;' });
  expect(await pairs(app)).toEqual(['zip > postal_code', 'postcode > postal_code']);
  await app.call('project.acceptSuggestions', { project: 'p', suggestions: await suggestions(app) });
  await app.import('later', 'ZIP\n09999\n');
  await app.call('project.setInputs', { project: 'p', inputs: ['in0', 'later'] });
  expect(pick(await app.rows('', 'p'), 'postal_code').slice(-2)).toEqual(['01039', '09999']);
});

async function corpusProject(paths) {
  const app = testApp();
  const imported = await app.call('import.run', {
    files: paths.map((path) => ({ file: { path: join(corpus, path) } })),
  });
  await app.call('project.create', { name: 'p', inputs: pick(imported, 'dataset') });
  return app;
}

test.skipIf(!corpus)(
  'the twelve JHU reports become their 14 fields',
  async () => {
    const folder = 'real/jhu-covid-daily/reports';
    const app = await corpusProject(readdirSync(join(corpus, folder)).map((file) => join(folder, file)));
    await app.call('project.acceptSuggestions', { project: 'p', suggestions: await suggestions(app) });
    const { unifiedAttributes, mappings } = await app.call('project.describe', { project: 'p' });
    const sources = unifiedAttributes.map(({ name }) =>
      [...new Set(mappings.filter(({ unified }) => unified === name).map(({ attribute }) => attribute))]
        .map(String)
        .sort()
        .join('|'),
    );
    expect(sources.sort()).toEqual([
      'Active',
      'Admin2',
      'Case-Fatality_Ratio|Case_Fatality_Ratio',
      'Combined_Key',
      'Confirmed',
      'Country/Region|Country_Region',
      'Deaths',
      'FIPS',
      'Incidence_Rate|Incident_Rate',
      'Last Update|Last_Update',
      'Lat|Latitude',
      'Long_|Longitude',
      'Province/State|Province_State',
      'Recovered',
    ]);
    expect((await app.run('p', '')).rowCount).toBe(22_506);
  },
  30_000,
);
