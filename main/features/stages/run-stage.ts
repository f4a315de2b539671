import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { attributesNamedIn } from '#shared/features/project-kinds.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import { transact, type Change, type Transaction } from '#main/commit/transaction.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openWholeView } from '#main/query/checked-view.ts';
import type { NumberSource, ValueSource } from '#main/store/tables/segments.ts';
import { forgetBefore } from '#main/store/tables/writes.ts';
import { digestOf } from '#main/system/digest.ts';
import { requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';
import { gatedRows } from './gated-rows.ts';
import { basisNow, lastStage, saveStage } from './stage-basis.ts';
import type { Stage } from './stage.ts';
import { commitOutput, runningProject, type NewOutput, type OutputColumn, type ProjectOutput } from './write-output.ts';

type StageOutcome = Pick<ProjectRun, 'outputs'> & Readonly<{ warnings: readonly string[] }>;

/** Runs a kind's stage on the unified dataset. Until its one commit, the earlier outputs stand. */
export function runStage(id: number, stage: Stage, reader: Reader, job: RunningJob): Promise<StageOutcome> {
  return transact(reader, { author: job.author }, (transaction) => prepareStage(id, stage, transaction, job));
}

async function prepareStage(
  id: number,
  stage: Stage,
  reader: Reader & Transaction,
  job: RunningJob,
): Promise<Change<StageOutcome>> {
  const { project, settings, basis, dataset, definition } = await reader.workspace.read((catalog) => {
    const found = runningProject(catalog, id);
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
  const unified = await gatedRows(await openWholeView({ source }, reader), dataset);
  const usable = unified.attributes.filter(({ name }) => !isSystemAttribute(name) && !settings.ignore.includes(name));
  const missing = attributesNamedIn(settings)
    .filter((name) => !dataset.attributes.some((attribute) => attribute.name === name))
    .map((name) => `The unified dataset has no "${name}", so the settings for it have no effect.`);

  const run = { ...reader, project, settings, unified, usable, report: job.report };
  const { outputs, files = {}, summary, warnings = [] } = await stage.run(run);

  return (commit) => {
    const { catalog } = commit;
    const written: Dataset[] = [];
    for (const output of outputs) {
      const { id: source, name, writeIndex } = (output.groupedBy && written.at(-1)) ?? dataset;
      const inputs = { kind: 'rows', from: { id: source, name, writeIndex }, by: output.key } as const;
      written.push(commitOutput(commit, id, { ...stageOutput(output, dataset.id, definition), inputs }));
    }
    for (const [name, kept] of Object.entries(files)) commit.keepFile(id, name, kept);
    // The unified dataset was not rewritten, so its previous version is dropped here. Otherwise values erased from an
    // input would stay in it however often the project ran.
    if (lastStage(catalog, id)?.unified === dataset.writeIndex) forgetBefore(catalog, dataset.id, dataset.writeIndex);
    saveStage(catalog, id, { ...basis, summary });
    return {
      outputs: written.map(({ name, rowCount }) => ({ dataset: name, rowCount })),
      warnings: [...new Set([...missing, ...warnings, ...outputs.flatMap((output) => output.warnings)])],
    };
  };
}

function stageOutput(
  { path, rowCount, groupedBy, ...output }: NewOutput,
  unified: number,
  definition: string,
): Omit<ProjectOutput<OutputColumn>, 'inputs'> {
  const idsOf = (attributes: readonly { id: number }[]): number[] => attributes.map(({ id }) => id);
  const origin = (field: string): NumberSource => (groupedBy ? { value: null } : { field });
  const values = new Map<string, ValueSource>(
    output.columns.map(({ name, column, type }) => [
      name,
      { kind: 'stored', column: { field: column, storedType: type } },
    ]),
  );
  return {
    ...output,
    parts: [{ path, rowCount, values, source: { sourceFile: origin('source_file'), sourceRow: origin('source_row') } }],
    lineage: (columns) => ({
      columns: Object.fromEntries(columns.map(({ id, from }) => [id, idsOf(from)])),
      copies: Object.fromEntries(columns.flatMap(({ id, copyOf }) => (copyOf === undefined ? [] : [[id, [copyOf]]]))),
      rows: idsOf(groupedBy ?? []),
      order: [],
      datasets: [unified],
      definition,
      ...(groupedBy && { isSummary: true }),
    }),
  };
}
