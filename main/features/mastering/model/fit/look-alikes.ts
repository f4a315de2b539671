import { MISSING, SAME } from '../levels.ts';
import { leadingNames, INFORMATIVE_BITS } from './information.ts';
import { agreement, isRepeated, sum, type FieldFacts, type PairSample } from './sample.ts';
import { lowered, type Weights } from './weights.ts';

/** From this closeness on, two values are the same but for a typo. */
const INTACT = { words: 0.9, other: 0.85 };
/** How many matches with an altered name are plausible for each with an intact one. Sources word names differently. */
const ALTERED_PER_MATCH = { intact: 2, intactBetweenSources: 9, labelled: 9 };
/** So few sampled duplicates may all be altered by chance. */
const FEW = 10;

export type Findings = Readonly<{
  /** The odds of each candidate, in bits. */
  oddsUnder: (weights: Weights) => Float64Array;
  labelled: ReadonlyMap<number, boolean>;
}>;

const isShared = ({ heading, isName }: FieldFacts): boolean => heading === 'detail' || isName;

/**
 * Some pairs are the most alike in any table, and a fit takes them for its duplicates. But errors strike by chance, so
 * real duplicates include many whose name is intact, while the names of variants and neighbours always differ. This
 * lowers the odds of the pairs without an intact name until no more of them match than the rest can account for.
 */
export function discountLookAlikes(
  sample: PairSample,
  fields: readonly FieldFacts[],
  bits: readonly number[],
  weights: Weights,
  { oddsUnder, labelled }: Findings,
): Weights {
  const { standsFor, levels, ends } = sample;
  const names = leadingNames(fields, bits);
  // In a table without names, the most informative field stands in for one.
  const judged = names.length > 0 ? names : [bits.indexOf(Math.max(...bits))];
  const others = [...fields.keys()].filter(
    (index) => !judged.includes(index) && bits[index]! > INFORMATIVE_BITS && !isRepeated(fields, bits, index),
  );
  const isIntact = (index: number, level: number): boolean => {
    const field = fields[index]!;
    return level !== MISSING && field.levels[level]!.closeness >= INTACT[field.kind === 'words' ? 'words' : 'other'];
  };
  const accountsFor = (index: number, pair: number): number => {
    const isBetween = ends.leftSource[pair] !== ends.rightSource[pair];
    if (labelled.get(pair)) return ALTERED_PER_MATCH.labelled;
    if (isIntact(index, levels[index]![pair]!)) return ALTERED_PER_MATCH[isBetween ? 'intactBetweenSources' : 'intact'];
    if (names.length > 0 && agreement(sample, fields, index, pair) === 0) return 0;
    // A name may be spelt differently in every duplicate. A pair then counts as intact if it shares a phone number or
    // the like. Within one source an address or town does not count, since neighbours share those.
    return Number(others.some((other) => levels[other]![pair] === SAME && (isBetween || !isShared(fields[other]!))));
  };

  return judged.reduce((sofar, index) => {
    const odds = oddsUnder(sofar);
    const matches = [...odds.keys()].filter((pair) => odds[pair]! > 0);
    const altered = matches.filter((pair) => !isIntact(index, levels[index]![pair]!));
    let room = sum(matches.map((pair) => standsFor[pair]! * accountsFor(index, pair)));
    if (sum(altered.slice(FEW).map((pair) => standsFor[pair]!)) <= room) return sofar;
    const firstOut = altered.sort((a, b) => odds[b]! - odds[a]!).find((pair) => (room -= standsFor[pair]!) < 0)!;
    const penalty = Math.floor(odds[firstOut]!) + 1;
    // Lowers the prior and not only the name's weights, so that pairs without a name are affected too.
    return { ...lowered(sofar, index, (level) => isIntact(index, level), -penalty), prior: sofar.prior - penalty };
  }, weights);
}
