import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { FileRef } from '#shared/features/import.ts';
import type { MenuAction } from '#shared/protocol/menu.ts';
import { BRIDGE_NAME, channels, type ElectronBridge, type Opened } from '#shared/protocol/electron-bridge.ts';

let hasConnected = false;

const bridge: ElectronBridge<File> = {
  // A port cannot cross the context bridge, so it stays here. It closes with the page.
  connect() {
    hasConnected = true;
    const { port1: port, port2: remote } = new MessageChannel();
    ipcRenderer.postMessage(channels.connect, null, [remote]);
    return {
      send: (message) => port.postMessage(message),
      onMessage(listener) {
        port.addEventListener('message', ({ data }) => listener(data));
        port.start();
      },
      onClose: (listener) => port.addEventListener('close', () => listener()),
      close: () => port.close(),
    };
  },
  hasConnected: () => hasConnected,
  pickFiles: () => ipcRenderer.invoke(channels.pickFiles) as Promise<FileRef[]>,
  pickFolder: () => ipcRenderer.invoke(channels.pickFolder) as Promise<string | null>,
  pickExportPath: (name) => ipcRenderer.invoke(channels.pickExportPath, name) as Promise<string | null>,
  pathOf: (file) => webUtils.getPathForFile(file),
  onMenu(listener) {
    const forward = (_event: unknown, action: MenuAction): void => listener(action);
    ipcRenderer.on(channels.menu, forward);
    return () => void ipcRenderer.off(channels.menu, forward);
  },
  onOpen(listener) {
    const take = (): void =>
      void (ipcRenderer.invoke(channels.takeOpened) as Promise<Opened | null>).then(
        (opened) => opened && listener(opened),
      );
    ipcRenderer.on(channels.opened, take);
    take();
    return () => void ipcRenderer.off(channels.opened, take);
  },
};

contextBridge.exposeInMainWorld(BRIDGE_NAME, bridge);
