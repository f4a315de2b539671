import { notFound } from '#shared/errors.ts';
import type { InputScript, ProjectSchema } from '#shared/language/schema.ts';
import type { OutputRole, ProjectKind } from '#shared/features/project-kinds.ts';
import type { UnifiedDefinition } from '#shared/features/projects.ts';
import type { Catalog } from './catalog.ts';
import { normalName } from './clean-name.ts';
import { requireDataset } from './datasets.ts';

export type Project = Readonly<{
  id: number;
  name: string;
  kind: ProjectKind;
  salt: string;
  script: string;
  /** Its unified dataset, which may have been deleted. */
  outputId: number | null;
}>;

const ALL = `SELECT id, name, kind, salt, script,
  (SELECT dataset_id FROM project_outputs WHERE project_id = id AND role = 'unified_dataset') AS outputId FROM projects`;
const LIVE = `${ALL} WHERE deleted_at IS NULL`;

export function listProjects(catalog: Catalog): Project[] {
  return catalog.all(`${LIVE} ORDER BY id`);
}

export function deletedProjects(catalog: Catalog): Project[] {
  return catalog.all(`${ALL} WHERE deleted_at IS NOT NULL ORDER BY id`);
}

/** The datasets that it has written, deleted ones too. */
export function outputIds(catalog: Catalog, project: number): Readonly<{ role: OutputRole; id: number }>[] {
  return catalog.all('SELECT role, dataset_id AS id FROM project_outputs WHERE project_id = ? ORDER BY id', project);
}

export function findProject(catalog: Catalog, name: string): Project | undefined {
  return catalog.first(`${LIVE} AND name = ?`, normalName(name));
}

export function requireProject(catalog: Catalog, name: string): Project {
  const project = findProject(catalog, name);
  if (project !== undefined) return project;
  throw notFound('project', name, listProjects(catalog));
}

export function projectsReading(catalog: Catalog, dataset: number): Project[] {
  return catalog.all(
    `${LIVE} AND id IN (SELECT project_id FROM project_inputs WHERE dataset_id = ?) ORDER BY id`,
    dataset,
  );
}

export function inputIds(catalog: Catalog, project: number): number[] {
  const query = 'SELECT dataset_id AS id FROM project_inputs WHERE project_id = ? ORDER BY position';
  return catalog.all<{ id: number }>(query, project).map(({ id }) => id);
}

export type Unified = Readonly<UnifiedDefinition & { id: number; mapped: ReadonlySet<number> }>;

/** In order. One that only removed inputs were mapped to is hidden until an input fills it again. */
export function unifiedAttributes(catalog: Catalog, project: number): Unified[] {
  return catalog
    .all<Omit<Unified, 'keep' | 'mapped'> & { keep: number; mapped: string }>(
      `SELECT id, name, rule, separator, keep,
         (SELECT json_group_array(attribute_id) FROM mappings m JOIN attributes a ON a.id = attribute_id
          JOIN project_inputs i ON i.project_id = m.project_id AND i.dataset_id = a.dataset_id
          WHERE unified_id = u.id) AS mapped
       FROM unified_attributes u WHERE project_id = ? ORDER BY position, id`,
      project,
    )
    .map((row) => ({ ...row, keep: row.keep === 1, mapped: new Set(JSON.parse(row.mapped) as number[]) }))
    .filter(({ keep, mapped }) => keep || mapped.size > 0);
}

export function inputScripts(catalog: Catalog, project: number): InputScript[] {
  return catalog
    .all<{ id: number; script: string; inputs: string }>(
      'SELECT id, script, inputs FROM input_scripts WHERE project_id = ? AND NOT deleted ORDER BY position, id',
      project,
    )
    .map((row) => ({ ...row, inputs: JSON.parse(row.inputs) as number[] }));
}

/** The input scripts, then the unified one. */
export function scriptsOf(catalog: Catalog, { id, script }: Project): string[] {
  return [...inputScripts(catalog, id).map((one) => one.script), script];
}

export function projectWriting(catalog: Catalog, dataset: number): Project | undefined {
  return catalog.first(`${LIVE} AND id = (SELECT project_id FROM project_outputs WHERE dataset_id = ?)`, dataset);
}

export function projectSchema(catalog: Catalog, { id, name, salt }: Project): ProjectSchema {
  const gone = catalog.all<{ id: number }>(
    `SELECT unified_id AS id FROM mappings JOIN attributes a ON a.id = attribute_id WHERE project_id = ?
     GROUP BY unified_id HAVING max(named_by_value) AND NOT max(present)`,
    id,
  );
  return {
    name,
    salt,
    inputs: inputIds(catalog, id).map((input) => requireDataset(catalog, input)),
    unified: unifiedAttributes(catalog, id).map((one) =>
      gone.some((row) => row.id === one.id) ? { ...one, hasGone: true } : one,
    ),
    inputScripts: inputScripts(catalog, id),
  };
}
