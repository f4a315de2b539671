import { UserError } from '#shared/errors.ts';
import { wholeScript } from '#shared/features/dataflows.ts';
import { projectKinds } from '#shared/features/project-kinds.ts';
import type { TaskRef } from '#shared/features/refresh.ts';
import { groupBy } from '#shared/group-by.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import type { Catalog } from './catalog.ts';
import { normalName } from './clean-name.ts';
import { findDataflow } from './dataflows.ts';
import { findDataset } from './datasets.ts';
import { listPipelines } from './pipelines.ts';
import { findOutput, outputName } from './project-outputs.ts';
import { inputIds, listProjects, scriptsOf, type Project } from './projects.ts';

// The dependency graph: tasks, linked by the datasets that they read and write. Those go by name, as a script can
// name an output that has yet to be written.

export type Task = TaskRef &
  Readonly<{
    reads: readonly string[];
    /** Those of `reads` that are not inputs, but named in a script. */
    readsByScript?: readonly string[];
    /** Datasets that are brought up to date first, though it does not depend on them. */
    after?: readonly string[];
    /** A dataset's rules count as writing it, so that they come before whatever reads it. */
    writes: readonly string[];
  }>;

export class TaskGraph {
  readonly tasks: readonly Task[];
  readonly #writers: ReadonlyMap<string, readonly Readonly<{ task: Task }>[]>;

  constructor(tasks: readonly Task[]) {
    this.tasks = tasks;
    const writes = tasks.flatMap((task) => task.writes.map((dataset) => ({ task, dataset })));
    this.#writers = groupBy(writes, ({ dataset }) => dataset);
  }

  writersOf(dataset: string): Task[] {
    return this.#writers.get(dataset)?.map(({ task }) => task) ?? [];
  }

  /** The tasks that must come directly before it. One that reads what it writes does not wait for that dataset's rules. */
  before(task: Task): Task[] {
    const writersOf = (dataset: string): Task[] =>
      this.writersOf(dataset).filter(
        (other) => other !== task && !(other.kind === 'rules' && task.writes.includes(dataset)),
      );
    return [...new Set(task.reads.flatMap(writersOf))];
  }

  /** The tasks and all that they depend on, each after what it needs. Pipelines may form a circle, which is cut anywhere. */
  inOrder(tasks: readonly Task[] = this.tasks): Task[] {
    const [seen, order] = [new Set<Task>(), [] as Task[]];
    const visit = (task: Task): void => {
      if (seen.has(task)) return;
      seen.add(task);
      this.before(task).forEach(visit);
      task.after?.flatMap((dataset) => this.writersOf(dataset)).forEach(visit);
      order.push(task);
    };
    tasks.forEach(visit);
    return order;
  }
}

/** The projects and pipelines, which make datasets from other datasets. */
export function scriptTasks(catalog: Catalog): Task[] {
  const pipelines = listPipelines(catalog).map((pipeline): Task => {
    const { id, name, dataset, readComponent } = pipeline;
    const component = readComponent === undefined ? undefined : findDataflow(catalog, 'read component', readComponent);
    const refreshed = findDataset(catalog, component?.dataset ?? 0)?.name ?? [];
    const reads = [...new Set(datasetsNamedIn(wholeScript(pipeline).script).concat(refreshed))];
    return { kind: 'pipeline', id, name, reads, writes: [dataset] };
  });
  return [...listProjects(catalog).map((project) => projectTask(catalog, project)), ...pipelines];
}

/** Whether projects or pipelines make the one dataset from the other, however indirectly. */
export function isMadeFrom(catalog: Catalog, made: string, source: string): boolean {
  const graph = catalog.memo('script tasks', () => new TaskGraph(scriptTasks(catalog)));
  return made !== source && graph.inOrder(graph.writersOf(made)).some(({ reads }) => reads.includes(source));
}

export function projectTask(catalog: Catalog, project: Project): Task {
  const { id, name, kind } = project;
  const inputs = inputIds(catalog, id).flatMap((input) => findDataset(catalog, input)?.name ?? []);
  const named = new Set(scriptsOf(catalog, project).flatMap((script) => datasetsNamedIn(script)));
  const readsByScript = [...named].filter((dataset) => !inputs.includes(dataset));
  const writes = (['unified_dataset', ...projectKinds[kind].outputs] as const).map(
    (role) => findOutput(catalog, id, role)?.name ?? outputName(name, role),
  );
  return { kind: 'project', id, name, reads: [...inputs, ...readsByScript], readsByScript, writes };
}

/** The datasets whose rows a script reads. It need not pass the checker. */
export function datasetsNamedIn(script: string): string[] {
  const [labels, names] = [new Set<string>(), new Set<string>()];
  const visit = (statement: ReturnType<typeof parseScript>[number]): void => {
    if (statement.kind === 'broken') return;
    if (statement.kind === 'block') statement.statements.forEach(visit);
    const sources = 'source' in statement ? [statement.source] : 'sources' in statement ? statement.sources : [];
    for (const source of sources) {
      if (source.kind === 'dataset' && !labels.has(source.name.text)) names.add(normalName(source.name.text));
    }
    if (statement.label) labels.add(statement.label.text);
  };
  parseScript(script).forEach(visit);
  return [...names];
}

/**
 * For the end of a write that changed what the project reads. A project that read its own output, even by way of a
 * pipeline, would never be up to date, and its output could not be made again from its inputs.
 */
export function refuseCycle(catalog: Catalog, { id }: Pick<Project, 'id'>): void {
  const graph = new TaskGraph(scriptTasks(catalog));
  const project = graph.tasks.find((task) => task.kind === 'project' && task.id === id);
  for (const dataset of project?.reads ?? []) {
    const upstream = graph.inOrder(graph.writersOf(dataset));
    if (project === undefined || !upstream.includes(project)) continue;
    const reader = upstream.find((task) => graph.before(task).includes(project));
    const label = reader?.kind === 'pipeline' ? `The pipeline "${reader.name}"` : `"${reader?.name}"`;
    throw new UserError('refused', `"${dataset}" is made from this project, so "${project.name}" cannot read it.`, {
      hint: reader && `${label} reads the output of "${project.name}".`,
    });
  }
}

/** A pipeline may read its own destination, or another pipeline's, but must not bring a project's output back to it. */
export function refuseFeedback(catalog: Catalog, id: number): void {
  const graph = new TaskGraph(scriptTasks(catalog));
  const pipeline = graph.tasks.find((task) => task.kind === 'pipeline' && task.id === id);
  if (pipeline === undefined) return;
  const project = graph
    .inOrder([pipeline])
    .findLast((task) => task.kind === 'project' && graph.inOrder([task]).includes(pipeline));
  if (project === undefined) return;
  throw new UserError(
    'refused',
    `The pipeline "${pipeline.name}" reads what the project "${project.name}" makes from "${pipeline.writes[0]}", so it cannot write there.`,
    { hint: 'Write to another dataset.' },
  );
}
