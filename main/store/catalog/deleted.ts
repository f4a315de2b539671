import { UserError } from '#shared/errors.ts';
import { KEPT_DAYS, type DeletedItem, type DeletedKind, type DeletedRef } from '#shared/features/deleted.ts';
import type { Catalog } from './catalog.ts';

// A deleted thing keeps its row for good, so that lineage and row metadata can name it. It can be restored only while
// it is in `recently_deleted`.

const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;

const tables: Readonly<Record<Exclude<DeletedKind, 'input script'>, string>> = {
  dataset: 'datasets',
  project: 'projects',
  uploader: 'dataflows',
  pipeline: 'dataflows',
  'read component': 'dataflows',
  'saved export': 'dataflows',
};

/** An uploader or input script is hidden while its dataset or project is deleted too. */
const ITEMS = `
  SELECT r.kind, item_id AS id, coalesce(d.name, p.name, f.name) AS name, r.deleted_at AS deletedAt, expires_at AS expiresAt,
    (SELECT row_count FROM writes WHERE dataset_id = d.id ORDER BY write_index DESC LIMIT 1) AS rowCount,
    s.id IS NOT NULL AND p.deleted_at IS NOT NULL
      OR r.kind = 'uploader' AND (SELECT deleted_at IS NOT NULL FROM datasets WHERE id = f.dataset_id) AS isHidden
  FROM recently_deleted r
  LEFT JOIN datasets d ON r.kind = 'dataset' AND d.id = item_id
  LEFT JOIN input_scripts s ON r.kind = 'input script' AND s.id = item_id
  LEFT JOIN projects p ON p.id = iif(r.kind = 'project', item_id, s.project_id)
  LEFT JOIN dataflows f ON f.kind = r.kind AND f.id = item_id`;

type Item = Omit<DeletedItem, 'isNameTaken'>;
type Row = Item & Readonly<{ isHidden: number }>;

const now = (): string => new Date().toISOString();

/** Newest first. */
export function listDeleted(catalog: Catalog): Item[] {
  return catalog
    .all<Row>(`${ITEMS} WHERE expires_at > ? ORDER BY r.deleted_at DESC, r.rowid DESC`, now())
    .flatMap(({ isHidden, ...item }) => (isHidden ? [] : [item]));
}

export function requireDeleted(catalog: Catalog, ref: DeletedRef): Item {
  const row = catalog.first<Row>(
    `${ITEMS} WHERE r.kind = ? AND item_id = ? AND expires_at > ?`,
    ref.kind,
    ref.id,
    now(),
  );
  if (row === undefined)
    throw new UserError('not-found', `There is no deleted ${ref.kind} with that ID, or it is no longer kept.`);
  if (!row.isHidden) return row;
  const owner = ref.kind === 'uploader' ? 'dataset' : 'project';
  throw new UserError('not-found', `The ${owner} of that ${ref.kind} has been deleted too.`, {
    hint: `Bring the ${owner} back first.`,
  });
}

function audit(catalog: Catalog, verb: string, { kind, name }: Pick<Item, 'kind' | 'name'>, rest = ''): void {
  const what = kind === 'input script' ? 'an input script of' : `the ${kind}`;
  catalog.insert('audit_events', { kind: 'deletion', summary: `${verb} ${what} "${name}"${rest}` });
}

export function markDeleted(catalog: Catalog, { kind, id }: DeletedRef, name: string): void {
  const at = now();
  const expiresAt = new Date(Date.parse(at) + KEPT_DAYS * DAY_MILLISECONDS).toISOString();
  if (kind === 'input script') catalog.run('UPDATE input_scripts SET deleted = 1 WHERE id = ?', id);
  else catalog.run(`UPDATE ${tables[kind]} SET deleted_at = ? WHERE id = ?`, at, id);
  catalog.insert('recently_deleted', { kind, item_id: id, deleted_at: at, expires_at: expiresAt });
  audit(catalog, 'Deleted', { kind, name });
}

/** `nameFor` is given the old name, and gives a free one or throws. Returns that name. */
export function restoreDeleted(catalog: Catalog, ref: DeletedRef, nameFor = (old: string): string => old): string {
  const item = requireDeleted(catalog, ref);
  const { kind, id } = item;
  const name = nameFor(item.name);
  if (kind === 'input script') catalog.run('UPDATE input_scripts SET deleted = 0 WHERE id = ?', id);
  else catalog.run(`UPDATE ${tables[kind]} SET name = ?, deleted_at = NULL WHERE id = ?`, name, id);
  catalog.run('DELETE FROM recently_deleted WHERE kind = ? AND item_id = ?', kind, id);
  audit(catalog, 'Restored', item, name === item.name ? '' : ` as "${name}"`);
  return name;
}

/** Releases its files to the sweep, and removes its scripts, whose constants may be values. */
export function purge(catalog: Catalog, item: Item, reason = ''): void {
  const { kind, id } = item;
  if (kind === 'dataset')
    for (const table of ['segments', 'refused_rows', 'rule_results', 'rules'])
      catalog.run(`DELETE FROM ${table} WHERE dataset_id = ?`, id);
  if (kind === 'read component') catalog.run('DELETE FROM rules WHERE dataflow_id = ?', id);
  // A later component of the same name goes on from the rest of this one's definition.
  const rest = kind === 'read component' ? "json_set(definition, '$.yaml', '')" : "'{}'";
  catalog.run(`UPDATE dataflows SET definition = ${rest} WHERE kind = ? AND id = ?`, kind, id);
  if (kind === 'input script') catalog.run('DELETE FROM input_scripts WHERE id = ?', id);
  if (kind === 'project') {
    catalog.run('DELETE FROM project_files WHERE project_id = ?', id);
    catalog.run("UPDATE projects SET script = '' WHERE id = ?", id);
    catalog.run("UPDATE input_scripts SET script = '' WHERE project_id = ?", id);
  }
  catalog.run('DELETE FROM recently_deleted WHERE kind = ? AND item_id = ?', kind, id);
  audit(catalog, 'Removed', item, ` for good${reason}`);
}

export function purgeExpired(catalog: Catalog): void {
  for (const item of catalog.all<Row>(`${ITEMS} WHERE expires_at <= ?`, now()))
    purge(catalog, item, `, as its ${KEPT_DAYS} days were over`);
}
