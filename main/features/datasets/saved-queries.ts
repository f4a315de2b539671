import type { Chart } from '#shared/features/chart.ts';
import type { SavedQuery } from '#shared/features/dataflows.ts';
import { UserError, notFound } from '#shared/errors.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';

export function listQueries(catalog: Catalog): SavedQuery[] {
  return catalog
    .all<Omit<SavedQuery, 'chart'> & { chart: string | null }>(
      'SELECT name, script, builder, chart FROM queries ORDER BY name',
    )
    .map(({ chart, ...query }) => (chart === null ? query : { ...query, chart: JSON.parse(chart) as Chart }));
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
  const chart = query.chart ? JSON.stringify(query.chart) : null;
  if (id === undefined) catalog.insert('queries', { name, script, builder, chart });
  else
    catalog.run(
      'UPDATE queries SET name = ?, script = ?, builder = ?, chart = ? WHERE id = ?',
      name,
      script,
      builder,
      chart,
      id,
    );
}

export function deleteQuery(catalog: Catalog, name: string): void {
  catalog.run('DELETE FROM queries WHERE id = ?', requireQueryId(catalog, name));
}
