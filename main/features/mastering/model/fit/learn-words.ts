import type { Pairs } from '../compare/comparisons.ts';
import { isShortText, JOIN, type Records } from '../compare/records.ts';
import { doubted, type Example } from './learn-answers.ts';
import { designOf, regress, type Entry } from './regression.ts';

/** The evidence of a pair's words, in bits by field. */
export type WordBits = (pair: number) => readonly number[];

/** How far answers may move a pair by its words, as a standard deviation in bits. */
const SPREAD = 5;
/** The work grows with the cube of this. */
const MAX_WORDS = 400;

/** Learns what it means that only one of two records has a word: "upgrade" may make another product, and "retail" not. */
export function learnWords(
  records: Records,
  pairs: Pairs,
  examples: readonly (Example & Readonly<{ pair: number }>)[],
): WordBits {
  const wordsOf = (record: number): Map<number, number> => {
    const fieldByWord = new Map<number, number>();
    for (let token = records.tokenStarts[record]!; token < records.tokenStarts[record + 1]!; token += 1)
      if (records.roleOf(token) !== JOIN && isShortText(records.fields[records.fieldOf(token)]!))
        fieldByWord.set(records.tokens[token]!, records.fieldOf(token));
    return fieldByWord;
  };
  const differing = (pair: number): (readonly [word: number, field: number])[] => {
    const [one, other] = [wordsOf(pairs.left[pair]!), wordsOf(pairs.right[pair]!)];
    const isCompared = (field: number): boolean =>
      [pairs.left, pairs.right].every((side) => records.keys[side[pair]! * records.width + field] !== 0);
    return [...one, ...other].filter(([word, field]) => one.has(word) !== other.has(word) && isCompared(field));
  };
  const seen = examples.map(({ pair }) => differing(pair).map(([word]) => word));
  const counts = new Map<number, number>();
  for (const word of seen.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_WORDS);
  // The first term is the model's own odds, which stay as they are.
  const terms = new Map(commonest.map(([word], place) => [word, place + 1]));
  const rows = seen.map((words, at): Entry[] => [
    [0, doubted(examples[at]!.probability)],
    ...words.flatMap((word): Entry[] => (terms.has(word) ? [[terms.get(word)!, words.length ** -0.5]] : [])),
  ]);
  const { coefficients } = regress(
    designOf(rows),
    examples.map(({ target }) => target),
    { means: [1, ...commonest.map(() => 0)], spreads: [1e-3, ...commonest.map(() => SPREAD)] },
  );
  return (pair) => {
    const [words, bits] = [differing(pair), records.fields.map(() => 0)];
    for (const [word, field] of words)
      if (terms.has(word)) bits[field]! += coefficients[terms.get(word)!]! * words.length ** -0.5;
    return bits;
  };
}
