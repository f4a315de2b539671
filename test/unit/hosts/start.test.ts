import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resultOf, root, serving, startNode } from '#test/support/command-line.ts';
import { scratch } from '#test/support/scratch.ts';

/** Runs the start script where Electron, if there is one, is this shell script, and no browser can be found. */
function start(display: string, electron?: string) {
  const { folder, workspace, write } = scratch();
  if (electron) chmodSync(write('electron', `#!/bin/sh\n${electron}\n`), 0o755);
  const env = { DISPLAY: display, WAYLAND_DISPLAY: '', ELECTRON_OVERRIDE_DIST_PATH: folder, PATH: folder };
  const child = startNode([join(root, 'scripts', 'start.js')], { env: { ...env, COLOPHON_WORKSPACE: workspace } });
  onTestFinished(() => void child.kill());
  return child;
}

describe.runIf(process.platform === 'linux')('npm start', () => {
  test('opens the app in Electron', async () => {
    expect(await resultOf(start(':9', 'echo "$1"'))).toEqual({ code: 0, stdout: `${root}\n`, stderr: '' });
  });

  test.each([
    { reason: 'There is no display', display: '', electron: 'exit 0' },
    { reason: 'Electron is not available', display: ':9', electron: undefined },
    { reason: 'Electron could not start', display: ':9', electron: 'exit 1' },
  ])('says "$reason" and serves the app instead', async ({ reason, display, electron }) => {
    const server = await serving(start(display, electron));
    expect((await fetch(server.url)).status).toBe(200);
    expect(await server.stop('SIGINT')).toEqual({ code: 0, stderr: expect.stringMatching(`^${reason}, so`) });
  });
});
