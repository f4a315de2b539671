import { existsSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { dialog, type BrowserWindow } from 'electron';
import { formatOfPath } from '#shared/features/export.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { Job } from '#shared/model.ts';
import { safeFileName } from '../safe-file-name.ts';
import { readPreferences, remember } from './preferences.ts';

const MAX_JOBS_LISTED = 5;

/** Electron would start every dialog in the Downloads folder. */
function rememberFolderOf(path: string | undefined): void {
  if (path) remember({ lastFolder: dirname(path) });
}

/** No filter by extension: a file's contents decide how it is read. */
export async function pickFiles(window: BrowserWindow): Promise<FileRef[]> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, {
    title: 'Import files',
    defaultPath: readPreferences().lastFolder,
    properties: ['openFile', 'multiSelections'],
  });
  rememberFolderOf(filePaths[0]);
  return canceled ? [] : filePaths.map((path) => ({ path }));
}

export async function pickFolder(window: BrowserWindow): Promise<string | null> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, {
    title: 'Choose a folder',
    defaultPath: readPreferences().lastFolder,
    properties: ['openDirectory', 'createDirectory'],
  });
  return canceled ? null : (filePaths[0] ?? null);
}

export async function pickExportPath(window: BrowserWindow, suggestedName: string): Promise<string | null> {
  const extension = extname(suggestedName).slice(1);
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title: 'Export',
    defaultPath: join(readPreferences().lastFolder ?? '', safeFileName(suggestedName)),
    filters: extension === '' ? [] : [{ name: extension.toUpperCase(), extensions: [extension] }],
    properties: ['createDirectory'],
  });
  rememberFolderOf(filePath);
  if (canceled) return null;
  const hasFormat = formatOfPath(filePath) !== undefined || /\.(?:png|svg|ya?ml|zip|html)$/i.test(filePath);
  // On Linux the dialog leaves a name as it was typed. GTK's asks nothing either, even with showOverwriteConfirmation.
  const path = extension === '' || hasFormat ? filePath : `${filePath}.${extension}`;
  if (path === filePath && process.platform !== 'linux') return path;
  const question = { message: `Replace ${basename(path)}?`, detail: `It is in ${dirname(path)} already.` };
  return !existsSync(path) || (await confirm(window, { ...question, yes: 'Replace', no: 'Cancel' })) ? path : null;
}

export async function pickWorkspace(window: BrowserWindow, current: string): Promise<string | null> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, {
    title: 'Open a workspace, or an empty folder for a new one',
    defaultPath: current,
    properties: ['openDirectory', 'createDirectory'],
  });
  return canceled ? null : (filePaths[0] ?? null);
}

type Question = Readonly<{ message: string; detail: string; yes: string; no: string; signal?: AbortSignal }>;

/** Enter and Escape both answer no. */
export async function confirm(window: BrowserWindow, { yes, no, ...question }: Question): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    ...question,
    type: 'warning',
    title: 'Colophon',
    buttons: [no, yes],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  });
  return response === 1;
}

/** True at once when no job is running. */
export async function confirmCancelling(window: BrowserWindow, jobs: readonly Job[], verb: string): Promise<boolean> {
  if (jobs.length === 0) return true;
  const titles = jobs.slice(0, MAX_JOBS_LISTED).map(({ title }) => title);
  const [subject, object] = jobs.length === 1 ? ['A job is', 'it'] : [`${jobs.length} jobs are`, 'them'];
  return confirm(window, {
    message: `${subject} still running.`,
    detail: `${titles.join('\n')}\n\nLeaving now cancels ${object}. Nothing is left half written.`,
    yes: `${verb} Anyway`,
    no: 'Keep Working',
  });
}
