import { defineConfig } from '@playwright/test';
import { findChromium, findElectron, hasDisplay } from './scripts/programs.js';
import type { HostOptions } from './test/e2e/fixtures.ts';

const electronPath = hasDisplay() ? findElectron() : undefined;

export default defineConfig<HostOptions>({
  workers: 2,
  testDir: 'test/e2e',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 800 },
    screenshot: 'only-on-failure',
    // Without a path, Playwright uses the browser that it downloaded.
    launchOptions: { executablePath: findChromium(), args: ['--disable-quic'] },
  },
  // Real windows share the system's clipboard and focus, so their tests take turns.
  projects: [
    { name: 'chromium' },
    ...(electronPath ? [{ name: 'electron', workers: 1, use: { electronPath } }] : []),
    // A start under emulation, or a first one under a virus scanner, can take minutes.
    { name: 'packaged', testDir: 'test/packaged', workers: 1, timeout: 900_000, expect: { timeout: 180_000 } },
  ],
});
