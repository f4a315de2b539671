import type { Client } from '../client.ts';
import type { ProjectRun, StaleReason } from './projects.ts';

/** Something that a refresh can run. `id` is its own among its kind; for rules, that of their dataset. */
export type TaskRef = Readonly<{
  kind: 'followed file' | 'read component' | 'pipeline' | 'project' | 'rules' | 'export';
  id: number;
  name: string;
}>;

/** Best first. Blocked means that something which it depends on is failing. */
export const states = ['Up to date', 'Out of date', 'Blocked', 'Failing'] as const;
export type State = (typeof states)[number];

export type Standing = Readonly<{
  state: State;
  reasons: readonly StaleReason[];
  /** What is failing, where this is failing or blocked. */
  cause: TaskRef | null;
}>;

export type WorkspaceStatus = Readonly<{
  /** In the order in which a refresh takes them. */
  tasks: readonly (TaskRef & Standing)[];
  /** Those that a task writes or checks. */
  datasets: readonly (Standing & Readonly<{ name: string }>)[];
}>;

export function standingOf({ tasks }: WorkspaceStatus, kind: TaskRef['kind'], id: number): Standing | undefined {
  return tasks.find((task) => task.kind === kind && task.id === id);
}

export type RefreshEntry = TaskRef &
  Readonly<{
    outcome: 'refreshed' | 'failed' | 'blocked';
    /** What was written, or why nothing was. */
    message: string;
    notes: readonly string[];
    run?: ProjectRun;
  }>;

/** What was up to date already has no entry. */
export type RefreshReport = Readonly<{ entries: readonly RefreshEntry[] }>;

export function describeTask({ kind, name }: TaskRef): string {
  return kind === 'rules' ? `the rules of "${name}"` : `the ${kind} "${name}"`;
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

export function summarize({ entries }: RefreshReport): string {
  const counts = (['refreshed', 'failed', 'blocked'] as const).flatMap((outcome) => {
    const count = entries.filter((entry) => entry.outcome === outcome).length;
    return count === 0 ? [] : `${count.toLocaleString('en-US')} ${outcome}`;
  });
  return counts.join(', ') || 'Everything was up to date';
}

const LOOK_MILLISECONDS = 2_000;
/** Looking at a large or distant folder takes no more than this share of the time. */
const LOOKING_SHARE = 0.05;

/**
 * Looks at the source files until it is aborted. It gives 'changing' when they differ from the last look, and 'settled'
 * when they then stay as they are, so that a file which is being written is waited for. It asks rather than listens,
 * because network drives send no events.
 */
export async function* watchSources(call: Client['call'], signal: AbortSignal): AsyncGenerator<'changing' | 'settled'> {
  let [last, isSettled] = [undefined as string | undefined, false];
  while (!signal.aborted) {
    const started = Date.now();
    // A workspace that cannot be read just now says so to whoever next uses it.
    const now = await call('refresh.fingerprint', {}, { signal }).catch(() => last);
    const pause = Math.max(LOOK_MILLISECONDS, (Date.now() - started) / LOOKING_SHARE);
    if (now !== last && last !== undefined) yield 'changing';
    else if (now === last && !isSettled) yield 'settled';
    [isSettled, last] = [now === last, now];
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, signal.aborted ? 0 : pause);
      signal.addEventListener('abort', wake);
    });
  }
}
