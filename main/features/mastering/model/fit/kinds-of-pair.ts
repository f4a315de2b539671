import { MISSING } from '../levels.ts';
import { leadingNames, INFORMATIVE_BITS } from './information.ts';
import { Mixture, type Kind } from './mixture.ts';
import {
  agreement,
  CLOSE,
  gradeOf,
  isComposite,
  isRepeated,
  shareFrom,
  sum,
  type FieldFacts,
  type PairSample,
} from './sample.ts';

const STAGES = 4;
const ROUNDS_PER_STAGE = 8;
const MAX_SEEDED_FIELDS = 7;
/** A witness is a field on which records rarely agree by chance, and duplicates often do. */
const MIN_WITNESS_BITS = 4;
const MIN_WITNESS_RATE = 0.4;
/** Duplicates are taken to agree this often on a name or a title, even if none are seen to. */
const PRESUMED_RATE = 0.6;
/** With fewer informative fields than this, the data cannot say how unlike two duplicates may be. */
const MIN_INFORMATIVE_FIELDS = 3;
/** For a mixture component to count as duplicates: the least agreement on each witness, and on all of them together. */
const MIN_AGREEMENT = { witness: 0.25, overall: 0.4 };
/** A component that differs in, say, the whole address is duplicates too if it agrees on the names and enough else. */
const CHANGED = { smallShare: 0.4, nameAgreement: 0.7 };
/** The clearest component is split if its pairs differ in two fields at once this much more often than by chance. */
const SPLIT = { minLift: 1.5, minShare: 0.01 };
/** Breaks ties in likelihood in favour of the clearest component. */
const FAVOUR = 1.2;
const MAX_RENAMED_SHARE = 0.01;
const PLAIN_GUESS = { alone: 0.998, withNames: 0.95 };

type Role = Readonly<{
  index: number;
  bits: number;
  amongMatches: number;
  isWitness: boolean;
  /** A witness whose agreement is rare and does not follow from another field's. */
  isInformative: boolean;
  isLeadingName: boolean;
}>;

type MixtureFit = Readonly<{
  sample: PairSample;
  fields: readonly FieldFacts[];
  mixture: Mixture;
  roles: readonly Role[];
}>;

/**
 * The probability that each candidate is a match, from a mixture with more components (kinds of pair) than match and
 * non-match. Neighbours, relatives, branches and product variants agree on some fields and not on others, so two-class
 * expectation-maximisation takes them for matches. Here they get components of their own, which differ from duplicates
 * by a field on which they hardly ever agree. The first component is always the clearest duplicates. `ofAnyKind` is the
 * mixture's unadjusted estimate, and `isOpen` says whether there were enough fields to improve on the initial guess.
 */
export function matchChances(
  sample: PairSample,
  fields: readonly FieldFacts[],
  bits: readonly number[],
  guessed: Float64Array,
): Readonly<{ chances: Float64Array; ofAnyKind: Float64Array; isOpen: boolean }> {
  const mixture = new Mixture(sample, fields);
  const seed = mixture.newKind();
  guessed.forEach((guess, pair) => mixture.addPair(seed, pair, guess * sample.standsFor[pair]!));
  const roles = findRoles(fields, bits, (index) => mixture.totalsOf(seed, index));
  const fit = { sample, fields, mixture, roles };
  let kinds = [seed, ...seedKinds(fit, guessed)];
  const informative = roles.filter(({ isInformative }) => isInformative);
  const isOpen = informative.length >= MIN_INFORMATIVE_FIELDS;
  for (let stage = 0; stage < STAGES; stage += 1) {
    if (stage > 0 && isOpen) kinds = splitClearest(fit, kinds);
    for (let round = 0; round < ROUNDS_PER_STAGE; round += 1) {
      if (isOpen) kinds[0]!.size *= FAVOUR;
      kinds = mixture.refit(kinds);
      for (const { index } of isOpen ? [] : informative)
        mixture.totalsOf(kinds[0]!, index).set(mixture.totalsOf(seed, index));
      requireSameName(fit, kinds[0]!);
    }
  }
  const chosen = kinds.map((kind, place) => (place === 0 || isOpen) && areDuplicates(fit, kind, kinds[0]!.size));

  const ofClearest = mixture.chances(kinds, chosen.slice(0, 1), guessed.length);
  const ofAnyKind = mixture.chances(kinds, chosen, guessed.length);
  const chances = ofAnyKind.map((ofAny, pair) => {
    // The other components are often impure, and their pairs with different names are the likeliest non-matches.
    const chance = namesAll(fit, pair, 0) ? ofClearest[pair]! : ofAny;
    // A handful of duplicates is too few to form a component.
    const guess = guessed[pair]!;
    const isPlain = guess > PLAIN_GUESS.alone || (guess > PLAIN_GUESS.withNames && namesAll(fit, pair, 1));
    return isPlain ? Math.max(chance, guess) : chance;
  });
  return { chances, ofAnyKind, isOpen };
}

