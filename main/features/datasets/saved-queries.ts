import type { Chart } from '#shared/features/chart.ts';
import type { SavedQuery } from '#shared/features/dataflows.ts';
import { UserError, notFound } from '#shared/errors.ts';
import type { User } from '#shared/features/users.ts';
import { refuseWithheld } from '#shared/language/withheld.ts';
import { noteSourcesMet, requireWholeScripts, scriptedQuery, scriptsAt } from '#main/privacy/private-scripts.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';

type StoredQuery = Omit<SavedQuery, 'chart'> & Readonly<{ id: number; chart: string | null }>;

const ALL = 'SELECT id, name, script, builder, chart FROM queries';

export function listQueries(catalog: Catalog): StoredQuery[] {
  return catalog.all(`${ALL} ORDER BY name`);
}

export function queriesAt(catalog: Catalog, { clearance }: User): SavedQuery[] {
  return listQueries(catalog).map((stored) => {
    const { name, chart } = stored;
    // Format 1 kept the Builder's form here, with the values of its filters.
    const builder = clearance === 'P4' ? stored.builder : stored.builder && '';
    const script = scriptsAt(catalog, scriptedQuery(stored), clearance)(0);
    // A chart names columns, which the withheld values may have named.
    const hasChart = chart !== null && script === stored.script;
    return { name, script, builder, ...(hasChart && { chart: JSON.parse(chart) as Chart }) };
  });
}

function findQuery(catalog: Catalog, name: string): StoredQuery | undefined {
  return catalog.first(`${ALL} WHERE name = ?`, normalName(name));
}

function changeableQueryId(catalog: Catalog, name: string, user: User): number {
  const query = findQuery(catalog, name);
  if (query === undefined) throw notFound('saved query', name, listQueries(catalog));
  requireWholeScripts(catalog, scriptedQuery(query), user, 'change');
  return query.id;
}

export function saveQuery(
  catalog: Catalog,
  { script, builder, ...query }: SavedQuery,
  user: User,
  previousName?: string,
): void {
  const name = cleanName(query.name, "A query's name");
  const previous = previousName === undefined ? undefined : changeableQueryId(catalog, previousName, user);
  if ((findQuery(catalog, name)?.id ?? previous) !== previous)
    throw new UserError('conflict', `There is already a saved query named "${name}".`);
  refuseWithheld(script);
  const chart = query.chart ? JSON.stringify(query.chart) : null;
  if (previous !== undefined) catalog.run('DELETE FROM queries WHERE id = ?', previous);
  const id = catalog.insert('queries', { id: previous ?? null, name, script, builder, chart });
  noteSourcesMet(catalog, scriptedQuery({ id, name, script }), user);
}

export function deleteQuery(catalog: Catalog, name: string, user: User): void {
  catalog.run('DELETE FROM queries WHERE id = ?', changeableQueryId(catalog, name, user));
}
