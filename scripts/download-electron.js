// Runs Electron's own installer. By itself it ignores a proxy, and reports any trouble on the way as "fetch failed".
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { electronPackage } from './programs.js';

const { env } = process;
if (env.npm_config_https_proxy) env.HTTPS_PROXY ??= env.npm_config_https_proxy;
if (env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY) env.ELECTRON_GET_USE_PROXY = 'true';

const causesOf = (error) => (error instanceof Error ? [error.message || error.code, ...causesOf(error.cause)] : []);

const { fetch } = globalThis;
globalThis.fetch = (url, options) =>
  fetch(url, options).catch((error) => {
    console.error(`Electron could not be downloaded from ${new URL(url).host}: ${causesOf(error).join(': ')}`);
    console.error('Behind a proxy, set HTTPS_PROXY, and NODE_EXTRA_CA_CERTS if it has its own certificate.');
    process.exit(1);
  });

await import(pathToFileURL(join(electronPackage, 'install.js')).href);
