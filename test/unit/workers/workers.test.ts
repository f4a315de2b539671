import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { QueryOptions } from '#main/engine/engine.ts';
import { taskRunner } from '#main/system/workers/task-runner.ts';

function runnerOf(body: string) {
  const folder = mkdtempSync(join(tmpdir(), 'colophon-worker-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'test.worker.cjs');
  writeFileSync(file, `const { parentPort } = require('node:worker_threads'); ${body}`);
  return taskRunner(file);
}

const runScript = (body: string, options: QueryOptions = {}) => runnerOf(body)('work', null, options);

test('a worker takes the next task too, but never two at once, nor one after a failure or a large one', async () => {
  const run = runnerOf(`parentPort.on('message', ({ input }) =>
    parentPort.postMessage({ ...input, output: require('node:worker_threads').threadId }));`);
  const threadOf = (message = {}) => run('work', { kind: 'done', heldBytes: 0, ...message }, {});
  const first = await threadOf();
  expect(await threadOf({ heldBytes: 1e9 })).toBe(first);
  const second = await threadOf();
  await expect(threadOf({ kind: 'failed', failure: { message: 'No.' } })).rejects.toThrow('No.');
  expect(new Set([first, second, ...(await Promise.all([threadOf(), threadOf()]))]).size).toBe(4);
});

test('a worker that ends without a result is reported', async () => {
  await expect(runScript('process.exit(1)')).rejects.toThrow('stopped before it had a result');
});

test('a worker that cannot have its memory is reported', async () => {
  await expect(runScript("throw new RangeError('Array buffer allocation failed')")).rejects.toThrow('more memory');
});

test('a worker that never yields reports progress and can be cancelled', async () => {
  const controller = new AbortController();
  const running = runScript("parentPort.postMessage({ kind: 'progress', fraction: 0.5 }); for (;;);", {
    signal: controller.signal,
    onProgress: () => controller.abort(),
  });
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
});
