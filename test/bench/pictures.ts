import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { openApp } from '#main/app.ts';
import type { Chart } from '#shared/features/chart.ts';
import { inBrowser, listShown, shown } from './browser.ts';
import { bigFile, type Setting } from './data.ts';
import { colophon, median, timed } from './measure.ts';
import { heading, row } from './report.ts';

const view = { source: { kind: 'dataset', dataset: 'big' } } as const;

const charts: Record<string, Chart> = {
  'Bars: sum of amount by city': { kind: 'bars', x: 'city', y: 'amount' },
  'Lines: sum of amount by day and active': { kind: 'lines', x: 'day', y: 'amount', series: 'active' },
  'Scatter: score against amount': { kind: 'scatter', x: 'amount', y: 'score' },
  'Histogram of amount': { kind: 'histogram', x: 'amount' },
};

/** In a newly opened workspace each time, because results are remembered. The rows are read first, as a window would have. */
export async function firstTime(workspace: string, work: (app: ReturnType<typeof openApp>) => Promise<unknown>) {
  const app = openApp(workspace);
  await app.call('rows.read', { view, limit: 128, unpacked: true });
  return timed(() => work(app)).finally(() => app.close());
}

async function openWithPictures(page: Page) {
  await page.waitForLoadState('networkidle');
  const start = performance.now();
  const sinceStart = () => ({ seconds: (performance.now() - start) / 1000 });
  await page.evaluate(() => (location.hash = '#/datasets?name=big'));
  await shown(page, '[aria-label=Rows] [role=gridcell]');
  row('Open it: the rows', sinceStart());
  await page.waitForFunction(() =>
    [...document.querySelectorAll('[role=columnheader] [data-state=loading]')].every(
      (picture) => picture.getBoundingClientRect().left > innerWidth - 30,
    ),
  );
  const count = await page.locator('[role=columnheader] [data-state=ready]').count();
  row(`Open it: the pictures of the ${count} headers in sight`, sinceStart());
  const button = await page.getByRole('button', { name: 'Chart', exact: true }).elementHandle();
  const draw = async () => {
    await button?.dispatchEvent('click');
    await shown(page, 'svg[role=img]', 'From all');
  };
  row('The first chart, from the click until it is drawn', await timed(draw));
}

export async function pictures({ rows, runs, folder }: Setting) {
  heading(`Pictures and charts of ${rows.toLocaleString('en-US')} rows`);
  const workspace = join(folder, 'workspace');
  await colophon(workspace, 'import', await bigFile(rows, 'csv'), '--name', 'big');
  await inBrowser(workspace, openWithPictures, listShown);
  for (const [name, chart] of Object.entries(charts))
    row(name, await median(runs, () => firstTime(workspace, (app) => app.call('rows.chart', { view, chart }))));
  const selection = { view, columns: ['amount'], offset: 0, limit: rows };
  row(
    'Sum of a selected column',
    await median(runs, () => firstTime(workspace, (app) => app.call('rows.totals', selection))),
  );
}
