import type { Context } from '#shared/language/check/context.ts';
import { ingredientsIn } from '#shared/language/ingredients.ts';
import type { Column, Relation } from '#shared/language/plan.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';

/** The properties that each attribute's values were made from, with `property` or through `metadata`. */
export function propertiesBehind(
  { datasets }: Context,
  relation: Relation,
  columns: readonly (readonly [attribute: number, Column])[],
): Lineage['properties'] {
  const ids = new Map(Array.from(datasets.values(), ({ id, name }) => [name, id]));
  const ingredientsOf = ingredientsIn(relation);
  return Object.fromEntries(
    columns.flatMap(([attribute, column]) => {
      const reads = ingredientsOf([column]).properties.map((read) => ({
        key: read.key ?? null,
        datasets: read.datasets.map((name) => ids.get(name) ?? name),
      }));
      return reads.length > 0 ? [[attribute, reads]] : [];
    }),
  );
}
