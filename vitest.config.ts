import { defineConfig } from 'vitest/config';

export default defineConfig({
  // By default a core is left idle, which on a small machine is half of it.
  test: {
    maxWorkers: '100%',
    include: ['test/unit/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // What passes at the smallest memory limit passes on any machine.
    env: { COLOPHON_MEMORY_MB: '900' },
  },
});
