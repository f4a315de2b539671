import { basename } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { UploadResult } from '#shared/features/dataflows.ts';
import type { StaleReason } from '#shared/features/projects.ts';
import type { RefreshEntry, TaskRef } from '#shared/features/refresh.ts';
import { countOf, didYouMean, fileNameOf, listNames } from '#shared/names.ts';
import { datasetName, storedExports } from '#main/features/export/export-store.ts';
import { runSavedExport, savedExportChanges } from '#main/features/export/saved-exports.ts';
import { takenBack } from '#main/features/history/write-log.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { pipelineChanges } from '#main/features/pipelines/last-run.ts';
import { runPipeline } from '#main/features/pipelines/pipelines.ts';
import { runProject } from '#main/features/projects/run/run.ts';
import { projectChanges } from '#main/features/projects/run/staleness.ts';
import { checkRules, noteOf, ruleStatus, type RuleStatus } from '#main/features/rules/status.ts';
import type { Services } from '#main/features/services.ts';
import { followedChanges, followingUploaders, stampNow } from '#main/features/uploads/followed-files.ts';
import { importFiles } from '#main/features/uploads/import-files.ts';
import { someFiles } from '#main/features/uploads/upload.ts';
import type { SavedUploader } from '#main/features/uploads/uploaders.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { listDataflows } from '#main/store/catalog/dataflows.ts';
import { datasetNames, findDataset, requireDataset } from '#main/store/catalog/datasets.ts';
import { scriptTasks, TaskGraph, type Task } from '#main/store/catalog/dependencies.ts';
import { findOutput } from '#main/store/catalog/project-outputs.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import { listRules } from '#main/store/catalog/rules.ts';

export type Worker = Services & Readonly<{ signal: AbortSignal }>;

type TaskKind = Readonly<{
  /** Why it is out of date by itself, whatever lies before it. Throws if it cannot be brought up to date. */
  changes: (task: Task, worker: Worker) => Promise<readonly StaleReason[]>;
  run: (task: Task, worker: Worker, job: RunningJob) => Promise<Pick<RefreshEntry, 'message' | 'notes' | 'run'>>;
  /** For a task that reads files: a stamp for each, which changes with it. */
  stamps?: (task: Task, worker: Worker) => Promise<readonly unknown[]>;
}>;

// The YAML parser and the glob matcher load on first use.
const components = (): Promise<typeof import('#main/features/read-components/pending-changes.ts')> =>
  import('#main/features/read-components/pending-changes.ts');

/** All that the graph, status and refresh know of each kind of task. */
export const taskKinds: Readonly<Record<TaskRef['kind'], TaskKind>> = {
  'followed file': {
    async changes(task, worker) {
      const { id, dataset, definition } = await uploaderOf(task, worker);
      const reasons = await followedChanges(definition.followed ?? [], worker);
      return [...reasons, ...(await worker.workspace.read((catalog) => takenBack(catalog, id, dataset ?? 0)))];
    },
    stamps: async (task, worker) =>
      Promise.all(((await uploaderOf(task, worker)).definition.followed ?? []).map(({ path }) => stampNow(path))),
    async run(task, worker, job) {
      const { name, definition } = await uploaderOf(task, worker);
      const files = (definition.followed ?? []).map(({ path }) => ({ file: { path } }));
      return reportOf(await importFiles({ files, uploader: name, follow: true, rerunOf: task.id }, worker, job));
    },
  },
  'read component': {
    async changes(task, worker) {
      const reasons = await (await components()).componentChanges(task.name, worker);
      // Only a refresh that succeeds takes back the rows that a rule refused.
      const rules = await worker.workspace.read((catalog) =>
        rulesOf(catalog, { ...task, name: task.writes[0] ?? '' }, worker),
      );
      const isRefused = reasons.length === 0 && rules.some((rule) => rule.isRefused);
      return isRefused
        ? [{ kind: 'data', message: 'The rows that were refused are gone. A refresh will clear this.' }]
        : reasons;
    },
    stamps: async ({ name }, worker) =>
      (await (await components()).componentFiles(name, worker)).map(({ uri, stamp }) => [uri, stamp]),
    async run({ name }, worker, job) {
      const { refreshComponent } = await import('#main/features/read-components/refresh/refresh.ts');
      const result = await refreshComponent({ name }, worker, job);
      const { added, changed, removed } = result.files;
      const files = Object.entries({ Added: added, Changed: changed, Removed: removed.map(fileNameOf) })
        .filter(([, names]) => names.length > 0)
        .map(([what, names]) => `${what}: ${someFiles(names)}`);
      return reportOf([{ ...result, notes: [...files, ...result.notes] }]);
    },
  },
  pipeline: {
    changes: (task, { workspace }) => workspace.read((catalog) => pipelineChanges(catalog, task)),
    run: async ({ name }, worker, job) => reportOf([await runPipeline(name, { onlyNew: true }, worker, job)]),
  },
  project: {
    changes: ({ name }, { workspace }) =>
      workspace.read((catalog) => {
        const project = requireProject(catalog, name);
        const hasRun = findOutput(catalog, project.id, 'unified_dataset') !== undefined;
        return hasRun ? projectChanges(catalog, project) : [{ kind: 'data', message: 'It has not run yet.' }];
      }),
    async run({ name }, worker, job) {
      const run = await runProject(name, worker, job);
      const written = [run, ...run.outputs].map(({ dataset, rowCount }) => `${dataset}: ${countOf(rowCount, 'row')}`);
      return { message: written.join('; '), notes: run.findings.map(({ message }) => message), run };
    },
  },
  rules: {
    changes: (task, worker) => worker.workspace.read((catalog) => uncheckedRules(catalog, task, worker)),
    async run(task, worker, job) {
      const { id } = await worker.workspace.read((catalog) => requireDataset(catalog, task.name));
      const checked = await checkRules(id, worker, job);
      await worker.workspace.read((catalog) => refuseFailedRules(catalog, task, worker));
      const warnings = checked.filter(({ outcome }) => !outcome.passes).map((one) => noteOf(one));
      return { message: `${countOf(checked.length, 'rule')} checked`, notes: warnings };
    },
  },
  export: {
    changes: async ({ id }, { workspace }) =>
      (await workspace.read((catalog) => savedExportChanges(catalog, id))).map((message) => ({
        kind: 'data',
        message,
      })),
    async run({ id }, worker, job) {
      const { path, rowCount } = await runSavedExport(id, worker, job);
      return { message: `${path}: ${countOf(rowCount, 'row')}`, notes: [] };
    },
  },
};

