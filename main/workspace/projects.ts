import { UserError } from '#shared/errors.ts';
import type { ProjectSchema } from '#shared/language/schema.ts';
import type { ProjectKind } from '#shared/model.ts';
import { didYouMean } from '#shared/names.ts';
import type { Catalog } from './catalog.ts';
import { normalName } from './clean-name.ts';
import { requireDataset } from './datasets.ts';

export type Project = Readonly<{
  id: number;
  name: string;
  kind: ProjectKind;
  salt: string;
  script: string;
  outputId: number | null;
}>;

const LIVE = 'SELECT id, name, kind, salt, script, output_id AS outputId FROM projects WHERE deleted_at IS NULL';

export function listProjects(catalog: Catalog): Project[] {
  return catalog.all(`${LIVE} ORDER BY id`);
}

export function findProject(catalog: Catalog, name: string): Project | undefined {
  return catalog.first(`${LIVE} AND name = ?`, normalName(name));
}

export function requireProject(catalog: Catalog, name: string): Project {
  const project = findProject(catalog, name);
  if (project !== undefined) return project;
  const hint = didYouMean(
    name,
    listProjects(catalog).map((known) => known.name),
  );
  throw new UserError('not-found', `There is no project named "${name}".`, { hint });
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

export function projectSchema(catalog: Catalog, { id, name, salt }: Project): ProjectSchema {
  const unified = catalog.all<{ id: number; name: string; mapped: string }>(
    `SELECT id, name, (SELECT json_group_array(attribute_id) FROM mappings WHERE unified_id = u.id) AS mapped
     FROM unified_attributes u WHERE project_id = ? ORDER BY id`,
    id,
  );
  return {
    name,
    salt,
    inputs: inputIds(catalog, id).map((input) => requireDataset(catalog, input)),
    unified: unified.map((attribute) => ({
      ...attribute,
      mapped: new Set(JSON.parse(attribute.mapped) as number[]),
      rule: 'first',
      separator: ' ',
    })),
    inputScripts: [],
  };
}
