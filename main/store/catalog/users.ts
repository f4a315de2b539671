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

type UserRow = Omit<User, 'disabled'> & { disabled: number };

const USERS = 'SELECT name, role, clearance, disabled FROM users';

function fromRow({ disabled, ...user }: UserRow): User {
  return disabled === 1 ? { ...user, disabled: true } : user;
}

export function listUsers(catalog: Catalog): User[] {
  return catalog.all<UserRow>(`${USERS} ORDER BY id`).map(fromRow);
}

export function findUser(catalog: Catalog, name: string): User | undefined {
  return catalog.all<UserRow>(`${USERS} WHERE name = ?`, name).map(fromRow)[0];
}

/** The rights that an account has. Whoever creates a workspace is its admin. Anyone unknown or disabled has the fewest. */
export function userFor(catalog: Catalog, name: string): Omit<User, 'disabled'> {
  const known = findUser(catalog, name);
  if (known !== undefined && !known.disabled) return known;
  const isFirst = catalog.first('SELECT 1 FROM users') === undefined;
  return isFirst ? { name, role: 'admin', clearance: 'P4' } : { name, role: 'analyst', clearance: 'P1' };
}

/** Records the user if they are new. */
export function userId(catalog: Catalog, name: string): number {
  return (
    catalog.first<{ id: number }>('SELECT id FROM users WHERE name = ?', name)?.id ??
    catalog.insert('users', userFor(catalog, name))
  );
}
