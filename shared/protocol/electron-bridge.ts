import type { FileRef } from '../features/import.ts';
import type { MenuAction } from './menu.ts';
import type { Port } from './port.ts';

/** The name under which the preload puts the bridge on `window`. */
export const BRIDGE_NAME = 'colophon';

export const channels = {
  connect: 'colophon:connect',
  menu: 'colophon:menu',
  opened: 'colophon:opened',
  takeOpened: 'colophon:take-opened',
  pickFiles: 'colophon:pick-files',
  pickFolder: 'colophon:pick-folder',
  pickExportPath: 'colophon:pick-export-path',
} as const;

/** What the system has asked the app to open, as with "Open with" or a drop on its icon. */
export type Opened = Readonly<{ files: FileRef[] } | { folder: Readonly<{ name: string; path: string }> }>;

/** All that the page can reach of Electron. */
export type ElectronBridge<DroppedFile> = Readonly<{
  connect(): Port;
  hasConnected(): boolean;
  pickFiles(): Promise<FileRef[]>;
  pickFolder(): Promise<string | null>;
  pickExportPath(suggestedName: string): Promise<string | null>;
  /** Empty for a file that is not on a disk. */
  pathOf(file: DroppedFile): string;
  onMenu(listener: (action: MenuAction) => void): () => void;
  /** The listener also gets what was opened before it listened. */
  onOpen(listener: (opened: Opened) => void): () => void;
}>;
