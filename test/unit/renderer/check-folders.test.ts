import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

function check(files: Record<string, string>) {
  const cwd = mkdtempSync(join(tmpdir(), 'colophon-folders-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'src', name)), { recursive: true });
    writeFileSync(join(cwd, 'src', name), text);
  }
  return spawnSync(process.execPath, [resolve('scripts/check-folders.js'), 'src'], { cwd, encoding: 'utf8' });
}

test('folders that import one way pass', () => {
  const files = {
    'app.ts': "import './a/one.ts'; import './b/two.ts';",
    'a/one.ts': "import '#src/b/two.ts'; import '../types.ts'; import 'react';",
    'b/two.ts': "// import '../a/one.ts';",
    'types.ts': '',
  };
  expect(check(files)).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  "import { x } from '../a/other.ts';",
  "import type { X } from '#src/deep/a/other.ts';",
  "export * from '../a/other.ts';",
  "export type { X } from '../a/other.ts';",
  "await import('../a/other.ts');",
  "type X = import('../a/other.ts').X;",
])('%s closes a circle between folders, though no file is in one', (line) => {
  const { status, stderr } = check({ 'deep/a/one.ts': "import '../b/inner/two.ts';", 'deep/b/three.tsx': line });
  expect(status).toBe(1);
  expect(stderr).toContain('src/deep/a/ -> src/deep/b/ -> src/deep/a/');
  expect(stderr).toContain('src/deep/b/three.tsx imports src/deep/a/other.ts');
});

test('a file beside the folders does not hide a circle', () => {
  const { status, stderr } = check({
    'a/one.ts': "import '../between.ts';",
    'between.ts': "import './b/two.ts';",
    'b/three.ts': "import '../a/other.ts';",
  });
  expect(status).toBe(1);
  expect(stderr).toContain('src/a/ -> src/between.ts -> src/b/ -> src/a/');
});
