import { UserError } from '#shared/errors.ts';
import type { WriteResult } from '#shared/history.ts';
import type { Call, Handlers, HandlersOf } from '#main/services.ts';
import { changeTable } from '#main/tables/change-table.ts';
import { tableState, type TableState } from '#main/tables/table-state.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { requireDatasetAt } from '#main/workspace/datasets.ts';
import type { Workspace } from '#main/workspace/workspace.ts';
import { differenceOf } from './difference.ts';
import { eraseHistory } from './erase.ts';
import { inspectRow } from './inspect-row.ts';
import { restore } from './restore.ts';
import { historyOf, undoSteps, writeEntry, writesOfJobs } from './write-log.ts';

const DEFAULT_PAGE = 200;

function stateAt(workspace: Workspace, catalog: Catalog, dataset: string, writeIndex?: number): TableState {
  return tableState(workspace, catalog, requireDatasetAt(catalog, dataset, writeIndex));
}

function step(kind: 'undo' | 'redo', dataset: string, call: Call): Promise<WriteResult> {
  return changeTable(dataset, call, (state, bench) => {
    const next = undoSteps(state.catalog, state.dataset.id)[kind];
    if (next === null) throw new UserError('refused', `There is nothing to ${kind} in "${state.dataset.name}".`);
    const summary = `${kind === 'undo' ? 'Undid' : 'Redid'} write ${next.subject}: ${writeEntry(state.catalog, next.subject).summary}`;
    return restore(state, next.target, kind, summary, bench);
  });
}

export const historyHandlers: HandlersOf<'history'> & Pick<Handlers, 'rows.inspect'> = {
  'history.list': ({ dataset, offset = 0, limit = DEFAULT_PAGE }, { workspace }) =>
    workspace.read((catalog) => historyOf(catalog, requireDatasetAt(catalog, dataset), offset, limit)),

  'history.diff': async ({ dataset, from, to, offset = 0, limit = DEFAULT_PAGE }, { workspace, engine, signal }) => {
    const [before, after] = await workspace.read(
      (catalog) => [stateAt(workspace, catalog, dataset, from), stateAt(workspace, catalog, dataset, to)] as const,
    );
    return differenceOf(before, after, { offset, limit }, engine, signal);
  },

  'history.restore': ({ dataset, writeIndex }, call) =>
    changeTable(dataset, call, (state, bench) =>
      restore(state, writeIndex, 'restore', `Restored write ${writeIndex}`, bench),
    ),

  'history.undo': ({ dataset }, call) => step('undo', dataset, call),
  'history.redo': ({ dataset }, call) => step('redo', dataset, call),

  'history.erase': ({ dataset }, call) =>
    call.jobs.run('erase', `Erase the history of ${dataset}`, call, async ({ author, signal, report }) => {
      const onProgress = (fraction: number): void => report({ stage: 'Rewriting rows', fraction });
      const result = await changeTable(
        dataset,
        { ...call, signal },
        (state, bench) => eraseHistory(state, bench, onProgress),
        author,
      );
      report({ stage: 'Waiting for readers to finish', fraction: 1 });
      await call.removeUnusedFiles(signal);
      return { result, rowCount: null };
    }),

  'history.names': ({ jobIds }, { workspace }) =>
    workspace.read((catalog) => ({
      users: catalog.all('SELECT id, name FROM users'),
      dataflows: catalog.all('SELECT id, kind, name FROM dataflows'),
      writes: writesOfJobs(catalog, jobIds),
    })),

  'rows.inspect': async ({ dataset, row, writeIndex }, { workspace, engine, signal }) =>
    inspectRow(
      await workspace.read((catalog) => stateAt(workspace, catalog, dataset, writeIndex)),
      row,
      engine,
      signal,
    ),
};
