import { randomUUID } from 'node:crypto';
import type { Job, Progress } from '#shared/model.ts';
import type { User } from '#shared/features/users.ts';
import type { Author } from '#main/store/tables/writes.ts';
import { explainError } from '#main/features/to-user-error.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

export type RunningJob = Readonly<{ author: Author; signal: AbortSignal; report: (progress: Progress) => void }>;

export type JobOutcome<Result> = Readonly<{
  result: Result;
  rowCount: number | null;
  warnings?: readonly string[];
  /** Of a job that has a result although part of it failed. */
  failure?: Job['failure'];
}>;

type Caller = Readonly<{ actor: User; signal: AbortSignal; emit: (progress: Progress) => Promise<void> }>;

const REPORT_MILLISECONDS = 80;

/** Long work: it reports progress, can be cancelled by anyone who sees it, and ends in the log. */
export class Jobs {
  readonly #workspace: Workspace;
  readonly #announce: (job: Job) => void;
  readonly #running = new Map<string, { job: Job; controller: AbortController }>();
  readonly #started = new Set<string>();
  /** Jobs that ended before the workspace existed, and so have no log file to go to. */
  readonly #unlogged: Job[] = [];

  constructor(workspace: Workspace, announce: (job: Job) => void) {
    this.#workspace = workspace;
    this.#announce = announce;
  }

  async run<Result>(
    kind: Job['kind'],
    title: string,
    caller: Caller,
    work: (job: RunningJob) => Promise<JobOutcome<Result>>,
  ): Promise<Result> {
    const user = caller.actor.name;
    const id = randomUUID();
    const startedAt = new Date().toISOString();
    const job: Job = {
      id,
      kind,
      title,
      user,
      status: 'running',
      startedAt,
      finishedAt: null,
      progress: null,
      rowCount: null,
      warnings: [],
      failure: null,
    };
    const entry = { job, controller: new AbortController() };
    this.#running.set(id, entry);
    this.#started.add(id);
    this.#announce(job);

    let reportedAt = 0;
    const report = (progress: Progress): void => {
      if (!this.#running.has(id)) return;
      if (progress.stage === entry.job.progress?.stage && performance.now() - reportedAt < REPORT_MILLISECONDS) return;
      reportedAt = performance.now();
      this.#announce((entry.job = { ...job, progress }));
      // The job goes on when its caller has gone away.
      caller.emit(progress).catch(() => undefined);
    };
    const signal = AbortSignal.any([caller.signal, entry.controller.signal]);
    try {
      const {
        result,
        rowCount,
        warnings = [],
        failure = null,
      } = await work({ author: { user, jobId: id }, signal, report });
      await this.#finish({ ...job, status: failure ? 'failed' : 'succeeded', rowCount, warnings, failure });
      return result;
    } catch (thrown) {
      const error = await explainError(thrown, this.#workspace, signal);
      const { code, message, hint } = error.failure;
      await this.#finish(
        code === 'cancelled'
          ? { ...job, status: 'cancelled' }
          : { ...job, status: 'failed', failure: { code, message, hint } },
      );
      throw error;
    }
  }

  cancel(id: string): void {
    this.#running.get(id)?.controller.abort();
  }

  /** Messages quote values, so below P4 a user reads only those of their own jobs in this process. */
  async list({ name, clearance }: User): Promise<Job[]> {
    const running = Array.from(this.#running.values(), ({ job }) => job);
    // A job that has just ended may be in both places; the log's entry is the later one.
    const byId = new Map(
      [...running, ...this.#unlogged, ...(await this.#workspace.jobLog.entries())].map((job) => [job.id, job]),
    );
    const isReadable = ({ id, user }: Job): boolean => clearance === 'P4' || (user === name && this.#started.has(id));
    return Array.from(byId.values(), (job) => (isReadable(job) ? job : withoutMessages(job))).sort((a, b) =>
      b.startedAt.localeCompare(a.startedAt),
    );
  }

  /** Messages quote values, and there is no telling whose, so erasing a dataset's history takes them all out of the log. */
  async forgetMessages(): Promise<void> {
    const message = 'The details went when the history of a dataset was erased.';
    await this.#workspace.jobLog.rewrite(({ failure, ...job }) => ({
      ...job,
      warnings: [],
      failure: failure && { code: failure.code, message },
    }));
  }

  async #finish(unfinished: Job): Promise<void> {
    const job = { ...unfinished, finishedAt: new Date().toISOString() };
    if (this.#workspace.exists) await this.#workspace.jobLog.add(job);
    else this.#unlogged.push(job);
    this.#running.delete(job.id);
    this.#announce(job);
  }
}

function withoutMessages({ failure, ...job }: Job): Job {
  const message = 'The details may quote data, so only users cleared for P4 see them.';
  return { ...job, rowCount: null, warnings: [], failure: failure && { code: failure.code, message } };
}

/** The job, for a part of its work that takes up this stretch of the progress bar. */
export function within(job: RunningJob, from: number, to: number, prefix = ''): RunningJob {
  return {
    ...job,
    report: ({ stage, fraction }) =>
      job.report({ stage: prefix + stage, fraction: from + (fraction ?? 0) * (to - from) }),
  };
}
