import type { Catalog } from '#main/store/catalog/catalog.ts';
import { levelsOf, type Lowering } from './levels.ts';
import { provenanceOf } from './provenance.ts';

export type LoweredAttribute = Lowering & Readonly<{ attribute: number; asOf: number }>;

/** The lowerings that these attributes owe their levels to: their own, and the nearest in the datasets before them. */
export function loweringsBehind(catalog: Catalog, attributes: Iterable<number>, asOf: number): LoweredAttribute[] {
  if (catalog.first('SELECT 1 FROM lowerings LIMIT 1') === undefined) return [];
  const levels = levelsOf(catalog);
  const found = new Map<number, LoweredAttribute>();
  const seen = new Set<string>();
  const visit = (attribute: number, write: number): void => {
    if (attribute < 0 || seen.has(`${attribute} ${write}`)) return;
    seen.add(`${attribute} ${write}`);
    const lowering = levels.of(attribute, write).because === 'lowered' && levels.loweringOf(attribute, write);
    if (lowering) return void found.set(attribute, { ...lowering, attribute, asOf: write });
    const dataset = levels.datasetOf(attribute);
    const { scripts } = catalog.memo(`provenance ${dataset} ${write}`, () => provenanceOf(catalog, dataset, write));
    for (const { lineage, readAt } of scripts)
      for (const source of lineage.columns[attribute] ?? []) visit(source, readAt);
  };
  for (const attribute of attributes) visit(attribute, asOf);
  return [...found.values()];
}
