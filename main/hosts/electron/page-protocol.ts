import { protocol } from 'electron';
import { readAsset, securityHeaders } from '../page-assets.ts';
import { errorScreen, type PageFailure } from './error-screen.ts';

const SCHEME = 'app';
const HOST = 'colophon';
const ERROR_PATH = '/error';
export const PAGE_URL = `${SCHEME}://${HOST}/`;

export function errorUrl(failure: PageFailure): string {
  return new URL(`${ERROR_PATH}?${new URLSearchParams(failure).toString()}`, PAGE_URL).href;
}

export function isOwnUrl(address: string): boolean {
  // Node gives every URL of a custom scheme the origin "null", so origins cannot be compared.
  const url = URL.canParse(address) ? new URL(address) : null;
  return url?.protocol === `${SCHEME}:` && url.host === HOST;
}

/** Call before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true, codeCache: true } },
  ]);
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const answer = isOwnUrl(url) ? await respond(new URL(url)) : null;
    return answer ?? new Response(null, { status: 404 });
  });
}

async function respond({ pathname, searchParams }: URL): Promise<Response | null> {
  if (pathname === ERROR_PATH) {
    const page = errorScreen({ title: searchParams.get('title') ?? '', text: searchParams.get('text') ?? '' });
    return new Response(page, { headers: { ...securityHeaders, 'content-type': 'text/html; charset=utf-8' } });
  }
  const asset = await readAsset(pathname);
  return asset && new Response(asset.body, { headers: asset.headers });
}
