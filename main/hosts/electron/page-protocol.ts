import { protocol } from 'electron';
import { readAsset } from '../page-assets.ts';

const SCHEME = 'app';
const HOST = 'colophon';
export const PAGE_URL = `${SCHEME}://${HOST}/`;

export function isOwnUrl(address: string): boolean {
  // Node gives every URL of a custom scheme the origin "null", so origins cannot be compared.
  const url = URL.canParse(address) ? new URL(address) : null;
  return url?.protocol === `${SCHEME}:` && url.host === HOST;
}

/** Call before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const asset = isOwnUrl(url) ? await readAsset(new URL(url).pathname) : null;
    return asset ? new Response(asset.body, { headers: asset.headers }) : new Response(null, { status: 404 });
  });
}
