// Usage: node scripts/build.js [node] [renderer] [bench] [fixture]. With no argument, builds the first two.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import react from '@vitejs/plugin-react';
import { build } from 'vite';
import { saveCompiled } from '../bin/compiled-modules.js';
import { manifest, root } from './project.js';

const common = { configFile: false, envDir: false, logLevel: 'warn', root };
const external = [...Object.keys(manifest.dependencies), 'electron', '@playwright/test'];
const modules = (ending) => ({ entryFileNames: `[name].${ending}`, chunkFileNames: `chunks/[name]-[hash].${ending}` });

function workerEntries() {
  const files = readdirSync(join(root, 'main'), { recursive: true }).filter((file) => file.endsWith('.worker.ts'));
  const entries = Object.fromEntries(files.map((file) => [basename(file, '.ts'), join('main', file)]));
  if (Object.keys(entries).length < files.length) throw new Error(`Two workers share a name: ${files.join(', ')}`);
  return entries;
}

function buildForNode(outDir, input, output, bundled) {
  return build({
    ...common,
    publicDir: false,
    // ws would otherwise call into its optional native add-ons, which the bundle replaces with empty modules.
    define: { 'process.env.WS_NO_BUFFER_UTIL': 'true', 'process.env.WS_NO_UTF_8_VALIDATE': 'true' },
    ssr: { noExternal: true, external: external.filter((name) => name !== bundled) },
    build: {
      ssr: true,
      target: 'node20',
      outDir,
      reportCompressedSize: false,
      rolldownOptions: { input, output, checks: { pluginTimings: false } },
    },
  });
}

/** CommonJS, because only that can be compiled in advance. DuckDB's wrapper is bundled, as it is over 100 files. */
async function buildCommandLine() {
  const folder = 'dist/node/cli';
  const output = {
    format: 'cjs',
    entryFileNames: 'main.cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
  };
  await buildForNode(folder, 'main/hosts/cli/main.ts', output, '@duckdb/node-api');
  for (const file of readdirSync(join(root, folder))) saveCompiled(join(root, folder, file));
}

const sides = {
  async node() {
    await buildForNode('dist/node', { electron: 'main/hosts/electron/main.ts' }, modules('js'));
    // An installer puts these outside its archive, where no package.json says that they are modules.
    await buildForNode('dist/workers', workerEntries(), modules('mjs'));
    await buildCommandLine();
    // A sandboxed preload must be one CommonJS file.
    await buildForNode('dist/preload', 'preload/preload.ts', { format: 'cjs', entryFileNames: 'preload.cjs' });
  },
  bench: () => buildForNode('dist/bench', 'test/bench/bench.ts', { entryFileNames: 'bench.js' }),
  fixture: () => buildForNode('dist/fixture', 'test/unit/stored/maker/make.ts', { entryFileNames: 'make.js' }),
  async renderer() {
    await build({
      ...common,
      root: join(root, 'renderer'),
      plugins: [react()],
      build: {
        outDir: join(root, 'dist/renderer'),
        emptyOutDir: true,
        reportCompressedSize: false,
        // The page is read from the local disk, so size costs little.
        chunkSizeWarningLimit: 2000,
        modulePreload: { polyfill: false },
        rolldownOptions: { checks: { pluginTimings: false } },
      },
    });
  },
};

const asked = process.argv.slice(2);
for (const side of asked.length > 0 ? asked : ['node', 'renderer']) await sides[side]();
