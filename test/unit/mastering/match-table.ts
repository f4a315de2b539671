import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { tableMatcher } from './table-matcher.ts';

const scratch = mkdtempSync(join(tmpdir(), 'colophon-matching-'));
export const { engine, tableOf, match } = tableMatcher(scratch);

afterAll(async () => {
  await engine.close();
  rmSync(scratch, { recursive: true, force: true });
});
