import { UserError } from '#shared/errors.ts';
import { fileRef, type FileRef } from '#shared/features/import.ts';
import { disconnected } from '#shared/protocol/port-client.ts';
import { socketPort } from '#shared/protocol/socket-port.ts';
import { exportSlot, webRoutes } from '#shared/protocol/web-routes.ts';
import type { ExportTarget, Host } from './host.ts';
import { portConnection } from './port-connection.ts';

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

async function adoptFiles(files: readonly File[]): Promise<FileRef[]> {
  const adopted: FileRef[] = [];
  // In turn, because a browser fails requests once a few thousand are waiting.
  for (const file of files) {
    const response = await fetch(address(webRoutes.upload, { name: file.name }), { method: 'POST', body: file }).catch(
      () => {
        throw new UserError('bad-file', `"${file.name}" could not be read.`, {
          hint: 'Check that it is a file, not a folder, and that Colophon is still running.',
        });
      },
    );
    adopted.push(fileRef.parse(await answerOf(response)));
  }
  return adopted;
}

async function pickExportTarget(name: string): Promise<ExportTarget> {
  const response = await fetch(address(webRoutes.export, { name }), { method: 'POST' }).catch(() => {
    throw disconnected();
  });
  const { id, path } = exportSlot.parse(await answerOf(response));
  return {
    path,
    async deliver() {
      Object.assign(document.createElement('a'), { href: address(webRoutes.download, { id }), download: '' }).click();
    },
  };
}

async function answerOf(response: Response): Promise<unknown> {
  if (!response.ok) throw new UserError('refused', await response.text());
  return response.json();
}
