import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, goTo, link, seed, toast, writeFiles } from './pages.ts';

const SPEND = `text,label
printer paper,Paper
copy paper,Paper
paper reams,Paper
flight to Oslo,Flights
return flight,Flights
late flight,Flights
stapler,
glossy paper,
night flight,
`;

test('a taxonomy is loaded, the least sure rows are reviewed by keyboard, and the next run obeys', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'spend.csv': SPEND });
  await app.cli('project create spend --kind categorization --input spend.csv --label-attribute label'.split(' '));
  await goTo(page, 'Projects');
  await link(page, 'spend').click();
  await link(page, 'Categories').click();
  const files = await writeFiles(app, { 'taxonomy.csv': 'Office,Paper\nOffice,Tools\nTravel,Flights\n' });
  await app.chooseFiles(() => button(page, 'Load a taxonomy').click(), files);
  await button(page, 'Load 5 categories').click();
  await link(page, 'Review').click();
  await button(page, 'Learn and categorize').click();

  const row = page.getByRole('region', { name: 'Row to review' });
  await expect(row).toContainText('stapler');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(page.getByText('2 rows without a label')).toBeVisible();
  await page.keyboard.press('u');
  await expect(row).toContainText('stapler');
  // Undoing a label takes away the category that it made.
  const taxonomy = async () => (await app.cli(['taxonomy', 'show', 'spend'])).stdout;
  await page.keyboard.press('c');
  await page.getByRole('combobox', { name: /Find a category/ }).fill('Zinc > Clips');
  await page.keyboard.press('Enter');
  await expect.poll(taxonomy).toContain('Clips');
  await page.keyboard.press('u');
  await expect.poll(taxonomy).not.toContain('Zinc');
  await page.keyboard.press('c');
  await page.getByRole('combobox', { name: /Find a category/ }).fill('tools');
  await page.keyboard.press('Enter');
  await expect(row).toBeFocused();
  await page.keyboard.press('s');
  await page.keyboard.press('1');
  await expect(row).toContainText('2 of 3 rows labelled');
  await button(page, 'Learn and categorize').click();
  await expect(page.getByRole('list', { name: 'Rows in this batch' }).getByRole('listitem')).toHaveCount(1);
  await expect(toast(page, 'spend_categories').last()).toBeVisible();

  await link(page, 'Categories').click();
  await expect(page.getByRole('row', { name: /Tools/ }).getByRole('cell')).toHaveText([
    'Tools',
    '1',
    '1',
    '0',
    '0%',
    '',
  ]);
  await expect(page.getByText('Cross-validated accuracy, on 8 labels')).toBeVisible();
  await expectAccessible(page);

  const labels = await writeFiles(app, { 'labels.csv': 'text,hand_label\ncopy paper,Tools\nglue,Tools\n' });
  await button(page, 'Project options').click();
  await app.chooseFiles(() => page.getByRole('menuitem', { name: 'Import labels' }).click(), labels);
  await expect(page.getByRole('dialog')).toContainText(/1 new label, 1 left out.*on line 3/);
  await page.getByRole('dialog').getByRole('button', { name: 'Import' }).click();
  await expect(page.getByRole('row', { name: /Tools/ }).getByRole('cell').nth(2)).toHaveText('2');
});
