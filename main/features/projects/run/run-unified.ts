import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import { sql } from '#shared/sql.ts';
import { fingerprintOf } from '#main/engine/fingerprint.ts';
import { cellName, merge, selectFrom, type Part } from '#main/engine/part.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { followRenames } from '#main/privacy/follow-renames.ts';
import { refuseProblems, type Reader } from '#main/query/checked-source.ts';
import { findingsOf } from '#main/query/findings.ts';
import { lineageOf, openWholePipeline, type Pipeline } from '#main/query/pipeline.ts';
import { addSegment } from '#main/store/tables/segments.ts';
import { forgetBefore, recordWrite } from '#main/store/tables/writes.ts';
import { attributeId, findDataset, listDatasets, requireDataset } from '#main/store/catalog/datasets.ts';
import { listProjects, requireProject } from '#main/store/catalog/projects.ts';
import { lineageByInput } from './input-lineage.ts';
import { mapNewAttributes } from '#main/store/catalog/mappings.ts';
import { planSegment, storableColumns, type SegmentPlan } from './output-segment.ts';
import { claimOutput } from '#main/store/catalog/project-outputs.ts';
import { saveBasis } from './run-basis.ts';
import { refuseCycle } from './upstream.ts';
import { earlierWork, writeParts } from './write-parts.ts';

/** Runs the saved script and makes its rows the unified dataset. Until that last step, the earlier output stands. */
export async function runUnified(name: string, reader: Reader, job: RunningJob): Promise<Omit<ProjectRun, 'outputs'>> {
  const { workspace, signal } = reader;
  const { started, datasets, earlier } = await workspace.read((catalog) => {
    const project = requireProject(catalog, name);
    // Renaming a dataset can close a circle that no saved script had.
    refuseCycle(catalog, project);
    // A name that is taken is refused now, and not after the work.
    catalog.rehearse(() => claimOutput(catalog, project, 'unified_dataset'));
    return { started: project, datasets: listDatasets(catalog), earlier: earlierWork(catalog, project) };
  });
  const { script } = started;
  const derived = new Set(datasets.filter((dataset) => dataset.derived).map(({ id }) => id));
  const pipeline = await openWholePipeline({ source: { kind: 'script', script, project: name } }, reader);
  await refuseSharedIds(pipeline, reader);

  await using folder = await workspace.scratch.newFolder();
  const parts = await pipeline.emit(storableColumns(pipeline), 'piecemeal');
  const planOf = (part: Part): SegmentPlan => planSegment(pipeline, part, (dataset) => derived.has(dataset));
  const { columns } = pipeline.table;
  // The lineage is worked out while the engine writes.
  const writing = writeParts(parts, planOf, { folder: folder.path, earlier }, reader, job);
  const tracing = lineageByInput(
    pipeline.context,
    parts.map(({ dataset }) => dataset),
    columns,
  );
  await Promise.allSettled([writing, tracing]);
  const [written, byInput] = [await writing, await tracing];
  job.report({ stage: 'Checking values', fraction: 1 });
  const allClear = { before: earlier.allClear, now: new Set<string>() };
  // A finding in an input script says its own line, and has no place in the unified one.
  const findings = (await findingsOf(pipeline, reader, allClear)).map((one) =>
    one.span?.to === 0 ? { ...one, span: null } : one,
  );

  return await workspace.write((catalog, adopt) => {
    const project = listProjects(catalog).find(({ id }) => id === started.id);
    if (project === undefined) throw new UserError('not-found', `"${name}" was deleted while it ran.`);
    const dataset = claimOutput(catalog, project, 'unified_dataset');
    saveBasis(catalog, project.id, pipeline.context, datasets, allClear.now);
    const outputs = Array.from(columns, ([attribute, column]) => ({
      id: attributeId(catalog, dataset, attribute),
      name: attribute,
      column,
    }));
    const rowCount = written.reduce((sum, part) => sum + part.rowCount, 0);
    const previous = findDataset(catalog, dataset);
    const { writeIndex: write } = recordWrite(catalog, {
      dataset,
      kind: 'run',
      summary: `Ran "${name}"`,
      author: job.author,
      counts: { inserted: rowCount, updated: 0, deleted: previous?.rowCount ?? 0 },
      replacesAll: true,
      after: {
        attributes: outputs.map(({ column: { type }, ...rest }) => ({
          ...rest,
          type: type.kind === 'null' ? types.string : type,
          untyped: type.kind === 'null',
        })),
        key: outputs.filter((output) => output.name === 'tamr_id').map(({ id }) => id),
        rowCount,
        nextOrdinal: rowCount,
      },
      lineage: {
        ...lineageOf(
          pipeline,
          outputs.map(({ id, column }) => [id, column]),
        ),
        byInput: byInput?.(outputs),
      },
    });
    // The output before this one is kept; older ones go.
    if (previous) forgetBefore(catalog, dataset, previous.writeIndex);
    let offset = 0;
    for (const part of written.filter((one) => one.rowCount > 0)) {
      const attributes = Object.fromEntries(
        outputs.flatMap(({ id, name: column }) => {
          const source = part.values.get(column);
          return source ? [[id, source] as const] : [];
        }),
      );
      const facts = { ordinal: { offset }, ...part.source };
      addSegment(catalog, dataset, write, {
        file: 'file' in part ? part.file : adopt(part.path),
        role: 'rows',
        rowCount: part.rowCount,
        firstOrdinal: offset,
        lastOrdinal: offset + part.rowCount - 1,
        layout: { attributes, record: null, input: part.input ?? undefined, madeBy: fingerprintOf(part.query) },
        facts,
      });
      offset += part.rowCount;
    }
    followRenames(catalog, dataset);
    mapNewAttributes(catalog, dataset);
    return { project: project.name, dataset: requireDataset(catalog, dataset).name, rowCount, findings };
  }, signal);
}

/** No row is ever dropped for sharing a `tamr_id` that the script gave it. */
async function refuseSharedIds(pipeline: Pipeline, { engine, signal }: Reader): Promise<void> {
  const { assignedId, source } = pipeline.context;
  const column = pipeline.table.columns.get('tamr_id');
  if (assignedId === null || column === undefined) return;
  const id = cellName(column.id);
  const ids = selectFrom(merge(await pipeline.emit([column], 'unordered')), [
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
