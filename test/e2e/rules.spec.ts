import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, columnAction, expectColumn, goTo, link, writeFiles } from './pages.ts';

const YAML = 'component:\n  read:\n    connection: share\n    local_file: {}\n  tests: { columns: { id: [unique] } }\n';

test('a suggested rule refuses a bad file, whose failing row can be opened', async ({ app }) => {
  const { page } = app;
  const share = join(app.folder, 'share');
  mkdirSync(share);
  writeFileSync(join(share, 'may.csv'), 'id,shop,amount\n1,Oslo,10.50\n2,Rome,20.00\n3,Oslo,0.00\n');
  const [yaml] = await writeFiles(app, { 'sales.yaml': YAML });
  await app.cli(['connection', 'add', 'share', '--root', share]);
  await app.cli(['read', yaml, '--name', 'sales']);
  await goTo(page, 'Datasets');
  await link(page, 'sales').click();

  await columnAction(page, 'amount', 'Add rule…');
  const form = page.getByRole('dialog', { name: 'Add a rule for amount' });
  await button(form, 'is not negative').click();
  await expect(form.getByLabel(/^Condition/)).toHaveValue('amount >= 0');
  await expectAccessible(page);
  await button(form, 'Add').click();
  const rule = page.getByRole('listitem', { name: 'amount is not negative' });
  await expect(rule).toContainText('3 passing, 0 failing');

  writeFileSync(join(share, 'june.csv'), 'id,shop,amount\n4,Oslo,7.25\n5,Bern,-3.00\n');
  await expect(app.cli(['read', yaml, '--name', 'sales'])).rejects.toThrow();
  await expect(rule).toContainText('It refused the last refresh');
  await expect(rule).toContainText('4 passing, 1 failing');
  await expectAccessible(page);
  await button(rule, 'Show failing rows').click();
  const failing = page.getByRole('dialog', { name: /^Rows that fail/ }).getByRole('grid');
  await expectColumn(failing, 'shop').toEqual(['Bern']);
  await expectColumn(failing, '_source_row').toEqual(['2']);
  await expect(page.getByText('From "june.csv"')).toBeVisible();
  await page.keyboard.press('Escape');

  await button(rule, 'Actions for amount is not negative').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(rule).toBeHidden();
  await button(page.getByRole('region', { name: /Notifications/ }), 'Undo').click();
  await expect(rule).toContainText('3 passing, 0 failing');
});
