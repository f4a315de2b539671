import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { QueryOptions } from '#main/engine/engine.ts';
import { taskRunner } from '#main/workers/task-runner.ts';

function runScript(body: string, options: QueryOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'colophon-worker-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'test.worker.cjs');
  writeFileSync(file, `const { parentPort } = require('node:worker_threads'); ${body}`);
  return taskRunner<{ work: () => Promise<(input: null) => void> }>(file)('work', null, options);
}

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
