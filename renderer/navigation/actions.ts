import { create } from 'zustand';
import { call, host } from '#renderer/api/connection.ts';
import { refusalFor } from '#renderer/api/rights.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { MenuAction } from '#shared/protocol/menu.ts';
import { readFolder } from './dropped-folder.ts';
import { navigate } from './route.ts';

/** Where files go, when that is known before they are chosen. */
export type ImportTarget = Readonly<{ dataset: string; uploader?: string }>;

/** The dialogs that can be opened from anywhere. */
type Overlay =
  | Readonly<{ kind: 'palette' }>
  | Readonly<{ kind: 'dictionary'; datasets?: string[] }>
  | Readonly<{ kind: 'import'; files: readonly FileRef[]; target?: ImportTarget }>
  | Readonly<{ kind: 'new-project'; inputs: readonly string[] }>;

type Shell = Readonly<{
  overlay: Overlay | null;
  /** Rises with each overlay, so that one never inherits the state of the last. */
  overlayId: number;
  /** Work that has no job or dialog to show it yet. */
  busy: string | null;
}>;

export const useShell = create<Shell>(() => ({ overlay: null, overlayId: 0, busy: null }));

export function openOverlay(overlay: Overlay): void {
  useShell.setState(({ overlayId }) => ({ overlay, overlayId: overlayId + 1 }));
}

export function closeOverlay(id: number): void {
  useShell.setState(({ overlayId }) => (overlayId === id ? { overlay: null } : {}));
}

export function whileBusy(busy: string, work: Promise<unknown>): void {
  useShell.setState({ busy });
  attempt(work.finally(() => useShell.setState({ busy: null })));
}

export function importFiles(chosen: Promise<FileRef[]>, target?: ImportTarget): void {
  whileBusy(
    'Waiting for files',
    chosen.then((files) => {
      if (files.length > 0) openOverlay({ kind: 'import', files, target });
    }),
  );
}

/** A shortcut or a native menu cannot show that it is disabled, so it says why. */
export function asCurator(action: () => void): () => void {
  return () => {
    const refusal = refusalFor('curator');
    if (refusal === undefined) action();
    else showToast(refusal, { tone: 'warn' });
  };
}

export const actions: Readonly<Record<MenuAction, () => void>> = {
  'import-files': asCurator(() => importFiles(host().pickFiles())),
  'read-folder': asCurator(() => readFolder(null)),
  'open-example': asCurator(() =>
    whileBusy(
      'Opening the example',
      call('example.open', {}).then(({ project }) =>
        navigate({ section: 'projects', name: project, tab: 'transformations' }),
      ),
    ),
  ),
  'new-project': asCurator(() => openOverlay({ kind: 'new-project', inputs: [] })),
  'command-palette': () => openOverlay({ kind: 'palette' }),
  'show-datasets': () => navigate({ section: 'datasets' }),
  'show-projects': () => navigate({ section: 'projects' }),
  'show-queries': () => navigate({ section: 'queries' }),
  'show-sources': () => navigate({ section: 'sources' }),
  'show-lineage': () => navigate({ section: 'lineage' }),
  'show-jobs': () => navigate({ section: 'jobs' }),
  'show-privacy': () => navigate({ section: 'privacy' }),
  'show-exports': () => navigate({ section: 'exports' }),
  'show-settings': () => navigate({ section: 'settings' }),
};
