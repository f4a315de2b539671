import { isCancellation, UserError } from '#shared/errors.ts';
import type { DeletedItem } from '#shared/features/deleted.ts';
import { removeDraftsOf } from '#main/features/projects/drafts.ts';
import { forgetArrangements } from '#main/features/rows/arrangements.ts';
import type { HandlersOf } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataflow } from '#main/store/catalog/dataflows.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { listDeleted, purge, requireDeleted } from '#main/store/catalog/deleted.ts';
import { findProject } from '#main/store/catalog/projects.ts';

function isNameTaken(catalog: Catalog, { kind, name }: Pick<DeletedItem, 'kind' | 'name'>): boolean {
  if (kind === 'input script') return false;
  if (kind === 'dataset') return findDataset(catalog, name) !== undefined;
  return (kind === 'project' ? findProject(catalog, name) : findDataflow(catalog, kind, name)) !== undefined;
}

/** Each kind is restored by the `undelete` command of its own feature. */
export const deletedHandlers: HandlersOf<'deleted'> = {
  'deleted.list': (_, { workspace }) =>
    workspace.read((catalog) =>
      listDeleted(catalog).map((item) => ({ ...item, isNameTaken: isNameTaken(catalog, item) })),
    ),

  'deleted.purge': async ({ items }, { workspace, removeUnusedFiles, signal }) => {
    await workspace.write((catalog) => items.forEach((item) => purge(catalog, requireDeleted(catalog, item))), signal);
    for (const { kind, id } of items) if (kind === 'project') await removeDraftsOf(workspace, id);
    const datasets = items.flatMap(({ kind, id }) => (kind === 'dataset' ? id : []));
    if (datasets.length > 0) await forgetArrangements(workspace, datasets);
    await removeUnusedFiles(signal).catch((error: unknown) => {
      if (!isCancellation(error)) throw error;
      throw new UserError(
        'refused',
        'It can no longer be restored, but its files stay on disk until nobody is reading.',
      );
    });
  },
};
