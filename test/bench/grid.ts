import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { openApp } from '#main/app.ts';
import type { View } from '#shared/view.ts';
import { inBrowser, listShown, openRows } from './browser.ts';
import { bigFile, type Setting } from './data.ts';
import { colophon, median, middle, slowest, timed } from './measure.ts';
import { firstTime } from './pictures.ts';
import { fact, heading, row } from './report.ts';

const source = { kind: 'dataset', dataset: 'big' } as const;
const JUMPS = 15;

async function inProcess(workspace: string, rows: number, runs: number) {
  const app = openApp(workspace);
  const firstRows = (view: View) => timed(() => app.call('rows.read', { view, limit: 128 }));
  await firstRows({ source });
  for (const column of ['name', 'amount'])
    row(
      `First rows of a sort by ${column}`,
      await median(runs, () => firstRows({ source, sort: [{ column, descending: true }] })),
    );
  for (const column of ['name', 'amount']) {
    const page = { view: { source, sort: [{ column, descending: true }] }, offset: Math.floor(rows * 0.6), limit: 128 };
    const measure = () => firstTime(workspace, (fresh) => fresh.call('rows.read', page));
    row(`First deep page of a sort by ${column}`, await median(runs, measure));
  }
  for (const column of ['city', 'amount', 'id', 'name'])
    row(
      `Profile of ${column}`,
      await median(runs, () =>
        firstTime(workspace, (fresh) => fresh.call('rows.profile', { view: { source }, column })),
      ),
    );
  await app.close();
}

/** Seconds from moving the scroll bar until every cell in sight is painted. */
function jumpTo(page: Page, share: number) {
  return page.getByRole('grid', { name: 'Rows' }).evaluate(async (grid, to) => {
    const start = performance.now();
    const first = () => grid.querySelector('[role=rowheader]')?.textContent;
    const before = first();
    grid.scrollTop = to * (grid.scrollHeight - grid.clientHeight);
    while (first() === before || grid.querySelector('[data-value=loading]')) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    return { seconds: (performance.now() - start) / 1000 };
  }, share);
}

async function jumps(page: Page, what: string) {
  await page.locator('[role=grid][aria-label=Rows]:not([aria-rowcount="-1"]):not([data-stale=true])').waitFor();
  const wait = await jumpTo(page, 0.99);
  if (what !== 'plain') row(`The first deep page, ${what}`, wait);
  const timings = [];
  for (let jump = 1; jump <= JUMPS; jump += 1) timings.push(await jumpTo(page, ((jump * 7) % 17) / 17));
  row(`Jump to a page, ${what}, median of ${JUMPS}`, middle(timings));
  row(`Jump to a page, ${what}, slowest`, slowest(timings));
}

async function scroll(page: Page) {
  const frames = await page.getByRole('grid', { name: 'Rows' }).evaluate(async (grid) => {
    const times: number[] = [];
    while (times.length <= 300) {
      const wheel = new WheelEvent('wheel', { deltaY: 60, cancelable: true });
      if (grid.dispatchEvent(wheel)) grid.scrollTop += wheel.deltaY;
      times.push(await new Promise(requestAnimationFrame));
    }
    return times;
  });
  const perSecond = (1000 * (frames.length - 1)) / (frames[frames.length - 1] - frames[0]);
  fact('Scrolling 60 pixels a frame', `${perSecond.toFixed(0)} frames a second`);
}

export async function largeGrid({ rows, runs, folder }: Setting) {
  heading(`A grid of ${rows.toLocaleString('en-US')} rows`);
  const workspace = join(folder, 'workspace');
  await colophon(workspace, 'import', await bigFile(rows, 'csv'), '--name', 'big');
  await inProcess(workspace, rows, runs);
  const work = async (page: Page) => {
    row('Open it, in Chromium', await openRows(page, 'big', runs));
    await jumps(page, 'plain');
    await scroll(page);
    const header = page.getByRole('columnheader', { name: /^amount/ });
    await header.click();
    await page.waitForFunction(() => document.querySelector('[role=rowheader]')?.textContent === '1');
    await jumps(page, 'sorted');
    // The sort is remembered, so it is taken off: once to descend, and once more to clear.
    await header.click();
    await header.click();
    await page.getByLabel('Search rows').fill('by sea');
    await page.waitForFunction((all) => {
      const count = Number(document.querySelector('[role=grid][aria-label=Rows]')?.ariaRowCount);
      return count > 1 && count < all;
    }, rows);
    await jumps(page, 'searched');
  };
  fact('Peak memory of the main process', `${Math.round((await inBrowser(workspace, work, listShown)).megabytes)} MB`);
}
