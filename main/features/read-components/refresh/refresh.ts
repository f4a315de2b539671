import { UserError } from '#shared/errors.ts';
import type { FileChanges, RefreshResult } from '#shared/features/read-components.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { requireCleared } from '#main/privacy/actor.ts';
import { destinationOf, KIND, type StoredComponent } from '../component-store.ts';
import { runTests } from '../definition/data-tests.ts';
import { parseDefinition } from '../definition/definition.ts';
import { explained } from '../definition/yaml-terms.ts';
import { inYamlTerms } from '../definition/yaml-terms.ts';
import { findChanges, recordStamps, withoutFiles } from '../files/file-changes.ts';
import { noFiles, openFolder } from '../files/open-folder.ts';
import { allEmpty, stageListed } from '../files/stage-listed.ts';
import { recipeOf, refuseUnknownColumns } from '../shape-columns.ts';
import type { Services } from '#main/features/services.ts';
import type { Writer } from '#main/store/tables/change-table.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import { findDataflow, requireDataflow } from '#main/store/catalog/dataflows.ts';
import type { Incoming } from '#main/features/uploads/upload.ts';
import { writeUploads } from '#main/features/uploads/write-uploads.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { deliveryOf, saveComponent, type RefreshPlan } from './delivery.ts';

const MAX_ATTEMPTS = 3;

/** Another write to the dataset came between the comparison and the commit. */
class Overtaken extends Error {}

/** Brings a component's dataset up to date with its folder. With `yaml`, it also saves that, unless the refresh fails. */
export async function refreshComponent(
  request: Readonly<{ name: string; yaml?: string }>,
  services: Services,
  job: RunningJob,
): Promise<RefreshResult> {
  const name = cleanName(request.name, "A read component's name");
  const writer = { ...services, signal: job.signal };
  const yaml =
    request.yaml ??
    (await writer.workspace.read((catalog) => requireDataflow<StoredComponent>(catalog, KIND, name))).definition.yaml;
  return explained(yaml, async () => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt += 1) {
      job.report({ stage: 'Looking for changes', fraction: null });
      const plan = await planRefresh(name, yaml, writer);
      try {
        const result = await carryOut(plan, writer, job);
        return { ...result, notes: result.notes.map(inYamlTerms) };
      } catch (error) {
        if (!(error instanceof Overtaken)) throw error;
      }
    }
    throw new UserError('conflict', 'Someone else keeps writing to the dataset. Nothing was written.');
  });
}

async function planRefresh(name: string, yaml: string, writer: Writer): Promise<RefreshPlan> {
  const { workspace } = writer;
  const definition = parseDefinition(yaml);
  const { saved, state, columns } = await workspace.readLatest((catalog) => {
    const dataflow = findDataflow<StoredComponent>(catalog, KIND, name);
    const { dataset, columns: known } = destinationOf(catalog, name, dataflow);
    // Data tests quote stored values, even when there is nothing to write.
    if (dataset) requireCleared(catalog, writer.actor, dataset);
    return { saved: dataflow, columns: known, state: dataset ? tableState(workspace, catalog, dataset) : null };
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

async function keep(plan: RefreshPlan, writer: Writer): Promise<RefreshResult> {
  const { definition, state, saved, stored, changes } = plan;
  if (state === null) throw new Error('A new dataset has files to read.');
  const { id, name, attributes, rowCount } = state.dataset;
  const notes = await runTests(
    definition.tests,
    attributes,
    (attribute) => stored.columns[attribute.id] ?? '',
    (some) => liveRows(state, valueFields(some)),
    writer,
  );
  if (saved?.definition.yaml !== stored.yaml || changes.touched.length > 0) {
    await writer.workspace.write((catalog) => {
      saveComponent(catalog, plan, id, stored);
      recordStamps(catalog, changes);
    }, writer.signal);
  }
  const counts = { inserted: 0, updated: 0, deleted: 0 };
  return {
    ...counts,
    dataset: name,
    writeIndex: null,
    files: fileChanges(plan),
    rowCount,
    attributeCount: attributes.length,
    notes,
  };
}

async function carryOut(planned: RefreshPlan, writer: Writer, job: RunningJob): Promise<RefreshResult> {
  const { workspace, engine, signal } = writer;
  const { definition, changes, state, saved, stored } = planned;
  if (changes.toRead.length + changes.outgoing.length === 0) return keep(planned, writer);
  await using folder = await workspace.scratch.newFolder();
  const staged = await stageListed(changes.toRead, definition, {
    engine,
    signal,
    report: job.report,
    folder: folder.path,
  });
  const { incoming, empty, notes } = staged;
  const isNew = state === null || saved?.definition.yaml !== stored.yaml;
  if (isNew && incoming.length + changes.unchanged.length === 0) throw allEmpty(staged);
  const plan = { ...planned, changes: withoutFiles(changes, empty) };
  const result = await (incoming.length + changes.outgoing.length === 0
    ? keep(plan, writer)
    : write(plan, incoming, writer, job));
  return { ...result, notes: [...notes, ...result.notes] };
}

async function write(
  plan: RefreshPlan,
  incoming: readonly Incoming[],
  writer: Writer,
  { author, report }: RunningJob,
): Promise<RefreshResult> {
  const { workspace } = writer;
  const { definition, changes, state } = plan;
  if (changes.unchanged.length === 0 && incoming.length > 0) refuseUnknownColumns(incoming, definition);

  report({ stage: 'Writing rows', fraction: 1 });
  const [result] = await writeUploads(writer, author, (catalog) => {
    const { dataset } = destinationOf(catalog, plan.name, findDataflow(catalog, KIND, plan.name));
    if (dataset?.writeIndex !== state?.dataset.writeIndex) throw new Overtaken();
    return [deliveryOf({ ...plan, state: dataset ? tableState(workspace, catalog, dataset) : null }, incoming)];
  });
  if (result === undefined) throw new Error('One delivery gives one result.');
  return {
    ...result,
    files: fileChanges(plan),
    rowCount: (state?.dataset.rowCount ?? 0) + result.inserted - result.deleted,
  };
}
