import { types } from '#shared/data-type.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import { sql } from '#shared/sql.ts';
import type { Commit } from '#main/commit/commit.ts';
import { datasetLocks, transact, type Change, type Transaction } from '#main/commit/transaction.ts';
import { cellName, merge, selectFrom, type Part } from '#main/engine/part.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { commitOutput, runningProject } from '#main/features/stages/write-output.ts';
import { lapseNotes } from '#main/privacy/lower-level.ts';
import { requireWholeScripts, scriptedProject } from '#main/privacy/private-scripts.ts';
import { refuseProblems, type Reader } from '#main/query/checked-source.ts';
import { findingsOf } from '#main/query/findings.ts';
import { recordRun } from '#main/query/past-run.ts';
import { lineageOf, openWholeView, type CheckedView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listDatasets, type Dataset } from '#main/store/catalog/datasets.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import { lineageByInput } from './input-lineage.ts';
import { planSegment, storableColumns, type SegmentPlan } from './output-segment.ts';
import { claimOutput, findOutput } from '#main/store/catalog/project-outputs.ts';
import { followRenamedColumns } from './renamed-columns.ts';
import { saveBasis } from './run-basis.ts';
import { refuseCycle } from '#main/store/catalog/dependencies.ts';
import { earlierWork, writeParts, type EarlierWork } from './write-parts.ts';

type UnifiedRun = Omit<ProjectRun, 'outputs'>;

/** Runs the saved script and makes its rows the unified dataset. Until that last step, the earlier output stands. */
export function runUnified(name: string, reader: Reader, job: RunningJob): Promise<UnifiedRun> {
  const locks = (catalog: Catalog): string[] => datasetLocks(requireProject(catalog, name).outputId);
  return transact(reader, { locks, author: job.author }, (transaction) => prepareRun(name, transaction, job));
}

async function prepareRun(name: string, reader: Reader & Transaction, job: RunningJob): Promise<Change<UnifiedRun>> {
  const { started, datasets, earlier } = await reader.workspace.read((catalog) => {
    const project = requireProject(catalog, name);
    requireWholeScripts(catalog, scriptedProject(catalog, project), reader.actor, 'run');
    // Renaming a dataset can close a circle that no saved script had.
    refuseCycle(catalog, project);
    // A name that is taken is refused now, and not after the work.
    catalog.dryRun(() => claimOutput(catalog, project, 'unified_dataset'));
    return { started: project, datasets: listDatasets(catalog), earlier: earlierWork(reader, catalog, project) };
  });
  const { script } = started;
  const checked = await openWholeView({ source: { kind: 'script', script, project: name } }, reader);
  const commitRun = await prepareOutput(checked, { datasets, earlier }, reader, job);
  return (commit) => commitRun(commit, started.id);
}

/** Writes the rows of a project's checked script. `datasets` are as they were before it read any. */
export async function prepareOutput(
  checked: CheckedView,
  { datasets, earlier }: Readonly<{ datasets: readonly Dataset[]; earlier: EarlierWork }>,
  reader: Reader & Transaction,
  job: RunningJob,
): Promise<(commit: Commit, project: number) => UnifiedRun> {
  await refuseSharedIds(checked, reader);
  const derived = new Set(datasets.filter((dataset) => dataset.derived).map(({ id }) => id));

  const parts = await checked.emit(storableColumns(checked), 'incremental');
  const planOf = (part: Part): SegmentPlan => planSegment(checked, part, (dataset) => derived.has(dataset));
  const { columns } = checked.table;
  // The lineage is worked out while the engine writes.
  const writing = writeParts(parts, planOf, earlier, reader, job);
  const tracing = lineageByInput(
    checked.context,
    parts.map(({ dataset }) => dataset),
    columns,
  );
  await Promise.allSettled([writing, tracing]);
  const [written, byInput] = [await writing, await tracing];
  job.report({ stage: 'Checking values', fraction: 1 });
  const passedChecks = { before: earlier.passedChecks, now: new Set<string>() };
  // A finding in an input script says its own line, and has no place in the unified one.
  const findings = (await findingsOf(checked, reader, passedChecks)).map((one) =>
    one.span?.to === 0 ? { ...one, span: null } : one,
  );

  return (commit, project) => {
    const before = findOutput(commit.catalog, project, 'unified_dataset');
    const output = commitOutput(commit, project, {
      role: 'unified_dataset',
      columns: Array.from(columns, ([attribute, column]) => {
        const untyped = column.type.kind === 'null';
        return { name: attribute, type: untyped ? types.string : column.type, untyped, column };
      }),
      key: 'tamr_id',
      parts: written,
      inputs: recordRun(commit.catalog, checked),
      lineage: (outputs) => ({
        ...lineageOf(
          checked,
          outputs.map(({ id, column }) => [id, column]),
        ),
        byInput: byInput?.(outputs),
      }),
    });
    followRenamedColumns(commit.catalog, project, [before, output], checked);
    saveBasis(commit.catalog, project, checked.context, datasets, passedChecks.now);
    return {
      project: runningProject(commit.catalog, project).name,
      dataset: output.name,
      rowCount: output.rowCount,
      findings: [...findings, ...lapseNotes(commit.catalog, output).map((message) => ({ span: null, message }))],
    };
  };
}

/** No row is ever dropped for sharing a `tamr_id` that the script gave it. */
async function refuseSharedIds(checked: CheckedView, { engine, signal }: Reader): Promise<void> {
  const { assignedId, source } = checked.context;
  const column = checked.table.columns.get('tamr_id');
  if (assignedId === null || column === undefined) return;
  const id = cellName(column.id);
  const ids = selectFrom(merge(await checked.emit([column], 'unordered')), [
    sql`CAST(${id} AS VARCHAR)`,
    sql`count(*)`,
  ]);
  const clashes = await engine.rows(
    sql`${ids} GROUP BY ${id} HAVING count(*) > 1 OR ${id} IS NULL ORDER BY ${id} LIMIT 3`,
    { signal },
  );
  if (clashes.length === 0) return;
  const shown = clashes.map(
    ([value, count]) =>
      `${typeof value === 'string' ? listNames([value]) : 'null'} in ${countOf(Number(count), 'row')}`,
  );
  const { problem } = new ScriptError(
    assignedId,
    `Each row needs a tamr_id of its own, but it is ${shown.join(', ')}.`,
  );
  refuseProblems(source, [problem]);
}
