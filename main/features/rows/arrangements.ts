import { createHash } from 'node:crypto';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { arrangement, metadataName, storedName, UNARRANGED, withNames } from '#shared/features/arrangement.ts';
import type { GridAddress } from '#shared/features/arrangement.ts';
import { isCleared } from '#shared/features/privacy.ts';
import type { HandlersOf } from '#main/features/services.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { makeFolder, nullIfMissing, remove, replaceFile } from '#main/system/files.ts';

// A grid's arrangement changes at every click, so it lies among the drafts and not in the catalog. Each user has their
// own, as a filter quotes values that others may not see.

function pathOf(workspace: Workspace, grid: GridAddress, { name }: Actor): string {
  const owner =
    'dataset' in grid ? `dataset-${grid.dataset}` : `project-${grid.project}-${grid.inputScript ?? 'unified'}`;
  return workspace.path('drafts', `grid-${owner}-${createHash('sha256').update(name).digest('hex')}.txt`);
}

function clearedNames(catalog: Catalog, id: number, { clearance }: Actor): Set<string> {
  const dataset = findDataset(catalog, id);
  const levels = levelsOf(catalog);
  return new Set(
    dataset?.attributes
      .filter((one) => isCleared(clearance, levels.of(one.id, dataset.writeIndex).level))
      .map(storedName),
  );
}

export const arrangementHandlers: HandlersOf<'arrangement'> = {
  'arrangement.get': async ({ grid }, { workspace, actor }) => {
    const stored = await readFile(pathOf(workspace, grid, actor), 'utf8')
      .then((text) => arrangement.parse(JSON.parse(text)))
      // A file that is missing or damaged must not keep the rows from being shown.
      .catch(() => UNARRANGED);
    if (!('dataset' in grid) || actor.clearance === 'P4') return stored;
    const cleared = await workspace.read((catalog) => clearedNames(catalog, grid.dataset, actor));
    return withNames(stored, (name) => (cleared.has(name) || metadataName(name) !== undefined ? name : undefined));
  },

  'arrangement.save': async ({ grid, arrangement: given }, { workspace, actor }) => {
    const write = (temporary: string): Promise<void> => writeFile(temporary, JSON.stringify(given));
    await makeFolder(workspace.path('drafts'));
    await replaceFile(pathOf(workspace, grid, actor), write, await workspace.scratch.path());
  },
};

/**
 * For when values leave a dataset for good. Every user's arrangement of it goes, and so does that of every project and
 * output, which the values may have reached.
 */
export async function forgetArrangements(workspace: Workspace, erased: readonly number[]): Promise<void> {
  const kept = await workspace.read((catalog) =>
    catalog.all<{ id: number }>('SELECT id FROM datasets WHERE NOT derived'),
  );
  const prefixes = kept.flatMap(({ id }) => (erased.includes(id) ? [] : `grid-dataset-${id}-`));
  for (const file of (await readdir(workspace.path('drafts')).catch(nullIfMissing)) ?? []) {
    if (file.startsWith('grid-') && !prefixes.some((prefix) => file.startsWith(prefix)))
      await remove(workspace.path('drafts', file));
  }
}
