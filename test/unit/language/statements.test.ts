import { describe, expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { sharedShop } from './shop.ts';

const app = sharedShop();

/** Each row as its values, with spaces between them; rows with bars between them. */
const shown = (rows) =>
  rows
    .map((row) =>
      Object.values(row)
        .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
        .join(' '),
    )
    .join(' | ');
const SYSTEM = ['origin_source_name', 'origin_entity_id', 'tamr_id'];
const withoutSystem = (rows) =>
  rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !SYSTEM.includes(name))));

test.each([
  [
    'RIGHT JOIN WITH customers AS c ON customer == c.name; SELECT id, city;',
    '1 Łódź | 1 Lyon | 2 Oslo | 3 Łódź | 3 Lyon | null Bern',
  ],
  [
    'FILTER id > 1; FULL OUTER JOIN WITH customers AS c ON customer == c.name AND id < 3; SELECT id, city;',
    '2 Oslo | 3 null | 4 null | 5 null | null Łódź | null Lyon | null Bern',
  ],
  ['LIMIT 2; CROSS JOIN WITH "south.csv"; SELECT id, sku;', '1 A1 | 1 C3 | 2 A1 | 2 C3'],
  ['SEMI JOIN WITH customers AS c ON customer == c.name; SELECT id;', '1 | 2 | 3'],
  ['LEFT ANTI JOIN WITH customers AS c ON customer == c.name; SELECT id;', '4 | 5'],
  [
    'LOOKUP WITH customers AS c ON customer == c.name; SELECT id, city; LIMIT 4;',
    '1 ["Łódź","Lyon"] | 2 ["Oslo"] | 3 ["Łódź","Lyon"] | 4 null',
  ],
  [
    'FILTER id == 2; LOOKUP WITH customers AS c ON customer >= c.name; SELECT name, city;',
    'ann ["Łódź","Lyon"] | bob ["Oslo"]',
  ],
  [
    'all: SELECT id, day; JOIN WITH all AS b ON day == b.day AND id < b.id; JOIN WITH all AS c ON c.id == b.id + 1; SELECT id, b.id, c.id;',
    '2 4 5',
  ],
  [
    'few: HINT(join.broadcast) { FILTER id < 3; SELECT id } UNION ALL WITH few, few; CHECKPOINT;',
    '1 | 2 | 1 | 2 | 1 | 2',
  ],
  ['LIMIT 1; SELECT id, note; UNION ALL WITH customers; LIMIT 2;', '1 null null null | 10 null bob Oslo'],
  [
    'down: { ORDER BY id DESC; SELECT id; } ORDER BY id; LIMIT 2; UNION ALL WITH down; FILTER id != 3;',
    '1 | 2 | 5 | 4 | 2 | 1',
  ],
  ['GROUP BY customer; JOIN WITH customers AS c ON customer == c.name; SELECT c.*; LIMIT 1;', 'ann Łódź 11'],
  ['JOIN WITH customers AS c ON customer == c.name; APPLY upper TO c.city; SELECT c.city; LIMIT 1;', 'ŁÓDŹ'],
  [
    'SELECT customer; JOIN WITH customers AS c ON customer == c.name; APPLY to_string TO c.*; DROP c.*; LIMIT 1;',
    'ann',
  ],
  ['placed: SELECT id, _source_row; USE orders; JOIN WITH placed AS p ON id == p.id + 1; SELECT p.*; LIMIT 1;', '1 1'],
  [
    'JOIN WITH customers AS c ON customer == c.name; SELECT *, c.city AS copy; DROP copy; SELECT c.city; LIMIT 1;',
    'Łódź',
  ],
  ["ROWS (to_double('1e999') AS a, to_double('-1e999') AS b, to_double('1e308') AS c);", 'null null 1e+308'],
  ["ROWS (length(lpad(lpad('a', 10000) || 'bc', 20000)) AS n);", '10002'],
  ["ROWS (1 AS a, 'x' AS b), (upper('y') AS b), (2.5 AS a);", '1 x | null Y | 2.5 null'],
  [
    'SELECT customer, id * 5 AS n, array(note, null, note) AS notes; FILTER customer IS NOT NULL; MERGE BY customer;',
    'ann ["15","5"] ["  "] | bob ["10"] ["late"] | cy ["25"] ["7"]',
  ],
  ["SELECT id, CASE id WHEN 1 THEN array('a', null, '') WHEN 2 THEN array() END AS v; EXPLODE v;", '1 a | 1 null | 1 '],
  [
    "SELECT id, CASE id WHEN 1 THEN array('a') WHEN 2 THEN array() END AS v; LIMIT 3; EXPLODE OUTER v AS w;",
    '1 ["a"] a | 2 [] null | 3 null null',
  ],
  ['EXPLODE INNER customer; SELECT id;', '1 | 2 | 3 | 5'],
  [
    'WINDOW sum(amount) AS total, amount / total > 0.5 AS most BY customer; SELECT total, most; LIMIT 3;',
    '112.5 false | 3.25 true | 112.5 true',
  ],
  ['WINDOW count() AS n, row_number() AS r ORDER BY day; SELECT n, r;', '2 2 | 4 3 | 1 1 | 4 4 | 5 5'],
  [
    'ORDER BY id DESC; WINDOW collect(id) AS ids, first(note) AS f BY customer; SELECT id, ids, f; FILTER id < 3;',
    '2 [2] late | 1 [3,1]   ',
  ],
  ['ORDER BY amount; GROUP collect(id) AS ids, last(id) AS l, count(...array(note, note)) AS n;', '[4,5,2,1,3] 3 8'],
  [
    'SELECT customer, year(day) AS y, id; PIVOT y WHEN 2025 SELECT id AS now ELSE SELECT id AS other MERGE BY customer; LIMIT 2;',
    'ann ["1"] ["3"] | bob ["2"] []',
  ],
  [
    "SELECT id, customer, note; PIVOT customer, note WHEN 'ann', null SELECT id AS a WHEN 'bob', 'late' SELECT id AS b MERGE BY 1 AS k;",
    '1 ["1"] ["2"]',
  ],
  [
    "FILTER id == 2; DROP day; UNPIVOT ('who' AS what, customer AS v) ('paid' AS what, amount AS v) ('none' AS what);",
    '2 late who bob | 2 late paid 3.25 | 2 late none null',
  ],
  ['DROP amount, day; RENAME id TO note, note AS id; SELECT note, id; FILTER note == 2;', '2 late'],
  ['APPLY to_int TO note; APPLY lambda n: n + id TO note, id; SELECT id, note; FILTER id > 8;', '10 12'],
  ["SPLIT day ON '-' INTO y, rest; SELECT y, rest; FILTER y IS NULL OR y < '2025';", '2024 12-01 | null null'],
  [
    'FILL note, day DOWN; SELECT note, day;',
    'null 2025-01-31 | late 2025-02-10 | late 2024-12-01 | n/a 2025-02-10 | 7 2025-02-10',
  ],
  [
    'FILL note UP BY day; ORDER BY id DESC; FILL customer UP; SELECT customer, note; LIMIT 3;',
    'cy 7 | ann n/a | ann   ',
  ],
  [
    "FILL note WITH 'none'; FILL day WITH '2000-01-01'; SELECT note, year(day);",
    'none 2025 | late 2025 | none 2024 | n/a 2025 | 7 2000',
  ],
  ["REPLACE 'a' WITH '_' IN *; SELECT id + 1, customer, note; LIMIT 2;", '2 _nn null | 3 bob l_te'],
  [
    "RECODE note ('n/a' TO null, null TO 'late', 'late' TO 'L'); RECODE id ('1' TO '0'); SELECT id + 1, note;",
    '1 late | 3 L | 4    | 5 null | 6 7',
  ],
  ['LIMIT 1; SELECT map(lambda a: map(lambda b: a * b + id, array(1, 2)), array(1, 10));', '[[2,3],[11,21]]'],
  [
    'GROUP collect(amount) AS all; SELECT reduce(lambda a, b: a + b, all, 0), reduce(concat, all);',
    '116.05 12.503.25100.000.100.20',
  ],
  [
    "LIMIT 1; SELECT len(customer), map(upper, customer), array.concat(customer, id), str_join('+', note);",
    '1 ["ANN"] ["ann","1"] null',
  ],
])('%s', async (script, expected) => {
  expect(shown(await app.rows(`USE orders; ${script}`))).toBe(expected);
});

