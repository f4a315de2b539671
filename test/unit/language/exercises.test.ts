// Published data-preparation exercises, each solved by a script that follows its task.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const corpus = process.env.COLOPHON_CORPUS;
const STORES = ['Manchester', 'London', 'Leeds', 'York', 'Birmingham'];

const BIKES = `USE input;
  SELECT *, regex_replace('[^A-Za-z]', Model, '') AS Brand, Quantity * "Value per Bike" AS worth;`;

/** `inputs` gives each dataset a word from its file's name, and its options. By default the one file is `input`. */
const exercises = [
  {
    name: '2020-02',
    inputs: { input: ['', { dateOrder: 'mdy' }] },
    script: String.raw`USE input;
      SELECT Date, to_int(regex_replace('\D', Time, '')) AS digits, regex_extract('[ap]', lower(Time)) AS half;
      SELECT *, floor(digits / 100) AS hours;
      SELECT *, CASE half WHEN 'a' THEN hours % 12 WHEN 'p' THEN hours % 12 + 12 ELSE hours END AS hours;
      SELECT add_minutes(add_hours(Date, hours), digits % 100) AS at;
      SELECT format_date(at, 'dd/MM/yyyy HH:mm:ss') AS "Date Time", to_date(at) AS Date, format_date(at, 'HH:mm') AS Time;`,
  },
  {
    name: '2021-02',
    answer: 'answer-1.csv',
    script: `${BIKES}
      GROUP sum(Quantity) AS "Quantity Sold", sum(worth) AS "Order Value",
        round(avg("Value per Bike"), 1) AS "Avg Bike Value Sold per Brand, Type" BY Brand, "Bike Type";`,
  },
  {
    name: '2021-02',
    answer: 'answer-2.csv',
    script: `${BIKES}
      GROUP sum(worth) AS "Total Order Value", sum(Quantity) AS "Total Quantity Sold",
        round(avg(days_between("Order Date", "Shipping Date")), 1) AS "Avg Days to Ship" BY Brand, Store;`,
  },
  {
    name: '2021-04',
    inputs: { sales: ['', { sheets: STORES }], targets: ['', { sheet: 'Targets' }] },
    script: `USE sales;
      UNPIVOT * EXCEPT (Date) INTO product, sold;
      GROUP sum(sold) AS "Products Sold" BY _source_sheet AS Store, quarter(Date) AS Quarter;
      JOIN WITH targets AS t ON Store == t.Store AND Quarter == t.Quarter;
      SELECT Quarter, Store, "Products Sold", Target, "Products Sold" - Target AS "Variance to Target";
      WINDOW rank() AS Rank BY Quarter ORDER BY "Variance to Target" DESC;`,
  },
  {
    name: '2021-09',
    inputs: { customers: ['Customer'], areas: ['Area'], products: ['Product'] },
    script: String.raw`kept: { USE areas; FILTER Area NOT IN ('Clevedon', 'Fakenham', 'Stornoway'); }
      USE customers;
      EXPLODE split(IDs, ' ') AS code;
      SELECT regex_extract('(\d{6}),', code, 1) AS phone, regex_extract(',(\d\d)', code, 1) AS ending,
        regex_extract(',\d\d(.)', code, 1) AS initial, to_int(regex_extract('(\d+)-', code, 1)) AS quantity,
        regex_extract('-(.+)', code, 1) AS product;
      JOIN WITH kept AS a ON ending == right(a.Code, 2) AND initial == left(a.Area, 1);
      WINDOW count() AS times BY phone;
      FILTER times == 1;
      JOIN WITH products AS p ON product == p."Product ID";
      GROUP round(sum(quantity * Price)) AS Revenue BY Area, "Product Name";
      WINDOW round(Revenue / sum(Revenue) * 100, 2) AS "% of Total - Product" BY Area;
      WINDOW rank() AS Rank BY Area ORDER BY Revenue DESC;`,
  },
  {
    name: '2021-26',
    script: `all: { USE input; SELECT *, 'All' AS Destination; }
      USE input;
      UNION ALL WITH all;
      WINDOW avg(Revenue) AS "Rolling Week Avg", sum(Revenue) AS "Rolling Week Total"
        BY Destination ORDER BY Date RANGE BETWEEN 3 DAYS PRECEDING AND 3 DAYS FOLLOWING;
      DROP Revenue;
      DISTINCT;`,
  },
  {
    name: '2021-32',
    script: `USE input;
      SELECT *, Departure || ' to ' || Destination AS Flight,
        CASE WHEN days_between(Date, "Date of Flight") < 7 THEN 'late' ELSE 'early' END AS band;
      PIVOT round(sum("Ticket Sales")) AS total, round(avg("Ticket Sales")) AS mean FOR band BY Flight, Class;
      RENAME early_total TO "Sales 7 days or more until the flight",
        early_mean TO "Avg. daily sales 7 days or more until the flight",
        late_total TO "Sales less than 7 days until the flight",
        late_mean TO "Avg. daily sales less than 7 days until the flight";`,
  },
  {
    name: '2021-33',
    inputs: { input: ['', { sheets: 'all' }] },
    script: `USE input;
      SELECT *, to_date(_source_sheet, 'yyyyMMdd') AS day;
      WINDOW min(day) AS earliest, max(day) AS latest BY Orders;
      reports: WINDOW max(day) AS final;
      fulfilled: {
        FILTER day == latest AND day < final;
        SELECT 'Fulfilled' AS "Order Status", Orders, "Sale Date", add_days(day, 7) AS "Reporting Date";
      }
      USE reports;
      SELECT CASE WHEN day == earliest THEN 'New Order' ELSE 'Unfulfilled Order' END AS "Order Status",
        Orders, "Sale Date", day AS "Reporting Date";
      UNION ALL WITH fulfilled;`,
  },
  {
    name: '2021-37',
    script: `USE input;
      EXPLODE range(0, "Contract Length (months)" - 1) AS months;
      SELECT Name, add_months("Start Date", months) AS "Payment Date", "Monthly Cost";
      WINDOW sum("Monthly Cost") AS "Cumulative Monthly Cost" BY Name ORDER BY "Payment Date";`,
  },
  {
    name: '2021-42',
    script: `USE input;
      GROUP min(Date) AS start, max(Date) AS finish;
      EXPLODE date_range(start, finish, 'day') AS day;
      LEFT JOIN WITH input AS noted ON day == noted.Date;
      FILL "Total Raised to date" DOWN;
      SELECT format_date(day, 'EEEE') AS Date, "Total Raised to date", days_between(start, day) AS "Days into fund raising",
        "Total Raised to date" / "Days into fund raising" AS "Value raised per day";
      WINDOW avg("Value raised per day") AS "Avg raised per weekday" BY Date;`,
  },
  {
    name: '2021-52',
    inputs: { complaints: [''], keywords: ['', { sheet: 'Department Responsbile' }] },
    script: `USE complaints;
      SELECT Name, lower(trim(Complaint)) AS Complaint;
      WINDOW count() AS "Complaints per Person" BY Name;
      LEFT JOIN WITH keywords AS k ON contains(Complaint, lower(k.Keyword));
      FILL Keyword WITH 'other';
      FILL Department WITH 'Unknown';
      ORDER BY Keyword;
      GROUP join_text(lower(Keyword), ', ') AS "Complaint causes" BY Name, Complaint, "Complaints per Person", Department;`,
  },
  {
    name: '2022-46',
    inputs: { reports: ['', { sheets: 'all' }], titles: ['', { sheets: 'all', headerRow: 0, lastRow: 1 }] },
    script: `USE reports;
      UNPIVOT * EXCEPT (Store) INTO heading, amount;
      SPLIT heading ON ' ' INTO month, measure;
      JOIN WITH titles AS title ON _source_sheet == title._source_sheet;
      PIVOT sum(amount) FOR measure
        BY _source_sheet AS Region, Store, to_date(month || right(title.column_1, 4), 'MMMyyyy') AS Date;`,
  },
  {
    name: '2023-41',
    inputs: { names: ['Name'], nationalities: ['Nationality'] },
    script: `USE names;
      JOIN WITH nationalities AS n ON "Student ID" == n."Student ID";
      RECODE Nationality ('Chyna' TO 'China', 'Egipt' TO 'Egypt', 'Frans' TO 'France', 'Meksiko' TO 'Mexico');
      GROUP count() AS Name BY Classroom, Nationality;
      ORDER BY Name DESC;
      DISTINCT BY Classroom;`,
  },
];

