import { open, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { errorCode, isReadOnly, nullIfMissing, onceUnused } from '#main/system/files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** The workspace's own files. Case is ignored, as on macOS and Windows. */
const OWN_FILE = /^(?:(?:segments|locks|drafts|tmp)[\\/]|(?:workspace\..*sqlite|jobs\..*jsonl|audit\.jsonl.*)$)/i;

/** The file to replace: a link is followed, not overwritten. */
export async function locateTarget(path: string, workspace: Workspace): Promise<string> {
  const folder = await realpath(dirname(path)).catch(nullIfMissing);
  if (folder === null) throw new UserError('not-found', `The folder ${dirname(path)} does not exist.`);
  const target = (await realpath(path).catch(nullIfMissing)) ?? join(folder, basename(path));
  if ((await stat(target).catch(nullIfMissing))?.isFile() === false)
    throw new UserError('refused', `${path} is not a file.`);
  const root = await realpath(workspace.folder).catch(nullIfMissing);
  if (root !== null && OWN_FILE.test(relative(root, target))) {
    throw new UserError('refused', "A file cannot be saved among the workspace's own data files.");
  }
  return target;
}

/** Has `fill` write a temporary file, which then takes the target's place. A file that cannot be replaced is refused first. */
export async function replaceTarget<Result>(
  path: string,
  workspace: Workspace,
  fill: (temporary: string) => Promise<Result>,
): Promise<Readonly<{ target: string; result: Result }>> {
  const target = await locateTarget(path, workspace);
  const refuseLocked = (error: unknown): never => {
    if (!isReadOnly(error) && errorCode(error) !== 'EBUSY') throw error;
    throw new UserError('refused', `${path} cannot be replaced, as it is open in another program or read-only.`, {
      hint: 'Close it there and try again, or choose another name.',
    });
  };
  // Excel on Windows lets nobody else open its files for writing.
  await onceUnused(async () => (await open(target, 'r+').catch(nullIfMissing))?.close()).catch(refuseLocked);
  let isFilled = false;
  const result = await workspace.scratch
    .replaceOutside(target, async (temporary) => {
      const filled = await fill(temporary);
      isFilled = true;
      return filled;
    })
    // It may have been opened in the meantime.
    .catch((error: unknown) => (isFilled ? refuseLocked(error) : Promise.reject(error)));
  return { target, result };
}