/** Whether there are leading names, and the pair has this agreement on each. */
function namesAll({ sample, fields, roles }: MixtureFit, pair: number, wanted: number): boolean {
  const names = roles.filter(({ isLeadingName }) => isLeadingName);
  return names.length > 0 && names.every(({ index }) => agreement(sample, fields, index, pair) === wanted);
}

/**
 * Divides the pairs that are not guessed to match among: strangers; those that agree on too much for chance, with the
 * same names or not; and for each field, those that agree on it, strongly or weakly.
 */
function seedKinds(fit: MixtureFit, guessed: Float64Array): Kind[] {
  const { sample, fields, mixture, roles } = fit;
  const seeded = roles.toSorted((a, b) => b.bits - a.bits).slice(0, MAX_SEEDED_FIELDS);
  const [strangers, namesakes, relatives] = [mixture.newKind(), mixture.newKind(), mixture.newKind()];
  const byField = seeded.map(() => [mixture.newKind(), mixture.newKind()]);
  sample.standsFor.forEach((amount, pair) => {
    let [homes, surprise] = [[] as Kind[], 0];
    seeded.forEach(({ index, bits }, place) => {
      const grade = gradeOf(fields[index]!, sample.levels[index]![pair]!);
      if (grade >= 0) homes.push(byField[place]![Math.min(grade, 1)]!);
      if (grade === 0) surprise += bits;
    });
    if (homes.length === 0) homes = [strangers];
    else if (surprise > Math.log2(sample.allPairs)) homes.push(namesAll(fit, pair, 1) ? namesakes : relatives);
    const others = pair < guessed.length ? amount * (1 - guessed[pair]!) : amount;
    for (const home of homes) mixture.addPair(home, pair, others / homes.length);
  });
  return [strangers, namesakes, relatives, ...byField.flat()].filter(({ size }) => size > 0);
}

function findRoles(
  fields: readonly FieldFacts[],
  bits: readonly number[],
  guessedTotals: (index: number) => Float64Array,
): Role[] {
  const names = leadingNames(fields, bits);
  return fields.map((field, index) => {
    const amongMatches = Math.max(
      shareFrom(CLOSE, field, guessedTotals(index)),
      names.includes(index) ? PRESUMED_RATE : 0,
    );
    const isWitness =
      bits[index]! >= MIN_WITNESS_BITS && amongMatches >= MIN_WITNESS_RATE && !isComposite(fields, index);
    return {
      index,
      bits: bits[index]!,
      amongMatches,
      isWitness,
      isInformative: isWitness && bits[index]! > INFORMATIVE_BITS && !isRepeated(fields, bits, index),
      isLeadingName: names.includes(index),
    };
  });
}

/**
 * Where the name alone differs, the data cannot tell a renamed business from its neighbour. The clearest
 * duplicates are taken to share a name of several words, which a typo cannot wholly spoil.
 */
