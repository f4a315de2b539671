import type { Client } from '#shared/client.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { MenuAction } from '#shared/protocol/menu.ts';
import type { Opened } from '#shared/protocol/electron-bridge.ts';

export type ExportTarget = Readonly<{
  path: string;
  /** Call once the export has been written. In a browser, this downloads it. */
  deliver(withManifest?: boolean): Promise<void>;
}>;

/** What the page needs from whatever it runs in: Electron or a browser. */
export type Host = Readonly<{
  kind: 'electron' | 'browser';
  client: Client;
  /** Asks the user for files to import. Empty when they cancel. */
  pickFiles(): Promise<FileRef[]>;
  /** Makes dropped files readable by the app. */
  adoptFiles(files: readonly File[]): Promise<FileRef[]>;
  /** Asks the user for a folder. Null when they cancel. A browser cannot tell a folder's path, so it lacks both. */
  pickFolder?: () => Promise<string | null>;
  pathOf?: (dropped: File) => string;
  /** Asks where to save an export. Null when the user cancels. */
  pickExportTarget(suggestedName: string): Promise<ExportTarget | null>;
  /** Native menu choices. A browser has none. */
  onMenu(listener: (action: MenuAction) => void): () => void;
  /** What the system asks the app to open. A browser is never asked. */
  onOpen(listener: (opened: Opened) => void): () => void;
  onDisconnect(listener: () => void): () => void;
}>;