test('RECODE finds a decimal with or without the zeros that the grid shows', async () => {
  const rows = await app.rows(
    "ROWS (10.5 AS n), (100.00 AS n), (0.25 AS n), (1 AS n); RECODE n ('10.50' TO '2', '100.00' TO '3', '1' TO '4');",
  );
  expect(shown(rows)).toBe('2 | 3 | 0.25 | 4');
});

test('RECODE takes thousands of pairs', async () => {
  const pairs = Array.from({ length: 3000 }, (_, n) => `'${n}' TO 'n${n}'`).join();
  const rows = await app.rows(`USE orders; RECODE note ('n/a' TO null, null TO 'x', ${pairs}); SELECT note;`);
  expect(shown(rows)).toBe('x | late |    | null | n7');
});

test('SPLIT puts its columns after the one that it splits, and RENAME keeps a place', async () => {
  const { columns } = await app.page("USE orders; SPLIT customer ON ' ' INTO given, family; RENAME amount TO paid;");
  expect(pick(columns, 'name')).toEqual(['id', 'customer', 'given', 'family', 'paid', 'day', 'note']);
});

test('SAMPLE draws the same rows each time, in order, and others for another seed', async () => {
  await app.import('numbers', `n\n${Array.from({ length: 2000 }, (_, n) => n).join('\n')}\n`);
  const draw = async (size) => pick(await app.rows(`USE numbers; SAMPLE ${size};`), 'n');
  const drawn = await draw('50');
  expect(drawn).toHaveLength(50);
  expect(drawn).toEqual((await draw('50')).toSorted((a, b) => a - b));
  expect(drawn).not.toEqual(await draw('50 SEED 2'));
  expect(Math.abs((await draw('25 PERCENT')).length - 500)).toBeLessThan(120);
});

