import { UserError } from '#shared/errors.ts';
import type { User } from '#shared/features/users.ts';
import { auditEvents, auditWrite } from '#main/privacy/audit-log.ts';
import type { Handlers, HandlersOf } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { usesLevels } from '#main/store/catalog/properties.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { hasMoved, placeOf, recordPlace } from '#main/store/workspace/place.ts';
import { findUser, listUsers, userFor, userId } from '#main/store/catalog/users.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';

/** Its admins may be accounts of another machine, so whoever has it now must be able to take their place. */
function canTakeOver(catalog: Catalog, workspace: Workspace, account: string): boolean {
  return userFor(catalog, account).role !== 'admin' && hasMoved(catalog, workspace.folder);
}

/** `change` gives the user's new rights and what to log. */
async function changeUser(workspace: Workspace, change: (catalog: Catalog) => readonly [User, string]): Promise<void> {
  await workspace.write((catalog) => {
    const [{ name, role, clearance }, summary] = change(catalog);
    catalog.run('UPDATE users SET role = ?, clearance = ? WHERE id = ?', role, clearance, userId(catalog, name));
    if (!listUsers(catalog).some((user) => user.role === 'admin'))
      throw new UserError('refused', 'A workspace needs at least one admin.');
    auditWrite(catalog, { kind: 'user', summary });
  });
}

export const userHandlers: HandlersOf<'user' | 'audit'> & Pick<Handlers, 'workspace.info'> = {
  'workspace.info': (_, { workspace, actor: { name, role, clearance, account } }) =>
    workspace.read((catalog) => ({
      folder: workspace.folder,
      user: name,
      role,
      clearance,
      account,
      canTakeOver: canTakeOver(catalog, workspace, account),
      usesLevels: usesLevels(catalog),
    })),

  'user.list': (_, { workspace, actor }) =>
    workspace.read((catalog) => [
      ...listUsers(catalog),
      ...(findUser(catalog, actor.account) ? [] : [userFor(catalog, actor.account)]),
    ]),

  'user.save': ({ isNew = false, expected, ...given }, call) =>
    changeUser(call.workspace, (catalog) => {
      const user = { ...given, name: cleanName(given.name, "A user's name") };
      const old = findUser(catalog, user.name);
      if (isNew && old) throw new UserError('conflict', `There is already a user named "${user.name}".`);
      if (!isNew && !old) throw new UserError('not-found', `There is no user named "${user.name}".`);
      requireUnchanged(
        `The user "${user.name}"`,
        expected,
        () => old && { name: old.name, role: old.role, clearance: old.clearance },
      );
      const rights = `${user.role}, cleared for ${user.clearance}`;
      return [
        user,
        old ? `Made ${user.name} ${rights} (was ${old.role}, ${old.clearance})` : `Added ${user.name} as ${rights}`,
      ];
    }),

  'user.takeOver': (_, call) =>
    changeUser(call.workspace, (catalog) => {
      const { workspace, actor } = call;
      if (!canTakeOver(catalog, workspace, actor.account)) {
        throw new UserError(
          'forbidden',
          'A workspace can be taken over only after it has been moved, and by someone who is not its admin yet.',
        );
      }
      recordPlace(catalog, workspace.folder);
      return [
        { name: actor.account, role: 'admin', clearance: 'P4' },
        `Took the workspace over as admin, after it was moved to ${placeOf(workspace.folder).address}`,
      ];
    }),

  'user.actAs': async ({ user }, { workspace, session, announce }) => {
    await workspace.read((catalog) => session.actAs(catalog, user));
    announce({ kind: 'changed' });
  },

  'audit.list': async ({ kind, offset = 0, limit }, { workspace }) => {
    const events = (await auditEvents(workspace)).filter((event) => kind === undefined || event.kind === kind);
    return { total: events.length, events: events.slice(offset, limit === undefined ? undefined : offset + limit) };
  },
};
