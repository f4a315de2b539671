// Makes test/fixtures/format-N for the current format. Usage: node scripts/build.js node fixture && node dist/fixture/make.js
// The point of a fixture is that an old release wrote it. So add --replace only while its format is unreleased.
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openApp } from '#main/app.ts';
import { migrations } from '#main/store/catalog/migrations.ts';
import { root } from '#test/support/command-line.ts';
import { ADMIN, contentsOf } from '#test/unit/stored/contents.ts';
import * as curation from './curation.ts';
import * as projects from './projects.ts';
import * as sources from './sources.ts';
import { app, at, call, folder } from './workspace.ts';

const target = join(root, `test/fixtures/format-${migrations.length}`);
if (existsSync(target) && !process.argv.includes('--replace')) throw new Error(`${target} exists already.`);

mkdirSync(folder);
try {
  cpSync(join(root, 'examples'), folder, { recursive: true });
  await call('example.open');
  for (const add of [
    curation.users,
    sources.formats,
    sources.layouts,
    sources.propertyRules,
    sources.everyWrite,
    sources.handEdits,
    sources.dataflows,
    projects.reconciliation,
    sources.refusedRefresh,
    sources.followedFile,
    curation.privacy,
    curation.safeExtract,
    projects.schemaMapping,
    projects.mastering,
    projects.categorization,
    curation.rules,
    curation.savedExports,
    curation.charts,
    curation.deletions,
  ])
    await add();
  await app.close();

  rmSync(target, { recursive: true, force: true });
  const filter = (path: string) => !['locks', 'tmp'].includes(basename(path));
  cpSync(at('workspace'), join(target, 'workspace'), { recursive: true, filter });
  // Reading adds to the audit log, so it comes after the copy.
  const reader = openApp(at('workspace'), ADMIN);
  const contents = await contentsOf(reader).finally(() => reader.close());
  writeFileSync(join(target, 'contents.json'), `${JSON.stringify(contents, null, 1)}\n`);
} finally {
  await app.close();
  rmSync(folder, { recursive: true });
}
