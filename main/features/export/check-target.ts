import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { nullIfMissing } from '#main/system/files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** The workspace's own files. Case is ignored, as on macOS and Windows. */
const OWN_FILE = /^(?:(?:segments|locks|drafts|tmp)[\\/]|(?:workspace\..*sqlite|jobs\..*jsonl|audit\.jsonl.*)$)/i;

/** The file to replace: a link is followed, not overwritten. */
export async function checkTarget(path: string, workspace: Workspace): Promise<string> {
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
