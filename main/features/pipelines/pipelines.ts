import { types } from '#shared/data-type.ts';
import {
  wholeScript,
  type PipelineDefinition,
  type SavedPipeline,
  type UploadResult,
} from '#shared/features/dataflows.ts';
import type { Columns } from '#shared/language/check/table.ts';
import { mergeSources, type Column } from '#shared/language/plan.ts';
import { refuseWithheld } from '#shared/language/withheld.ts';
import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import { datasetLocks, transact } from '#main/commit/transaction.ts';
import { cellName } from '#main/engine/part.ts';
import { orderedQueries } from '#main/engine/row-order.ts';
import { deliver } from '#main/features/uploads/write-uploads.ts';
import type { SaveDataflow } from '#main/features/uploads/write/commit-upload.ts';
import type { StagedColumn } from '#main/ingest/staged-file.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { noteSourcesMet, requireWholeScripts, scriptedPipeline, scriptsAt } from '#main/privacy/private-scripts.ts';
import { refuseFeedback } from '#main/store/catalog/dependencies.ts';
import { checkSource, refuseProblems, type Reader } from '#main/query/checked-source.ts';
import { findingsOf } from '#main/query/findings.ts';
import { lineageOf, openWholeView, type CheckedView } from '#main/query/checked-view.ts';
import type { Services } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import type { Prepared } from '#main/features/uploads/plan/prepare.ts';
import { plainChoices, type Incoming } from '#main/features/uploads/upload.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { findDataset, refuseDerived, type Attribute } from '#main/store/catalog/datasets.ts';
import { requireDataflow, saveDataflow, type Dataflow } from '#main/store/catalog/dataflows.ts';
import { destinationOf, listPipelines, type Stored } from '#main/store/catalog/pipelines.ts';
import { describeRun, saveLastRun } from './last-run.ts';

export async function savePipeline(
  { name, ...definition }: PipelineDefinition,
  previousName: string | undefined,
  reader: Reader,
): Promise<void> {
  const previousOf = (catalog: Catalog): number | undefined =>
    previousName === undefined ? undefined : requireWholePipeline(catalog, previousName, reader.actor, 'change');
  await reader.workspace.read(previousOf);
  refuseWithheld(wholeScript(definition).script);
  for (const source of [{ kind: 'script', script: definition.source } as const, wholeScript(definition)]) {
    refuseProblems(source.script, (await checkSource(source, reader)).problems);
  }
  await reader.workspace.write((catalog) => {
    const dataset = cleanName(definition.dataset, "A dataset's name");
    const destination = findDataset(catalog, dataset);
    if (destination) refuseDerived(destination);
    if (definition.readComponent) requireDataflow(catalog, 'read component', definition.readComponent);
    const saved = saveDataflow(catalog, 'pipeline', {
      id: previousOf(catalog),
      name,
      dataset: destination?.id ?? null,
      definition: { ...definition, dataset },
    });
    refuseFeedback(catalog, saved);
    noteSourcesMet(catalog, scriptedPipeline(catalog, { ...definition, id: saved, name }), reader.actor);
  });
}

export function pipelinesAt(catalog: Catalog, { clearance }: Actor): SavedPipeline[] {
  return listPipelines(catalog).map((pipeline) => {
    const scripted = scriptedPipeline(catalog, pipeline);
    const show = scriptsAt(catalog, scripted, clearance);
    const to = scripted.source.script.length;
    const [source, script] = [
      { from: 0, to: pipeline.source.length },
      { from: to - pipeline.script.length, to },
    ];
    return { ...pipeline, source: show(0, source), script: show(0, script) };
  });
}

/** Returns its ID. */
export function requireWholePipeline(catalog: Catalog, name: string, actor: Actor, verb: 'change' | 'run'): number {
  const { id } = requireDataflow(catalog, 'pipeline', name);
  for (const pipeline of listPipelines(catalog).filter((one) => one.id === id))
    requireWholeScripts(catalog, scriptedPipeline(catalog, pipeline), actor, verb);
  return id;
}

