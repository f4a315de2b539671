import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** A file that ships with the app, from the folder that holds package.json. Bundling does not move it. */
export function installPath(...segments: string[]): string {
  return join(dirname(require.resolve('#package')), ...segments);
}

/**
 * Like `installPath`, for a file that cannot be read from inside the asar archive. List it under `asarUnpack` in
 * electron-builder.yml.
 */
export function unpackedPath(...segments: string[]): string {
  return join(installPath().replace(/\.asar$/, '.asar.unpacked'), ...segments);
}

/** The bundle of `name.worker.ts`, wherever under main/ that file lies. */
export function workerPath(name: string): string {
  return unpackedPath('dist', 'workers', `${name}.worker.mjs`);
}
