// Makes sure that the UI tests have a browser.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { findChromium } from './programs.js';

const isRoot = process.getuid?.() === 0;

function run(program, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(program, args, { stdio: 'inherit', env }).status === 0;
}

function installDebianPackage() {
  // Ubuntu's package of that name only installs a snap.
  const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  if (!isRoot || !isDebian) return false;
  run('apt-get', 'update', '-qq');
  return run('apt-get', 'install', '-qq', '--yes', '--no-install-recommends', 'chromium', 'fonts-liberation');
}

function downloadWithPlaywright() {
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  return run(process.execPath, playwright, 'install', ...(isRoot ? ['--with-deps'] : []), 'chromium');
}

if (!findChromium() && !installDebianPackage() && !downloadWithPlaywright()) {
  console.error('The UI tests need a browser. Put Chromium or Chrome on PATH and run them again.');
  process.exitCode = 1;
}
