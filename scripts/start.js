// Opens the desktop app or, where that cannot be done, serves the same app to a browser.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { findElectron, hasDisplay } from './programs.js';
import { root } from './project.js';

const DOWNLOAD_TIMEOUT_MS = 300_000;
/** A failure this early means that the window never opened, as when the system forbids Chromium's sandbox. */
const START_UP_MS = 10_000;

function obtainElectron() {
  if (!findElectron() && !process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    console.error('Downloading Electron…');
    const { error } = spawnSync(process.execPath, [join(root, 'scripts', 'download-electron.js')], {
      stdio: ['ignore', 'ignore', 'inherit'],
      timeout: DOWNLOAD_TIMEOUT_MS,
    });
    if (error?.code === 'ETIMEDOUT') console.error('The download did not finish in five minutes.');
  }
  return findElectron();
}

/** Ends the process once the app has run. Otherwise returns why it could not. */
function runElectron() {
  if (!hasDisplay()) return 'There is no display';
  const electron = obtainElectron();
  if (!electron) return 'Electron is not available';

  const started = Date.now();
  // Editors built on Electron leave this variable set in their terminals.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const { status } = spawnSync(electron, [root], { stdio: 'inherit', env });
  if (status !== 0 && Date.now() - started < START_UP_MS) return 'Electron could not start';
  return process.exit(status ?? 1);
}

console.error(`${runElectron()}, so Colophon is served to a browser at this address, until Ctrl-C:`);
process.argv.splice(2, Infinity, 'serve', ...(hasDisplay() ? ['--open'] : []));
await import('../bin/colophon.js');
