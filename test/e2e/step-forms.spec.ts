import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { part } from './flow-pages.ts';
import {
  addFilter,
  button,
  editor,
  expectColumn,
  expectScript,
  goTo,
  grid,
  header,
  link,
  seed,
  toast,
} from './pages.ts';
import { addStep, fieldsOf, openForm, steps, submit, transform } from './step-pages.ts';

const SALES = `id,city,item,amount,day
1,Oslo,AX-1,50,2025-01-01
2,,AX-2,4600,2025-01-02
3,Rome,BY-3,120,2025-01-02
4,Rome,BY-3,300,2025-02-05
`;

test('a dataset is transformed by keyboard, and kept as a project', async ({ app }) => {
  await seed(app, { 'sales.csv': SALES });
  const { page } = app;
  const { keyboard } = page;
  const preview = await transform(page, 'sales.csv');
  await expect(editor(page)).toBeHidden();

  await button(page, 'Add step').press('Enter');
  await keyboard.type('filter');
  await expectAccessible(page);
  await keyboard.press('Enter');
  const form = page.getByRole('form', { name: 'Filter rows' });
  await expect(form.getByRole('button', { name: /^Column:/ })).toBeFocused();
  await keyboard.press('Enter');
  await expect(page.getByPlaceholder('Find a column')).toBeFocused();
  await keyboard.type('amou');
  await expect(page.getByRole('option', { name: 'amount', selected: true })).toBeVisible();
  await keyboard.press('Enter');
  await expect(button(form, 'Column: amount')).toBeFocused();
  await keyboard.press('Tab');
  await keyboard.type('is over');
  await keyboard.press('Tab');
  await keyboard.type('100');
  await expectColumn(preview, 'id').toEqual(['2', '3', '4']);
  await expectAccessible(page);
  await keyboard.press('Enter');
  await expect(steps(page)).toHaveText(['Start from sales.csv4 rows', 'Keep rows where amount is over 1003 rows −1']);

  await keyboard.press('F2');
  await form.getByLabel('Value', { exact: true }).fill('4,500');
  await expectColumn(preview, 'id').toEqual(['2']);
  await keyboard.press('Escape');
  await expectColumn(preview, 'id').toEqual(['2', '3', '4']);
  await button(page, 'Undo').click();
  await form.getByLabel('Value', { exact: true }).press('ControlOrMeta+Enter');
  await expect(steps(page).last()).toContainText('is over 4500');

  await button(page, 'Keep as dataset').press('Enter');
  await expect(toast(page, 'Wrote 1 row to sales_transformed_unified_dataset')).toBeVisible();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('sales_transformed');
  await expectColumn(preview, 'id').toEqual(['2']);
  await expect(header(preview, 'tamr_id')).toBeHidden();
  await button(page, 'Show system attributes').click();
  await expectColumn(preview, 'origin_source_name').toEqual(['sales.csv']);
  await expectAccessible(page);
  await expectScript(page, 'FILTER amount > 4500;\n');
  await button(page, 'Script').click();
  await expect(editor(page)).toBeHidden();
});

test('columns are cleaned and made by forms', async ({ app }) => {
  await seed(app, { 'sales.csv': SALES });
  const { page } = app;
  const preview = await transform(page, 'sales.csv');
  await addStep(page, 'Fill empty values', async ({ tick, select }) => {
    await tick('Columns', 'city');
    await select('Fill with', 'The nearest value above (fill down)');
  });
  await addStep(page, 'Replace whole values', async ({ choose, type }) => {
    await choose('Column', 'city');
    await type('Old value', 'Rome');
    await type('New value', 'Roma');
  });
  await addStep(page, 'Change values', async ({ tick, select }) => {
    await tick('Columns', 'city');
    await select('Change', 'Upper case');
  });
  await expectColumn(preview, 'city').toEqual(['OSLO', 'OSLO', 'ROMA', 'ROMA']);
  await addStep(page, 'Replace text', async ({ tick, type }) => {
    await tick('Columns', 'item');
    await type('Find', '-');
    await type('Replace with', '/');
  });
  await addStep(page, 'Split into columns', async ({ choose, type }) => {
    await choose('Column', 'item');
    await type('Separator', '/');
  });
  await addStep(page, 'Change type', ({ tick }) => tick('Columns', 'part_2'));
  await addStep(page, 'Calculated column', async ({ type, scope }) => {
    await type('Formula', 'amont * part_2');
    await expect(scope.getByRole('alert')).toContainText('Did you mean "amount"?');
    await type('Formula', 'amount * part_2');
  });
  await expectColumn(preview, 'result').toEqual(['50', '9200', '360', '900']);
  await addStep(page, 'Conditional column', async ({ choose, select, type, add }) => {
    await choose('Column', 'result');
    await select('Test', 'is over');
    await type('Value', '1,000');
    await type('Result', 'large');
    const next = await add('rule');
    await next.type('Value', '100');
    await next.type('Result', 'medium');
    await type('Otherwise', 'small');
    await expectAccessible(page);
  });
  await addStep(page, 'Extract', async ({ choose, select }) => {
    await choose('From', 'day');
    await select('Take', 'Month name');
  });
  await addStep(page, 'Rename columns', async ({ choose, type }) => {
    await choose('Column', 'part');
    await type('New name', 'month');
  });
  await addStep(page, 'Remove columns', ({ tick }) => tick('Columns', 'item'));
  await addStep(page, 'Choose columns', async ({ check, scope }) => {
    await expect(scope.getByLabel('category')).toBeChecked();
    await scope.getByLabel('All Attributes').uncheck();
    for (const name of ['month', 'category', 'Source Record']) await check(name);
  });
  await expect(steps(page).last()).toContainText('Keep month, category and _source_row');
  await expectColumn(preview, 'month').toEqual(['January', 'January', 'January', 'February']);
  await expectColumn(preview, 'category').toEqual(['small', 'large', 'medium', 'medium']);
});

