import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { ConnectionDefinition, FolderConnection } from '#shared/features/read-components.ts';
import { didYouMean } from '#shared/names.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import type { Services } from '#main/features/services.ts';
import { requireCleared } from '#main/privacy/actor.ts';
import { listComponents } from './component-store.ts';

export function listConnections(catalog: Catalog): FolderConnection[] {
  const components = listComponents(catalog);
  return catalog
    .all<{ name: string; root: string; prefix: string | null }>(
      'SELECT name, root, uri_prefix AS prefix FROM connections ORDER BY name',
    )
    .map(({ name, root, prefix }) => ({
      name,
      root,
      uriPrefix: prefix ?? undefined,
      usedBy: components.filter(({ connection }) => connection === name).map((component) => component.name),
    }));
}

export function requireConnection(
  catalog: Catalog,
  name: string,
  refuse = (message: string, hint: string): Error => new UserError('not-found', message, { hint }),
): FolderConnection {
  const all = listConnections(catalog);
  const found = all.find((connection) => connection.name === normalName(name));
  if (found) return found;
  const hint = didYouMean(
    name,
    all.map((connection) => connection.name),
  );
  throw refuse(`There is no connection named "${name}".`, hint ?? 'Add it first: a connection is a name for a folder.');
}

/** With `replace`, a connection of that name is pointed at the new folder. */
export async function addConnection(
  { workspace, actor }: Pick<Services, 'workspace' | 'actor'>,
  given: ConnectionDefinition,
  replace: boolean,
): Promise<void> {
  const name = cleanName(given.name, "A connection's name");
  const root = resolve(given.root);
  const stats = await stat(root).catch(() => undefined);
  if (!stats?.isDirectory())
    throw new UserError('not-found', stats ? `${root} is a file, not a folder.` : `There is no folder ${root}.`);
  const prefix = given.uriPrefix?.trim().replace(/(?<=[^/])$/, '/') || null;
  if (prefix !== null && !/^[a-z][a-z\d+.-]*:\/\/\P{Cc}*$/iu.test(prefix))
    throw new UserError('bad-request', `"${given.uriPrefix}" is not the start of a URI, such as gs://bucket/.`);
  await workspace.write((catalog) => {
    const old = listConnections(catalog).find((connection) => connection.name === name);
    if (old && !replace && (old.root !== root || (old.uriPrefix ?? null) !== prefix)) {
      const hint = 'Choose another name, or replace it (--replace).';
      throw new UserError('conflict', `There is already a connection named "${name}", for ${old.root}.`, { hint });
    }
    // To choose a dataset's files is to write its rows, whoever then refreshes it.
    for (const { connection, dataset } of old && old.root !== root ? listComponents(catalog) : []) {
      const filled = connection === name ? findDataset(catalog, dataset ?? 0) : undefined;
      if (filled) requireCleared(catalog, actor, filled);
    }
    catalog.run('INSERT OR REPLACE INTO connections (name, root, uri_prefix) VALUES (?, ?, ?)', name, root, prefix);
  });
}

export function removeConnection(catalog: Catalog, wanted: string): void {
  const { name, usedBy } = requireConnection(catalog, wanted);
  if (usedBy.length > 0)
    throw new UserError('refused', `The read component "${usedBy[0]}" uses the connection "${name}".`);
  catalog.run('DELETE FROM connections WHERE name = ?', name);
}
