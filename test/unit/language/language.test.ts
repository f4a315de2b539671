import { describe, expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { sharedShop } from './shop.ts';

const app = sharedShop();
const valueOf = async (expression) => pick(await app.rows(`USE orders; SELECT ${expression} AS v;`), 'v');

describe('statements', () => {
  test('SELECT replaces a column in place, adds others at the end, and can read what it has just made', async () => {
    const { columns, rows } = await app.page(
      'USE orders; SELECT *, id * 2 AS twice, upper(customer) AS customer, twice + 1 AS odd;',
    );
    expect(pick(columns, 'name', 'change')).toEqual([
      ['id', null],
      ['customer', 'changed'],
      ['amount', null],
      ['day', null],
      ['note', null],
      ['twice', 'added'],
      ['odd', 'added'],
    ]);
    expect(rows[0]).toEqual(['1', 'ANN', '12.50', '2025-01-31', null, '2', '3']);
  });

  test('two columns can swap names in one SELECT', async () => {
    expect((await app.rows('USE customers; SELECT city AS name, name AS city;'))[0]).toEqual({
      name: 'Oslo',
      city: 'bob',
    });
  });

  test('FILTER drops rows whose condition is false or null', async () => {
    expect(pick(await app.rows("USE orders; FILTER customer != 'ann';"), 'id')).toEqual([2, 5]);
  });

  test('JOIN gives rows in left order, then right order, and names a clashing column by its alias', async () => {
    const rows = await app.rows('USE orders; JOIN WITH customers AS c ON customer == c.name;');
    expect(pick(rows, 'id', 'city', 'c.id')).toEqual([
      [1, 'Łódź', 11],
      [1, 'Lyon', 12],
      [2, 'Oslo', 10],
      [3, 'Łódź', 11],
      [3, 'Lyon', 12],
    ]);
  });

  test('LEFT JOIN keeps unmatched rows in their place, and alias.column outlives SELECT *', async () => {
    const script =
      "USE orders; LEFT JOIN WITH customers AS c ON customer == c.name AND c.city != 'Lyon'; SELECT *, upper(city) AS city; SELECT id, city, c.city AS was;";
    expect(pick(await app.rows(script), 'id', 'city', 'was')).toEqual([
      [1, 'ŁÓDŹ', 'Łódź'],
      [2, 'OSLO', 'Oslo'],
      [3, 'ŁÓDŹ', 'Łódź'],
      [4, null, null],
      [5, null, null],
    ]);
  });

  test('a dataset can be joined with itself', async () => {
    const rows = await app.rows('USE orders; JOIN WITH orders AS o ON day == o.day AND id < o.id; SELECT id, o.id;');
    expect(rows).toEqual([{ id: 2, 'o.id': 4 }]);
  });

  test('GROUP orders groups by key with null last, and sums decimals exactly', async () => {
    expect(
      await app.rows('USE orders; GROUP count() AS n, sum(amount) AS total, total / n AS mean BY customer;'),
    ).toEqual([
      { customer: 'ann', n: 2, total: 112.5, mean: 56.25 },
      { customer: 'bob', n: 1, total: 3.25, mean: 3.25 },
      { customer: 'cy', n: 1, total: 0.2, mean: 0.2 },
      { customer: null, n: 1, total: 0.1, mean: 0.1 },
    ]);
    expect((await app.page('USE orders; FILTER id > 3; GROUP sum(amount);')).rows).toEqual([['0.30']]);
  });

  test('GROUP without BY gives one row, even of no rows, and without aggregates the distinct keys', async () => {
    expect(await app.rows('USE orders; FILTER false; GROUP count(*) AS n;')).toEqual([{ n: 0 }]);
    expect(await app.rows('USE orders; GROUP BY year(day) AS y;')).toEqual([{ y: 2024 }, { y: 2025 }, { y: null }]);
  });

  test('ORDER BY puts nulls last either way, keeps ties in order, and holds through later statements', async () => {
    const ids = async (tail) => pick(await app.rows(`USE orders; ${tail}`), 'id');
    expect(await ids('ORDER BY day DESC; SELECT id;')).toEqual([2, 4, 1, 3, 5]);
    expect(await ids('ORDER BY day NULLS FIRST; FILTER id != 1;')).toEqual([5, 3, 2, 4]);
    expect(await ids('ORDER BY id DESC; ORDER BY customer;')).toEqual([3, 1, 2, 5, 4]);
    expect(await ids('ORDER BY amount DESC; LIMIT 3; ORDER BY customer DESC;')).toEqual([2, 3, 1]);
    expect(await ids('ORDER BY amount; LIMIT 2; LEFT JOIN WITH customers AS c ON customer == c.name;')).toEqual([4, 5]);
    expect(await ids('LIMIT 0;')).toEqual([]);
  });

  test('hidden columns come in only by name, and a source column of that name is kept too', async () => {
    await app.import('a b.csv', 'x,_source_row\n007,mine\n8,also\n');
    const [, row] = await app.rows(
      'USE "a b.csv"; SELECT *, __source_row, _ascend_source AS uri, _raw_source_json AS raw, _write_index;',
    );
    expect(row).toEqual({
      x: '8',
      _source_row: 'also',
      __source_row: 2,
      uri: expect.stringMatching(/^file:.*\/a%20b\.csv$/),
      raw: '{"x":"8","_source_row":"also"}',
      _write_index: expect.any(Number),
    });
  });
});

describe('expressions', () => {
  test.each([
    ['texts', (n) => `'${['é', 'Z', '😀', '\uFFEE', '', 'a'][n % 6]}${n}'`],
    ['numbers', (n) => String((n - 20) * 10 ** (n % 12))],
  ])('IN finds each of many %s and no other, and gives null as a short list does', async (_, written) => {
    const all = Array.from({ length: 150 }, (_, n) => written(n));
    const listed = all.filter((_, n) => n % 3 > 0);
    const rows = [...all, 'null'].map((value) => `(${value} AS v)`).join();
    const found = await app.rows(
      `ROWS ${rows}; SELECT v IN (${listed.join()}) AS plain, v IN (null, ${listed.join()}) AS unsure;`,
    );
    expect(pick(found, 'plain', 'unsure')).toEqual([
      ...all.map((value) => (listed.includes(value) ? [true, true] : [false, null])),
      [null, null],
    ]);
  });

  test.each([
    ['1 + 2 * 3 - -4', 11],
    ['7 / 2', 3.5],
    ['7 % 0', null],
    ['1 / 0', null],
    ['2147483647 + 1', 2147483648],
    ['amount * amount', 156.25],
    ["'a' || 1 || 'b'", 'a1b'],
    ["'a' || null", null],
    ['NOT 1 == 2 AND 2 <> 3', true],
    ['null == null', null],
    ['null OR true', true],
    ["id IN ('1', 2)", true],
    ['id NOT IN (2, 3)', true],
    ["amount BETWEEN 12.5 AND '13'", true],
    ["day BETWEEN '2025-01-01' AND '2025-01-31 00:00'", true],
    ["customer NOT LIKE 'a_%'", false],
    ['note IS NULL AND note IS EMPTY', true],
    ["id == 'n/a'", false],
    ["CASE id WHEN 2 THEN 'two' WHEN 1 THEN 'one' END", 'one'],
    ['CASE WHEN false THEN 1 END', null],
    ["CASE WHEN true THEN id ELSE 'none' END", '1'],
    ["coalesce(null, day, '2000-01-01')", '2025-01-31'],
    ['length(amount) /* as shown */ + 0 -- twelve fifty\n', 5],
    [String.raw`'it\'s ''\\ \u00e9\n'`, "it's '\\ é\n"],
    [String.raw`matches('\d+', id)`, true],
  ])('%s is %j', async (expression, expected) => {
    expect((await valueOf(expression))[0]).toEqual(expected);
  });

  test('names and values that look like SQL stay data', async () => {
    const name = `x"); DROP TABLE t; --`;
    await app.import("it's [1].csv", `"${name.replaceAll('"', '""')}",v1,position\n'); --,a,b\n`);
    await app.tag("it's [1].csv", "k'", "'; SELECT 1 --");
    const script = `USE "it's [1].csv"; LEFT JOIN WITH metadata AS m ON m.key == 'k\\''; SELECT *, m.value AS "a""b", '\\u0000' AS nul; ORDER BY v1;`;
    expect(await app.rows(script)).toEqual([
      { [name]: "'); --", v1: 'a', position: 'b', 'a"b': "'; SELECT 1 --", nul: '\0' },
    ]);
  });

  test('deeply nested conversions and the longest script still run', async () => {
    const nested = `${'to_string(to_date('.repeat(30)}day${'))'.repeat(30)}`;
    expect((await valueOf(nested))[0]).toBe('2025-01-31');
    expect(pick(await app.rows(`USE orders; ${'SELECT *, id + 1 AS id;'.repeat(499)}`), 'id')[0]).toBe(500);
  });

  test('a result too large for its type is refused without any SQL in the message', async () => {
    await expect(valueOf('id * 9223372036854775807')).rejects.toThrow(
      /^A number or date in the result is too large for its type\.$/,
    );
  });
});

describe('errors', () => {
  test.each([
    ['SELECT custmer;', 'custmer', 'There is no column named "custmer" at this step.', 'Did you mean "customer"?'],
    ['SELECT Customer;', 'Customer', 'There is no column named "Customer" at this step.', 'Did you mean "customer"?'],
    [
      'FILTER note == "pending";',
      '"pending"',
      'There is no column named "pending" at this step.',
      "Double quotes name a column. For text, write 'pending'.",
    ],
    ['SELECT uper(note);', 'uper', 'There is no function named "uper".', 'Did you mean upper?'],
    ['SELECT matches(note);', 'matches(note)', 'matches takes 2 arguments, not 1.', 'Write matches(pattern, text).'],
    [
      "SELECT matches('(?=a)b', note);",
      "'(?=a)b'",
      'This pattern cannot be used: look-ahead and look-behind are not supported.',
      undefined,
    ],
    ["SELECT matches('(a', note);", "'(a'", 'This pattern cannot be used: a "(" is never closed.', undefined],
    ["SELECT to_date(note, 'dd/mm/yyyy');", "'dd/mm/yyyy'", '"mm" means minutes. Write "MM" for the month.', undefined],
    [
      'FILTER note > 3;',
      '3',
      'This is an integer, which does not go with text.',
      'Convert the text first, with to_int or to_double.',
    ],
    [
      "FILTER day == '04/05/2025';",
      "'04/05/2025'",
      'A comparison with a date needs a date or a timestamp, but this is text.',
      "Write a date as '2025-05-04'.",
    ],
    ['FILTER id;', 'id', 'FILTER needs true or false, but this is an integer.', undefined],
    ['SELECT day + 1;', 'day', '"+" does not work on dates.', 'Use add_days, add_months or days_between.'],
    [
      'SELECT sum(id);',
      'sum',
      'sum sums up many rows, so it can stand only directly in a GROUP or WINDOW statement.',
      'Write GROUP sum(…) AS name BY column;',
    ],
    [
      'GROUP note BY id;',
      'note',
      '"note" can have several values in one group.',
      'List it after BY, or put it inside an aggregate such as max(…).',
    ],
    ['SELECT id, id;', 'id', 'This statement already has a column named "id".', 'Give it another name with AS.'],
    [
      'JOIN WITH custmers AS c ON true;',
      'custmers',
      'There is no dataset named "custmers".',
      'Did you mean "customers"?',
    ],
    ['USE metadata("nowhere");', '"nowhere"', 'There is no dataset named "nowhere".', undefined],
    ['SELECT id\nFILTER true;', 'id', 'Expected ";" before FILTER.', 'End each statement with a semicolon.'],
    ['SELCT id;', 'SELCT', 'Expected a statement such as SELECT or FILTER, but found "SELCT".', 'Did you mean SELECT?'],
    ["FILTER note == 'a;", "'a;", 'This text has no closing quote.', "End it with ' on the same line."],
    ['FILTER note == ‘a’;', '‘', '‘ is not a plain quote.', `Write text in '…' and names in "…".`],
    ['SELECT CASE WHEN true THEN 1;', ';', 'Expected WHEN, ELSE or END, but found ";".', undefined],
  ])('%s', async (script, ...expected) => {
    expect(await app.problems(`USE orders; ${script}`)).toEqual([expected]);
  });

  test('scripts past the limits are refused', async () => {
    const message = async (script) => (await app.problems(`USE orders; ${script}`))[0][1];
    expect(await message(`FILTER ${'('.repeat(5000)}true;`)).toBe('An expression can be at most 100 levels deep.');
    expect(await message('LIMIT 1;'.repeat(500))).toBe('A script can have at most 500 statements.');
    expect(await message(' '.repeat(1_000_000))).toBe('A script can have at most 1,000,000 characters.');
    expect(await message(`FILTER true${' BETWEEN true AND true'.repeat(60)};`)).toBe(
      'This script is too complex to check.',
    );
  });

  test('outside a project a script must start with USE', async () => {
    expect((await app.problems('SELECT 1;'))[0][1]).toBe('There are no rows to work on yet.');
  });
});

describe('findings', () => {
  test('failed conversions are counted with examples; blanks and untaken branches are not', async () => {
    expect(await app.findings('USE orders; SELECT to_int(note) AS n;')).toEqual([
      'to_int gave null for 2 values that it could not convert, such as "late" and "n/a".',
    ]);
    expect(
      await app.findings("USE orders; SELECT CASE WHEN matches('\\d+', note) THEN to_int(note) END AS n;"),
    ).toEqual([]);
  });

  test('a value that a later attempt in coalesce reads has not failed', async () => {
    await app.import('d', 'text,n\n2025-01-02,1\n3 Feb 25,2\nsoon,3\n');
    expect(await app.findings("USE d; SELECT coalesce(to_date(text), to_date(text, 'd MMM yy')) AS day;")).toEqual([
      'to_date gave null for 1 value that it could not convert, such as "soon".',
    ]);
  });
});

test('the editor is told the columns that the statement at the cursor can read', async () => {
  const script = 'USE orders; SELECT id AS a; FILTER ';
  const visibleAt = async (cursor) => {
    const { columns } = await app.call('script.check', { source: { kind: 'script', script }, cursor });
    return pick(
      columns.filter(({ hidden }) => !hidden),
      'name',
    );
  };
  expect(await visibleAt(20)).toEqual(['id', 'customer', 'amount', 'day', 'note']);
  expect(await visibleAt(script.length)).toEqual(['a']);
});
