import { setImmediate } from 'node:timers/promises';
import { compareNames, type Name, type NameMatch } from '#main/features/attribute-names/compare-names.ts';
import { compareValues, type ValueMatch, type Values } from './compare-values.ts';

/** A unified attribute that some input does not fill. */
export type Candidate = Readonly<{
  id: number;
  name: Name;
  /** The loose names of what is mapped to it. */
  sourceNames: ReadonlySet<string>;
  /** One bit for each input that fills it. */
  inputs: bigint;
  values: Values;
}>;

export type Match<Item> = Readonly<{ pair: readonly [Item, Item]; score: number; evidence: readonly string[] }>;

/** A match must beat a rival by this much. */
const MARGIN = 0.15;
const SUGGEST_FROM = 0.6;
const TURN_MILLISECONDS = 15;
const UNKNOWN: ValueMatch = { kind: 'unknown', overlap: 0, sharedCount: 0, evidence: null };

/** The weaker the names, the more the values must show. A score under `SUGGEST_FROM` can only be a rival. */
function scoreOf(names: NameMatch, values: ValueMatch, { family }: Values): number {
  const support = { shared: 0.2 + values.overlap / 10, alike: 0.15, possible: 0, unknown: 0 }[values.kind];
  switch (names.kind) {
    case 'same':
      return 0.9 + support;
    case 'abbreviated':
      return (values.kind === 'unknown' || (values.kind === 'possible' && family === 'number') ? 0.5 : 0.7) + support;
    case 'near':
      return 0.5 + support;
    case 'part':
      // Numbers of one range are too common to make `price` a `unit_price`.
      return family === 'text' || names.onlyForm ? 0.48 + support : 0.4;
    case 'unrelated':
      if (values.kind !== 'shared') return 0;
      return values.sharedCount >= 8 && values.overlap >= 0.6 ? 0.55 + values.overlap / 10 : 0.4;
  }
}

function matchOf<Item extends Candidate>(a: Item, b: Item): Match<Item> | null {
  // Attributes of one input are never the same. Those that share a source name but are apart were separated on purpose.
  if ((a.inputs & b.inputs) !== 0n || (a.inputs | b.inputs) === 0n) return null;
  const names = compareNames(a.name, b.name);
  if (names === null || (names.kind === 'unrelated' && (a.values.family !== 'text' || b.values.family !== 'text')))
    return null;
  for (const name of a.sourceNames) if (b.sourceNames.has(name)) return null;
  // A postal code is a number in one country and text in the next.
  const areCodes = a.values.withDigits > 0.5 && b.values.withDigits > 0.5;
  const values = compareValues(a.values, b.values) ?? (names.kind === 'same' && areCodes ? UNKNOWN : null);
  const score = values === null ? 0 : scoreOf(names, values, a.values);
  return score === 0
    ? null
    : { pair: [a, b], score, evidence: [names.evidence, values?.evidence].flatMap((one) => one ?? []) };
}

/** The matches that no rival comes close to, best first. Rivals are matches that cannot both be right. */
export async function findMatches<Item extends Candidate>(
  items: readonly Item[],
  signal: AbortSignal,
): Promise<Match<Item>[]> {
  let turnStart = performance.now();
  const yieldToOthers = async (): Promise<void> => {
    if (performance.now() - turnStart < TURN_MILLISECONDS) return;
    await setImmediate(undefined, { signal });
    turnStart = performance.now();
  };
  const byItem = new Map(items.map((item) => [item, [] as Match<Item>[]]));
  for (const [place, a] of items.entries()) {
    for (const b of items.slice(place + 1)) {
      const match = matchOf(a, b);
      if (match) for (const item of match.pair) byItem.get(item)?.push(match);
    }
    await yieldToOthers();
  }

  const otherIn = ({ pair }: Match<Item>, item: Item): Item => (pair[0] === item ? pair[1] : pair[0]);
  const isContested = (match: Match<Item>, item: Item): boolean =>
    (byItem.get(item) ?? []).some((rival) => {
      if (rival === match || rival.score <= match.score - MARGIN) return false;
      const [own, other] = [otherIn(match, item), otherIn(rival, item)];
      return (own.inputs & other.inputs) !== 0n || compareNames(own.name, other.name) === null;
    });
  const clear: Match<Item>[] = [];
  for (const [item, matches] of byItem) {
    const own = matches.filter(({ pair, score }) => pair[0] === item && score >= SUGGEST_FROM);
    clear.push(...own.filter((match) => !match.pair.some((end) => isContested(match, end))));
    await yieldToOthers();
  }
  return clear.sort((a, b) => b.score - a.score);
}
