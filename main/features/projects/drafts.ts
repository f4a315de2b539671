import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Input } from '#shared/commands.ts';
import { makeFolder, nullIfMissing, remove, replaceFile } from '#main/system/files.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

// Drafts change at every keystroke, so they are files of their own and not part of the catalog.

/** A project's draft is shared by curators. The scratch query is the user's own, as it may quote values that others may not see. */
type DraftAddress = Input<'draft.get'> & Readonly<{ user?: string }>;

async function draftPath(workspace: Workspace, { project, inputScript, user = '' }: DraftAddress): Promise<string> {
  const name =
    project === null
      ? `query-${createHash('sha256').update(user).digest('hex')}`
      : `project-${await workspace.read((catalog) => requireProject(catalog, project).id)}`;
  return workspace.path('drafts', `${name}${inputScript === undefined ? '' : `-input-${inputScript}`}.txt`);
}

export async function readDraft(workspace: Workspace, address: DraftAddress): Promise<string | null> {
  return workspace.draftTurn(async () => readFile(await draftPath(workspace, address), 'utf8').catch(nullIfMissing));
}

export async function saveDraft(workspace: Workspace, address: DraftAddress, script: string | null): Promise<void> {
  return workspace.draftTurn(async () => {
    const path = await draftPath(workspace, address);
    if (script === null) return remove(path);
    await makeFolder(dirname(path));
    return replaceFile(path, (temporary) => writeFile(temporary, script), await workspace.scratch.path());
  });
}
