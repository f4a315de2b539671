import type { Property } from '#shared/model.ts';
import type { ResultColumn } from '#shared/view.ts';

/** The properties of the attribute that a column is, unchanged. A computed column has none. */
export function columnProperties({ change, sources }: ResultColumn, all: readonly Property[]): Property[] {
  const [only, ...others] = sources;
  if (change !== null || others.length > 0) return [];
  return all.filter(({ dataset, attribute }) => dataset === only?.dataset && attribute === only.attribute);
}
