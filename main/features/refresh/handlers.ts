import { UserError } from '#shared/errors.ts';
import type { ProjectRun } from '#shared/features/projects.ts';
import { describeTask, sentence, summarize, type RefreshReport, type Standing } from '#shared/features/refresh.ts';
import type { Progress, ProjectSummary } from '#shared/model.ts';
import { requireExport } from '#main/features/export/export-store.ts';
import { runSavedExport } from '#main/features/export/saved-exports.ts';
import { keepingFailure } from '#main/features/jobs/failures.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { describeProject, summarizeProject } from '#main/features/projects/definition.ts';
import { runProject } from '#main/features/projects/run/run.ts';
import { checkWritten } from '#main/features/rules/status.ts';
import type { Call, Handlers, HandlersOf } from '#main/features/services.ts';
import { unfollow } from '#main/features/uploads/followed-files.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import type { Task, TaskGraph } from '#main/store/catalog/dependencies.ts';
import { listProjects, requireProject } from '#main/store/catalog/projects.ts';
import { digestOf } from '#main/system/digest.ts';
import { dependentsOf } from './dependents.ts';
import { around, nodeId, pictureOf } from './picture.ts';
import { runTasks } from './run-tasks.ts';
import { standingsOf, statusFrom } from './status.ts';
import { graphOf, taskKinds, tasksFor, type Worker } from './tasks.ts';

type Choose = (catalog: Catalog, graph: TaskGraph) => Task[];
type Chosen = Readonly<{ graph: TaskGraph; tasks: readonly Task[] }>;

function choose({ workspace }: Worker, tasksOf: Choose, isToRun = false): Promise<Chosen> {
  return workspace.read((catalog) => {
    const graph = graphOf(catalog, isToRun);
    return { graph, tasks: tasksOf(catalog, graph) };
  });
}

/** The project, or every project, after all that it depends on. */
function upToProject(name?: string): Choose {
  return (catalog, graph) => {
    const wanted = name === undefined ? undefined : requireProject(catalog, name).id;
    return graph.inOrder(graph.tasks.filter(({ kind, id }) => kind === 'project' && (wanted ?? id) === id));
  };
}

/** Gives a function that adds what lies upstream to a project's own reasons for being out of date. */
async function withUpstream(
  worker: Worker,
  name?: string,
): Promise<<Summary extends ProjectSummary>(own: Summary) => Summary> {
  const { graph, tasks } = await choose(worker, upToProject(name));
  const byId = new Map<number, Standing>();
  for (const [{ kind, id }, standing] of await standingsOf(graph, tasks, worker))
    if (kind === 'project') byId.set(id, standing);
  return (own) => {
    const standing = byId.get(own.id);
    return standing && (own.output !== null || standing.cause !== null) ? { ...own, outOfDate: standing.reasons } : own;
  };
}

function refreshAsJob(title: string, { graph, tasks }: Chosen, call: Call<Progress>): Promise<RefreshReport> {
  return call.jobs.run('refresh', title, call, async (job) => {
    const result = await runTasks(graph, tasks, { ...call, signal: job.signal }, job);
    const warnings = result.entries.flatMap(({ name, message, notes }) =>
      [message, ...notes].map((text) => `${name}: ${text}`),
    );
    const hasFailed = result.entries.some(({ outcome }) => outcome === 'failed');
    return {
      result,
      rowCount: null,
      warnings,
      failure: hasFailed ? { code: 'refused', message: sentence(summarize(result)) } : null,
    };
  });
}

async function refreshUpstream({ graph, tasks }: Chosen, project: Task, call: Call<Progress>): Promise<ProjectRun[]> {
  const before = tasks.filter((task) => task !== project);
  if (before.length === 0) return [];
  const { entries } = await refreshAsJob(`Refresh what ${project.name} reads`, { graph, tasks: before }, call);
  const failed = entries.find(({ outcome }) => outcome === 'failed');
  if (failed === undefined) return entries.flatMap(({ run }) => run ?? []);
  const what =
    failed.kind === 'project' ? `The upstream project "${failed.name}"` : sentence(describeTask(failed)).slice(0, -1);
  throw new UserError('refused', `${what} failed: ${failed.message}`, { hint: failed.notes[0] });
}

