import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The workspace that the app and the command line open unless they are given another. */
export function defaultWorkspace(): string {
  return resolve(process.env.COLOPHON_WORKSPACE || join(dataFolder(), 'Colophon', 'workspace'));
}

function dataFolder(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  return process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share');
}
