import { wholeScript } from '#shared/features/dataflows.ts';
import type { StaleReason } from '#shared/features/projects.ts';
import { localDay } from '#shared/language/functions/dates.ts';
import type { Property } from '#shared/model.ts';
import { listNames } from '#shared/names.ts';
import { takenBack } from '#main/features/history/write-log.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataflow, type Dataflow } from '#main/store/catalog/dataflows.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import type { Task } from '#main/store/catalog/dependencies.ts';
import { destinationOf, type Stored } from '#main/store/catalog/pipelines.ts';
import { listProperties } from '#main/store/catalog/properties.ts';
import { digestOf } from '#main/system/digest.ts';

/** What a pipeline's last run went by, to tell whether another would write anything else. */
export type LastRun = Readonly<{
  /** By dataset ID, the write that it read. */
  read: Readonly<Record<number, number>>;
  definition: string;
  /** The datasets whose properties it read, and a digest of those. */
  described: readonly string[];
  properties: string;
  /** The day of the run, if the script read the clock. */
  day: string | null;
}>;

export function describeRun({ definition }: Dataflow<Stored>, { context, states }: CheckedView): LastRun {
  const described = [...new Set(context.propertyReads.flatMap(({ datasets }) => datasets))];
  return {
    read: Object.fromEntries(Array.from(states, ([id, { dataset }]) => [id, dataset.writeIndex])),
    definition: definitionDigest(definition),
    described,
    properties: propertiesDigest(described, () => context.properties),
    day: context.readsClock ? localDay(context.now) : null,
  };
}

function definitionDigest(definition: Stored): string {
  const { mode, key, absent, handEdits } = definition;
  return digestOf([wholeScript(definition).script, mode, key, absent, handEdits]);
}

function propertiesDigest(datasets: readonly string[], all: () => readonly Property[]): string {
  return digestOf(datasets.length === 0 ? [] : all().filter(({ dataset }) => datasets.includes(dataset)));
}

export function saveLastRun(catalog: Catalog, pipeline: number, run: LastRun): void {
  catalog.run('UPDATE dataflows SET last_run = ? WHERE id = ?', JSON.stringify(run), pipeline);
}

/** Format 1 recorded none. */
function lastRunOf(catalog: Catalog, pipeline: number): LastRun | null {
  const row = catalog.first<{ json: string | null }>('SELECT last_run AS json FROM dataflows WHERE id = ?', pipeline);
  return JSON.parse(row?.json ?? 'null') as LastRun | null;
}

/** Why the pipeline should run. An append is due only for new data, or it would add the same rows again. */
export function pipelineChanges(catalog: Catalog, { name, reads }: Task): StaleReason[] {
  const saved = requireDataflow<Stored>(catalog, 'pipeline', name);
  const destination = destinationOf(catalog, saved);
  const query = 'SELECT max(write_index) AS last FROM writes WHERE dataflow_id = ? AND dataset_id = ?';
  const lastWrite = catalog.first<{ last: number | null }>(query, saved.id, destination?.id ?? 0)?.last ?? null;
  if (lastWrite === null)
    return [{ kind: 'data', message: `It has not written "${destination?.name ?? saved.definition.dataset}" yet.` }];
  const run = lastRunOf(catalog, saved.id);
  // Its own writes do not count, or a pipeline that reads its destination would never be up to date.
  const changed = reads.filter((one) => {
    const dataset = findDataset(catalog, one);
    return !dataset || (dataset.id !== destination?.id && dataset.writeIndex > (run?.read[dataset.id] ?? lastWrite));
  });
  const reasons: StaleReason[] =
    changed.length > 0 ? [{ kind: 'data', message: `The data of ${listNames(changed)} changed.` }] : [];
  reasons.push(...takenBack(catalog, saved.id, destination?.id ?? 0));
  if (run === null || saved.definition.mode === 'append') return reasons;
  if (run.definition !== definitionDigest(saved.definition))
    reasons.push({ kind: 'script', message: 'Its definition changed.' });
  if (run.properties !== propertiesDigest(run.described, () => listProperties(catalog)))
    reasons.push({ kind: 'property', message: 'Properties that it reads changed.' });
  if (run.day !== null && run.day !== localDay(new Date()))
    reasons.push({ kind: 'script', message: `The script uses today's date, and last ran on ${run.day}.` });
  return reasons;
}
