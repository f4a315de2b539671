import type { Clearance } from '#shared/features/privacy.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import { withholdConstants, type ShowScript } from '#main/privacy/private-constants.ts';
import { scriptedPipeline, scriptedProject, scriptsAt, type Scripted } from '#main/privacy/private-scripts.ts';
import { scriptDigest, type CheckedView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import { inputScripts, projectWriting } from '#main/store/catalog/projects.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import type { DatasetBehind } from './datasets-behind.ts';

type Steps = Readonly<{ project?: string; pipeline?: string; statements?: string[]; note?: string }>;

const NOT_KEPT: Steps = { note: 'The script that wrote some of these rows has since been changed or deleted.' };

/** The statements of the input scripts, and then of the main one, which is the first of `texts`. */
function statementsOf(texts: readonly string[], show: ShowScript): string[] {
  const all = texts.map((text, script) => parseScript(text).map(({ span }) => show(script, span)));
  return [...all.slice(1), ...all.slice(0, 1)].flat();
}

export function queryStatements(catalog: Catalog, { context, table }: CheckedView, clearance: Clearance): string[] {
  const texts = [context.source, ...(context.project?.inputScripts ?? []).map(({ script }) => script)];
  return statementsOf(texts, withholdConstants(catalog, { context, problems: [], result: table }, clearance));
}

/** A saved script is given only if it is still the one that wrote the rows. */
export function stepsOf(catalog: Catalog, { id, range }: DatasetBehind, clearance: Clearance): Steps[] {
  const project = projectWriting(catalog, id);
  const writes = catalog.all<{ lineage: number; dataflow: number | null }>(
    `SELECT DISTINCT lineage_id AS lineage, dataflow_id AS dataflow FROM writes
     WHERE dataset_id = ? AND write_index BETWEEN ? AND ? AND kind <> 'edit' AND lineage IS NOT NULL`,
    id,
    ...range,
  );
  const found = new Map<string, Steps>();
  for (const write of writes) {
    const { files, definition } = catalog.document<Lineage>(write.lineage);
    // The later outputs of a mastering or categorization project come from its settings, and not from a script.
    if (files || (project && project.outputId !== id)) continue;
    const pipeline = listPipelines(catalog).find((one) => one.id === write.dataflow);
    const saved: Scripted | undefined = project
      ? scriptedProject(catalog, project)
      : pipeline && scriptedPipeline(catalog, pipeline);
    if (saved && scriptDigest(saved.source.script, project && inputScripts(catalog, project.id)) === definition) {
      const statements = statementsOf(saved.texts, scriptsAt(catalog, saved, clearance));
      found.set(saved.name, { [saved.kind]: saved.name, statements });
    } else found.set('', NOT_KEPT);
  }
  return [...found.values()];
}