/** With `onlyNew`, an append leaves out the rows that it has added before. */
export async function runPipeline(
  name: string,
  { skipInvalid = false, onlyNew = false }: Readonly<{ skipInvalid?: boolean; onlyNew?: boolean }>,
  services: Services,
  job: RunningJob,
): Promise<UploadResult> {
  const { workspace } = services;
  const reader = { ...services, signal: job.signal };
  const saved = await workspace.read((catalog) => requireDataflow<Stored>(catalog, 'pipeline', name));
  await workspace.read((catalog) => requireWholePipeline(catalog, name, services.actor, 'run'));
  // A rename, or a pipeline that was brought back, may have closed a circle since it was saved.
  await workspace.read((catalog) => refuseFeedback(catalog, saved.id));
  const { mode, key, absent = 'keep', handEdits = 'merge' } = saved.definition;
  const { readComponent } = saved.definition;
  const refreshed = readComponent
    ? await (
        await import('#main/features/read-components/refresh/refresh.ts')
      ).refreshComponent({ name: readComponent }, services, job)
    : null;
  const locks = (catalog: Catalog): string[] => datasetLocks(destinationOf(catalog, saved)?.id);
  const result = await transact(reader, { locks, author: job.author }, async (transaction) => {
    const checked = await openWholeView({ source: wholeScript(saved.definition) }, transaction);
    const incoming = await stageResult(checked, saved, transaction.newPath(), transaction, job);
    const state = await workspace.read((catalog) => {
      const dataset = destinationOf(catalog, saved);
      if (dataset) refuseDerived(dataset);
      return dataset ? tableState(transaction, catalog, dataset) : null;
    });
    const run = describeRun(saved, checked);
    const choices = {
      ...plainChoices,
      mode,
      key,
      absent,
      handEdits,
      skipInvalid,
      rerunOf: onlyNew ? saved.id : undefined,
    };
    const upload = { ...choices, name: state?.dataset.name ?? saved.definition.dataset, state, incoming: [incoming] };
    const saveDestination: SaveDataflow = (catalog, dataset, idOf, prepared) => {
      catalog.run('UPDATE dataflows SET dataset_id = ? WHERE id = ?', dataset, saved.id);
      saveLastRun(catalog, saved.id, run);
      return { dataflow: saved.id, lineage: writtenLineage(checked, saved, prepared, idOf) };
    };
    return deliver({ upload, saveDataflow: saveDestination }, transaction);
  });
  return { ...result, notes: [...(refreshed?.notes ?? []), ...result.notes] };
}

async function stageResult(
  checked: CheckedView,
  saved: Dataflow<Stored>,
  path: string,
  reader: Reader,
  job: RunningJob,
): Promise<Incoming> {
  const { table } = checked;
  const source = checked.tableAt(saved.definition.source.length).columns;
  const provenance = table.origin ? [table.origin.sourceFile, table.origin.sourceRow] : [];
  const parts = await checked.emit([...table.columns.values(), ...source.values(), ...provenance], 'ordered');
  // Once rows have been grouped there is no one source record, and the row that was written stands in.
  const record = [...source.values()].every(({ id }) => parts.every((part) => part.cells.has(id)))
    ? source
    : table.columns;

  const stored = new Map(
    [...table.columns.values(), ...record.values(), ...provenance].map((column) => [column.id, column]),
  );
  const fieldOf = ({ id }: Column): string => `p${id}`;
  const fields = Array.from(
    stored.values(),
    (column) => sql`CAST(${cellName(column.id)} AS ${sqlType(column.type)}) AS ${sqlName(fieldOf(column))}`,
  );
  const query = orderedQueries(parts, [...stored.keys()], table.relation.order).map(
    (rows) => sql`SELECT ${sqlList(fields)} FROM (${rows})`,
  );
  const onProgress = (fraction: number): void => job.report({ stage: 'Running the script', fraction });
  const rowCount = await writeParquet(reader.engine, query, path, { signal: job.signal, onProgress });

  const staged = (columns: Columns): StagedColumn[] =>
    Array.from(columns, ([name, column]) => {
      const type = column.type.kind === 'null' ? types.string : column.type;
      return {
        field: fieldOf(column),
        storedType: type,
        type,
        name,
        sourceName: name,
        empty: column.type.kind === 'null',
      };
    });
  const madeFrom = (name: string): string[] => {
    const read = [...(table.columns.get(name)?.sources ?? [])];
    return [...record].filter(([, { sources }]) => read.some((id) => sources.has(id))).map(([member]) => member);
  };
  const [sourceFile, sourceRow] = provenance.map((column) => ({ field: fieldOf(column) }));
  return {
    index: 0,
    label: `the pipeline "${saved.name}"`,
    path,
    rowCount,
    columns: staged(table.columns).map((column) => ({
      ...column,
      madeFrom: madeFrom(column.name),
      sources: table.columns.get(column.name)?.sources,
    })),
    record: staged(record),
    origin: { sourceFile: sourceFile ?? { value: null }, sourceRow: sourceRow ?? { value: null } },
    properties: [],
    notes: (await findingsOf(checked, reader)).map(({ message }) => message),
  };
}

function writtenLineage(
  checked: CheckedView,
  saved: Dataflow<Stored>,
  { target }: Prepared,
  idOf: (attribute: Pick<Attribute, 'id'>) => number,
): Lineage {
  const { columns } = checked.table;
  const fed = [...(target.feeds[0] ?? [])].flatMap(([id, feed]) => {
    const column = 'column' in feed ? columns.get(feed.column.name) : undefined;
    return column ? [[idOf({ id }), column] as const] : [];
  });
  const source = checked.tableAt(saved.definition.source.length).columns;
  const record = mergeSources([...source.values(), ...columns.values()].map(({ sources }) => sources));
  return { ...lineageOf(checked, fed), record: [...record] };
}
