import { open } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { manifestPath } from '#shared/features/export.ts';
import { asUserError } from '#shared/protocol/as-user-error.ts';
import { webRoutes } from '#shared/protocol/web-routes.ts';
import { readAsset, securityHeaders } from '../page-assets.ts';
import { localUrl, type Access } from './access.ts';
import type { Transfers } from './transfers.ts';

const privateHeaders = { ...securityHeaders, 'cache-control': 'no-store' };

export async function respond(
  request: IncomingMessage,
  response: ServerResponse,
  access: Access,
  transfers: Transfers,
): Promise<void> {
  const url = localUrl(request);
  if (!url) return sendText(response, 403, 'Colophon answers only its own page, on this computer.');
  if (access.redeemTicket(url)) {
    response.writeHead(303, { ...privateHeaders, location: `/?token=${access.token}` }).end();
    return;
  }
  // A browser asks for this by itself, and logs an error when it is missing.
  if (url.pathname === '/favicon.ico') return void response.writeHead(204).end();
  // Scripts, styles and icons hold no data, and the page asks for them without the token.
  const isPublic = request.method === 'GET' && /\.(js|css|svg|png|woff2)$/.test(url.pathname);
  if (!isPublic && !access.hasToken(url)) {
    return sendText(response, 403, 'Open the whole address that "colophon serve" printed, including its token.');
  }

  const parameter = (key: string): string => url.searchParams.get(key) ?? '';
  try {
    switch (`${request.method} ${url.pathname}`) {
      case `POST ${webRoutes.upload}`:
        return sendJson(response, await transfers.receive(parameter('name'), request));
      case `POST ${webRoutes.export}`:
        return sendJson(response, await transfers.reserveExport(parameter('name')));
      case `GET ${webRoutes.download}`: {
        const path = transfers.exportPath(parameter('id'));
        return await sendDownload(response, path && url.searchParams.has('manifest') ? manifestPath(path) : path);
      }
      default: {
        const asset = request.method === 'GET' ? await readAsset(url.pathname) : null;
        if (!asset) return sendText(response, 404, 'Not found.');
        response.writeHead(200, { ...privateHeaders, ...asset.headers }).end(asset.body);
      }
    }
  } catch (error) {
    if (response.headersSent) response.destroy();
    else sendText(response, 500, `The file could not be transferred: ${asUserError(error).message}`);
  }
}

function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { ...privateHeaders, 'content-type': 'text/plain; charset=utf-8' }).end(text);
}

function sendJson(response: ServerResponse, value: unknown): void {
  response.writeHead(200, { ...privateHeaders, 'content-type': 'application/json' }).end(JSON.stringify(value));
}

async function sendDownload(response: ServerResponse, path: string | undefined): Promise<void> {
  if (path === undefined) return sendText(response, 404, 'There is no such export.');
  const file = await open(path);
  // RFC 8187 allows fewer characters than encodeURIComponent leaves alone.
  const name = encodeURIComponent(basename(path)).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  response.writeHead(200, {
    ...privateHeaders,
    'content-type': 'application/octet-stream',
    'content-length': (await file.stat()).size,
    'content-disposition': `attachment; filename*=UTF-8''${name}`,
  });
  await pipeline(file.createReadStream({ highWaterMark: 1 << 20 }), response);
}
