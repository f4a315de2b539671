import { MISSING } from '../levels.ts';
import { leadingNames } from './information.ts';
import { OneToOne } from './one-to-one.ts';
import { bitsOf, isRepeated, sum, type FieldFacts, type PairSample } from './sample.ts';

/** A pair is guessed to match if it agrees on this share of the information that it has. */
const AGREEING_SHARE = 0.68;
/** Less is needed where a better rival would take the pair's place. */
const AGREEING_SHARE_WITH_RIVALS = 0.5;
const BITS_PER_SHARE = 30;
/** Prices and long descriptions differ much even between duplicates. */
const MAX_BITS = { number: 4, description: 1.5 };
const LONG_TEXT_WORDS = 10;
/** A field that is part of another adds little to it. */
const REPEATED_SHARE = 0.3;

/** Initial log odds for each candidate pair, in bits, from similarity alone. They seed expectation-maximisation. */
export function firstGuess(sample: PairSample, fields: readonly FieldFacts[], bits: readonly number[]): Float64Array {
  const oddsAt = (needed: number): Float64Array =>
    agreeingShares(sample, fields, bits, needed).map((share) => BITS_PER_SHARE * (share - needed));
  if (sample.oneToOne) return oddsAt(AGREEING_SHARE_WITH_RIVALS);
  const plain = oddsAt(AGREEING_SHARE);
  if (!sample.hasRivals) return plain;
  // Sources word things differently, so records that are each other's best match in another source get the benefit.
  const { leftSource, rightSource } = sample.ends;
  const between = oddsAt(AGREEING_SHARE_WITH_RIVALS).map((odds, pair) =>
    leftSource[pair] === rightSource[pair] ? -Infinity : odds,
  );
  const chances = new OneToOne(sample.ends, plain.length).probabilities(between, 10);
  return plain.map((odds, pair) => Math.max(odds, bitsOf(chances[pair]!)));
}

function agreeingShares(
  sample: PairSample,
  fields: readonly FieldFacts[],
  bits: readonly number[],
  needed: number,
): Float64Array {
  const [name] = leadingNames(fields, bits);
  const counted = fields.map(({ kind, words }, index) => {
    const isDescription = words > LONG_TEXT_WORDS && index !== name;
    const own = Math.min(
      bits[index]!,
      isDescription ? MAX_BITS.description : kind === 'number' ? MAX_BITS.number : Infinity,
    );
    return isRepeated(fields, bits, index) ? own * REPEATED_SHARE : own;
  });
  const chance = bits.map((own) => 2 ** -own);
  // Records with few values agree on all of them by chance.
  const enough = Math.min(
    Math.log2(sample.allPairs + 1) / 2,
    0.4 * sum(counted.map((own, index) => own * (1 - chance[index]!))),
  );
  return Float64Array.from({ length: sample.candidateCount }, (_, pair) => {
    let [present, agreed] = [0, 0];
    for (let index = 0; index < fields.length; index += 1) {
      const level = sample.levels[index]![pair]!;
      if (level === MISSING) continue;
      present += counted[index]! * (1 - chance[index]!);
      agreed += counted[index]! * (fields[index]!.levels[level]!.closeness - chance[index]!);
    }
    return agreed / Math.max(present, enough / needed, 1e-9);
  });
}
