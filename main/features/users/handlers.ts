import { notFound, UserError } from '#shared/errors.ts';
import type { User } from '#shared/features/users.ts';
import { withValueNames } from '#main/privacy/private-names.ts';
import { audit, auditEvents, auditWrite } from '#main/privacy/audit-log.ts';
import type { Handlers, HandlersOf } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { usesLevels } from '#main/store/catalog/properties.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';
import { hasMoved, placeOf, recordPlace } from '#main/store/workspace/place.ts';
import { findUser, listUsers, userFor, userId } from '#main/store/catalog/users.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';

/** Its admins may be accounts of another machine, so whoever has it now must be able to take their place. */
function canTakeOver(catalog: Catalog, workspace: Workspace, account: string): boolean {
  return userFor(catalog, account).role !== 'admin' && hasMoved(catalog, workspace.folder);
}

/** The user's record is made if it is missing, and otherwise keeps its ID, so that their past writes stay theirs. */
function storeUser(catalog: Catalog, previousName: string, user: User, summaries: readonly string[]): void {
  const { name, role, clearance, disabled } = user;
  catalog.run(
    'UPDATE users SET name = ?, role = ?, clearance = ?, disabled = ? WHERE id = ?',
    name,
    role,
    clearance,
    disabled ? 1 : 0,
    userId(catalog, previousName),
  );
  if (!listUsers(catalog).some((one) => one.role === 'admin' && !one.disabled))
    throw new UserError('refused', 'A workspace needs at least one admin.');
  for (const summary of summaries) auditWrite(catalog, { kind: 'user', summary });
}

function describeChanges(old: User | undefined, user: User): string[] {
  const rights = `${user.role}, cleared for ${user.clearance}`;
  if (old === undefined) return [`Added ${user.name} as ${rights}`];
  return [
    old.name !== user.name && `Renamed the user ${old.name} to ${user.name}`,
    (old.role !== user.role || old.clearance !== user.clearance) &&
      `Made ${user.name} ${rights} (was ${old.role}, ${old.clearance})`,
    old.disabled !== user.disabled && (user.disabled ? `Disabled ${user.name}` : `Enabled ${user.name} as ${rights}`),
  ].filter((change) => change !== false);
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

  'user.save': ({ isNew = false, previousName, expected, ...given }, { workspace, actor }) =>
    workspace.write((catalog) => {
      const user = { ...given, name: cleanName(given.name, "A user's name") };
      const oldName = previousName === undefined ? user.name : normalName(previousName);
      const old = findUser(catalog, oldName);
      const isRenamed = oldName !== user.name;
      if (!old && (!isNew || isRenamed)) throw notFound('user', oldName, listUsers(catalog));
      if ((isNew || isRenamed) && findUser(catalog, user.name))
        throw new UserError('conflict', `There is already a user named "${user.name}".`);
      if (oldName === actor.account && (isRenamed || user.disabled))
        throw new UserError('refused', 'You would lose your own rights.', {
          hint: 'Another admin can rename or disable you.',
        });
      requireUnchanged(`The user "${oldName}"`, expected, () => old);
      storeUser(catalog, oldName, user, describeChanges(old, user));
    }),

  'user.takeOver': (_, { workspace, actor }) =>
    workspace.write((catalog) => {
      if (!canTakeOver(catalog, workspace, actor.account)) {
        throw new UserError(
          'forbidden',
          'A workspace can be taken over only after it has been moved, and by someone who is not its admin yet.',
        );
      }
      recordPlace(catalog, workspace.folder);
      storeUser(catalog, actor.account, { name: actor.account, role: 'admin', clearance: 'P4' }, [
        `Took the workspace over as admin, after it was moved to ${placeOf(workspace.folder).address}`,
      ]);
    }),

  'user.actAs': async ({ user }, { workspace, session, announce, actor }) => {
    const { name, account } = await workspace.read((catalog) => {
      session.actAs(catalog, user);
      return session.actor(catalog);
    });
    const summary = name === account ? `Stopped viewing as ${actor.name}` : `Started viewing as ${name}`;
    if (name !== actor.name) await audit(workspace, { ...actor, name: account }, [{ kind: 'user', summary }]);
    announce({ kind: 'changed' });
  },

  'audit.list': async ({ kind, offset = 0, limit }, { workspace }) => {
    const events = (await auditEvents(workspace)).filter((event) => kind === undefined || event.kind === kind);
    const page = events.slice(offset, limit === undefined ? undefined : offset + limit);
    return workspace.read((catalog) => ({
      total: events.length,
      events: page.map((event) => ({ ...event, summary: withValueNames(event.summary, catalog) })),
    }));
  },
};
