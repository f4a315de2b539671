import { readFile } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { installPath } from '#main/system/install-paths.ts';

export type Asset = Readonly<{ body: Uint8Array<ArrayBuffer>; headers: Record<string, string> }>;

const contentTypes: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
};

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  // CodeMirror writes its style sheets at run time.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export const securityHeaders = {
  'content-security-policy': contentSecurityPolicy,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** The built page's file for a URL's path, or null when there is none. Nothing outside that folder is ever read. */
export async function readAsset(pathname: string): Promise<Asset | null> {
  const folder = installPath('dist', 'renderer');
  try {
    const path = join(folder, pathname === '/' ? 'index.html' : decodeURIComponent(pathname));
    const type = contentTypes[extname(path)];
    if (!path.startsWith(folder + sep) || !type) return null;
    return { body: await readFile(path), headers: { ...securityHeaders, 'content-type': type } };
  } catch {
    return null;
  }
}
