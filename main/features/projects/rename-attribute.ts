import { UserError } from '#shared/errors.ts';
import { renameColumn } from '#shared/language/renames.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { checkAgainst } from '#main/store/catalog/check-source.ts';
import { inputScripts, requireProject, unifiedAttributes, type Project } from '#main/store/catalog/projects.ts';
import { cleanUnifiedName, renameUnified, requireUnified } from '#main/store/catalog/unified-attributes.ts';

/** Null if the project's scripts have an error. */
function columnCount(catalog: Catalog, name: string): number | null {
  const { script } = requireProject(catalog, name);
  const { problems, result } = checkAgainst(catalog, { kind: 'script', script, project: name });
  return problems.some(({ severity }) => severity === 'error') ? null : (result?.columns.size ?? null);
}

/** Carries the new name into the project's scripts, and refuses if they would then do something else. */
export function renameAttribute(catalog: Catalog, project: Project, unified: string, wanted: string): void {
  const [from, to] = [requireUnified(unifiedAttributes(catalog, project.id), unified).name, cleanUnifiedName(wanted)];
  const before = columnCount(catalog, project.name);
  renameUnified(catalog, project.id, from, to);
  const refuse = (reason: string, hint: string): never => {
    throw new UserError('refused', `"${from}" cannot be renamed, because ${reason}.`, { hint });
  };
  const carried = (script: string): string =>
    renameColumn(script, from, to) ??
    refuse(`a script of the project uses both it and "${to}"`, 'Choose another name, or change that script first.');
  catalog.run('UPDATE projects SET script = ? WHERE id = ?', carried(project.script), project.id);
  for (const { id, script } of inputScripts(catalog, project.id))
    catalog.run('UPDATE input_scripts SET script = ? WHERE id = ?', carried(script), id);
  // An appended or joined dataset may have a column of either name.
  if (before !== null && columnCount(catalog, project.name) !== before)
    refuse("the project's scripts would then give other columns", 'Rename it with a step at the end of the script.');
}
