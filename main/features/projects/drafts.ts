import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Input } from '#shared/commands.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { makeFolder, nullIfMissing, remove, replaceFile } from '#main/system/files.ts';

// Drafts change at every keystroke, so they are files of their own and not part of the catalog. A script can have
// several, one from each window that has typed into it: NAME.txt, and then NAME_RANDOM.txt.

/** A project's drafts are shared by curators. The scratch query is the user's own, as it may quote values that others may not see. */
type DraftAddress = Input<'draft.get'> & Readonly<{ user?: string }>;

type Draft = Readonly<{ path: string; text: string; savedAt: number }>;

async function nameOf(workspace: Workspace, { project, inputScript, user = '' }: DraftAddress): Promise<string> {
  const name =
    project === null
      ? `query-${createHash('sha256').update(user).digest('hex')}`
      : `project-${await workspace.read((catalog) => requireProject(catalog, project).id)}`;
  return inputScript === undefined ? name : `${name}-input-${inputScript}`;
}

async function pathsStartingWith(workspace: Workspace, ...prefixes: string[]): Promise<string[]> {
  const files = (await readdir(workspace.path('drafts')).catch(nullIfMissing)) ?? [];
  return files
    .filter((file) => prefixes.some((prefix) => file.startsWith(prefix)))
    .map((file) => workspace.path('drafts', file));
}

/** Newest first. */
async function draftsNamed(workspace: Workspace, name: string): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const path of await pathsStartingWith(workspace, `${name}.`, `${name}_`)) {
    const found = await Promise.all([readFile(path, 'utf8'), stat(path)]).catch(nullIfMissing);
    if (found) drafts.push({ path, text: found[0], savedAt: found[1].mtimeMs });
  }
  return drafts.sort((a, b) => b.savedAt - a.savedAt);
}

export async function readDraft(workspace: Workspace, address: DraftAddress): Promise<string | null> {
  return (await draftsNamed(workspace, await nameOf(workspace, address)))[0]?.text ?? null;
}

/** Puts `script` in the place of the draft whose text is `replaces`, by default the newest, and touches no other. */
export function saveDraft(
  workspace: Workspace,
  address: DraftAddress,
  script: string | null,
  replaces?: string | null,
): Promise<void> {
  return workspace.draftTurn(async () => {
    const name = await nameOf(workspace, address);
    const drafts = await draftsNamed(workspace, name);
    const old = drafts.find(({ text }) => replaces === undefined || text === replaces);
    if (script === null || drafts.some((draft) => draft !== old && draft.text === script)) {
      if (old) await remove(old.path);
      return;
    }
    const isPlainNameFree = drafts.every(({ path }) => basename(path) !== `${name}.txt`);
    const path = old?.path ?? workspace.path('drafts', isPlainNameFree ? `${name}.txt` : `${name}_${randomUUID()}.txt`);
    await makeFolder(workspace.path('drafts'));
    await replaceFile(path, (temporary) => writeFile(temporary, script), await workspace.scratch.path());
  });
}

export async function removeDraftsOf(workspace: Workspace, project: number): Promise<void> {
  for (const path of await pathsStartingWith(workspace, ...['.', '_', '-'].map((mark) => `project-${project}${mark}`)))
    await remove(path);
}
