import { projectKinds } from '#shared/features/project-kinds.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import { within, type RunningJob } from '#main/features/jobs/jobs.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import { claimOutput, findOutput } from '#main/store/catalog/project-outputs.ts';
import { runUnified } from './run-unified.ts';
import { runStage } from '#main/features/stages/run-stage.ts';
import { stages } from './stages.ts';
import { isUnifiedCurrent } from './staleness.ts';
import { refuseCycle } from '#main/store/catalog/dependencies.ts';

/** How much of the progress bar the unified dataset takes, when a stage follows it. */
const UNIFIED_SHARE = 0.15;

/** Writes the unified dataset, and then the outputs of the project's kind. */
export async function runProject(name: string, reader: Reader, job: RunningJob): Promise<ProjectRun> {
  const { workspace, signal } = reader;
  const { id, kind } = await workspace.read((catalog) => requireProject(catalog, name));
  const stage = stages[kind];
  if (stage === undefined) return { ...(await runUnified(name, reader, job)), outputs: [] };

  // A stage builds on what the last one left, so two must not overlap.
  await using _lock = await workspace.lock([`run-${id}`], signal);
  const current = await workspace.readLatest((catalog) => {
    const project = requireProject(catalog, name);
    refuseCycle(catalog, project);
    // A name that is taken is refused now, and not after the work.
    catalog.dryRun(() => projectKinds[kind].outputs.forEach((role) => claimOutput(catalog, project, role)));
    const output = isUnifiedCurrent(catalog, project) && findOutput(catalog, id, 'unified_dataset');
    return output ? { project: project.name, dataset: output.name, rowCount: output.rowCount, findings: [] } : null;
  });
  const unified = current ?? (await runUnified(name, reader, within(job, 0, UNIFIED_SHARE)));
  const { outputs, warnings } = await runStage(id, stage, reader, within(job, current ? 0 : UNIFIED_SHARE, 1));
  const findings = [...unified.findings, ...warnings.map((message) => ({ span: null, message }))];
  return { ...unified, outputs, findings };
}
