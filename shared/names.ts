import { distance } from 'fastest-levenshtein';

/** A name without case or punctuation, and in one Unicode form, so that `Postal Code` equals `postal_code`. */
export function looseName(name: string): string {
  const folded = name.normalize('NFKC').toLowerCase();
  return folded.replace(/[^\p{L}\p{M}\p{N}]/gu, '') || folded;
}

/** The candidate that a misspelt name most likely means. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = looseName(name);
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const loose = looseName(candidate);
    const gap =
      wanted.length > 2 && loose.startsWith(wanted)
        ? Math.min(2, loose.length - wanted.length)
        : distance(wanted, loose);
    if (gap < bestDistance && gap < wanted.length) [best, bestDistance] = [candidate, gap];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const closest = closestName(name, candidates);
  return closest === undefined ? undefined : `Did you mean "${closest}"?`;
}

/** `name`, or the first of `name_2`, `name_3`… that is free. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let candidate = name;
  for (let suffix = 2; isTaken(candidate); suffix += 1) candidate = `${name}_${suffix}`;
  return candidate;
}

const MAX_LISTED = 5;

/** Names for a message: `"a", "b" and 3 more`. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `"${name}"`);
  const last = names.length > MAX_LISTED ? `${names.length - MAX_LISTED} more` : shown.pop();
  return shown.length === 0 ? (last ?? '') : `${shown.join(', ')} and ${last}`;
}

export function countOf(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}

export function fileNameOf(uri: string): string {
  const name = uri.slice(uri.lastIndexOf('/') + 1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
