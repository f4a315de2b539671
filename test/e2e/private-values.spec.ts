import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { buildQuery, saveQuery } from './flow-pages.ts';
import { button, columnAction, editor, goTo, link, seed, toast } from './pages.ts';
import { steps } from './step-pages.ts';

const PATIENTS =
  'city,email,illness\nOslo,marker@x.org,markerflu\nBern,MARKER@x.org,markergout\nOslo,marker@x.org,none\n';

test('values that the app wrote into scripts are on no screen of a P2 user, and those scripts are read-only', async ({
  app,
}) => {
  const { page } = app;
  await seed(app, { 't.csv': PATIENTS });
  const [levels, script] = [join(app.folder, 'levels.csv'), join(app.folder, 'script.txt')];
  const tags = [',privacy,P1', 'email,privacy,P3', 'illness,privacy,P4'].map((tag) => `t.csv,${tag}\n`);
  await writeFile(levels, `dataset,attribute,key,value\n${tags.join('')}`);
  await app.cli(['property', 'import', levels]);
  await writeFile(script, "FILTER city != 'Rome';\n");
  const source = `USE "t.csv"; FILTER illness == 'markerflu';`;
  await Promise.all(
    [
      ['user', 'add', 'ana', '--role', 'analyst', '--clearance', 'P2'],
      ['user', 'add', 'cur', '--role', 'curator', '--clearance', 'P2'],
      ['project', 'create', 'Clean', '--input', 't.csv'],
      ['pipeline', 'save', 'Flow', '--source', source, '--dataset', 'flu', '--mode', 'replace'],
      [
        'uploader',
        'save',
        'Up',
        '--dataset',
        't.csv',
        '--mode',
        'append',
        '--formula',
        "email=nullif(email, 'marker')",
      ],
    ].map((command) => app.cli(command)),
  );
  await app.cli(['project', 'script', 'Clean', script]);

  const openProject = async () => {
    await goTo(page, 'Projects');
    await link(page, 'Clean').click();
    await link(page, 'Transformations').click();
  };
  await openProject();
  await columnAction(page, 'email', 'Clean up values…');
  await page.getByRole('checkbox', { name: 'Merge marker@x.org' }).check();
  await button(page.getByRole('dialog'), 'Add step').click();
  await button(page, 'Run').click();
  await expect(toast(page, /Wrote 3 rows/)).toBeVisible();
  await expect(editor(page)).toContainText('MARKER@x.org');
  // A draft, and the Builder's own unsaved query, stay behind in this window.
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.insertText("FILTER illness != 'markerdraft';");
  await expect(page.getByText('Draft kept')).toBeVisible();
  await buildQuery(page, { dataset: 't.csv', filters: [['illness', 'is', 'markerflu']] });
  await saveQuery(page, 'Flu');

  const notice = page.getByRole('region', { name: 'Withheld values' });
  const expectNoMarker = async () => expect(await page.content()).not.toMatch(/marker(@|flu|gout|draft|')/i);
  const expectReadOnly = async () => {
    await expect(notice).toBeVisible();
    await expect(page.locator('.cm-content').first()).toContainText('‹withheld›');
    await expect(page.locator('.cm-content:not([aria-readonly=true])')).toHaveCount(0);
    await expectNoMarker();
  };
  for (const user of ['ana', 'cur']) {
    await goTo(page, 'Settings');
    await link(page, 'Users').click();
    await button(page, `View as ${user}`).click();
    const viewing = page.getByRole('region', { name: 'Viewing as another user' });
    await expect(viewing).toContainText(user);

    await openProject();
    await expectReadOnly();
    await expect(steps(page)).toContainText(['Rome', '‹withheld›']);
    await steps(page).first().getByRole('button').press('Delete');
    await expect(steps(page)).toHaveCount(2);
    await expect(button(page, 'Add step')).toBeHidden();
    await expect(button(page, 'Run')).toBeDisabled();
    await link(page, 'Schema mapping').click();
    for (const name of [/^Map city of/, 'Options for city'])
      await expect(page.getByRole('button', { name }).first()).toBeDisabled();
    await expect(page.getByLabel('Rename city')).not.toBeEditable();
    await expect(page.getByLabel('New unified attribute')).toBeHidden();

    await goTo(page, 'Queries');
    await link(page, 'Query Builder').click();
    await expect(page.getByRole('group', { name: 'Equivalent script' })).toBeVisible();
    await expectNoMarker();
    await link(page, 'Saved queries').click();
    await expect(button(page, 'Rename Flu')).toBeDisabled();
    await expectNoMarker();
    await link(page, 'Flu').click();
    await expect(page.getByText('These rows depend on what is withheld.')).toBeVisible();
    await expectReadOnly();
    await expect(page.getByRole('list', { name: 'Problems' })).toBeHidden();
    if (user === 'cur') await expectAccessible(page);

    await goTo(page, 'Sources');
    await link(page, 'Up').click();
    await expectReadOnly();
    await goTo(page, 'Sources');
    await link(page, 'Pipelines').click();
    await link(page, 'Flow').click();
    await expectReadOnly();
    await viewing.getByRole('button').click();
    await expect(page.locator('.cm-content').first()).toContainText('markerflu');
    await expect(notice).toBeHidden();
  }
});
