import { basename, resolve } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { locateTarget } from '#main/features/export/check-target.ts';
import { nameOf } from '#main/ingest/source/source-file.ts';
import { audit, auditLines } from '#main/privacy/audit-log.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { describeCopy } from './recovery.ts';

export const backupHandlers: HandlersOf<'backup' | 'recovery'> = {
  'backup.create': ({ path }, call) =>
    call.jobs.run('backup', `Back up to ${basename(path)}`, call, async (job) => {
      const { workspace, actor } = call;
      const { createBackup } = await import('./create-backup.ts');
      const result = await createBackup(workspace, await locateTarget(resolve(path), workspace), job);
      const summary = `Backed up ${countOf(result.datasets, 'dataset')} to ${call.describeFile(result.path)}`;
      await audit(workspace, actor, [{ kind: 'backup', summary }]);
      return { result, rowCount: null };
    }),

  'backup.restore': ({ file, folder }, call) =>
    call.jobs.run('backup', `Restore ${nameOf(file)}`, call, async (job) => {
      const { workspace, actor } = call;
      const lines = auditLines(actor, [{ kind: 'backup', summary: `Restored ${nameOf(file)} to ${resolve(folder)}` }]);
      const { restoreBackup } = await import('./restore-backup.ts');
      const result = await restoreBackup({ file, folder, auditLines: lines }, workspace, job);
      // Not through `audit`, which reads a catalog that may be the damaged one.
      if (resolve(folder) !== workspace.folder && workspace.exists) await workspace.auditFile.append(lines);
      return { result, rowCount: null };
    }),

  'recovery.plan': async (_, { workspace }) => {
    const damage = await workspace.damage();
    const copy = damage && (await workspace.files.goodCopy());
    return damage && { problem: damage.message, copy: copy && (await describeCopy(workspace, copy)) };
  },

  'recovery.run': async (_, { workspace, actor }) => {
    if ((await workspace.damage()) === null) throw new UserError('refused', 'The catalog is not damaged.');
    const copy = await workspace.files.goodCopy();
    if (copy === null)
      throw new UserError('bad-workspace', 'There is no good copy of the catalog.', { hint: 'Restore a backup.' });
    const { savedAt, lost } = await describeCopy(workspace, copy);
    // What is lost may be a privacy level or a limit on a user's rights.
    if (lost.length > 0 && actor.role !== 'admin')
      throw new UserError('forbidden', 'Recovering would lose changes, so only an admin may.');
    const summary = `Recovered the catalog from its copy of ${savedAt}${lost.length > 0 ? `, without: ${lost.join('; ')}` : ''}`;
    return { keptAs: await workspace.recover(copy, auditLines(actor, [{ kind: 'backup', summary }])) };
  },
};
