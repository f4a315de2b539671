import { HEADINGS } from '../records/headings.ts';
import { MISSING } from '../levels.ts';
import {
  agreement,
  CLOSE,
  isComposite,
  levelTotals,
  shareFrom,
  sum,
  type FieldFacts,
  type PairSample,
} from './sample.ts';

/** A field is informative if agreement on it carries more bits than this. */
export const INFORMATIVE_BITS = 6;
const MAX_BITS = 16;
const MIN_NAME_BITS = 5;
const MIN_NAME_FILLED = 0.3;
/** A field with at most this many words, on average, may be one part of a name. */
const MAX_PART_WORDS = 1.8;
/**
 * Two fields identify a set of likely duplicates if at least this many pairs agree on both, with this lift over chance.
 */
const LIKELY_DUPLICATES = { pairs: 5, lift: 6 };
const MIN_AGREEMENT = 0.08;

/**
 * For each field, the information in bits that two records agree on it; 0 for a field that does not describe the
 * entity.
 */
export function information(sample: PairSample, fields: readonly FieldFacts[]): number[] {
  const bits = fields.map((field, index) => {
    const totals = levelTotals(sample.levels[index]!, field.levels.length, sample.standsFor);
    return Math.min(MAX_BITS, -Math.log2((shareFrom(CLOSE, field, totals) * sum(totals) + 0.5) / (sum(totals) + 1)));
  });
  const idle = findUninformative(sample, fields, bits);
  return bits.map((own, index) => (idle.includes(index) ? 0 : own));
}

/**
 * The fields that name the entity, by heading and then by information: one name, or two parts such as surname and given
 * name.
 */
export function leadingNames(fields: readonly FieldFacts[], bits: readonly number[]): number[] {
  const names = [...fields.keys()].filter((index) => {
    const { isName, filled } = fields[index]!;
    return isName && filled >= MIN_NAME_FILLED && bits[index]! > MIN_NAME_BITS && !isComposite(fields, index);
  });
  const worth = (index: number): number => fields[index]!.filled * bits[index]!;
  const rank = (index: number): number => HEADINGS.indexOf(fields[index]!.heading);
  const [first, ...rest] = names.sort((a, b) => rank(a) - rank(b) || worth(b) - worth(a));
  if (first === undefined) return [];
  const isPart = (index: number): boolean =>
    fields[index]!.heading !== 'detail' && fields[index]!.words <= MAX_PART_WORDS;
  const second = isPart(first) ? rest.find(isPart) : undefined;
  return second === undefined ? [first] : [first, second];
}

/**
 * The fields, such as a date of entry or a note, on which even the pairs that agree on the name and on another field
 * agree only by chance. Duplicates differ in them, and that must not count against them.
 */
function findUninformative(sample: PairSample, fields: readonly FieldFacts[], bits: readonly number[]): number[] {
  const names = leadingNames(fields, bits);
  const lead = names[0] ?? bits.indexOf(Math.max(...bits));
  const tallies = fields.map(() => ({ seen: fields.map(() => 0), agreed: fields.map(() => 0), chances: 0 }));
  sample.standsFor.forEach((amount, pair) => {
    if (agreement(sample, fields, lead, pair) !== 1) return;
    // Members of a household share a surname and much else, so a pair must agree on each name.
    const isNamesake = names.every((name) => agreement(sample, fields, name, pair) === 1);
    const own = fields.map((_, index) => agreement(sample, fields, index, pair));
    tallies.forEach((tally, other) => {
      if (own[other] !== MISSING) tally.chances += amount;
      if (!isNamesake || own[other] !== 1) return;
      own.forEach((agrees, index) => {
        if (agrees === MISSING) return;
        tally.seen[index]! += amount;
        tally.agreed[index]! += amount * agrees;
      });
    });
  });
  const vouching = [...fields.keys()].filter((other) => {
    const { agreed, chances } = tallies[other]!;
    const isOwn =
      other !== lead &&
      !names.includes(other) &&
      !fields[other]!.holds.includes(lead) &&
      !fields[lead]!.holds.includes(other);
    return isOwn && agreed[other]! >= LIKELY_DUPLICATES.pairs + LIKELY_DUPLICATES.lift * chances * 2 ** -bits[other]!;
  });
  if (vouching.length === 0) return [];
  return [...fields.keys()].filter(
    (index) =>
      !names.includes(index) &&
      // An address is what tells the branches of a chain apart.
      (fields[index]!.kind !== 'words' || fields[index]!.isName) &&
      vouching.every((other) => {
        const { agreed, seen } = tallies[other]!;
        return agreed[index]! < seen[index]! * (2 ** -bits[index]! + MIN_AGREEMENT);
      }),
  );
}
