import { readFile } from 'node:fs/promises';
import type { Failure } from '#shared/errors.ts';
import type { AuditEvent } from '#shared/features/users.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { nullIfMissing, parseJsonLines } from '#main/system/files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import type { Actor } from './actor.ts';
import { withoutValueNames } from './private-names.ts';

const REPEAT_MILLISECONDS = 60_000;

export type NewEvent = Pick<AuditEvent, 'kind' | 'summary'>;

export function auditLines({ name, account }: Actor, events: readonly NewEvent[]): string {
  const who = { at: new Date().toISOString(), user: name, ...(account !== name && { actualUser: account }) };
  return events.map((event) => `${JSON.stringify({ ...who, ...event })}\n`).join('');
}

/** For what is no write. A workspace that is read-only, or has never been written to, has no log to add to. */
export async function audit(workspace: Workspace, actor: Actor, events: readonly NewEvent[]): Promise<void> {
  if (events.length === 0 || !workspace.exists) return;
  const logged = await workspace.read((catalog) => withoutValueNames(events, catalog));
  await workspace.auditFile.append(auditLines(actor, logged));
}

/** Logs each attempt that a role or clearance refused. A screen asks again at every keystroke, so repeats are left out. */
export function refusalLogger(
  workspace: Workspace,
): (actor: Actor, command: string, failure: Failure) => Promise<void> {
  const loggedAt = new Map<string, number>();
  return async (actor, command, { code, message, script }) => {
    if (code !== 'forbidden' && !script?.problems.some(({ isForbidden }) => isForbidden)) return;
    const key = `${actor.name} ${message}`;
    if (Date.now() - (loggedAt.get(key) ?? 0) < REPEAT_MILLISECONDS) return;
    loggedAt.set(key, Date.now());
    // The refusal stands even if the log cannot take it.
    await audit(workspace, actor, [{ kind: 'refusal', summary: `Refused ${command}: ${message}` }]).catch(
      () => undefined,
    );
  };
}

/** Inside a write: the event is logged if, and only if, the write is saved. */
export function auditWrite(catalog: Catalog, event: NewEvent): void {
  catalog.insert('audit_events', event);
}

/** Newest first. */
export async function auditEvents(workspace: Workspace): Promise<AuditEvent[]> {
  // What cannot be added now, as on a read-only disk, waits for the next write.
  await workspace.settleAudit().catch(() => undefined);
  return parseJsonLines<AuditEvent>(
    (await readFile(workspace.auditFile.path, 'utf8').catch(nullIfMissing)) ?? '',
  ).reverse();
}
