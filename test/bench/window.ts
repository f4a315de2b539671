import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { inBrowser } from './browser.ts';
import { bigFile, type Setting } from './data.ts';
import { addProject } from './main-job.ts';
import { middle, slowest, timed } from './measure.ts';
import { fact, heading, row, type Timing } from './report.ts';

/** Resolves to the seconds from the next key press until the grid has painted a cell with this text. */
function paintOf(page: Page, text: string) {
  return page.evaluateHandle((wanted) => {
    let pressed = 0;
    addEventListener('keydown', (event) => (pressed = event.timeStamp), { capture: true, once: true });
    const painted = new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => {
        if (![...document.querySelectorAll('[role=gridcell]')].some((cell) => cell.textContent === wanted)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - pressed) / 1000)));
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    return { painted };
  }, text);
}

async function importInWindow(page: Page, file: string) {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: 'Import files' }).click(),
  ]);
  await chooser.setFiles(file);
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Dataset name').fill('big');
  await dialog.getByRole('button', { name: 'Import', exact: true }).click();
  // The page's frames, and the main process's answers to a request that needs only its event loop.
  const watch = await page.evaluateHandle(() => {
    const seen = { frames: [] as number[], answers: [] as number[], isDone: false };
    const frame = (before: number) =>
      requestAnimationFrame((now) => {
        seen.frames.push(now - before);
        if (!seen.isDone) frame(now);
      });
    const ask = async () => {
      const start = performance.now();
      await new Promise((resolve) =>
        Object.assign(new Image(), { onerror: resolve, onload: resolve, src: `/probe-${start}` }),
      );
      seen.answers.push(performance.now() - start);
      if (!seen.isDone) setTimeout(() => void ask(), 100);
    };
    frame(performance.now());
    void ask();
    return seen;
  });
  row('Import CSV', await timed(() => dialog.waitFor({ state: 'hidden', timeout: 0 })));
  const { frames, answers } = await watch.evaluate((seen) => Object.assign(seen, { isDone: true }));
  for (const [what, times] of Object.entries({
    'time between frames': frames,
    "the main process's time to answer": answers,
  })) {
    const sorted = times.toSorted((a, b) => a - b);
    fact(
      `During the import, ${what}`,
      `median ${sorted[sorted.length >> 1].toFixed(0)} ms, longest ${sorted.at(-1)?.toFixed(0)} ms`,
    );
  }
}

async function typeInEditor(page: Page) {
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Projects' }).click();
  await page.getByRole('main').getByRole('link', { name: 'p', exact: true }).click();
  await page.getByRole('main').getByRole('link', { name: 'Transformations' }).click();
  await page.getByRole('textbox', { name: 'Script' }).click();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.insertText("SELECT *, 'typed' AS typed;");
  await page.getByRole('gridcell', { name: 'typed', exact: true }).first().waitFor();
  for (const _ of "' AS typed;") await page.keyboard.press('ArrowLeft');
  const timings: Timing[] = [];
  for (let count = 1; count <= 21; count += 1) {
    // By now the headers' pictures are being computed, which the key press must cancel.
    await page.waitForTimeout(700);
    const watch = await paintOf(page, `typed${'x'.repeat(count)}`);
    await page.keyboard.press('x');
    timings.push({ seconds: await watch.evaluate(({ painted }) => painted) });
  }
  row('Key press to painted preview, median of 21', middle(timings));
  row('Key press to painted preview, slowest', slowest(timings));
}

export async function inWindow({ rows, folder }: Setting) {
  heading(`The window on ${rows.toLocaleString('en-US')} rows, in Chromium against serve`);
  const workspace = join(folder, 'workspace');
  const { megabytes } = await inBrowser(workspace, async (page) => {
    await importInWindow(page, await bigFile(rows, 'csv'));
    await addProject(workspace, folder);
    await typeInEditor(page);
  });
  fact('Peak memory of the main process', `${Math.round(megabytes)} MB`);
}
