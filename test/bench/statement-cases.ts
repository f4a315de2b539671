/**
 * One case for each kind of statement. `script` follows `USE big;`. `baseline` is hand-written DuckDB that gives the
 * same rows, columns and order from the views `big` and `cities`, which each have one more column: `pos`, the row's
 * place in its file. `ownRows` marks a case whose rows are drawn differently, so that only their number compares.
 */
export type StatementCase = Readonly<{ name: string; script: string; baseline: string; ownRows?: true }>;

const ALL = 'big.* EXCLUDE (pos)';
/** What trim removes. */
const BLANKS = "' \t\n\v\f\r\u00a0\u2007\u2009\u202f\u3000\ufeff'";
/** Text in the language's order. */
const collated = (text: string) => `${text} COLLATE en, ${text}`;
const sortedTexts = (text: string) =>
  `coalesce(list_sort(list_transform(list_distinct(list(${text})), lambda x: x COLLATE en)), [])`;
const NORTH = "(SELECT * FROM cities WHERE region < 'M')";
const NAME_NORTH = "north: { USE cities; FILTER region < 'M'; } USE big;";
const recodings = Array.from({ length: 3000 }, (_, index) => [`'${10000 + index}'`, `'zone ${index % 97}'`]);

function joinCase(name: string, keyword: string, order: string): StatementCase {
  return {
    name,
    script: `${NAME_NORTH} ${keyword} JOIN WITH north AS c ON city == c.city; DROP c.city;`,
    baseline: `SELECT ${ALL}, region FROM big ${keyword} JOIN ${NORTH} c ON big.city = c.city ORDER BY ${order}`,
  };
}

function filteringJoinCase(keyword: string): StatementCase {
  return {
    name: `${keyword.toLowerCase()} join`,
    script: `${NAME_NORTH} ${keyword} JOIN WITH north AS c ON city == c.city;`,
    baseline: `SELECT ${ALL} FROM big ${keyword} JOIN ${NORTH} c ON big.city = c.city ORDER BY pos`,
  };
}

