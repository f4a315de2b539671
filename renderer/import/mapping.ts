import type { ColumnMapping } from '#shared/dataflows.ts';

/** What the user has decided. Any other column goes to the attribute of its name, or becomes a new attribute. */
export type Mapping = Readonly<{ mapping: ColumnMapping[]; ignore: string[] }>;

export function columnOf(entry: ColumnMapping | undefined): string | undefined {
  return entry && 'column' in entry ? entry.column : undefined;
}

/** Fills an attribute as `next` says, or from nothing. `inEffect` also has the columns that were matched by name. */
export function withFeed(
  { mapping, ignore }: Mapping,
  inEffect: readonly ColumnMapping[],
  attribute: string,
  next: ColumnMapping | undefined,
): Mapping {
  const isOwn = (entry: ColumnMapping): boolean => entry.attribute === attribute;
  const released = columnOf(inEffect.find(isOwn));
  // A column that is let go would otherwise come back by its name.
  const isLoose = released !== undefined && !inEffect.some((entry) => !isOwn(entry) && columnOf(entry) === released);
  const index = mapping.findIndex(isOwn);
  return {
    mapping: mapping.toSpliced(index < 0 ? mapping.length : index, 1, ...(next ? [next] : [])),
    ignore: [...new Set(isLoose ? [...ignore, released] : ignore)].filter((column) => column !== columnOf(next)),
  };
}

export function withIgnored({ mapping, ignore }: Mapping, column: string, ignored: boolean): Mapping {
  const others = ignore.filter((name) => name !== column);
  if (!ignored) return { mapping, ignore: others };
  return { mapping: mapping.filter((entry) => columnOf(entry) !== column), ignore: [...others, column] };
}
