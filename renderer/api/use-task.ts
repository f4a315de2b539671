import { useState } from 'react';
import type { Progress } from '#shared/model.ts';

type TaskOptions = Readonly<{ signal: AbortSignal; onEvent: (progress: Progress) => void }>;

export type Task = Readonly<{
  /** Null while nothing runs. */
  progress: Progress | null;
  run: <Result>(work: (options: TaskOptions) => Promise<Result>) => Promise<Result>;
  cancel: () => void;
}>;

/** Follows one long command. Leaving the screen does not stop it: it stays in Jobs. */
export function useTask(): Task {
  const [running, setRunning] = useState<{ controller: AbortController; progress: Progress } | null>(null);
  return {
    progress: running?.progress ?? null,
    async run(work) {
      const controller = new AbortController();
      setRunning({ controller, progress: { stage: 'Starting', fraction: null } });
      try {
        return await work({
          signal: controller.signal,
          onEvent: (progress) => setRunning((now) => now && { ...now, progress }),
        });
      } finally {
        setRunning(null);
      }
    },
    cancel: () => running?.controller.abort(),
  };
}
