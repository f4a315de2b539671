import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import type { Client } from '#shared/client.ts';
import { UserError } from '#shared/errors.ts';
import { servePort } from '#shared/protocol/serve-port.ts';
import { socketPort } from '#shared/protocol/socket-port.ts';
import { webRoutes } from '#shared/protocol/web-routes.ts';
import { Access, localUrl, LOOPBACK } from './access.ts';
import { respond } from './routes.ts';
import { Transfers } from './transfers.ts';

export type WebServer = Readonly<{
  url: string;
  /** Leads to `url`, once, without showing the token. */
  oneTimeUrl: string;
  /** Stops listening and drops every page. */
  disconnect(): Promise<void>;
  /** Removes the uploaded and exported files. */
  removeFiles: () => Promise<void>;
}>;

/** Requests carry names and scripts, never rows. */
const MAX_REQUEST_BYTES = 16 << 20;

export async function startServer(app: Client, port: number): Promise<WebServer> {
  const access = new Access();
  const transfers = await Transfers.create();
  const forPage: Client = {
    subscribe: app.subscribe,
    call: (name, input, options) => app.call(name, input, { ...options, isDownload: transfers.isExport(input) }),
  };
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_REQUEST_BYTES });
  // No time limit on a request, because an upload may be many gigabytes.
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    void respond(request, response, access, transfers);
  });

  server.on('upgrade', (request, connection, head) => {
    connection.on('error', () => connection.destroy());
    const url = localUrl(request);
    if (url?.pathname !== webRoutes.socket || !access.hasToken(url)) {
      connection.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => connection.destroy());
      return;
    }
    sockets.handleUpgrade(request, connection, head, (socket) => {
      socket.on('error', () => socket.terminate());
      servePort(forPage, socketPort(socket));
    });
  });

  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    await transfers.remove();
    const cause = (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'is in use' : 'cannot be opened';
    throw new UserError('refused', `Port ${port} ${cause}.`, { hint: 'Use --port 0 to take a free one.' });
  }

  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/?token=${access.token}`,
    oneTimeUrl: `${origin}/?ticket=${access.ticket}`,
    async disconnect() {
      const closed = once(server.close(), 'close');
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await closed;
    },
    removeFiles: () => transfers.remove(),
  };
}
