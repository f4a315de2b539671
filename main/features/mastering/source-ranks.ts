import { ascendingValues, type GoldenRule } from '#shared/features/golden-rules.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { inputIds } from '#main/store/catalog/projects.ts';
import { listProperties } from '#main/store/catalog/properties.ts';

export type SourceRule = Extract<GoldenRule, { rule: 'preferred-source' }>;

/** The project's inputs by name, each with its rank from 0. Null is for one whose property is missing or not listed. */
export function sourceRanks(
  catalog: Catalog,
  project: number,
  { property, values }: SourceRule,
): [input: string, rank: number | null][] {
  const inputs = inputIds(catalog, project).map((id) => ({
    name: requireDataset(catalog, id).name,
    value: listProperties(catalog, id).find(({ attribute, key }) => attribute === null && key === property)?.value,
  }));
  const order = values ?? ascendingValues(inputs.flatMap(({ value }) => value ?? []));
  return inputs.map(({ name, value }) => [
    name,
    value !== undefined && order.includes(value) ? order.indexOf(value) : null,
  ]);
}
