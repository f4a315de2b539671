import { app, Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuAction } from '#shared/protocol/menu.ts';

type MenuHandlers = Readonly<{
  choose: (action: MenuAction) => void;
  chooseWorkspace: () => void;
  openWorkspace: (folder: string) => void;
  clearRecent: () => void;
  showLog: () => void;
}>;

export function buildMenu(recent: readonly string[], handlers: MenuHandlers): Menu {
  const { choose, chooseWorkspace, openWorkspace, clearRecent, showLog } = handlers;
  const isMac = process.platform === 'darwin';
  const separator: MenuItemConstructorOptions = { type: 'separator' };
  const item = (label: string, action: MenuAction, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => choose(action),
  });

  return Menu.buildFromTemplate([
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        item('Import Files…', 'import-files', 'CmdOrCtrl+O'),
        item('New Project…', 'new-project', 'CmdOrCtrl+N'),
        item('Open the Example', 'open-example'),
        separator,
        { label: 'Open Workspace…', accelerator: 'CmdOrCtrl+Shift+O', click: chooseWorkspace },
        {
          label: 'Open Recent',
          submenu: [
            // A single ampersand would mark a shortcut letter.
            ...recent.map((folder) => ({ label: folder.replaceAll('&', '&&'), click: () => openWorkspace(folder) })),
            separator,
            { label: 'Clear the List', enabled: recent.length > 1, click: clearRecent },
          ],
        },
        separator,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        item('Command Palette…', 'command-palette', 'CmdOrCtrl+K'),
        separator,
        item('Datasets', 'show-datasets', 'CmdOrCtrl+1'),
        item('Projects', 'show-projects', 'CmdOrCtrl+2'),
        item('Queries', 'show-queries', 'CmdOrCtrl+3'),
        item('Sources', 'show-sources', 'CmdOrCtrl+4'),
        item('Lineage', 'show-lineage', 'CmdOrCtrl+5'),
        item('Jobs', 'show-jobs', 'CmdOrCtrl+6'),
        item('Privacy', 'show-privacy', 'CmdOrCtrl+7'),
        item('Exports', 'show-exports', 'CmdOrCtrl+8'),
        item('Settings', 'show-settings', 'CmdOrCtrl+,'),
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
        separator,
        { role: 'reload' },
        ...(app.isPackaged ? [] : [{ role: 'toggleDevTools' } as const]),
      ],
    },
    { role: 'windowMenu' },
    {
      role: 'help',
      submenu: [{ label: 'Show the Log File', click: showLog }, ...(isMac ? [] : [{ role: 'about' } as const])],
    },
  ]);
}