export const statementCases: readonly StatementCase[] = [
  {
    name: 'select',
    script: 'SELECT *, upper(name) AS name, quantity * 2 AS twice;',
    baseline: `SELECT ${ALL} REPLACE (upper(name) AS name), quantity::BIGINT * 2 AS twice FROM big`,
  },
  {
    name: 'filter',
    script: 'FILTER active AND quantity > 10;',
    baseline: `SELECT ${ALL} FROM big WHERE active AND quantity > 10`,
  },
  {
    name: 'drop and rename',
    script: 'DROP note, score; RENAME day TO sold;',
    baseline: 'SELECT * EXCLUDE (pos, note, score) RENAME (day AS sold) FROM big',
  },
  joinCase('inner join', 'INNER', 'big.pos'),
  joinCase('left join', 'LEFT', 'big.pos'),
  joinCase('right join', 'RIGHT', 'big.pos, c.pos'),
  joinCase('full join', 'FULL', 'big.pos, c.pos'),
  filteringJoinCase('SEMI'),
  filteringJoinCase('ANTI'),
  {
    name: 'cross join',
    script: "two: ROWS ('a' AS side), ('b' AS side); USE big; SELECT id, amount; CROSS JOIN WITH two;",
    baseline: "SELECT id, amount, side FROM big, (VALUES ('a'), ('b')) t(side) ORDER BY pos, side",
  },
  {
    name: 'lookup',
    script: 'LOOKUP WITH cities AS c ON city == c.city; DROP c.city;',
    baseline: `SELECT ${ALL}, region FROM big LEFT JOIN cities c ON big.city = c.city ORDER BY big.pos`,
  },
  {
    name: 'union all',
    script: 'UNION ALL WITH big;',
    baseline: `SELECT ${ALL} FROM big UNION ALL SELECT ${ALL} FROM big`,
  },
  {
    name: 'group',
    script: 'GROUP count() AS n, sum(amount) AS total BY city;',
    baseline: `SELECT city, count(*) AS n, sum(amount) AS total FROM big GROUP BY city ORDER BY ${collated('city')}`,
  },
  {
    name: 'merge',
    script: 'SELECT postal_code, city, quantity; MERGE BY postal_code;',
    baseline: `SELECT postal_code, ${sortedTexts('city')} AS city, ${sortedTexts('quantity::VARCHAR')} AS quantity
      FROM big GROUP BY postal_code ORDER BY ${collated('postal_code')}`,
  },
  {
    name: 'pivot',
    script:
      'SELECT city, active, quantity; PIVOT active WHEN true SELECT quantity AS yes ELSE SELECT quantity AS no MERGE BY city;',
    baseline: `SELECT city, ${sortedTexts('CASE WHEN active THEN quantity::VARCHAR END')} AS yes,
      ${sortedTexts('CASE WHEN active IS NOT TRUE THEN quantity::VARCHAR END')} AS no FROM big GROUP BY city ORDER BY ${collated('city')}`,
  },
  {
    name: 'unpivot',
    script: "SELECT id, name, city; UNPIVOT ('name' AS field, name AS text) ('city' AS field, city AS text);",
    baseline: "SELECT id, unnest(['name', 'city']) AS field, unnest([name, city]) AS text FROM big",
  },
  {
    name: 'pivot … for',
    script: 'PIVOT sum(amount) FOR year(day) BY postal_code;',
    baseline: `PIVOT (SELECT postal_code, year(day) AS year, amount FROM big) ON year USING sum(amount) ORDER BY ${collated('postal_code')}`,
  },
  {
    name: 'unpivot … into',
    script: 'SELECT id, name, city; UNPIVOT * EXCEPT (id) INTO field, text;',
    baseline: 'FROM (SELECT id, name, city FROM big) UNPIVOT INCLUDE NULLS (text FOR field IN (name, city))',
  },
  {
    name: 'distinct',
    script: 'SELECT city, day, active; DISTINCT;',
    baseline: 'SELECT city, day, active FROM big GROUP BY ALL ORDER BY min(pos)',
  },
  {
    name: 'distinct by',
    script: 'DISTINCT BY postal_code;',
    baseline: `SELECT ${ALL} FROM big WHERE pos IN (SELECT min(pos) FROM big GROUP BY postal_code) ORDER BY pos`,
  },
  {
    name: 'flatten',
    script: "SELECT id, record('city', city, 'code', postal_code) AS address; FLATTEN address;",
    baseline: "SELECT id, unnest({'city': city, 'code': postal_code}) FROM big",
  },
  {
    name: 'moving window of rows',
    script: 'SELECT id, city, day, amount; WINDOW avg(amount) AS mean BY city ORDER BY day ROWS 6 PRECEDING;',
    baseline:
      'SELECT id, city, day, amount, avg(amount) OVER (PARTITION BY city ORDER BY day, pos ROWS 6 PRECEDING) AS mean FROM big ORDER BY pos',
  },
  {
    name: 'moving window of days',
    script: 'SELECT id, city, day, amount; WINDOW sum(amount) AS week BY city ORDER BY day RANGE 6 DAYS PRECEDING;',
    baseline:
      'SELECT id, city, day, amount, sum(amount) OVER (PARTITION BY city ORDER BY day RANGE INTERVAL 6 DAYS PRECEDING) AS week FROM big ORDER BY pos',
  },
  {
    name: 'explode a range',
    script: 'EXPLODE range(1, quantity % 4) AS copy; SELECT id, copy;',
    baseline: 'SELECT id, unnest(generate_series(1, quantity % 4)) AS copy FROM big',
  },
  {
    name: 'round money',
    script: 'SELECT *, round(amount * 1.15, 2) AS gross, round(amount / 1.15, 2) AS net;',
    baseline: `SELECT ${ALL}, round(amount * 1.15, 2) AS gross, round((amount * 10000)::DOUBLE / 115)::BIGINT * 0.01 AS net FROM big`,
  },
  {
    name: 'order by text',
    script: 'SELECT id, name; ORDER BY name;',
    baseline: `SELECT id, name FROM big ORDER BY ${collated('name')}, pos`,
  },
  {
    name: 'explode',
    script: "SELECT id, note; EXPLODE split(note, ' ') AS note;",
    baseline: "SELECT id, unnest(string_split(note, ' ')) AS note FROM big",
  },
  {
    name: 'window',
    script: 'WINDOW rank() AS place, sum(amount) AS running BY city ORDER BY day;',
    baseline: `SELECT ${ALL}, (rank() OVER w)::INTEGER AS place, sum(amount) OVER w AS running FROM big WINDOW w AS (PARTITION BY city ORDER BY day) ORDER BY pos`,
  },
  { name: 'order by', script: 'ORDER BY amount DESC;', baseline: `SELECT ${ALL} FROM big ORDER BY amount DESC, pos` },
  {
    name: 'order by and limit',
    script: 'ORDER BY amount DESC; LIMIT 1000;',
    baseline: `SELECT ${ALL} FROM big ORDER BY amount DESC, pos LIMIT 1000`,
  },
  {
    name: 'sample',
    script: 'SAMPLE 10 PERCENT;',
    baseline: `SELECT ${ALL} FROM big WHERE hash(pos) % 10 = 0`,
    ownRows: true,
  },
  {
    name: 'apply',
    script: 'APPLY trim TO name, note;',
    baseline: `SELECT ${ALL} REPLACE (trim(name, ${BLANKS}) AS name, trim(note, ${BLANKS}) AS note) FROM big`,
  },
  {
    name: 'split',
    script: "SPLIT note ON ' ' INTO head, tail;",
    baseline: `SELECT ${ALL}, split_part(note, ' ', 1) AS head, substring(note, nullif(instr(note, ' '), 0) + 1) AS tail FROM big`,
  },
  {
    name: 'replace',
    script: "REPLACE ' ' WITH '_' IN note;",
    baseline: `SELECT ${ALL} REPLACE (replace(note, ' ', '_') AS note) FROM big`,
  },
  {
    name: 'fill with',
    script: 'FILL score WITH amount;',
    baseline: `SELECT ${ALL} REPLACE (coalesce(score, amount) AS score) FROM big`,
  },
  {
    name: 'fill down',
    script: 'FILL score DOWN;',
    baseline: `SELECT ${ALL} REPLACE (last_value(score IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) AS score) FROM big`,
  },
  {
    name: 'recode 3,000 values',
    script: `RECODE postal_code (${recodings.map((pair) => pair.join(' TO ')).join(', ')});`,
    baseline: `SELECT ${ALL} REPLACE (coalesce(zone, postal_code::VARCHAR) AS postal_code) FROM big
      LEFT JOIN (VALUES ${recodings.map((pair) => `(${pair.join(', ')})`).join(', ')}) t(code, zone) ON postal_code::VARCHAR = code ORDER BY pos`,
  },
];
