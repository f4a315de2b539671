import type { WorkspaceInfo } from '#shared/model.ts';
import { hasRole, type Role } from '#shared/features/users.ts';
import { queryClient, WORKSPACE_KEY } from './connection.ts';

const workspaceInfo = (): WorkspaceInfo | undefined => queryClient.getQueryData([WORKSPACE_KEY, 'workspace.info', {}]);

/** A key in the browser's storage for what belongs to this user in this workspace. */
export function storageKey(...parts: readonly unknown[]): string {
  return JSON.stringify([workspaceInfo()?.folder, workspaceInfo()?.user, ...parts]);
}

export function usesLevels(): boolean {
  return workspaceInfo()?.usesLevels ?? false;
}

/**
 * Why the current user lacks this role, or undefined if they have it. This only disables controls: the main process
 * enforces roles. It is no hook, because the page reloads whenever the user's rights change.
 */
export function refusalFor(needed: Role | undefined): string | undefined {
  const own = workspaceInfo()?.role;
  if (needed === undefined || own === undefined || hasRole(own, needed)) return undefined;
  return `Only ${needed === 'admin' ? 'an admin' : 'a curator or an admin'} can do this.`;
}

export function hasRights(needed: Role): boolean {
  return refusalFor(needed) === undefined;
}
