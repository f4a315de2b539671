import type { OutputRole } from '#shared/features/project-kinds.ts';
import type { Catalog } from './catalog.ts';
import { createDataset, findDataset, type Dataset } from './datasets.ts';
import { outputIds, type Project } from './projects.ts';

export function outputName(project: string, role: OutputRole): string {
  return `${project}_${role}`;
}

/** Undefined before the first run, and once it has been deleted. */
export function findOutput(catalog: Catalog, project: number, role: OutputRole): Dataset | undefined {
  const output = outputIds(catalog, project).find((one) => one.role === role);
  return output && findDataset(catalog, output.id);
}

/** The ID of the dataset to write to, which is created if need be. */
export function claimOutput(catalog: Catalog, { id, name }: Project, role: OutputRole): number {
  const existing = findOutput(catalog, id, role);
  if (existing !== undefined) return existing.id;
  const created = createDataset(catalog, outputName(name, role), true);
  catalog.run('INSERT OR REPLACE INTO project_outputs VALUES (?, ?, ?)', id, role, created);
  return created;
}
