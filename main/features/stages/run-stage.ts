import { UserError } from '#shared/errors.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { attributesNamedIn } from '#shared/features/project-kinds.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openWholePipeline } from '#main/query/pipeline.ts';
import { forgetBefore } from '#main/store/tables/writes.ts';
import { digestOf } from '#main/system/digest.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { setProjectFile } from '#main/store/catalog/project-files.ts';
import { listProjects, type Project } from '#main/store/catalog/projects.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';
import { gatedRows } from './gated-rows.ts';
import { basisNow, lastStage, saveStage } from './stage-basis.ts';
import type { Stage } from './stage.ts';
import { commitOutput } from './write-output.ts';

type StageOutcome = Pick<ProjectRun, 'outputs'> & Readonly<{ warnings: readonly string[] }>;

/** Runs a kind's stage on the unified dataset. Until its one commit, the earlier outputs stand. */
export async function runStage(id: number, stage: Stage, reader: Reader, job: RunningJob): Promise<StageOutcome> {
  const { workspace, signal } = reader;
  const { project, settings, basis, dataset, definition } = await workspace.readLatest((catalog) => {
    const found = stillThere(catalog, id);
    const output = requireDataset(catalog, found.outputId ?? 0);
    const current = settingsOf(catalog, id);
    return {
      project: found,
      settings: current,
      basis: basisNow(catalog, found, stage),
      dataset: output,
      // A level that was lowered on an output lapses with any change to what the unified attributes are made from.
      definition: digestOf([current, output.attributes.map((one) => levelsOf(catalog).basisOf(one.id))]),
    };
  });
  const source = { kind: 'dataset', dataset: dataset.name, writeIndex: dataset.writeIndex } as const;
  const unified = await gatedRows(await openWholePipeline({ source }, reader), dataset);
  const usable = unified.attributes.filter(({ name }) => !isSystemAttribute(name) && !settings.ignore.includes(name));
  const missing = attributesNamedIn(settings)
    .filter((name) => !dataset.attributes.some((attribute) => attribute.name === name))
    .map((name) => `The unified dataset has no "${name}", so the settings for it have no effect.`);

  await using folder = await workspace.scratch.newFolder();
  const run = { ...reader, project, settings, unified, usable, folder: folder.path, report: job.report };
  const { outputs, files = {}, summary, warnings = [] } = await stage.run(run);

  return await workspace.write((catalog, adopt) => {
    const making = {
      project: stillThere(catalog, id),
      unified: dataset.id,
      definition,
      author: job.author,
    };
    const written = outputs.map((output) => requireDataset(catalog, commitOutput(catalog, adopt, making, output)));
    for (const [name, kept] of Object.entries(files))
      setProjectFile(catalog, id, name, kept && { file: adopt(kept.path), rowCount: kept.rowCount });
    // As if it had been written again: otherwise no number of runs would remove values that were erased from an input.
    if (lastStage(catalog, id)?.unified === dataset.writeIndex) forgetBefore(catalog, dataset.id, dataset.writeIndex);
    saveStage(catalog, id, { ...basis, summary });
    return {
      outputs: written.map(({ name, rowCount }) => ({ dataset: name, rowCount })),
      warnings: [...new Set([...missing, ...warnings, ...outputs.flatMap((output) => output.warnings)])],
    };
  }, signal);
}

function stillThere(catalog: Catalog, id: number): Project {
  const project = listProjects(catalog).find((one) => one.id === id);
  if (project === undefined) throw new UserError('not-found', 'The project was deleted while it ran.');
  return project;
}
