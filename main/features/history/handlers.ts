import { UserError } from '#shared/errors.ts';
import type { Input, Output } from '#shared/commands.ts';
import { isCleared } from '#shared/features/privacy.ts';
import { clearedAttributes, requireCleared } from '#main/privacy/actor.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { EVER } from '#main/privacy/provenance.ts';
import type { Call, Handlers, HandlersOf, Services } from '#main/features/services.ts';
import { changeTable } from '#main/commit/transaction.ts';
import { tableState, type TableState } from '#main/store/tables/table-state.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { keyAttributes, requireDatasetAt } from '#main/store/catalog/datasets.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';
import { differenceOf } from './difference.ts';
import { inspectRow } from './inspect-row.ts';
import { restore } from './restore.ts';
import { historyOf, undoSteps, writeEntry, writesOfJobs } from './write-log.ts';

const DEFAULT_PAGE = 200;

/** With only the attributes that the actor may see, and a key only if they may see all of it. */
function stateAt({ workspace, actor }: Services, catalog: Catalog, name: string, writeIndex?: number): TableState {
  const dataset = requireDatasetAt(catalog, name, writeIndex);
  const attributes = clearedAttributes(catalog, actor, dataset);
  if (attributes.length === 0) requireCleared(catalog, actor, dataset);
  const key =
    dataset.derived || dataset.key.every((id) => attributes.some((attribute) => attribute.id === id))
      ? dataset.key
      : [];
  return tableState({ workspace }, catalog, { ...dataset, attributes, key });
}

function step(
  kind: 'undo' | 'redo',
  { dataset, expected }: Input<'history.undo'>,
  call: Call,
): Promise<Output<'history.undo'>> {
  return changeTable(dataset, call, async (state, transaction) => {
    const next = undoSteps(state.catalog, state.dataset.id)[kind];
    requireUnchanged(`"${state.dataset.name}"`, expected, () => next?.subject);
    if (next === null) throw new UserError('refused', `There is nothing to ${kind} in "${state.dataset.name}".`);
    const subject = writeEntry(state.catalog, next.subject).summary;
    const summary = `${kind === 'undo' ? 'Undid' : 'Redid'} write ${next.subject}: ${subject}`;
    const change = await restore(state, next.target, kind, summary, transaction);
    return (commit) => ({ ...change(commit), subject });
  });
}

export const historyHandlers: Omit<HandlersOf<'history'>, 'history.erase'> & Pick<Handlers, 'rows.inspect'> = {
  'history.list': ({ dataset, offset = 0, limit = DEFAULT_PAGE }, { workspace }) =>
    workspace.read((catalog) => historyOf(catalog, requireDatasetAt(catalog, dataset), offset, limit)),

  'history.diff': async ({ dataset, from, to, offset = 0, limit = DEFAULT_PAGE }, call) => {
    const [before, after] = await call.workspace.read(
      (catalog) => [stateAt(call, catalog, dataset, from), stateAt(call, catalog, dataset, to)] as const,
    );
    return differenceOf(before, after, { offset, limit }, call.engine, call.signal);
  },

  'history.restore': ({ dataset, writeIndex }, call) =>
    changeTable(dataset, call, (state, transaction) =>
      restore(state, writeIndex, 'restore', `Restored write ${writeIndex}`, transaction),
    ),

  'history.undo': (input, call) => step('undo', input, call),
  'history.redo': (input, call) => step('redo', input, call),

  'history.names': ({ jobIds }, { workspace }) =>
    workspace.read((catalog) => ({
      users: catalog.all('SELECT id, name FROM users'),
      dataflows: catalog.all("SELECT id, kind, name FROM dataflows WHERE kind <> 'saved export'"),
      writes: writesOfJobs(catalog, jobIds),
    })),

  'rows.inspect': async ({ dataset, row, writeIndex }, call) => {
    const { state, showsRaw } = await call.workspace.read((catalog) => {
      const whole = requireDatasetAt(catalog, dataset, writeIndex);
      // The inspector is mostly row metadata, which is as sensitive as a key that rows were matched by.
      if (whole.isMatchedByKey) requireCleared(catalog, call.actor, whole, keyAttributes(whole));
      const { level } = levelsOf(catalog).of(-whole.id, EVER);
      return { state: stateAt(call, catalog, dataset, writeIndex), showsRaw: isCleared(call.actor.clearance, level) };
    });
    const detail = await inspectRow(state, row, call.engine, call.signal);
    return showsRaw
      ? detail
      : { ...detail, isRawWithheld: true, metadata: { ...detail.metadata, _raw_source_json: null } };
  },
};
