import type { Failure } from '#shared/errors.ts';

export type OnProgress = (fraction: number) => void;

/** Work that is too long for the main thread, by name. Inputs and results are plain data. Each loads on first use. */
export type Tasks = Readonly<Record<string, () => Promise<(input: never, onProgress: OnProgress) => unknown>>>;

type Task<T extends Tasks, N extends keyof T> = Awaited<ReturnType<T[N]>>;
export type TaskInput<T extends Tasks, N extends keyof T> = Parameters<Task<T, N>>[0];
export type TaskOutput<T extends Tasks, N extends keyof T> = Awaited<ReturnType<Task<T, N>>>;

export type TaskOrder = Readonly<{ name: string; input: unknown }>;

export type TaskMessage =
  | Readonly<{ kind: 'progress'; fraction: number }>
  | Readonly<{ kind: 'done'; output: unknown; heldBytes: number }>
  | Readonly<{ kind: 'failed'; failure: Failure }>;

export async function perform(tasks: Tasks, { name, input }: TaskOrder, onProgress: OnProgress): Promise<unknown> {
  const task = await tasks[name]?.();
  if (task === undefined) throw new Error(`There is no task named ${name}.`);
  return task(input as never, onProgress);
}
