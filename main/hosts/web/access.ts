import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export const LOOPBACK = '127.0.0.1';

const newSecret = (): string => randomBytes(24).toString('base64url');

function matches(given: string | null, secret: string): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Who may use the server. */
export class Access {
  readonly token = newSecret();
  /** Stands in for the token, once, on a browser's command line, which other users of the machine can read. */
  readonly ticket = newSecret();
  #isTicketUsed = false;

  hasToken(url: URL): boolean {
    return matches(url.searchParams.get('token'), this.token);
  }

  redeemTicket(url: URL): boolean {
    if (this.#isTicketUsed || !matches(url.searchParams.get('ticket'), this.ticket)) return false;
    this.#isTicketUsed = true;
    return true;
  }
}

/** The address asked for, or null when the request names another host or comes from another site's page. */
export function localUrl({ headers: { host = '', origin }, url = '' }: IncomingMessage): URL | null {
  // Any port is accepted, so that the server can be reached through an SSH tunnel.
  const isLocal = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host);
  const own = `http://${host}`;
  if (!isLocal || (origin !== undefined && origin !== own) || !url.startsWith('/')) return null;
  return URL.canParse(own + url) ? new URL(own + url) : null;
}