test('a conversion in a lambda counts each element that fails', async () => {
  expect(await app.findings("USE orders; SELECT map(to_int, array(note, 'x'));")).toEqual([
    'to_int gave null for 7 values that it could not convert, such as "late" and "x".',
  ]);
  expect(await app.findings('USE orders; APPLY to_int TO note, id;')).toEqual([
    expect.stringMatching(/^to_int of "note" gave null for 2 values/),
  ]);
});

test.each([
  ['DROP *;', 'DROP *;', 'This would drop every column.'],
  ['RENAME id TO note;', 'note', 'There is already a column named "note".'],
  ['APPLY abs TO id, note;', 'abs', 'In "note": abs needs a number, but this is text.'],
  ["RECODE note ('a' TO 'b', 'a' TO 'c');", "'a' TO 'c'", '"a" is recoded twice.'],
  ['SELECT rank();', 'rank', 'rank looks at other rows, so it can stand only directly in a WINDOW statement.'],
  ['WINDOW rank() AS r BY id;', 'rank', 'rank needs something to rank by.'],
  ['WINDOW lag(id, 0) AS r BY id;', 'lag(id, 0)', 'The count must be a whole number from 1 to 1000000000.'],
  ['SELECT map(note, id);', 'note', 'map needs a function here.'],
  ['SELECT upper(...note);', '...note', 'An array cannot be spread here.'],
  [
    "SELECT regex_extract('a', note, 1);",
    "regex_extract('a', note, 1)",
    'For this pattern, the group must be a whole number from 0 to 0.',
  ],
  [
    "SELECT to_zone(day, 'Oslo');",
    "to_zone(day, 'Oslo')",
    `"Oslo" is not the name of a time zone, such as 'Europe/Oslo' or 'UTC'.`,
  ],
  [
    'SELECT regex_extract_all(note, note, 1);',
    'regex_extract_all(note, note, 1)',
    'Only the groups of a written-out pattern can be used.',
  ],
  ['ROWS (id AS a);', 'id', 'ROWS cannot read a column.'],
  ['HINT(fast) LIMIT 1;', 'fast', 'There is no hint named "fast".'],
  ['{ LIMIT x; LIMIT 1; } LIMIT 2;', 'x', 'Expected a whole number of rows, but found "x".'],
  [
    "GROUP BY id; SELECT property('k');",
    "property('k')",
    'These rows do not each come from one dataset, so they have no properties.',
  ],
  [`a: LIMIT 1; ${'a: UNION ALL WITH a;'.repeat(30)}`, 'a', 'This script uses its labels too many times over.'],
])('%s is refused', async (script, ...expected) => {
  expect((await app.problems(`USE orders; ${script}`)).map((problem) => problem.slice(0, 2))).toEqual([expected]);
});

