import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { Gate } from '#main/privacy/gate.ts';
import { Session } from '#main/privacy/session.ts';
import { bigFile, type Setting } from './data.ts';
import { addProject } from './main-job.ts';
import { timed } from './measure.ts';
import { fact, heading } from './report.ts';

const REPEATS = 15;
const sources = {
  'First rows of a dataset': (run: number) => ({ script: `USE big; SELECT *, ${run} AS typed;` }),
  'Project preview': (run: number) => ({ project: 'p', script: `SELECT *, upper(city) || '${run}' AS typed;` }),
  Group: (run: number) => ({ script: `USE big; GROUP count() + ${run} AS n BY city;` }),
};

/** Enforcement cannot be switched off, so this counts the time spent inside it. */
function stopwatchOn(...prototypes: object[]) {
  const watch = { seconds: 0, depth: 0 };
  for (const prototype of prototypes) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((own) => own !== 'constructor')) {
      const method = prototype[name];
      prototype[name] = function (...args: unknown[]) {
        const start = performance.now();
        watch.depth += 1;
        try {
          return method.apply(this, args);
        } finally {
          watch.depth -= 1;
          if (watch.depth === 0) watch.seconds += (performance.now() - start) / 1000;
        }
      };
    }
  }
  return watch;
}

export async function enforcement({ rows, folder }: Setting) {
  heading(`Queries on ${rows.toLocaleString('en-US')} rows by a P2 analyst, from whom two columns are withheld`);
  const workspace = join(folder, 'workspace');
  const app = openApp(workspace);
  await app.call('import.run', { files: [{ file: { path: await bigFile(rows, 'csv') }, dataset: 'big' }] });
  await addProject(workspace, folder);
  const properties = ['big', 'small'].flatMap((dataset) =>
    [null, 'name', 'note'].map((attribute) => ({ dataset, attribute, key: 'privacy', value: attribute ? 'P4' : 'P2' })),
  );
  await app.call('property.setMany', { properties });
  await app.call('user.save', { name: 'reader', role: 'analyst', clearance: 'P2', isNew: true });
  await app.call('user.actAs', { user: 'reader' });

  const watch = stopwatchOn(Gate.prototype, Session.prototype);
  for (const [name, source] of Object.entries(sources)) {
    watch.seconds = 0;
    const { seconds } = await timed(async () => {
      for (let run = 0; run < REPEATS; run += 1)
        await app.call('rows.read', { view: { source: { kind: 'script', ...source(run) } }, limit: 200 });
    });
    const each = (total: number) => `${((total * 1000) / REPEATS).toFixed(1)} ms`;
    const added = (100 * watch.seconds) / (seconds - watch.seconds);
    fact(name, `${each(seconds)}, of which enforcement ${each(watch.seconds)} (adds ${added.toFixed(1)}%)`);
  }
  await app.close();
}
