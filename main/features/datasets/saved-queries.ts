import type { SavedQuery } from '#shared/features/dataflows.ts';
import { UserError, notFound } from '#shared/errors.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';

export function listQueries(catalog: Catalog): SavedQuery[] {
  return catalog.all('SELECT name, script, builder FROM queries ORDER BY name');
}

function queryId(catalog: Catalog, name: string): number | undefined {
  return catalog.first<{ id: number }>('SELECT id FROM queries WHERE name = ?', normalName(name))?.id;
}

function requireQueryId(catalog: Catalog, name: string): number {
  const id = queryId(catalog, name);
  if (id !== undefined) return id;
  throw notFound('saved query', name, listQueries(catalog));
}

export function saveQuery(catalog: Catalog, { script, builder, ...query }: SavedQuery, previousName?: string): void {
  const name = cleanName(query.name, "A query's name");
  const id = previousName === undefined ? undefined : requireQueryId(catalog, previousName);
  if ((queryId(catalog, name) ?? id) !== id)
    throw new UserError('conflict', `There is already a saved query named "${name}".`);
  if (id === undefined) catalog.insert('queries', { name, script, builder });
  else catalog.run('UPDATE queries SET name = ?, script = ?, builder = ? WHERE id = ?', name, script, builder, id);
}

export function deleteQuery(catalog: Catalog, name: string): void {
  catalog.run('DELETE FROM queries WHERE id = ?', requireQueryId(catalog, name));
}