test('what is typed beside numbers is a number', async ({ app }) => {
  await seed(app, { 'sales.csv': 'amount,day\n5,2025-01-01\n,2025-03-01\n' });
  const { page } = app;
  const preview = await transform(page, 'sales.csv');
  await addStep(page, 'Fill empty values', async ({ tick, type }) => {
    await tick('Columns', 'amount');
    await type('Value', '-1,000');
  });
  await addStep(page, 'Conditional column', async ({ choose, select, type }) => {
    await choose('Column', 'day');
    await select('Test', 'is after');
    await type('Value', '2025-02-01');
    await type('Result', '2');
    await type('Otherwise', '1');
  });
  await addStep(page, 'Calculated column', ({ type }) => type('Formula', 'amount * category'));
  await expectColumn(preview, 'result').toEqual(['5', '-2000']);

  await button(page, 'Keep as dataset').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('sales_transformed');
  await expectColumn(preview, 'result').toHaveLength(2);
  await button(page, 'Chart').click();
  await button(page, 'Histogram').click();
  await page.reload();
  await button(page, 'Chart').click();
  await expect(button(page, 'Histogram')).toHaveAttribute('aria-pressed', 'true');
});

test('rows are chosen, summarised and reshaped by forms', async ({ app }) => {
  await seed(app, { 'sales.csv': SALES, 'nested.jsonl': '{"tags":"a|b","home":{"town":"Oslo"}}\n' });
  const { page } = app;
  const preview = await transform(page, 'sales.csv');
  await addStep(page, 'Running and moving totals', async ({ choose, select, type }) => {
    await choose('Of', 'amount');
    await choose('Sort by', 'id');
    await expectColumn(preview, 'sum_amount').toEqual(['50', '4650', '4770', '5070']);
    await select('Over', 'The rows nearby (moving)');
    await type('Before', '1');
    await expectColumn(preview, 'sum_amount').toEqual(['50', '4650', '4720', '420']);
    await expectAccessible(page);
  });
  await addStep(page, 'Rank', ({ choose }) => choose('Sort by', 'amount'));
  await expectColumn(preview, 'rank').toEqual(['4', '1', '3', '2']);
  await addStep(page, 'Value from another row', async ({ choose }) => {
    await choose('Value of', 'amount');
    await choose('Sort by', 'id');
  });
  await expectColumn(preview, 'neighbour').toEqual([null, '50', '4600', '120']);
  await addStep(page, 'Top rows per group', async ({ choose, tick }) => {
    await choose('Sort by', 'amount');
    await tick('For each', 'city');
  });
  await addStep(page, 'Sort rows', ({ choose }) => choose('Sort by', 'amount'));
  await addStep(page, 'Keep the first rows', ({ type }) => type('Number of rows', '2'));
  await expectColumn(preview, 'id').toEqual(['1', '4']);
  await addStep(page, 'Generate rows', ({ choose }) => choose('To', 'id'));
  await addStep(page, 'Group and summarise', async ({ tick, add }) => {
    await tick('For each', 'city');
    await (await add('summary')).choose('Of', 'number');
  });
  await addStep(page, 'Unpivot', ({ tick }) => tick('Columns', 'city'));
  await expectColumn(preview, 'value').toEqual(['1', '1', '4', '10']);
  await addStep(page, 'Pivot', async ({ choose, tick, select }) => {
    await choose('A column for each value of', 'city');
    await tick('A row for each', 'attribute');
    await select('Function', 'Sum');
    await choose('Of', 'value');
  });
  await expectColumn(preview, 'Rome').toEqual(['4', '10']);
  await addStep(page, 'Remove duplicates', ({ tick }) => tick('Compare', 'Oslo'));
  await addStep(page, 'Sample rows', ({ type }) => type('Size', '100'));
  await expectColumn(preview, 'Rome').toEqual(['4']);

  await addStep(page, 'Name these rows', ({ type }) => type('Name', 'totals'));
  await addStep(page, 'Start from a dataset', ({ choose }) => choose('Dataset', 'nested.jsonl'));
  await addStep(page, 'Calculated column', ({ type }) => type('Formula', "record('zip', 7)"));
  await addStep(page, 'Flatten records', ({ tick }) => tick('Columns', 'result'));
  await addStep(page, 'Split into rows', async ({ choose, type }) => {
    await choose('Column', 'tags');
    await type('Separator', '|');
  });
  await addStep(page, 'Append rows', ({ choose }) => choose('Dataset', 'totals'));
  await expectColumn(preview, 'piece').toEqual(['a', 'b', null]);
  await expectColumn(preview, 'zip').toEqual(['7', '7', null]);
});

