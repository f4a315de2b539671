import { app, Menu, type BrowserWindow, type MenuItemConstructorOptions } from 'electron';
import type { MenuAction } from '#shared/protocol/menu.ts';

type MenuHandlers = Readonly<{
  choose: (action: MenuAction) => void;
  chooseWorkspace: () => void;
  openWorkspace: (folder: string) => void;
  clearRecent: () => void;
  showLog: () => void;
}>;

const isMac = process.platform === 'darwin';
const separator: MenuItemConstructorOptions = { type: 'separator' };

const editKeys = {
  undo: { label: '&Undo', accelerator: 'Ctrl+Z' },
  redo: { label: '&Redo', accelerator: 'Ctrl+Y' },
  copy: { label: '&Copy', accelerator: 'Ctrl+C' },
  selectAll: { label: 'Select &All', accelerator: 'Ctrl+A' },
} as const;

/**
 * Electron's roles reach only plain text fields. The grid, the editor and a dataset's undo listen for keys, so the item
 * presses its key. On macOS it is the role that makes the key work, in native dialogs too.
 */
function editItem(window: BrowserWindow, role: keyof typeof editKeys): MenuItemConstructorOptions {
  if (isMac) return { role };
  const keyCode = editKeys[role].accelerator.slice(-1);
  const click = (): void => {
    for (const type of ['keyDown', 'keyUp'] as const)
      window.webContents.sendInputEvent({ type, keyCode, modifiers: ['control'] });
  };
  return { ...editKeys[role], registerAccelerator: false, click };
}

/** Electron shows no menu on a right click. A part of the page that has its own menu never raises this event. */
export function offerTextMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, { isEditable, selectionText, editFlags, x, y }) => {
    const copy = { role: 'copy', enabled: editFlags.canCopy } as const;
    const editing: MenuItemConstructorOptions[] = [
      editItem(window, 'undo'),
      editItem(window, 'redo'),
      separator,
      { role: 'cut', enabled: editFlags.canCut },
      copy,
      { role: 'paste', enabled: editFlags.canPaste },
      separator,
      editItem(window, 'selectAll'),
    ];
    if (isEditable || selectionText !== '')
      Menu.buildFromTemplate(isEditable ? editing : [copy]).popup({ window, x, y });
  });
}

export function buildMenu(window: BrowserWindow, recent: readonly string[], handlers: MenuHandlers): Menu {
  const { choose, chooseWorkspace, openWorkspace, clearRecent, showLog } = handlers;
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
        item('Read a Folder…', 'read-folder'),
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
    {
      label: '&Edit',
      submenu: [
        editItem(window, 'undo'),
        editItem(window, 'redo'),
        separator,
        { role: 'cut' },
        editItem(window, 'copy'),
        { role: 'paste' },
        separator,
        editItem(window, 'selectAll'),
      ],
    },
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
