// Published data-preparation exercises, done with forms alone: nothing is typed but names, constants and the formulas
// of calculated columns. The files are imported on the command line.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, test } from './fixtures.ts';
import { exportAs } from './pages.ts';
import { addStep, steps, transform, type Fields } from './step-pages.ts';

const corpus = process.env.COLOPHON_CORPUS;
test.skip(!corpus, 'COLOPHON_CORPUS names no folder of public data files.');
test.describe.configure({ timeout: 240_000 });
test.use({ actionTimeout: 20_000 });

type Summary = [fn: string, of: string | null, name: string];

function formsOn(page: Page) {
  const step = (label: string, fill: (form: Fields) => Promise<unknown>) => addStep(page, label, fill);
  async function each<Item>(
    form: Fields,
    noun: string,
    items: Item[],
    fill: (one: Fields, item: Item) => Promise<unknown>,
  ) {
    for (const [index, item] of items.entries())
      await fill(index === 0 ? form.item(`${noun} 1`) : await form.add(noun.toLowerCase()), item);
  }
  const summaries = (form: Fields, all: Summary[]) =>
    each(form, 'Summary', all, async (one, [fn, of, name]) => {
      await one.select('Function', fn);
      if (of) await one.choose('Of', of);
      await one.type('Name', name);
    });
  return {
    step,
    summaries,
    calculate: (formulas: Record<string, string>) =>
      step('Calculated column', (form) =>
        each(form, 'Column', Object.entries(formulas), async (one, [name, formula]) => {
          await one.type('New column', name);
          await one.type('Formula', formula);
        }),
      ),
    extract: (name: string, from: string, part: string, setting?: [string, string]) =>
      step('Extract', async ({ choose, select, type }) => {
        await choose('From', from);
        await select('Take', part);
        if (setting) await type(...setting);
        await type('New column', name);
      }),
    change: (form: string, label: string, choice: string, columns: string[], setting?: [string, string]) =>
      step(form, async ({ tick, select, type }) => {
        await tick('Columns', ...columns);
        await select(label, choice);
        if (setting) await type(...setting);
      }),
    filter: (column: string, test: string, value: string) =>
      step('Filter rows', async ({ choose, select, type }) => {
        await choose('Column', column);
        await select('Test', test);
        await type('Value', value);
      }),
    group: (keys: string[], ...all: Summary[]) =>
      step('Group and summarise', async (form) => {
        if (keys.length > 0) await form.tick('For each', ...keys);
        await summaries(form, all);
      }),
    overGroup: (keys: string[], ...all: Summary[]) =>
      step('Running and moving totals', async (form) => {
        await summaries(form, all);
        await form.select('Over', 'The whole group');
        if (keys.length > 0) await form.tick('For each', ...keys);
      }),
    rank: (by: string, key: string) =>
      step('Rank', async ({ choose, tick, type }) => {
        await choose('Sort by', by);
        await tick('For each', key);
        await type('New column', 'Rank');
      }),
    joinWith: (dataset: string, keep: string, ...pairs: [own: string, comparison: string, its: string][]) =>
      step('Join', async (form) => {
        await form.choose('Dataset', dataset);
        await form.select('Keep', keep);
        await each(form, 'Pair', pairs, async (one, [own, comparison, its]) => {
          await one.choose('Own column', own);
          await one.select('Comparison', comparison);
          await one.choose('Its column', its);
        });
      }),
    rename: (names: Record<string, string>) =>
      step('Rename columns', (form) =>
        each(form, 'Column', Object.entries(names), async (one, [from, to]) => {
          await one.choose('Column', from);
          await one.type('New name', to);
        }),
      ),
    drop: (...columns: string[]) => step('Remove columns', ({ tick }) => tick('Columns', ...columns)),
    nameRows: (name: string) => step('Name these rows', ({ type }) => type('Name', name)),
    startFrom: (table: string) => step('Start from a dataset', ({ choose }) => choose('Dataset', table)),
    append: (table: string) => step('Append rows', ({ choose }) => choose('Dataset', table)),
    recode: (column: string, pairs: Record<string, string>) =>
      step('Replace whole values', async (form) => {
        await form.choose('Column', column);
        await each(form, 'Value', Object.entries(pairs), async (one, [from, to]) => {
          await one.type('Old value', from);
          await one.type('New value', to);
          await page.keyboard.press('Tab');
        });
      }),
  };
}

type Forms = ReturnType<typeof formsOn>;
const [INNER, LEFT] = ['Only pairs (inner join)', 'All these rows (left join)'];
const round = (forms: Forms, columns: string[], places = '') =>
  forms.change('Change values', 'Change', 'Round', columns, ['Decimal places', places]);
const STORES = ['Manchester', 'London', 'Leeds', 'York', 'Birmingham'].flatMap((sheet) => ['--sheet', sheet]);

