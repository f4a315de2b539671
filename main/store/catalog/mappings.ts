import { UserError } from '#shared/errors.ts';
import { didYouMean } from '#shared/names.ts';
import type { MappingChoice, Merge } from '#shared/features/projects.ts';
import type { Catalog } from './catalog.ts';
import { requireAttribute, requireDataset, type Dataset } from './datasets.ts';
import { inputIds, projectsReading, unifiedAttributes, type Project } from './projects.ts';
import { mapByName, setMappings } from './map-by-name.ts';
import { dropUnused, requireUnified, unifiedFinder } from './unified-attributes.ts';

/** After a write that may have given a dataset new attributes, so that no project silently leaves them out. */
export function mapNewAttributes(catalog: Catalog, dataset: number): void {
  for (const { id } of projectsReading(catalog, dataset)) mapByName(catalog, id, [requireDataset(catalog, dataset)]);
}

export function requireInput(catalog: Catalog, project: Project, name: string): Dataset {
  const [dataset, inputs] = [requireDataset(catalog, name), inputIds(catalog, project.id)];
  if (inputs.includes(dataset.id)) return dataset;
  const hint = didYouMean(
    name,
    inputs.map((id) => requireDataset(catalog, id).name),
  );
  throw new UserError('not-found', `"${dataset.name}" is not an input of "${project.name}".`, { hint });
}

/** An input attribute's ID, and the name of the unified attribute that it is to fill. */
export type ResolvedChoice = Readonly<{ attribute: number; unified: string | null }>;

export function mapAttributes(catalog: Catalog, project: Project, choices: readonly MappingChoice[]): void {
  const inputs = new Map(
    inputIds(catalog, project.id)
      .map((id) => requireDataset(catalog, id))
      .map((input) => [input.name, input]),
  );
  const resolved = choices.map(({ dataset, attribute, unified }) => {
    const input = inputs.get(dataset) ?? requireInput(catalog, project, dataset);
    return { attribute: requireAttribute(input, attribute).id, unified };
  });
  mapResolved(catalog, project.id, resolved);
}

export function mapResolved(catalog: Catalog, project: number, choices: readonly ResolvedChoice[]): void {
  const idOf = unifiedFinder(catalog, project);
  const mappings = choices.map(
    ({ attribute, unified }) => [attribute, unified === null ? null : idOf(unified)] as const,
  );
  setMappings(catalog, project, mappings, true);
  dropUnused(catalog, project);
}

/** Merges each unified attribute `from` into `to`, and deletes it. With no `to`, its inputs become unmapped. */
export function dissolveUnified(
  catalog: Catalog,
  project: number,
  merges: readonly (Merge | Readonly<{ from: string; to: null }>)[],
): void {
  let all = unifiedAttributes(catalog, project);
  for (const { from, to } of merges) {
    const { id } = requireUnified(all, from);
    all = all.filter((unified) => unified.id !== id);
    const target = to === null ? null : requireUnified(all, to).id;
    const mapped = catalog.all<{ attribute: number }>(
      'SELECT attribute_id AS attribute FROM mappings WHERE unified_id = ?',
      id,
    );
    setMappings(
      catalog,
      project,
      mapped.map(({ attribute }) => [attribute, target]),
      true,
    );
    catalog.run('DELETE FROM unified_attributes WHERE id = ?', id);
  }
}
