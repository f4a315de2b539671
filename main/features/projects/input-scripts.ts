import { UserError } from '#shared/errors.ts';
import type { ProjectSchema } from '#shared/language/schema.ts';
import type { InputScriptInfo } from '#shared/features/projects.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { markDeleted, restoreDeleted } from '#main/store/catalog/deleted.ts';
import { inputScripts, type Project } from '#main/store/catalog/projects.ts';
import { requireInput } from '#main/store/catalog/mappings.ts';

/** No dataset has this ID. It keeps a script that has no inputs from running on all of them. */
const NO_DATASET = 0;

type Change = Readonly<Partial<InputScriptInfo> & { position?: number }>;

export function describeInputScripts({ inputs, inputScripts: scripts }: ProjectSchema): InputScriptInfo[] {
  return scripts.map((one) => ({
    ...one,
    inputs: one.inputs.length === 0 ? null : inputs.filter(({ id }) => one.inputs.includes(id)).map(({ name }) => name),
  }));
}

function unknownScript({ name }: Project): UserError {
  return new UserError('not-found', `"${name}" has no such input script.`);
}

/** Without an ID it adds one. Returns the ID. */
export function saveInputScript(catalog: Catalog, project: Project, change: Change): number {
  const ids = inputScripts(catalog, project.id).map(({ id }) => id);
  if (change.id !== undefined && !ids.includes(change.id)) throw unknownScript(project);
  const id =
    change.id ?? catalog.insert('input_scripts', { project_id: project.id, position: 0, script: '', inputs: '[]' });
  if (change.script !== undefined) catalog.run('UPDATE input_scripts SET script = ? WHERE id = ?', change.script, id);
  if (change.inputs !== undefined) {
    const chosen = new Set(change.inputs?.map((name) => requireInput(catalog, project, name).id));
    if (change.inputs?.length === 0) chosen.add(NO_DATASET);
    catalog.run(
      'UPDATE input_scripts SET inputs = ? WHERE id = ?',
      JSON.stringify([...chosen].sort((a, b) => a - b)),
      id,
    );
  }
  const place = change.position ?? (change.id === undefined ? ids.length : undefined);
  if (place !== undefined) {
    for (const [position, one] of ids
      .filter((other) => other !== id)
      .toSpliced(place, 0, id)
      .entries())
      catalog.run('UPDATE input_scripts SET position = ? WHERE id = ?', position, one);
  }
  return id;
}

export function markInputScript(catalog: Catalog, project: Project, id: number, state: 'deleted' | 'live'): void {
  const query = 'SELECT 1 FROM input_scripts WHERE id = ? AND project_id = ? AND deleted = ?';
  if (!catalog.first(query, id, project.id, Number(state === 'live'))) throw unknownScript(project);
  if (state === 'deleted') markDeleted(catalog, { kind: 'input script', id }, project.name);
  else restoreDeleted(catalog, { kind: 'input script', id });
}
