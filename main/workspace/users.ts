import { userInfo } from 'node:os';
import type { Catalog } from './catalog.ts';

/** The operating system's account. One with no name, as in some containers, goes by its number. */
export function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return `user ${process.getuid?.() ?? ''}`.trim();
  }
}

/** Records the user at their first write. */
export function userId(catalog: Catalog, name: string): number {
  return (
    catalog.first<{ id: number }>('SELECT id FROM users WHERE name = ?', name)?.id ?? catalog.insert('users', { name })
  );
}
