import { appendFile, readFile, rename, stat } from 'node:fs/promises';
import type { Job } from '#shared/model.ts';
import { nullIfMissing } from '#main/workspace/files.ts';
import type { Workspace } from '#main/workspace/workspace.ts';

const MAX_LOG_BYTES = 500_000;
const [OLDER, CURRENT] = ['jobs.1.jsonl', 'jobs.jsonl'];

/** The log is for people; what a job wrote is in the catalog. So a job never fails because its entry cannot be added. */
export async function logJob(workspace: Workspace, job: Job): Promise<void> {
  const path = workspace.path(CURRENT);
  try {
    await appendFile(path, `${JSON.stringify(job)}\n`, { mode: 0o600 });
    if ((await stat(path)).size > MAX_LOG_BYTES) await rename(path, workspace.path(OLDER));
  } catch {
    // A read-only workspace can still be exported.
  }
}

/** Oldest first. */
export async function loggedJobs(workspace: Workspace): Promise<Job[]> {
  const texts = await Promise.all(
    [OLDER, CURRENT].map((name) => readFile(workspace.path(name), 'utf8').catch(nullIfMissing)),
  );
  return texts.flatMap((text) => parseJsonLines<Job>(text ?? ''));
}

export function parseJsonLines<Entry>(text: string): Entry[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line) as Entry];
    } catch {
      // The end of the file, or a line that a crash cut short.
      return [];
    }
  });
}
