import { UserError, notFound } from '#shared/errors.ts';
import type { DataflowRef } from '#shared/features/history.ts';
import { freeName } from '#shared/names.ts';
import type { Catalog } from './catalog.ts';
import { cleanName, normalName } from './clean-name.ts';
import { markDeleted, restoreDeleted } from './deleted.ts';

type Kind = DataflowRef['kind'] | 'saved export';

/** An uploader, pipeline, read component or saved export. A deleted one keeps its row, so that row metadata can name it. */
export type Dataflow<Definition> = Readonly<{
  id: number;
  name: string;
  dataset: number | null;
  definition: Definition;
  lastRunAt: string | null;
}>;

/** An uploader goes and comes back with its dataset. The others make their destinations again. */
const LIVE = `
  SELECT id, name, dataset_id AS dataset, definition,
    (SELECT written_at FROM writes WHERE dataflow_id = f.id ORDER BY write_index DESC LIMIT 1) AS lastRunAt
  FROM dataflows f WHERE kind = ?1 AND deleted_at IS NULL
    AND (kind <> 'uploader' OR (SELECT deleted_at IS NULL FROM datasets WHERE id = dataset_id))`;

function parse<Definition>(rows: readonly Dataflow<string>[]): Dataflow<Definition>[] {
  return rows.map((row) => ({ ...row, definition: JSON.parse(row.definition) as Definition }));
}

export function listDataflows<Definition>(catalog: Catalog, kind: Kind): Dataflow<Definition>[] {
  return parse(catalog.all(`${LIVE} ORDER BY id`, kind));
}

export function dataflowsInto<Definition>(catalog: Catalog, kind: Kind, dataset: number): Dataflow<Definition>[] {
  return parse(catalog.all(`${LIVE} AND dataset_id = ?2 ORDER BY id`, kind, dataset));
}

export function findDataflow<Definition>(catalog: Catalog, kind: Kind, name: string): Dataflow<Definition> | undefined {
  return parse<Definition>(catalog.all(`${LIVE} AND name = ?2`, kind, normalName(name)))[0];
}

export function requireDataflow<Definition>(catalog: Catalog, kind: Kind, name: string): Dataflow<Definition> {
  const found = findDataflow<Definition>(catalog, kind, name);
  if (found !== undefined) return found;
  throw notFound(kind, name, listDataflows(catalog, kind));
}

function freeDataflowName(catalog: Catalog, kind: Kind, name: string, own: number | undefined): string {
  const clean = cleanName(name, `The ${kind}'s name`);
  if ((findDataflow(catalog, kind, clean)?.id ?? own) === own) return clean;
  throw new UserError('conflict', `There is already a${kind === 'uploader' ? 'n' : ''} ${kind} named "${clean}".`);
}

/** Without an ID it makes a new one. Returns the ID. */
export function saveDataflow(
  catalog: Catalog,
  kind: Kind,
  dataflow: Readonly<{ id?: number; name: string; dataset: number | null; definition: unknown }>,
): number {
  const { id, dataset } = dataflow;
  const [name, definition] = [freeDataflowName(catalog, kind, dataflow.name, id), JSON.stringify(dataflow.definition)];
  if (id === undefined) return catalog.insert('dataflows', { kind, name, dataset_id: dataset, definition });
  catalog.run(
    'UPDATE dataflows SET name = ?, dataset_id = ?, definition = ? WHERE id = ?',
    name,
    dataset,
    definition,
    id,
  );
  return id;
}

export function deleteDataflow(catalog: Catalog, kind: Kind, wanted: string): { id: number } {
  const { id, name } = requireDataflow(catalog, kind, wanted);
  markDeleted(catalog, { kind, id }, name);
  return { id };
}

export function undeleteDataflow(catalog: Catalog, id: number, name?: string): void {
  const kind = catalog.first<{ kind: Kind }>('SELECT kind FROM dataflows WHERE id = ?', id)?.kind;
  if (kind === undefined)
    throw new UserError('not-found', 'There is no such uploader, pipeline, read component or saved export.');
  restoreDeleted(catalog, { kind, id }, (old) => freeDataflowName(catalog, kind, name ?? old, id));
}

/** The uploaders that come back with a dataset give way to any that took their names meanwhile. */
export function renameRestoredUploaders(catalog: Catalog, dataset: number): void {
  for (const uploader of dataflowsInto(catalog, 'uploader', dataset)) {
    const others = listDataflows(catalog, 'uploader').filter(({ id }) => id !== uploader.id);
    const name = freeName(uploader.name, (candidate) => others.some((other) => other.name === candidate));
    catalog.run('UPDATE dataflows SET name = ? WHERE id = ?', name, uploader.id);
  }
}
