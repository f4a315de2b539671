import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resultOf, root, serving, startNode } from '#test/support/command-line.ts';
import { findElectron } from '../../../scripts/programs.js';
import { scratch } from '#test/support/scratch.ts';

/** Runs the start script where Electron, if there is one, is this shell script, and no browser can be found. */
function start(display: string, electron?: string, more = {}) {
  const { folder, workspace, write } = scratch();
  if (electron) chmodSync(write('electron', `#!/bin/sh\n${electron}\n`), 0o755);
  const env = { DISPLAY: display, WAYLAND_DISPLAY: '', ELECTRON_OVERRIDE_DIST_PATH: folder, PATH: folder };
  const child = startNode([join(root, 'scripts', 'start.js')], {
    env: { ...env, ...more, COLOPHON_WORKSPACE: workspace },
  });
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

  test.skipIf(findElectron())('downloads through a proxy, and says why that failed', async () => {
    const proxy = createServer((_, response) => response.writeHead(404).end());
    proxy.on('connect', (_, socket) => socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n'));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    // It stands in for the mirror too, which would answer 404 if it were asked directly.
    const address = `http://127.0.0.1:${proxy.address().port}/`;
    const server = await serving(
      start(':9', undefined, {
        ...Object.fromEntries(
          ['http_proxy', 'https_proxy', 'ELECTRON_MIRROR', 'npm_config_electron_mirror'].map((name) => [name, address]),
        ),
        no_proxy: '',
        NO_PROXY: '',
        ELECTRON_OVERRIDE_DIST_PATH: '',
        electron_config_cache: scratch().folder,
      }),
    );
    expect((await server.stop('SIGINT')).stderr).toMatch(
      /could not be downloaded from 127.*407[^]*served to a browser/,
    );
  });
});
