import { UserError } from '#shared/errors.ts';
import type { FileRef } from '#shared/features/import.ts';
import { disconnected } from '#shared/protocol/port-client.ts';
import { socketPort } from '#shared/protocol/socket-port.ts';
import { exportSlot, webRoutes } from '#shared/protocol/web-routes.ts';
import type { ExportTarget, Host } from './host.ts';
import { portConnection } from './port-connection.ts';
import { upload } from './uploads.ts';

// The token stays in the address, which survives a reload. A cookie would also go to every other port of this machine.
const token = new URLSearchParams(location.search).get('token') ?? '';

function address(route: string, parameters: Record<string, string> = {}): string {
  return `${route}?${new URLSearchParams({ ...parameters, token }).toString()}`;
}

export async function connectBrowser(): Promise<Host> {
  return {
    kind: 'browser',
    ...portConnection(socketPort(await openSocket())),
    pickFiles: async () => adoptFiles(await askForFiles()),
    adoptFiles,
    pickExportTarget,
    onMenu: () => () => {},
    onOpen: () => () => {},
  };
}

function openSocket(): Promise<WebSocket> {
  const socket = new WebSocket(`ws://${location.host}${address(webRoutes.socket)}`);
  return new Promise((resolve, reject) => {
    socket.addEventListener('open', () => resolve(socket));
    socket.addEventListener('error', () => reject(disconnected()));
  });
}

function askForFiles(): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true });
  document.body.append(input);
  return new Promise<File[]>((resolve) => {
    input.addEventListener('change', () => resolve([...(input.files ?? [])]));
    input.addEventListener('cancel', () => resolve([]));
    input.click();
  }).finally(() => input.remove());
}

function adoptFiles(files: readonly File[]): Promise<FileRef[]> {
  return upload(files, ({ name }) => address(webRoutes.upload, { name }));
}

function download(parameters: Record<string, string>): void {
  Object.assign(document.createElement('a'), { href: address(webRoutes.download, parameters), download: '' }).click();
}

async function pickExportTarget(name: string): Promise<ExportTarget> {
  const response = await fetch(address(webRoutes.export, { name }), { method: 'POST' }).catch(() => {
    throw disconnected();
  });
  if (!response.ok) throw new UserError('refused', await response.text());
  const { id, path } = exportSlot.parse(await response.json());
  return {
    path,
    async deliver(withManifest) {
      download({ id });
      if (withManifest) download({ id, manifest: '' });
    },
  };
}
