import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Input } from '#shared/commands.ts';
import type { User } from '#shared/features/users.ts';
import type { Services } from '#main/features/services.ts';
import { withholdConstants } from '#main/privacy/private-constants.ts';
import { scriptedProject } from '#main/privacy/private-scripts.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { checkAgainst } from '#main/store/catalog/check-source.ts';
import { inputScripts, requireProject } from '#main/store/catalog/projects.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { makeFolder, nullIfMissing, remove, replaceFile } from '#main/system/files.ts';

// Drafts change at every keystroke, so they are files of their own and not part of the catalog. A script can have
// several, one from each window that has typed into it: NAME.txt, and then NAME_RANDOM.txt.

type DraftAddress = Input<'draft.get'>;
type Editor = Pick<Services, 'workspace' | 'actor'>;

type Draft = Readonly<{ path: string; text: string; savedAt: number; isOwn: boolean }>;

/**
 * A draft may quote values that others may not see. So the scratch query is the user's own, and so are a project's
 * drafts unless the user is cleared for everything. Those of such users are `shared`.
 */
async function namesOf(
  { workspace, actor }: Editor,
  { project, inputScript }: DraftAddress,
): Promise<Readonly<{ own: string; shared?: string }>> {
  const user = createHash('sha256').update(actor.name).digest('hex');
  const input = inputScript === undefined ? '' : `-input-${inputScript}`;
  if (project === null) return { own: `query-${user}${input}` };
  const shared = `project-${await workspace.read((catalog) => requireProject(catalog, project).id)}${input}`;
  return actor.clearance === 'P4' ? { own: shared } : { own: `${shared}-user-${user}`, shared };
}

async function pathsStartingWith(workspace: Workspace, ...prefixes: string[]): Promise<string[]> {
  const files = (await readdir(workspace.path('drafts')).catch(nullIfMissing)) ?? [];
  return files
    .filter((file) => prefixes.some((prefix) => file.startsWith(prefix)))
    .map((file) => workspace.path('drafts', file));
}

/** Those that the user may read, newest first. */
async function draftsAt(editor: Editor, address: DraftAddress): Promise<Draft[]> {
  const { workspace, actor } = editor;
  const { own, shared } = await namesOf(editor, address);
  const drafts: Draft[] = [];
  for (const name of shared ? [own, shared] : [own]) {
    for (const path of await pathsStartingWith(workspace, `${name}.`, `${name}_`)) {
      const found = await Promise.all([readFile(path, 'utf8'), stat(path)]).catch(nullIfMissing);
      if (found) drafts.push({ path, text: found[0], savedAt: found[1].mtimeMs, isOwn: name === own });
    }
  }
  drafts.sort((a, b) => b.savedAt - a.savedAt);
  if (actor.clearance === 'P4' || drafts.every(({ isOwn }) => isOwn)) return drafts;
  return workspace.read((catalog) => drafts.filter((one) => one.isOwn || isWhole(catalog, address, one.text, actor)));
}

function isWhole(catalog: Catalog, { project, inputScript }: DraftAddress, text: string, { clearance }: User): boolean {
  const saved = requireProject(catalog, project ?? '');
  const place = inputScripts(catalog, saved.id).findIndex(({ id }) => id === inputScript) + 1;
  if (inputScript !== undefined && place === 0) return false;
  const edit = inputScript === undefined ? { script: text } : { inputDrafts: [{ id: inputScript, script: text }] };
  const checked = checkAgainst(catalog, { ...scriptedProject(catalog, saved).source, ...edit });
  return withholdConstants(catalog, checked, clearance)(place) === text;
}

export async function readDraft(editor: Editor, address: DraftAddress): Promise<string | null> {
  return (await draftsAt(editor, address))[0]?.text ?? null;
}

/** Puts `script` in the place of the draft whose text is `replaces`, by default the newest, and touches no other. */
export function saveDraft(
  editor: Editor,
  address: DraftAddress,
  script: string | null,
  replaces?: string | null,
): Promise<void> {
  const { workspace } = editor;
  return workspace.draftTurn(async () => {
    const { own } = await namesOf(editor, address);
    const drafts = await draftsAt(editor, address);
    const old = drafts.find(({ text }) => replaces === undefined || text === replaces);
    const isNeeded = script !== null && !drafts.some((draft) => draft !== old && draft.text === script);
    if (isNeeded) {
      const isPlainNameFree = drafts.every(({ path }) => basename(path) !== `${own}.txt`);
      const fresh = workspace.path('drafts', isPlainNameFree ? `${own}.txt` : `${own}_${randomUUID()}.txt`);
      await makeFolder(workspace.path('drafts'));
      const scratch = await workspace.scratch.path();
      await replaceFile(old?.isOwn ? old.path : fresh, (temporary) => writeFile(temporary, script), scratch);
    }
    if (old && !(isNeeded && old.isOwn)) await remove(old.path);
  });
}

export async function removeDraftsOf(workspace: Workspace, project: number): Promise<void> {
  for (const path of await pathsStartingWith(workspace, ...['.', '_', '-'].map((mark) => `project-${project}${mark}`)))
    await remove(path);
}
