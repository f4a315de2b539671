import { readFile, stat } from 'node:fs/promises';
import type { Job } from '#shared/model.ts';
import { appendLines, move, nullIfMissing, parseJsonLines } from '#main/system/files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

const MAX_LOG_BYTES = 500_000;
export const JOB_FILES = ['jobs.1.jsonl', 'jobs.jsonl'] as const;
const [OLDER, CURRENT] = JOB_FILES;

/** The log is for people; what a job wrote is in the catalog. So a job never fails because its entry cannot be added. */
export async function logJob(workspace: Workspace, job: Job): Promise<void> {
  const path = workspace.path(CURRENT);
  try {
    await appendLines(path, `${JSON.stringify(job)}\n`);
    if ((await stat(path)).size > MAX_LOG_BYTES) await move(path, workspace.path(OLDER));
  } catch {
    // A read-only workspace can still be exported.
  }
}

/** Oldest first. */
export async function loggedJobs(workspace: Workspace): Promise<Job[]> {
  const texts = await Promise.all(JOB_FILES.map((name) => readFile(workspace.path(name), 'utf8').catch(nullIfMissing)));
  return texts.flatMap((text) => parseJsonLines<Job>(text ?? ''));
}
