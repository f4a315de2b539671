/** A shorter shared start leaves room for what follows it. */
const MIN_SHARED = 12;

/**
 * For each name that starts like another: where the word begins in which they first differ. A narrow header shortens
 * what comes before that, and not the end.
 */
export function distinguishingStarts(names: readonly string[]): Map<string, number> {
  const sorted = names.toSorted();
  return new Map(
    sorted.flatMap((name, index) => {
      const shared = Math.max(sharedLength(name, sorted[index - 1]), sharedLength(name, sorted[index + 1]));
      if (shared < MIN_SHARED) return [];
      const within = name.slice(0, Math.min(shared, name.length - 1));
      return [[name, within.search(/\p{Lu}?[\p{Ll}\p{Lo}\p{M}\p{N}\p{Cs}]{0,7}$/u)]];
    }),
  );
}

function sharedLength(name: string, other = ''): number {
  let length = 0;
  while (length < name.length && name[length] === other[length]) length += 1;
  return length;
}
