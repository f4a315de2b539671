import { once } from 'node:events';
import { appendFileSync, readdirSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AuditFile } from '#main/store/workspace/audit-file.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { connectTo, serving } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { manyRows, scratch } from '#test/support/scratch.ts';
import { IS_LONG, randomFrom } from './random.ts';
import { leftovers, stateOf, withApp } from './state.ts';
import { scenarioNames } from './scenarios.ts';
import { afterFirstSave, inputOf, scenarioRunner } from './run-scenario.ts';

test.each(IS_LONG ? scenarioNames : (['rows', 'projects'] as const))(
  'a write that is cancelled at any moment either succeeds or changes nothing: %s',
  { timeout: 1_800_000 },
  async (scenario) => {
    const place = await scenarioRunner(scenario).newPlace();
    const random = randomFrom();
    let cancelled = 0;
    await withApp(place.workspace, async (app) => {
      for (const step of place.steps) {
        const [name, input] = [step[0], await inputOf(app, step)];
        await app.settle();
        const halfway = step[2] === 'twice' ? [await afterFirstSave(place, name, input)] : [];
        const before = IS_LONG || random() < 0.2 ? await stateOf(app, place) : null;
        // Each try is cancelled later than the last, until one gets through.
        for (let delay = before ? random() * 2 : 200_000; ; delay = delay * (IS_LONG ? 1.3 : 4) + 1) {
          const signal = AbortSignal.timeout(Math.floor(delay));
          const failure = await app.call(name, input, { signal }).then(
            () => null,
            (error) => error.failure,
          );
          if (failure === null) break;
          expect(failure, name).toEqual({ code: 'cancelled', message: 'Cancelled.' });
          expect([before, ...halfway], name).toContainEqual(await stateOf(app, place));
          cancelled += 1;
        }
      }
      expect((await app.call('workspace.check', {})).problems).toEqual([]);
    });
    expect(cancelled).toBeGreaterThan(0);
    expect(await leftovers(place)).toEqual([]);
  },
);

async function withDataset() {
  const app = testApp();
  await app.import('t', 'n,label\n-1,first\n');
  async function expectIntact() {
    expect(pick(await app.call('dataset.list'), 'name', 'rowCount')).toEqual([['t', 1]]);
    await app.reopen();
    expect(await leftovers({ workspace: app.folder })).toEqual([]);
  }
  return { ...app, expectIntact };
}

const mishaps = {
  vanishes: (path) => rmSync(path),
  'is cut short': (path) => truncateSync(path, 1000),
  grows: (path) => appendFileSync(path, '1,x\n'),
  'is replaced': (path) => {
    writeFileSync(`${path}.new`, 'other\nfile\n');
    renameSync(`${path}.new`, path);
  },
};

test(
  'a source that changes or vanishes at any stage is refused, or was already read whole',
  { timeout: 1_800_000 },
  async () => {
    const app = await withDataset();
    const random = randomFrom();
    await app.import('source', manyRows(8000));
    let refused = 0;
    for (const format of ['csv', 'jsonl', 'parquet', 'xlsx']) {
      const path = join(app.root, `source.${format}`);
      const all = Object.entries(mishaps);
      for (const [what, happen] of IS_LONG ? all : [all[Math.floor(random() * all.length)]]) {
        for (let stage = 0, hasHappened = true; hasHappened && (IS_LONG || stage < 1); stage += 1) {
          await app.call('export.run', { view: { source: { kind: 'dataset', dataset: 'source' } }, path });
          let reports = 0;
          const onEvent = () => (reports++ === stage ? happen(path) : undefined);
          const outcome = await app
            .call('import.run', { files: [{ file: { path }, dataset: 'copy' }] }, { onEvent })
            .catch((error) => error);
          hasHappened = reports > stage;
          if (outcome instanceof Error) {
            expect(outcome.message, `${format} ${what} at ${stage}`).toMatch(
              /source\.\w+": (it changed while|there is no such file)/,
            );
            refused += 1;
          } else {
            expect(await app.rows('USE copy; GROUP sum(n) AS n;'), `${format} ${what} at ${stage}`).toEqual([
              { n: 31_996_000 },
            ]);
            await app.call('dataset.delete', { datasets: ['copy'] });
          }
        }
      }
    }
    expect(refused).toBeGreaterThan(0);
    await app.call('dataset.delete', { datasets: ['source'] });
    await app.expectIntact();
  },
);

