import type { StaleReason } from '#shared/features/projects.ts';
import {
  describeTask,
  sentence,
  states,
  type Standing,
  type TaskRef,
  type WorkspaceStatus,
} from '#shared/features/refresh.ts';
import { isCleared } from '#shared/features/privacy.ts';
import { failureOf } from '#main/features/jobs/failures.ts';
import { explainError } from '#main/features/to-user-error.ts';
import type { Task, TaskGraph } from '#main/store/catalog/dependencies.ts';
import { taskKinds, type Worker } from './tasks.ts';

const UP_TO_DATE: Standing = { state: 'Up to date', reasons: [], cause: null };
const WITHHELD = 'Its last try failed. The details may quote data, so only users cleared for P4 see them.';

export function refOf({ kind, id, name }: TaskRef): TaskRef {
  return { kind, id, name };
}

export function blockedBy(cause: TaskRef): StaleReason {
  return {
    kind: 'blocked',
    message: sentence(`it depends on ${describeTask(cause)}, which ${cause.kind === 'rules' ? 'are' : 'is'} failing`),
  };
}

/** How each task stands. They are in order, and come with all that they depend on. */
export async function standingsOf(
  graph: TaskGraph,
  tasks: readonly Task[],
  worker: Worker,
): Promise<Map<Task, Standing>> {
  const standings = new Map<Task, Standing>();
  for (const task of tasks) {
    const own = await ownStanding(task, worker);
    const before = graph.before(task).flatMap((other) => {
      const standing = task.reads
        .map((dataset) => standingFor(dataset, other, standings))
        .find(({ state }) => state !== 'Up to date');
      return standing ? { task: other, ...standing } : [];
    });
    // Rules come last, and lead to the rows at fault.
    const cause = before.findLast((one) => one.cause !== null)?.cause;
    const behind = before.map(({ task: other }): StaleReason => {
      const read = other.kind === 'project' ? 'output' : 'dataset';
      return { kind: 'upstream', message: sentence(`${describeTask(other)}, whose ${read} it reads, is out of date`) };
    });
    if (own.state === 'Failing' && (!cause || task.kind === 'rules')) standings.set(task, own);
    else if (cause) standings.set(task, { state: 'Blocked', reasons: [blockedBy(cause)], cause });
    else
      standings.set(
        task,
        behind.length > 0 ? { state: 'Out of date', reasons: [...behind, ...own.reasons], cause: null } : own,
      );
  }
  return standings;
}

async function ownStanding(task: Task, worker: Worker): Promise<Standing> {
  const { workspace, signal, actor } = worker;
  const failing = (message: string, more: readonly StaleReason[] = []): Standing => ({
    state: 'Failing',
    reasons: [{ kind: 'failed', message }, ...more],
    cause: refOf(task),
  });
  try {
    const reasons = await taskKinds[task.kind].changes(task, worker);
    // With nothing left to do, as when a bad file has been taken away, an earlier failure no longer matters.
    if (reasons.length === 0) return UP_TO_DATE;
    const failure = await workspace.read((catalog) => failureOf(catalog, task));
    if (failure === undefined) return { state: 'Out of date', reasons, cause: null };
    return failing(isCleared(actor.clearance, 'P4') ? failure : WITHHELD, reasons);
  } catch (thrown) {
    signal.throwIfAborted();
    return failing((await explainError(thrown, workspace, signal)).message);
  }
}

/** The task as it bears on one dataset. A mastering or categorization stage has none on the unified dataset before it. */
function standingFor(dataset: string, task: Task, standings: ReadonlyMap<Task, Standing>): Standing {
  const standing = standings.get(task);
  if (standing === undefined || !task.writes.includes(dataset)) return UP_TO_DATE;
  // Rules change no data, so they matter to it only when they fail.
  if (task.kind === 'rules') return standing.state === 'Failing' ? standing : UP_TO_DATE;
  const isOnlyStage = standing.reasons.every(({ kind }) => kind === 'stage' || kind === 'failed');
  return task.kind === 'project' && dataset === task.writes[0] && isOnlyStage ? UP_TO_DATE : standing;
}

export function statusFrom(graph: TaskGraph, standings: ReadonlyMap<Task, Standing>): WorkspaceStatus {
  const names = new Set([...standings.keys()].flatMap(({ writes }) => writes));
  return {
    tasks: Array.from(standings, ([task, standing]) => ({ ...refOf(task), ...standing })).filter(
      // That rules wait for their dataset goes without saying.
      ({ kind, reasons: [first] }) => kind !== 'rules' || (first?.kind !== 'upstream' && first?.kind !== 'blocked'),
    ),
    datasets: Array.from(names, (name) => {
      const all = graph.writersOf(name).map((task) => standingFor(name, task, standings));
      const [worst = UP_TO_DATE] = all
        .toReversed()
        .toSorted((a, b) => states.indexOf(b.state) - states.indexOf(a.state));
      return { name, ...worst };
    }),
  };
}