type Exercise = {
  /** For each dataset, a word from its file's name, and the options of its import. The first is transformed. */
  inputs?: Record<string, string[]>;
  /** `expectAnswer` exports the rows as they are. */
  solve: (forms: Forms, expectAnswer: (file?: string) => Promise<void>) => Promise<void>;
};

const exercises: Record<string, Exercise> = {
  '2020-02': {
    inputs: { input: ['', '--date-order', 'mdy'] },
    async solve(forms, expectAnswer) {
      await forms.extract('digits', 'Time', 'Digits only');
      await forms.change('Change type', 'Type', 'Whole number', ['digits']);
      await forms.calculate({
        hours: 'floor(digits / 100)',
        hour_of_day:
          "CASE regex_extract('[ap]', lower(Time)) WHEN 'a' THEN hours % 12 WHEN 'p' THEN hours % 12 + 12 ELSE hours END",
        at: 'add_minutes(add_hours(Date, hour_of_day), digits % 100)',
      });
      await forms.extract('Date Time', 'at', 'Text by a date pattern', ['Date pattern', 'dd/MM/yyyy HH:mm:ss']);
      await forms.extract('Time', 'at', 'Text by a date pattern', ['Date pattern', 'HH:mm']);
      await forms.drop('digits', 'hours', 'hour_of_day', 'at');
      await expectAnswer();
    },
  },
  '2021-02': {
    async solve(forms, expectAnswer) {
      await forms.extract('Brand', 'Model', 'Letters only');
      await forms.calculate({
        worth: 'Quantity * "Value per Bike"',
        days: 'days_between("Order Date", "Shipping Date")',
      });
      await forms.nameRows('orders');
      const mean = 'Avg Bike Value Sold per Brand, Type';
      await forms.group(
        ['Brand', 'Bike Type'],
        ['Sum', 'Quantity', 'Quantity Sold'],
        ['Sum', 'worth', 'Order Value'],
        ['Average', 'Value per Bike', mean],
      );
      await round(forms, [mean], '1');
      await expectAnswer('answer-1.csv');
      await forms.startFrom('orders');
      await forms.group(
        ['Brand', 'Store'],
        ['Sum', 'worth', 'Total Order Value'],
        ['Sum', 'Quantity', 'Total Quantity Sold'],
        ['Average', 'days', 'Avg Days to Ship'],
      );
      await round(forms, ['Avg Days to Ship'], '1');
      await expectAnswer('answer-2.csv');
    },
  },
  '2021-04': {
    inputs: { sales: ['', ...STORES], targets: ['', '--sheet', 'Targets'] },
    async solve(forms, expectAnswer) {
      await forms.step('Unpivot', ({ tick }) => tick('Columns', 'Date'));
      await forms.extract('Quarter', 'Date', 'Quarter');
      await forms.group(['_source_sheet', 'Quarter'], ['Sum', 'value', 'Products Sold']);
      await forms.joinWith('targets', INNER, ['_source_sheet', 'is', 'Store'], ['Quarter', 'is', 'Quarter']);
      await forms.calculate({ 'Variance to Target': '"Products Sold" - Target' });
      await forms.rank('Variance to Target', 'Quarter');
      await forms.drop('_source_sheet', 'targets.Quarter');
      await expectAnswer();
    },
  },
  '2021-09': {
    inputs: { customers: ['Customer'], areas: ['Area'], products: ['Product'] },
    async solve(forms, expectAnswer) {
      await forms.step('Split into rows', async ({ choose, type }) => {
        await choose('Column', 'IDs');
        await type('Separator', ' ');
      });
      const patterns = { phone: '(\\d{6}),', ending: ',(\\d\\d)', initial: ',\\d\\d(.)', quantity: '(\\d+)-' };
      for (const [name, pattern] of Object.entries(patterns))
        await forms.extract(name, 'piece', 'Bracketed part of a pattern', ['Regular expression', pattern]);
      await forms.extract('product', 'piece', 'Text after a separator', ['Separator', '-']);
      await forms.joinWith('areas', INNER, ['ending', 'is the end of', 'Code'], ['initial', 'is the start of', 'Area']);
      for (const area of ['Clevedon', 'Fakenham', 'Stornoway']) await forms.filter('Area', 'is not', area);
      await forms.overGroup(['phone'], ['Number of rows', null, 'times']);
      await forms.filter('times', 'is', '1');
      await forms.joinWith('products', INNER, ['product', 'is', 'Product ID']);
      await forms.calculate({ worth: 'to_int(quantity) * Price' });
      await forms.group(['Area', 'Product Name'], ['Sum', 'worth', 'Revenue']);
      await round(forms, ['Revenue']);
      await forms.overGroup(['Area'], ['Percent of total', 'Revenue', '% of Total - Product']);
      await round(forms, ['% of Total - Product'], '2');
      await forms.rank('Revenue', 'Area');
      await expectAnswer();
    },
  },
  '2021-26': {
    async solve(forms, expectAnswer) {
      await forms.calculate({ Destination: "'All'" });
      await forms.append('input');
      await forms.step('Running and moving totals', async (form) => {
        await forms.summaries(form, [
          ['Average', 'Revenue', 'Rolling Week Avg'],
          ['Sum', 'Revenue', 'Rolling Week Total'],
        ]);
        await form.select('Over', 'The rows nearby (moving)');
        for (const side of ['Before', 'After']) await form.type(side, '3');
        await form.select('Unit', 'days');
        await form.choose('Sort by', 'Date');
        await form.tick('For each', 'Destination');
      });
      await forms.drop('Revenue');
      await forms.step('Remove duplicates', async () => undefined);
      await expectAnswer();
    },
  },
  '2021-32': {
    async solve(forms, expectAnswer) {
      await forms.calculate({
        Flight: "Departure || ' to ' || Destination",
        days: 'days_between(Date, "Date of Flight")',
      });
      await forms.step('Conditional column', async ({ choose, select, type }) => {
        await choose('Column', 'days');
        await select('Test', 'is under');
        await type('Value', '7');
        await type('Result', 'late');
        await type('Otherwise', 'early');
      });
      await forms.step('Pivot', async (form) => {
        await form.choose('A column for each value of', 'category');
        await form.tick('A row for each', 'Flight', 'Class');
        await forms.summaries(form, [
          ['Sum', 'Ticket Sales', 'total'],
          ['Average', 'Ticket Sales', 'mean'],
        ]);
      });
      await round(forms, ['early_mean', 'late_mean']);
      await forms.rename({
        early_total: 'Sales 7 days or more until the flight',
        early_mean: 'Avg. daily sales 7 days or more until the flight',
        late_total: 'Sales less than 7 days until the flight',
        late_mean: 'Avg. daily sales less than 7 days until the flight',
      });
      await expectAnswer();
    },
  },
  '2021-33': {
    inputs: { input: ['', '--all-sheets'] },
    async solve(forms, expectAnswer) {
      await forms.calculate({ 'Reporting Date': "to_date(_source_sheet, 'yyyyMMdd')" });
      await forms.overGroup(
        ['Orders'],
        ['Minimum', 'Reporting Date', 'earliest'],
        ['Maximum', 'Reporting Date', 'latest'],
      );
      await forms.overGroup([], ['Maximum', 'Reporting Date', 'final']);
      await forms.step('Conditional column', async ({ choose, useColumn, type }) => {
        await type('New column', 'Order Status');
        await choose('Column', 'Reporting Date');
        await useColumn('Value', 'earliest');
        await type('Result', 'New Order');
        await type('Otherwise', 'Unfulfilled Order');
      });
      await forms.nameRows('reports');
      await forms.step('Filter rows', async ({ choose, useColumn, add }) => {
        await choose('Column', 'Reporting Date');
        await useColumn('Value', 'latest');
        const next = await add('condition');
        await next.choose('Column', 'latest');
        await next.select('Test', 'is before');
        await next.useColumn('Value', 'final');
      });
      await forms.calculate({ 'Order Status': "'Fulfilled'", 'Reporting Date': 'add_days(latest, 7)' });
      await forms.append('reports');
      await forms.drop('earliest', 'latest', 'final');
      await expectAnswer();
    },
  },
  '2021-37': {
    async solve(forms, expectAnswer) {
      await forms.step('Generate rows', ({ choose }) => choose('To', 'Contract Length (months)'));
      await forms.calculate({ 'Payment Date': 'add_months("Start Date", number - 1)' });
      await forms.step('Running and moving totals', async (form) => {
        await forms.summaries(form, [['Sum', 'Monthly Cost', 'Cumulative Monthly Cost']]);
        await form.choose('Sort by', 'Payment Date');
        await form.tick('For each', 'Name');
      });
      await forms.drop('number', 'Start Date', 'Contract Length (months)');
      await expectAnswer();
    },
  },
  '2021-42': {
    async solve(forms, expectAnswer) {
      await forms.group([], ['Minimum', 'Date', 'start'], ['Maximum', 'Date', 'finish']);
      await forms.step('Generate rows', async ({ select, choose, type }) => {
        await select('Series', 'A row for each day');
        await choose('From', 'start');
        await choose('To', 'finish');
        await type('New column', 'day');
      });
      await forms.joinWith('input', LEFT, ['day', 'is', 'Date']);
      await forms.change('Fill empty values', 'Fill with', 'The nearest value above (fill down)', [
        'Total Raised to date',
      ]);
      await forms.extract('Date', 'day', 'Weekday');
      await forms.calculate({
        'Days into fund raising': 'days_between(start, day)',
        'Value raised per day': '"Total Raised to date" / "Days into fund raising"',
      });
      await forms.overGroup(['Date'], ['Average', 'Value raised per day', 'Avg raised per weekday']);
      await forms.drop('start', 'finish', 'day');
      await expectAnswer();
    },
  },
  '2021-52': {
    inputs: { complaints: [''], keywords: ['', '--sheet', 'Department Responsbile'] },
    async solve(forms, expectAnswer) {
      await forms.overGroup(['Name'], ['Number of rows', null, 'Complaints per Person']);
      await forms.joinWith('keywords', LEFT, ['Complaint', 'contains', 'Keyword']);
      await forms.change('Change values', 'Change', 'Lower case', ['Complaint', 'Keyword']);
      await forms.change('Change values', 'Change', 'Trim', ['Complaint']);
      await forms.change('Fill empty values', 'Fill with', 'A value', ['Keyword'], ['Value', 'other']);
      await forms.change('Fill empty values', 'Fill with', 'A value', ['Department'], ['Value', 'Unknown']);
      await forms.step('Sort rows', ({ choose }) => choose('Sort by', 'Keyword'));
      await forms.group(
        ['Name', 'Complaint', 'Complaints per Person', 'Department'],
        ['Joined text', 'Keyword', 'Complaint causes'],
      );
      await expectAnswer();
    },
  },
  '2022-46': {
    inputs: { reports: ['', '--all-sheets'], titles: ['', '--all-sheets', '--header-row', '0', '--last-row', '1'] },
    async solve(forms, expectAnswer) {
      await forms.step('Unpivot', ({ tick }) => tick('Columns', 'Store'));
      await forms.step('Split into columns', async ({ choose, type }) => {
        await choose('Column', 'attribute');
        await type('Separator', ' ');
      });
      await forms.joinWith('titles', INNER, ['_source_sheet', 'is', '_source_sheet']);
      await forms.calculate({ Region: '_source_sheet', Date: "to_date(part_1 || right(column_1, 4), 'MMMyyyy')" });
      await forms.step('Pivot', async (form) => {
        await form.choose('A column for each value of', 'part_2');
        await form.tick('A row for each', 'Region', 'Store', 'Date');
        await forms.summaries(form, [['Sum', 'value', '']]);
      });
      await expectAnswer();
    },
  },
  '2023-41': {
    inputs: { names: ['Name'], nationalities: ['Nationality'] },
    async solve(forms, expectAnswer) {
      await forms.joinWith('nationalities', INNER, ['Student ID', 'is', 'Student ID']);
      await forms.recode('Nationality', { Chyna: 'China', Egipt: 'Egypt', Frans: 'France', Meksiko: 'Mexico' });
      await forms.group(['Classroom', 'Nationality'], ['Number of rows', null, 'Name']);
      await forms.step('Top rows per group', async ({ choose, tick }) => {
        await choose('Sort by', 'Name');
        await tick('For each', 'Classroom');
      });
      await expectAnswer();
    },
  },
};