function rulesOf(catalog: Catalog, { name }: Task, { actor }: Worker): RuleStatus['rules'] {
  return ruleStatus(catalog, findDataset(catalog, name)?.id ?? 0, actor)?.rules ?? [];
}

function refuseFailedRules(catalog: Catalog, task: Task, worker: Worker): void {
  const failed = rulesOf(catalog, task, worker).filter(({ state }) => state === 'failed');
  if (failed.length > 0)
    throw new UserError(
      'refused',
      failed.map(({ name, message }) => `The rule "${name}" failed. ${message}`).join('\n'),
    );
}

function uncheckedRules(catalog: Catalog, task: Task, worker: Worker): StaleReason[] {
  refuseFailedRules(catalog, task, worker);
  const unchecked = rulesOf(catalog, task, worker).filter(({ state }) => state === 'unchecked');
  return unchecked.length === 0
    ? []
    : [{ kind: 'data', message: `Not checked yet: ${listNames(unchecked.map(({ name }) => name))}.` }];
}

async function uploaderOf({ id, name }: Task, { workspace }: Worker): Promise<SavedUploader> {
  const uploader = (await workspace.read(followingUploaders)).find((one) => one.id === id);
  if (uploader === undefined) throw new UserError('conflict', `${name} is no longer followed.`);
  return uploader;
}

type Written = Pick<UploadResult, 'dataset' | 'inserted' | 'updated' | 'deleted' | 'notes'>;

function reportOf(results: readonly Written[]): Pick<RefreshEntry, 'message' | 'notes'> {
  // A row counts as updated when it is written again, even with the same values.
  const lines = results.map(({ dataset, inserted, updated, deleted }) => {
    const counts = Object.entries({ added: inserted, removed: deleted, 'written again': updated })
      .filter(([, count]) => count > 0)
      .map(([what, count], index) => `${index === 0 ? countOf(count, 'row') : count.toLocaleString('en')} ${what}`);
    return `${dataset}: ${counts.join(', ') || 'no rows changed'}`;
  });
  return { message: lines.join('; '), notes: results.flatMap(({ notes }) => notes) };
}

/** The workspace's one dependency graph. A run may bring rules to any dataset that it writes, so for one each has a task for them. */
export function graphOf(catalog: Catalog, isToRun = false): TaskGraph {
  const nameOf = (dataset: number | null): string | undefined => findDataset(catalog, dataset ?? 0)?.name;
  const followed = followingUploaders(catalog).map(({ id, dataset, definition }): Task => {
    const name = definition.followed?.map(({ path }) => basename(path)).join(', ') ?? '';
    return { kind: 'followed file', id, name, reads: [], writes: [nameOf(dataset) ?? ''] };
  });
  const folders = listDataflows(catalog, 'read component').map(({ id, name, dataset }): Task => ({
    kind: 'read component',
    id,
    name,
    reads: [],
    // Its rules are checked before it writes, and new rows may need the new rows of what they look in.
    after: ruleStatus(catalog, dataset ?? 0)?.reads.flatMap((other) => nameOf(other) ?? []),
    writes: [nameOf(dataset) ?? name],
  }));
  const writers = [...followed, ...folders, ...scriptTasks(catalog)];
  const written = new Set(isToRun ? writers.flatMap(({ writes }) => writes) : []);
  const checked = listRules(catalog).length > 0 ? datasetNames(catalog) : [];
  const rules = [...new Set([...written, ...checked])].flatMap((name): Task[] => {
    const id = findDataset(catalog, name)?.id ?? 0;
    const status = ruleStatus(catalog, id);
    const others = status?.reads.flatMap((other) => nameOf(other) ?? []) ?? [];
    return status || written.has(name) ? [{ kind: 'rules', id, name, reads: [name, ...others], writes: [name] }] : [];
  });
  const exports = storedExports(catalog).map(({ id, name, settings }): Task => {
    const reads = [...new Set(settings.tables.map(({ dataset }) => datasetName(catalog, dataset)))];
    return { kind: 'export', id, name, reads, writes: [] };
  });
  return new TaskGraph([...writers, ...rules, ...exports]);
}

/** The tasks that have one of the names or write a dataset that does, with all that they depend on. With none, all. */
export function tasksFor(catalog: Catalog, graph: TaskGraph, names: readonly string[] = []): Task[] {
  if (names.length === 0) return graph.inOrder();
  const named = names.map(normalName).flatMap((name) => {
    const found = graph.tasks.filter((task) => task.name === name || task.writes.includes(name));
    if (found.length > 0 || findDataset(catalog, name)) return found;
    const hint = didYouMean(name, [...graph.tasks.map((task) => task.name), ...datasetNames(catalog)]);
    throw new UserError('not-found', `There is no dataset, project, source or saved export named "${name}".`, { hint });
  });
  return graph.inOrder(named);
}