describe('in a project', () => {
  test.each([
    [
      "SELECT property('currency'), property(email, 'privacy') AS p; GROUP BY p, \"property('currency')\";",
      'P2 NOK | P3 null',
    ],
    [
      "ORDER BY sku DESC; LIMIT 2; SELECT *, trim(email) AS email; RENAME email TO e; SELECT property(e, 'privacy');",
      'P3 | P2',
    ],
    ["FILTER property(email, 'privacy') IN ('P1', 'P2'); SELECT sku;", 'A1 | B2 | A1'],
    ["DROP COLUMNS(privacy IN ('P3', 'P4')); LIMIT 1;", 'A1 5 2025-01-02'],
    ["SELECT COLUMNS(privacy == 'P1'); LIMIT 1;", 'A1'],
    [
      "APPLY lambda x: lower(trim(x)) TO COLUMNS(type == 'contact'); FILTER qty == 7; SELECT sku, email;",
      'B2 bob@example.org',
    ],
  ])('%s', async (script, expected) => {
    expect(shown(withoutSystem(await app.rows(script, 'stock')))).toBe(expected);
  });

  test('inputs that lack a property are named, and so is a choice of no column', async () => {
    expect(await app.findings("FILTER property('currency') == 'NOK'; DROP COLUMNS(privcy == 'P4');", 'stock')).toEqual([
      'No row of "south.csv" is left after this FILTER.',
      'There is no "currency" property on "south.csv", so it is null there.',
      `COLUMNS(privcy == 'P4') chooses no column. Did you mean "privacy"?`,
    ]);
    expect(await app.findings("SELECT *, upper(email) AS loud; DROP COLUMNS(privacy == 'P3');", 'stock')).toEqual([
      'DROP leaves "loud", computed from what it dropped.',
    ]);
  });

  test.each([
    ["FILTER property(email, 'privacy') <= 'P2' AND sold IS NOT NULL;", ['north.csv']],
    ["SELECT *, property('currency') AS c; FILTER NOT c IN ('NOK') OR c IS NULL;", ['south.csv']],
    [
      "LEFT JOIN WITH metadata AS m ON m.datasetName == origin_source_name AND m.attribute == 'email' AND m.key == 'privacy'; FILTER m.value IN ('P1', 'P2');",
      ['north.csv'],
    ],
    ["FILTER origin_source_name != 'north.csv';", ['south.csv']],
    ["FILTER property('currency') == 'NOK' OR sku == 'C3';", ['north.csv', 'south.csv']],
    ["FILL email UP; FILTER property('currency') == 'NOK';", ['north.csv', 'south.csv']],
    [
      "JOIN WITH \"south.csv\" AS s ON sku == s.sku; SELECT *, s.mail || email AS email; FILTER property('currency') == 'NOK';",
      ['north.csv', 'south.csv'],
    ],
  ])('after %s the e-mail addresses come from %j', async (script, datasets) => {
    const { columns } = await app.page(script, {}, 'stock');
    expect(
      [...new Set(pick(columns.find(({ name }) => name === 'email').sources, 'dataset'))].sort((a, b) =>
        a.localeCompare(b),
      ),
    ).toEqual(datasets);
  });

  test('a short preview can filter on origin_entity_id', async () => {
    const script = 'FILTER origin_entity_id IS NOT NULL; FILTER sold IS NOT NULL;';
    expect((await app.page(script, { limit: 3 }, 'stock')).rows).toHaveLength(3);
  });

  test('a row that only the right side has comes from there', async () => {
    const rows = await app.rows(
      "RIGHT JOIN WITH customers AS c ON false; SELECT property('currency') AS k; LIMIT 1;",
      'stock',
    );
    expect(pick(rows, 'k', 'origin_source_name', 'origin_entity_id')).toEqual([[null, 'customers', '1']]);
  });

  test('the origins that MERGE makes arrays are text in the result', async () => {
    const [row] = await app.rows('MERGE BY sku; SELECT len(origin_source_name) AS n;', 'stock');
    expect(row).toMatchObject({ n: 2, origin_source_name: 'north.csv+south.csv', origin_entity_id: '1+3' });
  });

  test('a system attribute cannot be dropped', async () => {
    expect((await app.problems('DROP tamr_id;', 'stock'))[0][1]).toBe(
      'tamr_id is a system attribute, so it cannot be dropped.',
    );
  });

  test('with manual keys, a clash of tamr_id is an error', async () => {
    await expect(app.run('stock', 'HINT(pkmanagement.manual) EXPLODE array(1, 2) AS n;')).rejects.toThrow(
      /needs a tamr_id of its own/,
    );
  });
});
