import { CLOSE, MISSING, type Outcomes } from '../compare/comparisons.ts';
import type { Field } from '../compare/records.ts';
import { sum, type Agreement } from './agreement.ts';
import { probabilityOf } from './regression.ts';

/** Each pair stands for `amounts` of the candidates. */
export type Sample = Readonly<{ pairs: Int32Array; amounts: Float64Array }>;

/** The pairs that have the same levels. A cell is a level, numbered through all fields. */
type Pattern = { readonly cells: number[]; readonly pair: number; readonly share: number; amount: number };

const ROUNDS = 25;
const SEEDED_FIELDS = 7;
const [CLEAREST, STRANGERS, RELATIVES, BY_FIELD] = [0, 1, 2, 3];
/** The share of agreement from which a pair is first guessed to match. */
const GUESSED_SHARE = 0.68;
/**
 * The share from which a class counts as duplicates. One thing may change, such as an address, if three others agree.
 * Relatives always differ in several things, and in a good part of all.
 */
const NEEDED_SHARE = { oneChange: 0.41, usual: 0.56, relatives: 0.67 };
const INFORMATIVE_BITS = 4;
/** Where the data cannot tell two classes apart, this gives their pairs to the clearest. */
const FAVOUR = 1.35;
const PSEUDO_PAIRS = 2;
/** Typos cannot wholly spoil a title. If it holds this part of the information, so few of the clearest may differ in it. */
const TITLE = { part: 0.3, differing: 0.01 };

/**
 * The probability that each sampled pair is a match, by expectation-maximisation over many classes of pair. With only
 * two, households, neighbours and variants would count as matches. Here they get classes of their own, and each class is
 * judged as a whole.
 */
export function mixtureChances(
  outcomes: Outcomes,
  fields: readonly Field[],
  agreement: Agreement,
  { pairs, amounts }: Sample,
): Float64Array {
  const { levels, bits } = agreement;
  const starts = levels.map((_, field) => sum(levels.slice(0, field).map((own) => own.length)));
  const numbers = new Map<string, number>();
  const patterns: Pattern[] = [];
  const patternOf = pairs.map((pair, at) => {
    const cells: number[] = [];
    starts.forEach((start, field) => {
      const level = outcomes.levels[pair * outcomes.width + field]!;
      if (level !== MISSING) cells.push(start + level);
    });
    const key = String.fromCharCode(...cells);
    if (!numbers.has(key))
      numbers.set(key, patterns.push({ cells, pair, share: agreement.share(pair), amount: 0 }) - 1);
    patterns[numbers.get(key)!]!.amount += amounts[at]!;
    return numbers.get(key)!;
  });
  const seeded = [...levels.keys()].sort((a, b) => bits[b]! - bits[a]!).slice(0, SEEDED_FIELDS);
  const classCount = BY_FIELD + 2 * seeded.length;
  /** For each pattern, the probability of each class. */
  const parts = patterns.map((pattern) => seed(pattern, agreement, seeded));
  /** For each cell, its rate within each class. */
  const rates = levels.flat().map(() => new Float64Array(classCount));
  const agreeing = (group: number, field: number): number =>
    sum(
      levels[field]!.map(({ closeness }, level) => (closeness >= CLOSE ? rates[starts[field]! + level]![group]! : 0)),
    );

  for (let round = 0; round < ROUNDS; round += 1) {
    const sizes = new Float64Array(classCount);
    levels.forEach((own, field) =>
      own.forEach(({ closeness }, level) => {
        const rate = rates[starts[field]! + level]!.fill(0.01 + PSEUDO_PAIRS * agreement.byChance[field]![level]!);
        rate[CLEAREST] = PSEUDO_PAIRS * (0.03 + closeness ** 4);
      }),
    );
    patterns.forEach(({ cells, amount }, at) => {
      for (let group = 0; group < classCount; group += 1) {
        const part = parts[at]![group]! * amount;
        sizes[group]! += part;
        if (part > 1e-6) for (const cell of cells) rates[cell]![group]! += part;
      }
    });
    levels.forEach((own, field) => {
      const cells = rates.slice(starts[field], starts[field]! + own.length);
      for (let group = 0; group < classCount; group += 1) {
        const all = sum(cells.map((rate) => rate[group]!));
        for (const rate of cells) rate[group]! /= all;
      }
      if (fields[field]!.kind !== 'words' || agreement.part(field) < TITLE.part) return;
      const scale = Math.min(1, TITLE.differing / (1 - agreeing(CLEAREST, field)));
      own.forEach(({ closeness }, level) => (cells[level]![CLEAREST]! *= closeness < CLOSE ? scale : 1));
    });
    sizes[CLEAREST]! *= FAVOUR;
    patterns.forEach(({ cells }, at) => {
      const own = parts[at]!;
      own.set(sizes);
      for (const cell of cells) for (let group = 0; group < classCount; group += 1) own[group]! *= rates[cell]![group]!;
      let all = 1e-300;
      for (let group = 0; group < classCount; group += 1) all += own[group]!;
      for (let group = 0; group < classCount; group += 1) own[group]! /= all;
    });
  }

  const telling = [...levels.keys()].filter(
    (field) => bits[field]! > INFORMATIVE_BITS && agreeing(CLEAREST, field) > 0.5,
  );
  const areDuplicates = Array.from({ length: classCount }, (_, group) => {
    const held = patterns.map(({ amount }, at) => amount * parts[at]![group]!);
    const share = sum(patterns.map((pattern, at) => pattern.share * held[at]!)) / (sum(held) || 1);
    const kept = telling.filter((field) => agreeing(group, field) >= agreeing(CLEAREST, field) / 2);
    const changed = telling.filter((field) => !kept.includes(field));
    const isOneChange = agreement.countIndependent(changed, 0) <= 1 && agreement.countIndependent(kept, 0.9) >= 3;
    const lost = changed.filter((field) => agreeing(group, field) < 0.1);
    const areRelatives = agreement.countIndependent(lost, 0) > 1 && lost.length >= telling.length / 4;
    const needed = NEEDED_SHARE[isOneChange ? 'oneChange' : areRelatives ? 'relatives' : 'usual'];
    return probabilityOf(80 * (share - needed));
  });
  const chances = parts.map((own) => sum(areDuplicates.map((chance, group) => chance * own[group]!)));
  // Where nearly all the pairs are duplicates, the few strangers are too few for a class of their own.
  return Float64Array.from(patternOf, (at) => (patterns[at]!.share > 0 ? chances[at]! : 0));
}

/** Divides a pattern among the classes: by the first guess, and else by the fields that agree, strongly or weakly. */
function seed({ pair, share }: Pattern, agreement: Agreement, seeded: readonly number[]): Float64Array {
  const homes = seeded.flatMap((field, place) => {
    const closeness = agreement.closeness(pair, field);
    return closeness < 0.25 ? [] : [BY_FIELD + 2 * place + Number(closeness < 0.85)];
  });
  if (homes.length === 0) homes.push(STRANGERS);
  if (share > 0.4) homes.push(RELATIVES);
  const parts = new Float64Array(BY_FIELD + 2 * seeded.length);
  parts[CLEAREST] = probabilityOf(30 * (share - GUESSED_SHARE));
  for (const home of homes) parts[home] = (1 - parts[CLEAREST]!) / homes.length;
  return parts;
}
