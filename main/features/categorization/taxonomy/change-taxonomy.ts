import {
  categoryKey,
  isWithin,
  pathOf,
  tiersOf,
  type Category,
  type TaxonomyChange,
} from '#shared/features/categorization.ts';
import { UserError } from '#shared/errors.ts';
import { Taxonomy, unrenamed } from './taxonomy.ts';

/** Null means that the categories are to come from the labels. */
export function changeTaxonomy(taxonomy: Taxonomy, change: TaxonomyChange): Taxonomy | null {
  const { categories } = taxonomy;
  switch (change.kind) {
    case 'add':
      for (const path of change.paths) refuseName(taxonomy, path);
      return new Taxonomy([...categories, ...unrenamed(change.paths)]);
    case 'rename':
      return rename(taxonomy, taxonomy.require(change.path), pathOf(tiersOf(change.to)));
    case 'remove': {
      const removed = taxonomy.require(change.path);
      const left = categories.filter(({ path }) => !isWithin(path, removed));
      if (left.length > 0) return new Taxonomy(left);
      throw new UserError('refused', 'A taxonomy needs at least one category.');
    }
    case 'replace':
      return replaceCategories(categories, unrenamed(change.paths));
    case 'restore':
      return change.categories && new Taxonomy(change.categories);
  }
}

/** Categories that stay keep their former paths, which labels may still give. */
export function replaceCategories(before: readonly Category[], listed: readonly Category[]): Taxonomy {
  const loaded = new Taxonomy(listed);
  const staying = before.flatMap(({ path, formerPaths }) => {
    const now = loaded.find(path);
    return now === undefined ? [] : { path: now, formerPaths };
  });
  return new Taxonomy([...loaded.categories, ...staying]);
}

function rename(taxonomy: Taxonomy, from: string, to: string): Taxonomy {
  refuseName(taxonomy, to, from);
  const [fromKey, toKey] = [categoryKey(from), categoryKey(to)];
  if (fromKey !== toKey && isWithin(toKey, fromKey))
    throw new UserError('refused', `"${from}" cannot be moved under itself.`);
  const moved = ({ path, formerPaths }: Category): Category => ({
    path: to + path.slice(from.length),
    formerPaths: [...formerPaths, path],
  });
  const all = taxonomy.categories.map((one) => (isWithin(one.path, from) ? moved(one) : one));
  // A category that takes it in keeps its own spelling and place.
  const isMerge = fromKey !== toKey && taxonomy.categories.some(({ path }) => categoryKey(path) === toKey);
  return new Taxonomy(isMerge ? [...taxonomy.categories.filter(({ path }) => !isWithin(path, from)), ...all] : all);
}

/** A former path that came back into use would take over the labels of the category that had it. */
function refuseName(taxonomy: Taxonomy, path: string, renamed?: string): void {
  const tiers = tiersOf(path);
  if (tiers.length === 0) throw new UserError('refused', "A category's name cannot be blank.");
  for (const part of tiers.map((_, at) => pathOf(tiers.slice(0, at + 1)))) {
    const holder = taxonomy.find(part);
    if (holder === undefined || categoryKey(holder) === categoryKey(part)) continue;
    if (holder === renamed && part === path) continue;
    throw new UserError(
      'conflict',
      `"${part}" is a former name of "${holder}", so labels with it mean that category.`,
      {
        hint: 'Choose another name.',
      },
    );
  }
}
