import { app, dialog, Menu, type BrowserWindow } from 'electron';
import { asUserError } from '#shared/protocol/as-user-error.ts';
import { channels } from '#shared/protocol/electron-bridge.ts';
import { defaultWorkspace } from '../default-workspace.ts';
import { pickWorkspace } from './dialogs.ts';
import { answerPage } from './ipc.ts';
import { buildMenu } from './menu.ts';
import { OpenWorkspace } from './open-workspace.ts';
import { registerPageScheme, servePage } from './page-protocol.ts';
import { createWindow, restrictSession } from './window.ts';

function start(): void {
  const workspace = new OpenWorkspace(defaultWorkspace());
  restrictSession();
  servePage();
  const window = createWindow();
  answerPage(window, workspace);
  Menu.setApplicationMenu(
    buildMenu({
      choose: (action) => window.webContents.send(channels.menu, action),
      openWorkspace: () => void switchWorkspace(window, workspace).catch(showError),
    }),
  );

  app.on('second-instance', () => {
    if (window.isDestroyed()) return;
    if (window.isMinimized()) window.restore();
    window.focus();
  });
  app.on('window-all-closed', () => app.quit());
  app.once('will-quit', (event) => {
    event.preventDefault();
    void workspace.close().finally(() => app.exit());
  });
}

async function switchWorkspace(window: BrowserWindow, workspace: OpenWorkspace): Promise<void> {
  const folder = await pickWorkspace(window, workspace.folder);
  if (folder === null || folder === workspace.folder) return;
  const switched = workspace.switchTo(folder);
  window.webContents.reload();
  await switched;
}

function showError(error: unknown): void {
  dialog.showErrorBox('Colophon', asUserError(error).message);
}

if (app.requestSingleInstanceLock()) {
  registerPageScheme();
  // A top-level await would hang: Electron becomes ready only after this module has finished loading.
  app
    .whenReady()
    .then(start)
    .catch((error: unknown) => {
      showError(error);
      app.exit(1);
    });
} else {
  app.quit();
}
