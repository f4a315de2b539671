import { isDeepStrictEqual } from 'node:util';
import type { FileChanges, RefreshResult } from '#shared/features/read-components.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { deliver } from '#main/features/uploads/write-uploads.ts';
import { requireCleared } from '#main/privacy/actor.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { destinationOf, KIND, requireWholeComponent, type StoredComponent } from '../component-store.ts';
import { saveTests } from '../definition/data-tests.ts';
import { parseDefinition } from '../definition/definition.ts';
import { explained } from '../definition/yaml-terms.ts';
import { inYamlTerms } from '../definition/yaml-terms.ts';
import { findChanges, recordStamps, withoutEmpty } from '../files/file-changes.ts';
import { noFiles, openFolder } from '../files/open-folder.ts';
import { allEmpty, stageListed } from '../files/stage-listed.ts';
import { testsWithoutRules } from '../pending-changes.ts';
import { recipeOf, refuseUnknownColumns } from '../shape-columns.ts';
import type { Services } from '#main/features/services.ts';
import { datasetLocks, transact, type Change, type Outcome, type Transaction } from '#main/commit/transaction.ts';
import { allHold, checkBeforeWrite } from '#main/features/rules/check-before-write.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { listRules } from '#main/store/catalog/rules.ts';
import { findDataflow, requireDataflow } from '#main/store/catalog/dataflows.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { deliveryOf, saveComponent, type RefreshPlan } from './delivery.ts';

/** Brings a component's dataset up to date with its folder. With `yaml`, it also saves that, unless the refresh fails. */
export async function refreshComponent(
  request: Readonly<{ name: string; yaml?: string }>,
  services: Services,
  job: RunningJob,
): Promise<RefreshResult> {
  const name = cleanName(request.name, "A read component's name");
  const writer = { ...services, signal: job.signal };
  await writer.workspace.read((catalog) => requireWholeComponent(catalog, name, writer.actor, 'run'));
  const yaml =
    request.yaml ??
    (await writer.workspace.read((catalog) => requireDataflow<StoredComponent>(catalog, KIND, name))).definition.yaml;
  await adoptTests(name, writer);
  const locks = (catalog: Catalog): string[] => datasetLocks(findDataflow(catalog, KIND, name)?.dataset);
  const result = await explained(yaml, () =>
    transact(writer, { locks, author: job.author }, async (transaction) => {
      job.report({ stage: 'Looking for changes', fraction: null });
      return prepareRefresh(await planRefresh(name, yaml, transaction), transaction, job);
    }),
  );
  return { ...result, notes: result.notes.map(inYamlTerms) };
}

/** Release 0.1.0 saved no rules. They come first, so that a refusal has a rule to keep its rows with. */
async function adoptTests(name: string, { workspace, signal }: Reader): Promise<void> {
  if ((await workspace.read((catalog) => testsWithoutRules(catalog, name))).length === 0) return;
  const adopt = (catalog: Catalog): void => {
    const { id, dataset, definition } = requireDataflow<StoredComponent>(catalog, KIND, name);
    saveTests(catalog, testsWithoutRules(catalog, name), id, requireDataset(catalog, dataset ?? 0), definition.columns);
  };
  // A test may not suit the dataset until the files have been read again. If it still does not, the refresh says so.
  await workspace.write(adopt, signal).catch(() => undefined);
}

async function planRefresh(name: string, yaml: string, writer: Transaction): Promise<RefreshPlan> {
  const { workspace } = writer;
  const definition = parseDefinition(yaml);
  const { saved, state, columns } = await workspace.read((catalog) => {
    const dataflow = findDataflow<StoredComponent>(catalog, KIND, name);
    const { dataset, columns: known } = destinationOf(catalog, name, dataflow);
    // Rules read stored values, even when there is nothing to write.
    if (dataset) requireCleared(catalog, writer.actor, dataset);
    return { saved: dataflow, columns: known, state: dataset ? tableState(writer, catalog, dataset) : null };
  });
  const { connection, files } = await openFolder(definition, writer);
  // A mistyped path or filter must not empty the dataset. Files that were all taken away do.
  if (files.length === 0 && (state === null || saved?.definition.yaml !== yaml)) throw noFiles(definition, connection);
  const recipe = recipeOf(definition);
  const changes = await findChanges(files, recipe, state, writer);
  return {
    name,
    definition,
    recipe,
    saved,
    state,
    changes,
    stored: { yaml, connection: connection.name, columns, hadKey: saved?.definition.hadKey ?? false },
  };
}

