import { cancelled, isCancellation, OUT_OF_MEMORY, UserError } from '#shared/errors.ts';
import { REFUSAL_MARK } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import { errorCode } from '#main/system/files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

const OWN_REFUSAL = `Invalid Input Error: ${REFUSAL_MARK}`;
/** Damaged bytes can cause nearly any other error. */
const NOT_DAMAGE = new RegExp(`^${OWN_REFUSAL}|No space left|not enough space|max_temp_directory_size`);
const DISK_FULL = 'The disk is full. Nothing was changed.';

/** The engine's text may hold SQL and data, so only its kind is passed on. */
const engineMessages: readonly (readonly [RegExp, string])[] = [
  [/No space left|not enough space|Dis[kc] quota|File too large/i, DISK_FULL],
  [/^Out of Memory/, OUT_OF_MEMORY],
  [
    /^(Out of Range|Conversion) Error|out of range|Overflow/i,
    'A number or date in the result is too large for its type.',
  ],
  [/Permission denied|Access is denied|Read-only file system/, 'Colophon may not write there.'],
  [/used by another process/, 'Another program is using a file that this needs.'],
  [/expression depth/i, 'This script is nested too deeply to run.'],
  [
    /^Invalid Input Error: (invalid|missing|bad|unexpected|no argument|trailing)/,
    'A value that is used as a pattern is not a valid regular expression.',
  ],
];

const systemMessages: Readonly<Record<string, string>> = {
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  EFBIG: DISK_FULL,
  EACCES: 'Colophon has no permission to use',
  EPERM: 'Colophon has no permission to use',
  EROFS: 'Colophon cannot write to the read-only',
  EBUSY: 'Another program is using',
  ENAMETOOLONG: 'The system does not take a path as long as',
  ENOTDIR: 'A file stands where a folder should be, in',
  ELOOP: 'Links lead round in a circle in',
  EIO: 'The disk failed to read or write',
};

/** Any error as one that can be shown. The original stays as its cause. */
export function toUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  return Object.assign(translate(error), { cause: error });
}

/** Like `toUserError`, but a query that failed has its segments examined, to name a damaged one. */
export async function explainError(error: unknown, workspace: Workspace, signal: AbortSignal): Promise<UserError> {
  const plain = toUserError(error);
  if (!(error instanceof EngineError) || NOT_DAMAGE.test(error.message)) return plain;
  workspace.segmentChecks.forget();
  return workspace.segmentChecks.refuseDamage(error.files, signal).then(() => plain, toUserError);
}

function translate(error: unknown): UserError {
  if (isCancellation(error)) return cancelled();
  if (error instanceof EngineError) {
    const [line = ''] = error.message.split('\n', 1);
    if (line.startsWith(OWN_REFUSAL)) return new UserError('refused', line.slice(OWN_REFUSAL.length));
    // Only a later line says that there was no room to spill.
    if (/^Out of Memory[^]*max_temp_directory_size/.test(error.message)) return new UserError('refused', DISK_FULL);
    const [, message] = engineMessages.find(([pattern]) => pattern.test(line)) ?? [];
    return new UserError(
      message ? 'refused' : 'internal',
      message ?? 'The query failed for a reason that Colophon did not foresee.',
    );
  }
  const message = systemMessages[errorCode(error) ?? ''];
  if (message === undefined) {
    return new UserError('internal', `Something went wrong: ${error instanceof Error ? error.message : String(error)}`);
  }
  const path = error instanceof Error && 'path' in error ? String(error.path) : 'file';
  return new UserError('refused', message === DISK_FULL ? message : `${message} ${path}.`);
}