test('a worker that dies fails its import plainly, and the next one works', async () => {
  const app = await withDataset();
  const text = '{"n":1,"label":"row"}\n'.repeat(5000);
  vi.spyOn(Worker.prototype, 'postMessage').mockImplementationOnce(function () {
    void this.terminate();
  });
  await expect(app.import('u.jsonl', text)).rejects.toThrow('stopped before it had a result');
  await app.expectIntact();
  expect(await app.import('u.jsonl', text)).toMatchObject([{ rowCount: 5000 }]);
});

test('a page that goes away mid-stream holds nothing back, and a killed server leaves no upload', async () => {
  const cli = scratch();
  const start = () => serving(cli.start('serve'));
  vi.stubEnv('TMPDIR', cli.folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await start();
  const [first, second] = [await connectTo(server.url), await connectTo(server.url)];
  const upload = new URL(`/upload${new URL(server.url).search}&name=t`, server.url);
  const file = await (await fetch(upload, { method: 'POST', body: manyRows(60_000) })).json();
  await first.client.call('import.run', { files: [{ file }] });

  const view = { source: { kind: 'dataset', dataset: 't' } };
  const stalled = new EventTarget();
  const onEvent = (event) => {
    if (event.kind === 'columns') return undefined;
    stalled.dispatchEvent(new Event('rows'));
    return new Promise(() => {});
  };
  first.client.call('rows.read', { view }, { onEvent }).catch(() => {});
  await once(stalled, 'rows');
  first.socket.terminate();
  // Erasing waits for every reader.
  await second.client.call('history.erase', { dataset: 't' });
  expect(readdirSync(join(cli.workspace, 'segments'))).toHaveLength(1);

  await server.stop('SIGKILL');
  expect(readdirSync(cli.folder)).toHaveLength(3);
  await (await start()).stop();
  expect(readdirSync(cli.folder)).toEqual(['workspace']);
});

test('the audit log gets the entries of a saved write whose process died before adding them, once', async () => {
  const app = await withDataset();
  const log = join(app.folder, 'audit.jsonl');
  const appending = vi.spyOn(AuditFile.prototype, 'append').mockImplementationOnce(async (lines) => {
    appendFileSync(log, lines.slice(0, -20));
    throw new Error('killed');
  });
  onTestFinished(() => appending.mockRestore());
  const properties = ['a', 'b'].map((key) => ({ dataset: 't', attribute: null, key, value: 'v' }));
  await app.call('property.setMany', { properties });
  await app.tag('t', 'c', 'v');
  expect(pick((await app.call('audit.list')).events, 'summary')).toEqual(
    ['c', 'b', 'a'].map((key) => `Set ${key} of "t" to v`),
  );
  await app.expectIntact();
});

test('the example gets its privacy levels when an attempt that stopped halfway is repeated', async () => {
  const app = testApp();
  const unsubscribe = app.subscribe(({ job }) => {
    if (job?.status === 'succeeded') vi.spyOn(Workspace.prototype, 'write').mockRejectedValueOnce(new Error('killed'));
  });
  onTestFinished(() => void vi.restoreAllMocks());
  await expect(app.call('example.open')).rejects.toThrow('killed');
  unsubscribe();
  await app.call('example.open');
  expect(pick(await app.call('property.list'), 'key')).toContain('privacy');
});

test('a mastering run that stops between its unified dataset and its clusters is not taken for finished', async () => {
  const app = testApp();
  await app.import('t', manyRows(5));
  await app.call('project.create', { name: 'm', kind: 'mastering', inputs: ['t'] });
  const controller = new AbortController();
  const { write } = Workspace.prototype;
  vi.spyOn(Workspace.prototype, 'write').mockImplementationOnce(function (...args) {
    return write.apply(this, args).finally(() => controller.abort());
  });
  onTestFinished(() => void vi.restoreAllMocks());
  await expect(app.call('project.run', { project: 'm' }, { signal: controller.signal })).rejects.toThrow('Cancelled');
  expect(pick(await app.call('dataset.list'), 'name')).toEqual(['t', 'm_unified_dataset']);
  const [{ outputs, outOfDate }] = await app.call('project.list');
  expect(outputs).toEqual([]);
  expect(outOfDate).not.toEqual([]);
});