/** Rows in any order, with columns by name, numbers to six places, and dates and times in one spelling. */
function comparable(path: string) {
  const plain = (text: string) =>
    /^-?\d+(\.\d+)?$/.test(text)
      ? Number(text).toFixed(6)
      : text.replace(/^(\d\d)\/(\d\d)\/(\d{4})$/, '$3-$2-$1').replace(/^(\d:\d\d)$/, '0$1');
  const [names = [], ...rows] = readFileSync(path, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map((cell) => cell.replace(/^"|"$/g, '')));
  const cells = (row: string[]) => names.map((name, place) => `${name}: ${plain(row[place] ?? '')}`);
  return rows.map((row) => cells(row).sort().join(' | ')).sort();
}

for (const [name, { inputs = { input: [''] }, solve }] of Object.entries(exercises)) {
  test(`forms give the published answer to ${name}`, async ({ app }) => {
    const { page } = app;
    const folder = join(corpus ?? '', 'exercises', name);
    const files = readdirSync(folder).filter((file) => !/^(answer|TASK)/.test(file));
    for (const [dataset, [word = '', ...options]] of Object.entries(inputs))
      await app.cli([
        'import',
        join(folder, files.find((file) => file.includes(word)) ?? ''),
        '--name',
        dataset,
        ...options,
      ]);
    await transform(page, Object.keys(inputs)[0] ?? '');
    await solve(formsOn(page), async (file = 'answer.csv') => {
      const answer = comparable(join(folder, file));
      await expect(steps(page).last()).toContainText(`${answer.length} rows`);
      expect(comparable(await exportAs(app, 'CSV'))).toEqual(answer);
    });
  });
}
