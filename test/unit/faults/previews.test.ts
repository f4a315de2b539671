import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';
import { manyRows } from '#test/support/scratch.ts';
import { IS_LONG } from './random.ts';

const PREVIEWS = IS_LONG ? 2000 : 100;
const MEGABYTE = 2 ** 20;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test(`memory and files stay flat over ${PREVIEWS} previews`, { timeout: 600_000 }, async () => {
  const app = testApp();
  await app.import('t', manyRows(1000));
  let typed = 0;

  /** Each is different and holds 200 kB, and every tenth is overtaken by the next keystroke. */
  async function heldAfter(previews: number) {
    for (const last = typed + previews; typed < last; typed += 1) {
      const view = { source: { kind: 'script', script: `USE t; SELECT *, lpad(label, 1000, '${typed}') AS text;` } };
      const signal = typed % 10 === 5 ? AbortSignal.timeout(2) : undefined;
      await app.call('rows.read', { view, limit: 200 }, { signal }).catch((error) => {
        if (!signal?.aborted) throw error;
      });
    }
    // Buffers and the engine's results are freed a turn after they are collected.
    collectGarbage();
    await setImmediate();
    collectGarbage();
    const { heapUsed, external, rss } = process.memoryUsage();
    const openFiles = existsSync('/dev/fd') ? readdirSync('/dev/fd').length : 0;
    const files = openFiles + readdirSync(join(app.folder, 'tmp'), { recursive: true }).length;
    return { script: heapUsed + external, rss, files };
  }

  const [before, after] = [await heldAfter(20), await heldAfter(PREVIEWS)];
  expect(after.script - before.script).toBeLessThan(5 * MEGABYTE);
  expect(after.rss - before.rss).toBeLessThan(100 * MEGABYTE);
  expect(after.files - before.files).toBeLessThan(5);
});
