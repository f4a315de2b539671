import type { DataflowRef, History, WriteEntry, WriteKind } from '#shared/features/history.ts';
import type { StaleReason } from '#shared/features/projects.ts';
import type { Catalog, Parameter } from '#main/store/catalog/catalog.ts';
import { readableFrom } from '#main/store/catalog/datasets.ts';

type EntryRow = Omit<WriteEntry, 'dataflow' | 'readable'> & { dataflow: string | null; readable: number };

const ENTRIES = `
  SELECT write_index AS writeIndex, d.name AS dataset, w.kind, summary, written_at AS at, u.name AS user, job_id AS jobId,
    inserted, updated, deleted, row_count AS rowCount, write_index >= readable_from AND d.deleted_at IS NULL AS readable,
    (SELECT json_object('id', id, 'kind', kind, 'name', name) FROM dataflows WHERE id = dataflow_id) AS dataflow
  FROM writes w JOIN datasets d ON d.id = w.dataset_id JOIN users u ON u.id = user_id`;

function entries(catalog: Catalog, condition: string, ...parameters: Parameter[]): WriteEntry[] {
  return catalog.all<EntryRow>(`${ENTRIES} WHERE ${condition}`, ...parameters).map((row) => ({
    ...row,
    readable: row.readable === 1,
    dataflow: JSON.parse(row.dataflow ?? 'null') as DataflowRef | null,
  }));
}

export function writeEntry(catalog: Catalog, writeIndex: number): WriteEntry {
  const [entry] = entries(catalog, 'write_index = ?', writeIndex);
  if (entry === undefined) throw new Error(`Write ${writeIndex} is not in the log.`);
  return entry;
}

export function writesOfJobs(catalog: Catalog, jobIds: readonly string[]): WriteEntry[] {
  return entries(catalog, 'job_id IN (SELECT value FROM json_each(?))', JSON.stringify(jobIds));
}

/** The write that a step would undo or redo, and the state to go back to. */
export type Step = Readonly<{ subject: number; target: number }>;

type Write = Readonly<{ id: number; kind: WriteKind }>;

/** Replays the log as an editor's undo stack, so that undo and redo outlive a restart and are shared by all hosts. */
function replay(catalog: Catalog, dataset: number, from: number): Record<'done' | 'undone', Write[]> {
  const writes = catalog.all<Write>(
    'SELECT write_index AS id, kind FROM writes WHERE dataset_id = ? AND write_index >= ? ORDER BY write_index',
    dataset,
    from,
  );
  const done: Write[] = [];
  let undone: Write[] = [];
  for (const write of writes) {
    if (write.kind === 'undo') undone.push(...done.splice(-1));
    else if (write.kind === 'redo') done.push(...undone.splice(-1));
    else {
      done.push(write);
      undone = [];
    }
  }
  return { done, undone };
}

/** Why a dataflow's last write to the dataset may no longer be in its rows: it was undone, or a restore came after it. */
export function takenBack(catalog: Catalog, dataflow: number, dataset: number): StaleReason[] {
  const { last = 0, wentBack = 0 } =
    catalog.first<Record<'last' | 'wentBack', number>>(
      `SELECT ifnull(max(iif(dataflow_id = ?, write_index, 0)), 0) AS last,
         ifnull(max(iif(kind = 'undo' OR kind = 'restore', write_index, 0)), 0) AS wentBack FROM writes WHERE dataset_id = ?`,
      dataflow,
      dataset,
    ) ?? {};
  if (last === 0 || wentBack < last) return [];
  const since = replay(catalog, dataset, 0).done.filter(({ id }) => id >= last);
  if (since[0]?.id !== last) return [{ kind: 'data', message: 'Its last write was undone.' }];
  return since.some(({ kind }) => kind === 'restore')
    ? [{ kind: 'data', message: 'Its dataset was restored to an earlier state.' }]
    : [];
}

export function undoSteps(catalog: Catalog, dataset: number): Readonly<Record<'undo' | 'redo', Step | null>> {
  const { done, undone } = replay(catalog, dataset, readableFrom(catalog, dataset));
  const [last, before, next] = [done.at(-1)?.id, done.at(-2)?.id, undone.at(-1)?.id];
  return {
    undo: last === undefined || before === undefined ? null : { subject: last, target: before },
    redo: next === undefined ? null : { subject: next, target: next },
  };
}

export function historyOf(
  catalog: Catalog,
  dataset: Readonly<{ id: number; derived: boolean }>,
  offset: number,
  limit: number,
): History {
  const { undo, redo } = dataset.derived ? { undo: null, redo: null } : undoSteps(catalog, dataset.id);
  return {
    writes: entries(catalog, 'w.dataset_id = ? ORDER BY write_index DESC LIMIT ? OFFSET ?', dataset.id, limit, offset),
    total:
      catalog.first<{ total: number }>('SELECT count(*) AS total FROM writes WHERE dataset_id = ?', dataset.id)
        ?.total ?? 0,
    undo: undo && writeEntry(catalog, undo.subject).summary,
    redo: redo && writeEntry(catalog, redo.subject).summary,
  };
}