async function refuseIfBlocked({ graph, tasks }: Chosen, task: Task, worker: Worker, job: RunningJob): Promise<void> {
  // After a hand edit, nobody knows yet whether the rules hold.
  for (const { kind, name } of tasks)
    if (kind === 'rules' && !task.writes.includes(name)) await checkWritten(name, worker, job);
  const standing = (await standingsOf(graph, tasks, worker)).get(task);
  if (standing?.state !== 'Blocked') return;
  throw new UserError('refused', `"${task.name}" is blocked. ${standing.reasons[0]?.message}`, {
    hint: 'Mend that first, or run it on the data as it is (--force).',
  });
}

export const refreshHandlers: HandlersOf<'refresh'> &
  Pick<
    Handlers,
    'dataset.dependents' | 'lineage.graph' | 'project.list' | 'project.describe' | 'project.run' | 'export.runSaved'
  > = {
  'refresh.status': async ({ names }, call) => {
    const { graph, tasks } = await choose(call, (catalog, all) => tasksFor(catalog, all, names));
    return statusFrom(graph, await standingsOf(graph, tasks, call));
  },

  'refresh.run': async ({ names = [] }, call) =>
    refreshAsJob(
      `Refresh ${names.join(', ') || 'all'}`,
      await choose(call, (catalog, graph) => tasksFor(catalog, graph, names), true),
      call,
    ),

  'refresh.fingerprint': async (_, call) => {
    const { tasks } = await call.workspace.read(graphOf);
    // A folder that cannot be read is a state too, which the status explains.
    return digestOf(
      await Promise.all(tasks.flatMap((task) => taskKinds[task.kind].stamps?.(task, call).catch(() => null) ?? [])),
    );
  },

  'refresh.unfollow': ({ dataset }, { workspace }) => workspace.write((catalog) => unfollow(catalog, dataset)),

  'dataset.dependents': ({ datasets }, { workspace }) =>
    workspace.read((catalog) => {
      const graph = graphOf(catalog);
      return datasets.flatMap((name) => dependentsOf(catalog, graph, requireDataset(catalog, name).name));
    }),

  'lineage.graph': async ({ dataset, project }, call) => {
    const { graph, tasks } = await choose(call, tasksFor);
    const status = statusFrom(graph, await standingsOf(graph, tasks, call));
    return call.workspace.read((catalog) => {
      const picture = pictureOf(catalog, graph, status);
      if (dataset !== undefined) return around(picture, nodeId('dataset', requireDataset(catalog, dataset).id));
      return project === undefined ? picture : around(picture, nodeId('project', requireProject(catalog, project).id));
    });
  },

  'project.list': async (_, call) => {
    const completed = await withUpstream(call);
    return call.workspace.read((catalog) =>
      listProjects(catalog).map((project) => completed(summarizeProject(catalog, project))),
    );
  },

  'project.describe': async ({ project }, call) => {
    const completed = await withUpstream(call, project);
    return call.workspace.read((catalog) =>
      completed(describeProject(catalog, requireProject(catalog, project), call.actor)),
    );
  },

  'export.runSaved': async ({ name, force = false }, call) => {
    const chosen = await choose(call, (catalog, graph) => {
      const { id } = requireExport(catalog, name);
      return graph.inOrder(graph.tasks.filter((task) => task.kind === 'export' && task.id === id));
    });
    const task = chosen.tasks.at(-1);
    if (task === undefined) throw new Error('A saved export is a task.');
    return call.jobs.run('export', `Export ${name}`, call, async (job) => {
      const worker = { ...call, signal: job.signal };
      if (!force) await refuseIfBlocked(chosen, task, worker, job);
      const result = await keepingFailure(task, worker, () => runSavedExport(task.id, call, job));
      return { result, rowCount: result.rowCount };
    });
  },

  'project.run': async ({ project: name, upstream: isWithUpstream = false, force = false }, call) => {
    const chosen = await choose(call, upToProject(name), isWithUpstream);
    const project = chosen.tasks.at(-1);
    if (project === undefined) throw new Error('A project is a task.');
    const upstream = isWithUpstream ? await refreshUpstream(chosen, project, call) : [];
    return call.jobs.run('run', `Run ${name}`, call, async (job) => {
      const worker = { ...call, signal: job.signal };
      if (!isWithUpstream && !force && chosen.tasks.length > 1) await refuseIfBlocked(chosen, project, worker, job);
      const run = await keepingFailure(project, worker, () => runProject(name, worker, job));
      const findings = [...run.findings];
      for (const { dataset } of [run, ...run.outputs])
        findings.push(...(await checkWritten(dataset, call, job)).map((message) => ({ span: null, message })));
      return {
        result: { ...run, findings, upstream },
        rowCount: run.rowCount,
        warnings: findings.map(({ message }) => message),
      };
    });
  },
};
