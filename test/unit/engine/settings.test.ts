import { tmpdir } from 'node:os';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { sql } from '#shared/sql.ts';
import { Engine } from '#main/engine/engine.ts';
import { engineSettings, sliceRowsFor } from '#main/engine/settings.ts';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test.each([
  [1.5e9, { megabytes: 900, threads: 7 }],
  [3e9, { megabytes: 1000, threads: 8 }],
])('a container of %d bytes with 16 processors gets %o', (bytes, expected) => {
  vi.stubEnv('COLOPHON_MEMORY_MB', '');
  vi.spyOn(process, 'constrainedMemory').mockReturnValue(bytes);
  expect(engineSettings({ threads: 16 })).toMatchObject(expected);
});

test('the environment sets what the caller does not, and a bad value is refused by name', () => {
  vi.stubEnv('COLOPHON_MEMORY_MB', '4000');
  vi.stubEnv('COLOPHON_THREADS', '16');
  vi.stubEnv('COLOPHON_SLICE_ROWS', '50');
  expect(engineSettings({ threads: 3 })).toEqual({ megabytes: 4000, threads: 3, sliceRows: 50 });
  vi.stubEnv('COLOPHON_MEMORY_MB', '4GB');
  expect(() => engineSettings()).toThrow('COLOPHON_MEMORY_MB must be a whole number');
});

test('slices shrink with the columns and the text of a row', () => {
  const settings = engineSettings();
  expect([sliceRowsFor(settings, 10, 100), sliceRowsFor(settings, 300), sliceRowsFor(settings, 2, 8000)]).toEqual([
    491_520, 30_720, 15_360,
  ]);
});

test('a query that cannot spill gets the full limit, and the next one starts small again', async () => {
  const engineWith = (megabytes) => {
    const engine = new Engine(async () => tmpdir(), undefined, { megabytes, threads: 1 });
    onTestFinished(() => engine.close());
    return engine;
  };
  const large = sql`SELECT strlen(string_agg(repeat('x', 1000) || range, '')) FROM range(600000)`;
  await expect(engineWith(900).count(large)).rejects.toThrow('Out of Memory');
  const engine = engineWith(4000);
  expect(await engine.count(large)).toBeGreaterThan(600_000_000);
  expect(await engine.rows(sql`SELECT current_setting('memory_limit')`)).toEqual([['858.3 MiB']]);
});
