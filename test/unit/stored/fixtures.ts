import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { timeOfSave } from '#main/store/catalog/seal.ts';
import { root } from '#test/support/command-line.ts';
import { testApp } from '#test/support/test-app.ts';
import { ADMIN } from './contents.ts';

const HOUR_MILLISECONDS = 3_600_000;

const storedPath = (format: number, ...names: string[]) => join(root, `test/fixtures/format-${format}`, ...names);

export const storedCatalog = (format: number) => readFileSync(storedPath(format, 'workspace/workspace.sqlite'));

/** What the release that wrote the workspace told of it. */
export function storedContents(format: number) {
  const contents = JSON.parse(readFileSync(storedPath(format, 'contents.json'), 'utf8'));
  // The status depends on source files and exported files, which are not stored with the workspace.
  for (const node of contents['lineage.graph'].nodes) {
    delete node.state;
    if (!['file', 'dataset'].includes(node.kind)) delete node.detail;
  }
  for (const saved of contents['export.list'] ?? []) {
    delete saved.changes;
    delete saved.unconfirmed;
  }
  return contents;
}

/** Opens a copy an hour after it was saved, since what was recently deleted expires. */
export async function openStored(format: number, user = ADMIN) {
  const now = Date.parse(timeOfSave(storedCatalog(format))) + HOUR_MILLISECONDS;
  vi.useFakeTimers({ toFake: ['Date'], now, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const app = testApp();
  cpSync(storedPath(format, 'workspace'), app.folder, { recursive: true });
  await app.reopen(user);
  return app;
}