function requireSameName({ fields, mixture, roles }: MixtureFit, clearest: Kind): void {
  const name = roles.find(({ isLeadingName }) => isLeadingName);
  if (name === undefined || fields[name.index]!.kind !== 'words') return;
  const [field, totals] = [fields[name.index]!, mixture.totalsOf(clearest, name.index)];
  const scale = MAX_RENAMED_SHARE / Math.max(MAX_RENAMED_SHARE, 1 - shareFrom(CLOSE, field, totals));
  field.levels.forEach(({ closeness }, level) => (totals[level]! *= closeness < CLOSE ? scale : 1));
}

/** Typos hit fields independently. Pairs that differ in the same two fields, as relatives do, start a new component. */
function splitClearest({ sample, fields, mixture, roles }: MixtureFit, kinds: readonly Kind[]): Kind[] {
  const chances = mixture.chances(kinds, [true], sample.candidateCount);
  const members = [...chances.keys()].filter((pair) => chances[pair]! > 0.01);
  const amountOf = (pair: number): number => chances[pair]! * sample.standsFor[pair]!;
  const witnesses = roles.filter(({ isWitness }) => isWitness).map(({ index }) => index);
  const differing = witnesses.flatMap((one, place) =>
    witnesses.slice(place + 1).map((other) => {
      const table = new Float64Array(4);
      for (const pair of members) {
        const [a, b] = [agreement(sample, fields, one, pair), agreement(sample, fields, other, pair)];
        if (a !== MISSING && b !== MISSING) table[2 * a + b]! += amountOf(pair);
      }
      const [both = 0, onlyOne = 0, onlyOther = 0] = table;
      return { one, other, excess: both - (SPLIT.minLift * (both + onlyOne) * (both + onlyOther)) / (sum(table) || 1) };
    }),
  );
  const [worst] = differing.sort((a, b) => b.excess - a.excess);
  if (worst === undefined || worst.excess < Math.max(1, SPLIT.minShare * kinds[0]!.size)) return [...kinds];
  const [clearest, split] = [mixture.newKind(), mixture.newKind()];
  for (const pair of members) {
    const [a, b] = [agreement(sample, fields, worst.one, pair), agreement(sample, fields, worst.other, pair)];
    // Some pairs that differ in only one move too, so that the new component can still turn out to be noisy duplicates.
    const part = a !== 0 && b !== 0 ? 0.02 : a === 1 || b === 1 ? 0.3 : 0.95;
    mixture.addPair(split, pair, part * amountOf(pair));
    mixture.addPair(clearest, pair, (1 - part) * amountOf(pair));
  }
  return [clearest, ...kinds.slice(1), split];
}

function areDuplicates({ sample, fields, mixture, roles }: MixtureFit, kind: Kind, clearest: number): boolean {
  const seen = roles.map((role) => {
    const totals = mixture.totalsOf(kind, role.index);
    const [present, chance] = [sum(totals) / (kind.size || 1), 2 ** -role.bits];
    const beyondChance = shareFrom(CLOSE, fields[role.index]!, totals) - chance;
    return {
      ...role,
      // From 0, as by chance, to 1, as among the guessed matches.
      likeness: present < 0.1 ? 1 : beyondChance / (role.amongMatches - chance),
      gain: present * role.bits * beyondChance,
      possible: present * role.bits * (1 - chance),
    };
  });
  const gain = sum(seen.map((own) => own.gain));
  // Except in a small table, duplicates are a small part of all pairs.
  if (kind.size > Math.max(sample.allPairs / 20, 2000)) return false;
  const witnesses = seen.filter(({ isWitness }) => isWitness);
  if (witnesses.every(({ likeness }) => likeness >= MIN_AGREEMENT.witness)) {
    const judged = witnesses.length > 0 ? witnesses : seen;
    return sum(judged.map((own) => own.gain - MIN_AGREEMENT.overall * own.possible)) >= 0;
  }
  const names = seen.filter(({ isLeadingName }) => isLeadingName);
  const needed = Math.log2(sample.allPairs / (clearest + 1)) / (kind.size <= CHANGED.smallShare * clearest ? 2 : 1);
  return (
    names.length > 0 &&
    names.every(({ likeness }) => likeness >= CHANGED.nameAgreement) &&
    gain - sum(names.map((own) => own.gain)) >= needed
  );
}
