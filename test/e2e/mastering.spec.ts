import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, goTo, grid, link, seed, toast } from './pages.ts';

const PEOPLE = `id,name,phone,city
1,Ada Lovelace,555-0101,London
2,Ada Lovelace,555-0101,London
3,Alan Turing,555-0202,Wilmslow
4,Alan Turnig,555-0202,Leeds
5,Grace Hopper,555-0303,Arlington
6,Edsger Dijkstra,555-0404,London
`;

test('pairs are answered by key, the answers win at the next run, and a cluster is locked and traced', async ({
  app,
}) => {
  const { page } = app;
  await seed(app, { 'people.csv': PEOPLE });
  await goTo(page, 'Projects');
  await button(page, 'New project').click();
  await page.getByLabel('Name').fill('people');
  await page.getByLabel('Kind').selectOption('Mastering');
  await page.getByLabel('people.csv').check();
  await page.getByLabel('id', { exact: true }).check();
  await button(page, 'Create project').click();
  await link(page, 'Review').click();
  await button(page, 'Find matches').click();

  const pair = page.getByRole('region', { name: 'Pair' });
  const ids = pair.getByRole('row', { name: /^id/ }).getByRole('cell');
  await expect(pair).toContainText('likely to match');
  await expect(ids.last()).toHaveText('Not compared');
  await expectAccessible(page);
  await expect(page.getByRole('region', { name: 'Accuracy' })).toContainText('Answer 10 more pairs');
  const first = await ids.allTextContents();
  await page.keyboard.press('n');
  await expect(ids).not.toHaveText(first);
  await page.keyboard.press('u');
  await expect(ids).toHaveText(first);
  // Against the model, so that only the answer can explain the outcome.
  const wereTogether = (await pair.textContent())?.includes('in one cluster');
  await page.keyboard.press(wereTogether ? 'n' : 'm');
  await page.keyboard.press('r');
  await expect(page.getByText('Learnt from 1 answer', { exact: true })).toBeVisible();
  const { stdout } = await app.cli([
    'query',
    `USE people_clusters; FILTER id IN (${first[0]}, ${first[1]}); GROUP count_distinct(cluster_id) AS n;`,
    '--format',
    'jsonl',
  ]);
  expect(JSON.parse(stdout)).toEqual({ n: wereTogether ? 2 : 1 });

  await link(page, 'Clusters').click();
  await page.getByLabel('Search clusters').fill('hopper');
  await expect(page.getByRole('table', { name: 'Golden record' })).toContainText('Grace Hopperpeople.csv record 5');
  await page.getByRole('grid', { name: 'Clusters' }).press('l');
  await expect(toast(page, /^Locked cluster/)).toBeVisible();
  await page.keyboard.press('d');
  await expect(page.getByRole('complementary', { name: 'Decisions' }).getByRole('listitem')).toHaveCount(2);
  await expectAccessible(page);

  // A tick that a search has hidden is listed before anything is merged.
  for (const name of ['dijkstra', 'wilmslow']) {
    await page.getByLabel('Search clusters').fill(name);
    await page
      .getByRole('row', { name: new RegExp(name === 'wilmslow' ? 'Turing' : 'Dijkstra') })
      .first()
      .getByLabel(/^Cluster \d/)
      .check();
  }
  await page.getByRole('grid', { name: 'Clusters' }).press('m');
  await expect(page.getByRole('list', { name: 'Clusters to merge' }).getByRole('listitem')).toHaveText([
    /Dijkstra/,
    /Turing/,
  ]);
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(toast(page, /^The next run merges/)).toBeVisible();

  await link(page, 'Output').click();
  await page.getByRole('button', { name: 'people_golden_records' }).click();
  await expect(grid(page, 'Rows').getByText('Ada Lovelace')).toHaveCount(1);

  await link(page, 'Settings').click();
  await page.getByLabel('Threshold').fill('0.8');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Threshold')).toHaveValue('80%');
  await page.getByLabel('Comparison of city').selectOption('Ignore');
  await expect(page.getByRole('button', { name: 'Out of date' })).toContainText('The settings changed.');
  await expectAccessible(page);
});
