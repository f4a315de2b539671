import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
beforeAll(async () => {
  const row = (barcode, unit, qty, emails, site, am_crew, pm_crew) =>
    `${JSON.stringify({ barcode, unit, qty, emails, site, am_crew, pm_crew })}\n`;
  await app.import(
    'north.jsonl',
    row(11, 'kg', 2, ['A@x.org', ' ', 'b@x.org'], 'pier', ['jo', 'al'], ['jo']) +
      row(12, 'g', 30, [], 'yard', ['mo'], null),
    { dataset: 'north.csv' },
  );
  await app.import('south.jsonl', row(11, 'lb', 1, ['C@x.org'], 'yard', ['ed'], ['mo']), { dataset: 'south.csv' });
  await app.tag('north.csv', 'currency', 'NOK');
  await app.call('project.create', { name: 'p', inputs: ['north.csv', 'south.csv'] });
});

/** Scripts as Tamr's users write them, the columns to look at, and what those hold. */
const cases = [
  [
    `LEFT JOIN WITH metadata("south.csv", "north.csv") AS tags ON tags.attribute IS NULL AND origin_source_name = tags.datasetName AND tags.key = 'currency';
     select *, tags.value as currency`,
    ['currency'],
    ['NOK', 'NOK', null],
  ],
  [
    `mine: CHECKPOINT; scale: ROWS (1 AS factor, 'g' AS unit), ('kg' AS unit, 1000 AS factor); USE mine;
     LEFT JOIN WITH scale AS s ON s.unit == to_string(unit); SELECT *, s.factor * TO_INT(qty) AS weight_g;`,
    ['weight_g'],
    [2000, 30, null],
  ],
  [
    'EXPLODE OUTER map(lower, filter(is_not_empty, emails)) AS email;',
    ['email'],
    ['a@x.org', 'b@x.org', null, 'c@x.org'],
  ],
  [
    `MERGE BY barcode; SELECT *, to_string(barcode) AS origin_entity_id, str_join('+', origin_source_name) AS origin_source_name;`,
    ['origin_source_name', 'origin_entity_id', 'qty'],
    [
      ['north.csv+south.csv', '11', ['1', '2']],
      ['north.csv', '12', ['30']],
    ],
  ],
  [
    `UNPIVOT (am_crew AS crew, 1 AS shift) (pm_crew AS crew, 2 AS shift); WINDOW rank() AS n BY site ORDER BY shift DESC;
     GROUP mode(...crew) AS usual_crew BY site;`,
    ['site', 'usual_crew'],
    [
      ['pier', 'jo'],
      ['yard', 'mo'],
    ],
  ],
];

async function outputOf(script, columns) {
  const { dataset } = await app.run('p', script);
  return pick(await app.rows({ source: { kind: 'dataset', dataset } }), ...columns);
}

test.each(cases)('%s', async (script, columns, expected) => {
  expect(await outputOf(script, columns)).toEqual(expected);
});

describe.skipIf(!process.env.COLOPHON_CORPUS)('the reference', () => {
  test.each([...cases.keys()])('example script %i runs unchanged', async (index) => {
    const page = readFileSync(join(process.env.COLOPHON_CORPUS, '../reference/tamr.md'), 'utf8');
    const scripts = [
      ...page
        .split('## 8.')[1]
        .split('## 9.')[0]
        .matchAll(/```\n([^]*?)```/g),
    ];
    expect(scripts).toHaveLength(cases.length);
    const [, columns, expected] = cases[index];
    expect(await outputOf(scripts[index][1], columns)).toEqual(expected);
  });
});

test('a script of one comment is valid, and a dataset name with a dot needs no quotes', async () => {
  expect(await app.rows('// nothing yet', 'p')).toHaveLength(3);
  expect(await app.rows('USE north.csv; UNION ALL WITH south.csv')).toHaveLength(3);
});

test('a join that multiplies no rows keeps tamr_id, and a script may assign its own', async () => {
  const ids = async (script) => pick(await app.rows(script, 'p'), 'tamr_id');
  expect(await ids(cases[1][0])).toEqual(await ids(''));
  expect(await ids('LOOKUP WITH "north.csv" AS n ON site == n.site;')).toEqual(await ids(''));
  expect(await outputOf("SELECT *, unit || '!' AS tamr_id;", ['tamr_id'])).toEqual(['kg!', 'g!', 'lb!']);
});

test('7 is an integer, 7L a long and 7.0 a decimal; an array of one converts to its element', async () => {
  const { columns, rows } = await app.page("ROWS (7 AS a, 7L AS b, 7.0 AS c, to_string(array('x')) AS d);");
  expect(columns.map(({ type }) => type.kind)).toEqual(['integer', 'long', 'decimal', 'string']);
  expect(rows[0][3]).toBe('x');
});

test('a function of one value refuses an array, and patterns heed case', async () => {
  expect((await app.problems('SELECT upper(emails);', 'p'))[0][1]).toBe(
    'upper needs text, but this is an array[string].',
  );
  expect(await app.rows("ROWS (matches('a', 'A') AS m);")).toEqual([{ m: false }]);
});
