import { userInfo } from 'node:os';
import type { User } from '#shared/features/users.ts';
import type { Catalog } from './catalog.ts';

/** The operating system's account. One with no name, as in some containers, goes by its number. */
export function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return `user ${process.getuid?.() ?? ''}`.trim();
  }
}

export function listUsers(catalog: Catalog): User[] {
  return catalog.all('SELECT name, role, clearance FROM users ORDER BY id');
}

export function findUser(catalog: Catalog, name: string): User | undefined {
  return catalog.first('SELECT name, role, clearance FROM users WHERE name = ?', name);
}

/** Whoever creates a workspace is its admin. Anyone else starts with the fewest rights. */
export function userFor(catalog: Catalog, name: string): User {
  const isFirst = (): boolean => catalog.first('SELECT 1 FROM users') === undefined;
  return (
    findUser(catalog, name) ??
    (isFirst() ? { name, role: 'admin', clearance: 'P4' } : { name, role: 'analyst', clearance: 'P1' })
  );
}

/** Records the user if they are new. */
export function userId(catalog: Catalog, name: string): number {
  return (
    catalog.first<{ id: number }>('SELECT id FROM users WHERE name = ?', name)?.id ??
    catalog.insert('users', userFor(catalog, name))
  );
}
