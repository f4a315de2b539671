import { chromium, type Page } from '@playwright/test';
import { program, serving, startNode } from '#test/support/command-line.ts';
import { findChromium } from '../../scripts/programs.js';
import { lastPeak, measured, median, timed } from './measure.ts';
import type { Timing } from './report.ts';

/** Starts `serve` and opens it in Chromium. Gives the time until `ready`, with the server's peak memory. */
export async function inBrowser(
  workspace: string,
  work: (page: Page) => Promise<unknown>,
  ready: (page: Page) => Promise<unknown> = async () => {},
): Promise<Required<Timing>> {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(120_000);
  const start = performance.now();
  const server = await serving(startNode([...measured, program, '-w', workspace, 'serve', '--port', '0']));
  let seconds: number;
  try {
    await page.goto(server.url);
    await ready(page);
    seconds = (performance.now() - start) / 1000;
    await work(page);
  } finally {
    await browser.close();
    await server.stop();
  }
  return { seconds, megabytes: lastPeak() };
}

/** Until the text is painted. It looks on every frame: Playwright's own waiting backs off by up to half a second. */
export async function shown(page: Page, selector: string, text = '') {
  await page.waitForFunction(
    ([within, wanted]) =>
      [...document.querySelectorAll(within)].some(({ textContent }) => textContent && textContent.includes(wanted)),
    [selector, text],
  );
  // That was just before a frame. This cannot run until the page has drawn it.
  await page.evaluate(() => undefined);
}

export const listShown = (page: Page) => shown(page, '[role=gridcell] a');

/** From the list of datasets to one's rows, in a page that has read none yet. */
export function openRows(page: Page, dataset: string, runs: number) {
  return median(runs, async () => {
    await page.evaluate(() => (location.hash = '#/datasets'));
    await page.reload();
    await listShown(page);
    // The other screens load while the user reads the list.
    await page.waitForLoadState('networkidle');
    return timed(async () => {
      await page.evaluate((name) => (location.hash = `#/datasets?name=${name}`), dataset);
      await shown(page, '[aria-label=Rows] [role=gridcell]');
    });
  });
}
