import {
  ipcMain,
  type BrowserWindow,
  type IpcMainEvent,
  type IpcMainInvokeEvent,
  type MessagePortMain,
} from 'electron';
import { z } from 'zod';
import { channels, type Opened } from '#shared/protocol/electron-bridge.ts';
import type { Port } from '#shared/protocol/port.ts';
import { pickExportPath, pickFiles, pickFolder } from './dialogs.ts';
import { isOwnUrl } from './page-protocol.ts';

type Answers = Readonly<{ connect: (port: Port) => void; takeOpened: () => Opened | null }>;

/** Answers the top frame of the app's own page in this window, and nobody else. */
export function answerPage(window: BrowserWindow, { connect, takeOpened }: Answers): void {
  const contents = window.webContents;

  function isFromPage({ sender, senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean {
    return sender === contents && senderFrame !== null && senderFrame.parent === null && isOwnUrl(senderFrame.url);
  }

  function handle(channel: string, answer: (argument: unknown) => unknown): void {
    ipcMain.handle(channel, (event, argument: unknown) => {
      if (!isFromPage(event)) throw new Error('Only the Colophon window may ask for this.');
      return answer(argument);
    });
  }

  handle(channels.takeOpened, takeOpened);
  handle(channels.pickFiles, () => pickFiles(window));
  handle(channels.pickFolder, () => pickFolder(window));
  handle(channels.pickExportPath, (name) => pickExportPath(window, z.string().parse(name)));

  ipcMain.on(channels.connect, (event) => {
    const [port] = event.ports;
    if (!port) return;
    if (!isFromPage(event)) return port.close();
    connect(portOf(port));
  });
}

function portOf(port: MessagePortMain): Port {
  const closeListeners: (() => void)[] = [];
  let isClosed = false;
  const notifyClosed = (): void => {
    isClosed = true;
    for (const listener of closeListeners.splice(0)) listener();
  };
  port.on('close', notifyClosed);
  return {
    send: (message) => port.postMessage(message),
    onMessage(listener) {
      port.on('message', ({ data }) => listener(data));
      port.start();
    },
    // The page may have gone while the workspace was opening.
    onClose: (listener) => (isClosed ? listener() : closeListeners.push(listener)),
    close() {
      port.close();
      // Electron documents the close event only for the remote end, so it is raised here too.
      notifyClosed();
    },
  };
}