/** Rows in any order, with columns by name, numbers to six places, and dates and times in one spelling. */
function comparable({ columns, rows }) {
  const plain = (text) =>
    /^-?\d+(\.\d+)?$/.test(text)
      ? Number(text).toFixed(6)
      : text?.replace(/^(\d\d)\/(\d\d)\/(\d{4})$/, '$3-$2-$1').replace(/^(\d:\d\d)$/, '0$1');
  const cells = (row) => columns.map(({ name }, place) => `${name}: ${plain(row[place])}`);
  return rows.map((row) => cells(row).sort().join(' | ')).sort();
}

describe.skipIf(!corpus)('the published answer', () => {
  test.each(exercises)('$name $answer', async ({ name, script, inputs = { input: [''] }, answer = 'answer.csv' }) => {
    const app = testApp();
    const folder = join(corpus, 'exercises', name);
    const read = (file, dataset, options) =>
      app.call('import.run', { files: [{ file: { path: join(folder, file) }, dataset, options }] });
    const files = readdirSync(folder).filter((file) => !/^(answer|TASK)/.test(file));
    for (const [dataset, [word, options]] of Object.entries(inputs))
      await read(
        files.find((file) => file.includes(word)),
        dataset,
        options,
      );

    const result = await app.page(script);
    await read(answer, 'answer', { types: pick(result.columns, 'name').map((column) => ({ column, type: 'string' })) });
    expect(comparable(result)).toEqual(comparable(await app.page('USE answer;')));
    expect(result.rows).toHaveLength(readFileSync(join(folder, answer), 'utf8').trim().split('\n').length - 1);
  });
});