function fileChanges({ changes: { added, changed, removed, unchanged } }: RefreshPlan): FileChanges {
  const [addedPaths = [], changedPaths = []] = [added, changed].map((files) => files.map(({ label }) => label));
  return { added: addedPaths, changed: changedPaths, removed, unchanged: unchanged.length };
}

/** When there are no rows to write. */
async function keep(
  plan: RefreshPlan,
  transaction: Transaction & Reader,
  notes: readonly string[],
): Promise<Outcome<RefreshResult>> {
  const { definition, state, saved, stored, changes } = plan;
  if (state === null) throw new Error('A new dataset has files to read.');
  const { id, name, attributes, rowCount } = state.dataset;
  const counts = { inserted: 0, updated: 0, deleted: 0, rowCount, attributeCount: attributes.length };
  const result = { ...counts, dataset: name, writeIndex: null, files: fileChanges(plan), notes };
  const isSettled = (catalog: Catalog): boolean =>
    allHold(catalog, id) &&
    listRules(catalog).filter(({ dataflow, dataset }) => dataflow === saved?.id && dataset === id).length ===
      definition.tests.length;
  const isSame =
    saved?.definition.yaml === stored.yaml &&
    changes.touched.length === 0 &&
    isDeepStrictEqual(saved.definition.emptyFiles ?? {}, stored.emptyFiles ?? {});
  if (isSame && (await transaction.workspace.read(isSettled))) return { unchanged: result };
  return withRules(plan, transaction, ({ catalog }) => {
    saveComponent(catalog, plan, id, stored);
    recordStamps(catalog, changes);
    return result;
  });
}

/** The change also saves the component's tests as rules, and is refused unless the dataset's rules hold after it. */
async function withRules(
  { name, definition, state }: RefreshPlan,
  transaction: Transaction & Reader,
  change: Change<RefreshResult>,
): Promise<Change<RefreshResult>> {
  const mayApply = (catalog: Catalog): boolean =>
    listRules(catalog).some(({ dataset, stored }) => dataset === state?.dataset.id || stored.property);
  if (definition.tests.length === 0 && !(await transaction.workspace.read(mayApply))) return change;
  return checkBeforeWrite((commit) => {
    const { catalog } = commit;
    const result = change(commit);
    const { id, definition: stored } = requireDataflow<StoredComponent>(catalog, KIND, name);
    saveTests(catalog, definition.tests, id, requireDataset(catalog, result.dataset), stored.columns);
    return result;
  }, transaction);
}

async function prepareRefresh(
  planned: RefreshPlan,
  transaction: Transaction & Reader,
  { report }: RunningJob,
): Promise<Outcome<RefreshResult>> {
  const { definition, changes, state, saved, stored } = planned;
  if (changes.toRead.length + changes.outgoing.length === 0) return keep(planned, transaction, []);

  const staged = await stageListed(changes.toRead, definition, { ...transaction, report });
  const { incoming, empty, notes } = staged;
  const isNew = state === null || saved?.definition.yaml !== stored.yaml;
  if (isNew && incoming.length + changes.unchanged.length === 0) throw allEmpty(staged);
  const emptyFiles = Object.fromEntries(empty.map(({ uri, stamp }) => [uri, stamp]));
  const plan = { ...planned, stored: { ...stored, emptyFiles }, changes: withoutEmpty(changes, empty) };
  if (incoming.length + plan.changes.outgoing.length === 0) return keep(plan, transaction, notes);

  if (changes.unchanged.length === 0 && incoming.length > 0) refuseUnknownColumns(incoming, definition);
  report({ stage: 'Writing rows', fraction: 1 });
  const change = await deliver(await deliveryOf(plan, incoming, transaction), transaction);
  return withRules(plan, transaction, (commit) => {
    const result = change(commit);
    const { rowCount } = requireDataset(commit.catalog, result.dataset);
    return { ...result, files: fileChanges(plan), rowCount, notes: [...notes, ...result.notes] };
  });
}
