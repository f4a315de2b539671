import type { Failure } from '#shared/errors.ts';
import type { TaskRef } from '#shared/features/refresh.ts';
import { explainError } from '#main/features/to-user-error.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

type TaskId = Pick<TaskRef, 'kind' | 'id'>;

/** These say nothing of the task itself. */
const PASSING = ['cancelled', 'forbidden', 'conflict'];

export function failureOf(catalog: Catalog, { kind, id }: TaskId): string | undefined {
  return catalog.first<{ message: string }>('SELECT message FROM failures WHERE kind = ? AND task_id = ?', kind, id)
    ?.message;
}

/** For where the script is not in sight. */
export function withLine({ message, script }: Failure): string {
  const span = script?.problems.find((problem) => problem.message === message)?.span;
  return script && span?.to ? `Line ${script.source.slice(0, span.from).split('\n').length}: ${message}` : message;
}

/** A failure stays on its task until a later try succeeds, whoever starts that and however. */
export async function keepingFailure<Result>(
  task: TaskId | undefined,
  { workspace, signal }: Readonly<{ workspace: Workspace; signal: AbortSignal }>,
  work: () => Promise<Result>,
): Promise<Result> {
  const keep = async (message: string | undefined): Promise<void> => {
    if (task === undefined || (await workspace.read((catalog) => failureOf(catalog, task))) === message) return;
    await workspace.write((catalog) => {
      catalog.run('DELETE FROM failures WHERE kind = ? AND task_id = ?', task.kind, task.id);
      if (message !== undefined) catalog.insert('failures', { kind: task.kind, task_id: task.id, message });
    });
  };
  // On a full or read-only disk this fails too, and must not hide the outcome of the work.
  const tryToKeep = (message?: string): Promise<void> => keep(message).catch(() => undefined);
  try {
    const result = await work();
    await tryToKeep();
    return result;
  } catch (thrown) {
    const error = await explainError(thrown, workspace, signal);
    if (!PASSING.includes(error.failure.code)) await tryToKeep(withLine(error.failure));
    throw error;
  }
}
