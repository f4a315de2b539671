import { z } from 'zod';
import { clearance } from './privacy.ts';

/** Each may do all that the ones before it may. */
export const role = z.enum(['analyst', 'curator', 'admin']);
export type Role = z.infer<typeof role>;

export function hasRole(own: Role, needed: Role): boolean {
  return role.options.indexOf(own) >= role.options.indexOf(needed);
}

/** One who is `disabled` has the rights of an unknown account, until they are enabled again. */
export const user = z.object({ name: z.string(), role, clearance, disabled: z.literal(true).optional() });
export type User = z.infer<typeof user>;

export type AuditEvent = Readonly<{
  at: string;
  user: string;
  /** The admin who was acting with that user's rights. */
  actualUser?: string;
  kind: 'property' | 'level' | 'user' | 'export' | 'import' | 'backup' | 'deletion' | 'refusal';
  /** It never holds a cell's value. */
  summary: string;
}>;