test('a join and a match count their partners, and show the rows without', async ({ app }) => {
  const bank = 'city,paid,booked\nROME,120.01,2025-01-04\nRome,120,2025-03-01\nBern,9,2025-01-01\n';
  await seed(app, { 'sales.csv': SALES, 'bank.csv': bank });
  const { page } = app;
  const preview = await transform(page, 'sales.csv');
  const join = await openForm(page, 'Join');
  await join.choose('Dataset', 'bank.csv');
  await expect(part(page, 'These rows')).toContainText('2 of 4 found a partner');
  await expect(part(page, 'bank.csv')).toContainText('1 of 3 found a partner');
  await join.select('Comparison', 'is, ignoring case and spacing');
  await expect(join.scope).toContainText('so 2 rows become 4');
  await expectAccessible(page);
  await button(part(page, 'bank.csv'), '1 without').click();
  await expectColumn(page.getByRole('grid', { name: 'Rows without a partner' }), 'city').toEqual(['Bern']);
  await page.keyboard.press('Escape');
  await button(join.scope, 'Cancel').click();

  const match = await openForm(page, 'Match one to one');
  await match.choose('Dataset', 'bank.csv');
  await match.choose('Own column', 'amount');
  await match.choose('Its column', 'paid');
  await match.select('Comparison', 'is within an amount of');
  const dates = await match.add('pair');
  await dates.choose('Own column', 'day');
  await dates.choose('Its column', 'booked');
  await dates.select('Comparison', 'is within some days of');
  await expect(part(page, 'These rows')).toContainText('1 of 4 found a partner');
  await submit(match);
  await expectColumn(preview, 'booked').toEqual([null, null, '2025-01-04', null, '2025-03-01', '2025-01-01']);
});

test('a written step opens in its form, and the preview is what Run writes', async ({ app }) => {
  await seed(app, { 'sales.csv': SALES });
  await app.cli(['project', 'create', 'p', '--input', 'sales.csv']);
  const { page } = app;
  const preview = grid(page, 'Preview');
  await goTo(page, 'Projects');
  await link(page, 'p').click();
  await link(page, 'Transformations').click();
  await button(page, 'Input script').click();
  await page.getByLabel('Before the union, it runs on').selectOption({ index: 1 });
  await button(page, 'Add script').click();
  await expect(page.getByText('The rows of its inputs')).toBeVisible();
  await editor(page).fill('FILTER id > 1;');
  await button(page, 'Unified dataset').click();
  await expectColumn(preview, 'id').toEqual(['2', '3', '4']);

  await editor(page).fill('// small ones\nfilter amount /* net */ < 200; // agreed');
  await expect(steps(page)).toContainText(['amount is under 200']);
  await button(page, 'Edit step 1').click();
  const form = fieldsOf(page.getByRole('form', { name: 'Filter rows' }));
  await form.type('Value', '500');
  await submit(form);
  const edited = '// small ones\n/* net */\nFILTER amount < 500; // agreed';
  await expectScript(page, edited);

  await addFilter(page, 'id', 'is at least', '4');
  await expect(page.getByText('This filter changes only the preview, not what Run writes.')).toBeVisible();
  await button(page, 'Make it a step').click();
  await expectScript(page, `${edited}\nFILTER id >= 4;`);

  await link(page, 'Schema mapping').click();
  await page.getByLabel('Rename id').fill('number');
  await page.keyboard.press('Enter');
  await expect(toast(page, 'Renamed id to number')).toBeVisible();
  await link(page, 'Transformations').click();
  await expectColumn(preview, 'number').toEqual(['4']);
  await button(page, 'Run').click();
  await expect(toast(page, 'Wrote 1 row')).toBeVisible();

  await editor(page).fill('DROP nothing;');
  await expect(editor(page).locator('.cm-lintRange-error')).toBeVisible();
  await page.keyboard.press('F8');
  await expect(editor(page)).toBeFocused();
});
