import { wholeScript, type SavedPipeline } from '#shared/features/dataflows.ts';
import { UserError } from '#shared/errors.ts';
import { groupBy } from '#shared/group-by.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { inputIds, projectWriting, requireProject, scriptsOf, type Project } from '#main/store/catalog/projects.ts';

/** The datasets whose rows a script reads. It need not pass the checker. */
export function datasetsNamedIn(catalog: Catalog, script: string): number[] {
  const [labels, names] = [new Set<string>(), new Set<string>()];
  const visit = (statement: ReturnType<typeof parseScript>[number]): void => {
    if (statement.kind === 'broken') return;
    if (statement.kind === 'block') statement.statements.forEach(visit);
    const sources = 'source' in statement ? [statement.source] : 'sources' in statement ? statement.sources : [];
    for (const source of sources) {
      if (source.kind === 'dataset' && !labels.has(source.name.text)) names.add(source.name.text);
    }
    if (statement.label) labels.add(statement.label.text);
  };
  parseScript(script).forEach(visit);
  return [...names].flatMap((name) => findDataset(catalog, name)?.id ?? []);
}

/** Its inputs, and then what its scripts name. */
export function datasetsReadBy(catalog: Catalog, project: Project): number[] {
  const named = scriptsOf(catalog, project).flatMap((script) => datasetsNamedIn(catalog, script));
  return [...new Set([...inputIds(catalog, project.id), ...named])];
}

/** A project or a pipeline: what it is called in a message, and the datasets that it reads. */
type Producer = Readonly<{ label: string; reads: readonly number[]; project?: Project }>;

/** Gives the project or the pipelines that write a dataset. */
function producersIn(catalog: Catalog, pipelines: readonly SavedPipeline[]): (dataset: number) => Producer[] {
  const byDestination = groupBy(pipelines, ({ dataset }) => findDataset(catalog, dataset)?.id);
  return (dataset) => {
    const project = projectWriting(catalog, dataset);
    if (project) return [{ label: `"${project.name}"`, reads: datasetsReadBy(catalog, project), project }];
    return (byDestination.get(dataset) ?? []).map((pipeline) => ({
      label: `The pipeline "${pipeline.name}"`,
      reads: datasetsNamedIn(catalog, wholeScript(pipeline).script),
    }));
  };
}

/** The projects whose outputs it reads, however indirectly, each after those that it reads. */
export function upstreamOf(catalog: Catalog, start: Project, pipelines: readonly SavedPipeline[] = []): Project[] {
  const producersOf = producersIn(catalog, pipelines);
  const [seen, order] = [new Set<number>(), new Map<number, Project>()];
  const visit = (dataset: number, first: number, reader: Producer | null): void => {
    if (seen.has(dataset)) return;
    seen.add(dataset);
    for (const producer of producersOf(dataset)) {
      if (producer.project?.id === start.id) {
        const name = findDataset(catalog, first)?.name;
        throw new UserError('refused', `"${name}" is made from this project, so "${start.name}" cannot read it.`, {
          hint: reader ? `${reader.label} reads the output of "${start.name}".` : undefined,
        });
      }
      for (const read of producer.reads) visit(read, first, producer);
      if (producer.project) order.set(producer.project.id, producer.project);
    }
  };
  for (const dataset of datasetsReadBy(catalog, start)) visit(dataset, dataset, null);
  return [...order.values()];
}

/**
 * For the end of a write that changed what the project reads. A project that read its own output, even by way of a
 * pipeline, would never be up to date, and its output could not be made again from its inputs.
 */
export function refuseCycle(catalog: Catalog, { name }: Project): void {
  upstreamOf(catalog, requireProject(catalog, name), listPipelines(catalog));
}

/** A pipeline may read its own destination, or another pipeline's, but must not bring a project's output back to it. */
export function refuseFeedback(catalog: Catalog, pipelineId: number): void {
  const pipelines = listPipelines(catalog);
  const pipeline = pipelines.find(({ id }) => id === pipelineId);
  const destination = pipeline && findDataset(catalog, pipeline.dataset);
  if (!pipeline || !destination) return;
  const producersOf = producersIn(catalog, pipelines);
  const upstream = (datasets: readonly number[]): Set<number> => {
    const reached = new Set(datasets);
    for (const dataset of reached) for (const id of producersOf(dataset).flatMap(({ reads }) => reads)) reached.add(id);
    return reached;
  };
  for (const dataset of upstream(datasetsNamedIn(catalog, wholeScript(pipeline).script))) {
    const project = projectWriting(catalog, dataset);
    if (project && upstream([dataset]).has(destination.id)) {
      throw new UserError(
        'refused',
        `The pipeline "${pipeline.name}" reads what the project "${project.name}" makes from "${destination.name}", so it cannot write there.`,
        { hint: 'Write to another dataset.' },
      );
    }
  }
}
