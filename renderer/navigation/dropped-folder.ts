import { create } from 'zustand';
import { navigate } from './route.ts';

/** A browser does not tell a page where a dropped folder is, so `path` may be empty. */
export type Folder = Readonly<{ name: string; path: string }>;

/** The folder from which the next new component starts. */
export const useDroppedFolder = create<{ folder: Folder | null; count: number }>(() => ({ folder: null, count: 0 }));

export function readFolder(folder: Folder | null): void {
  useDroppedFolder.setState(({ count }) => ({ folder, count: count + 1 }));
  navigate({ section: 'sources', kind: 'read component', id: 'new' });
}
