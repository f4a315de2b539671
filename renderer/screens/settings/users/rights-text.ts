import type { Role, User } from '#shared/features/users.ts';

export const roleNames: Readonly<Record<Role, string>> = { analyst: 'Analyst', curator: 'Curator', admin: 'Admin' };

export function describeRights({ role, clearance }: Omit<User, 'name'>): string {
  return `${roleNames[role]}, cleared for ${clearance}`;
}
