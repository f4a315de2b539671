import { appendFile, readFile } from 'node:fs/promises';
import type { AuditEvent } from '#shared/users.ts';
import { parseJsonLines } from '#main/jobs/job-log.ts';
import { isReadOnly, nullIfMissing } from '#main/workspace/files.ts';
import type { Workspace } from '#main/workspace/workspace.ts';
import type { Actor } from './actor.ts';

const FILE = 'audit.jsonl';

/** The log only grows. A workspace that is read-only, or has never been written to, has none to add to. */
export async function audit(
  workspace: Workspace,
  { name, account }: Actor,
  events: readonly Pick<AuditEvent, 'kind' | 'summary'>[],
): Promise<void> {
  if (events.length === 0 || !workspace.exists) return;
  const who = { at: new Date().toISOString(), user: name, ...(account !== name && { actualUser: account }) };
  const lines = events.map((event) => `${JSON.stringify({ ...who, ...event })}\n`).join('');
  await appendFile(workspace.path(FILE), lines, { mode: 0o600 }).catch((error: unknown) => {
    if (!isReadOnly(error)) throw error;
  });
}

/** Newest first. */
export async function auditEvents(workspace: Workspace): Promise<AuditEvent[]> {
  return parseJsonLines<AuditEvent>(
    (await readFile(workspace.path(FILE), 'utf8').catch(nullIfMissing)) ?? '',
  ).reverse();
}
