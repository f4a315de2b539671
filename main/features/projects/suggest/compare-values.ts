import { isNested, isNumeric, type DataType } from '#shared/data-type.ts';
import { listNames } from '#shared/names.ts';
import { SAMPLE_SIZE, type Sampled } from '#main/query/sample-values.ts';

type Family = 'number' | 'moment' | 'boolean' | 'nested' | 'text';

export type Values = Readonly<{
  family: Family;
  /** By rising hash. */
  sample: readonly Sampled[];
  /** The sample has every value whose hash is at most this. */
  complete: number;
  /** Each shape's share of the values. */
  shapes: ReadonlyMap<string, number>;
  /** In order. */
  numbers: readonly number[];
  hasFractions: boolean;
  /** The share of the values that hold a digit. */
  withDigits: number;
  length: number;
}>;

export type ValueMatch = Readonly<{
  kind:
    /** They share values that unrelated attributes would not. */
    | 'shared'
    /** Text of one distinctive pattern, or numbers of one range. */
    | 'alike'
    /** Nothing speaks against it. */
    | 'possible'
    /** One has no values. */
    | 'unknown';
  /** Of the smaller set of values, the share that the other has too. */
  overlap: number;
  sharedCount: number;
  evidence: string | null;
}>;

/** Letters and digits become `a` and `9`. Runs of letters and words are one `a`; the length of a short number counts. */
function shapeOf(text: string): string {
  if (/^[^@\s]+@[^@\s]+\.[^@\s]+$/.test(text)) return 'a@a.a';
  if (/^(https?:\/\/|www\.)/i.test(text)) return 'http://a';
  return text.replace(/\p{L}[\p{L}\p{M}]*(?:[ .,'’&-]+\p{L}[\p{L}\p{M}]*)*\.?/gu, 'a').replace(/\d/g, '9');
}

function familyOf(type: DataType, sample: readonly Sampled[]): Family {
  if (isNumeric(type)) return 'number';
  if (isNested(type)) return 'nested';
  if (type.kind !== 'string') return type.kind === 'boolean' ? 'boolean' : 'moment';
  const most = (pattern: RegExp): boolean =>
    sample.filter(({ text }) => pattern.test(text)).length > 0.9 * sample.length;
  if (most(/^-?\d+(\.\d+)?$/)) return 'number';
  return most(/^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2})($|[ T])/) ? 'moment' : 'text';
}

export function describeValues(type: DataType, samples: readonly (readonly Sampled[])[]): Values {
  const complete = Math.min(...samples.map((one) => one[SAMPLE_SIZE - 1]?.hash ?? Infinity));
  const sample = [...new Map(samples.flat().map((value) => [value.hash, value])).values()].sort(
    (a, b) => a.hash - b.hash,
  );
  const family = familyOf(type, sample);
  const shapes = new Map<string, number>();
  for (const { text } of family === 'text' ? sample : []) {
    const shape = shapeOf(text);
    shapes.set(shape, (shapes.get(shape) ?? 0) + 1 / sample.length);
  }
  const numbers = family === 'number' ? sample.map(({ text }) => Number(text)).filter(Number.isFinite) : [];
  return {
    family,
    sample,
    complete,
    shapes,
    numbers: numbers.sort((a, b) => a - b),
    hasFractions: numbers.some((number) => !Number.isInteger(number)),
    withDigits: sample.filter(({ text }) => /\d/.test(text)).length / sample.length,
    length: sample.reduce((sum, { text }) => sum + text.length, 0) / sample.length,
  };
}

function sharedValues(a: Values, b: Values): { shared: Sampled[]; overlap: number } {
  const limit = Math.min(a.complete, b.complete);
  const shared: Sampled[] = [];
  let [at, ownCount] = [0, 0];
  for (const value of a.sample) {
    if (value.hash > limit) break;
    ownCount += 1;
    while ((b.sample[at]?.hash ?? Infinity) < value.hash) at += 1;
    if (b.sample[at]?.hash === value.hash) shared.push(value);
  }
  const otherCount = b.sample.findLastIndex(({ hash }) => hash <= limit) + 1;
  return { shared, overlap: shared.length / Math.max(1, Math.min(ownCount, otherCount)) };
}

/** Null when the values cannot be of one attribute. */
export function compareValues(a: Values, b: Values): ValueMatch | null {
  const none = { overlap: 0, sharedCount: 0 };
  if (a.sample.length === 0 || b.sample.length === 0) return { ...none, kind: 'unknown', evidence: null };
  if (a.family !== b.family) return null;
  if (a.family === 'number') return { ...none, ...compareNumbers(a, b) };
  // Any two attributes of dates, or of yes and no, share values.
  if (a.family !== 'text') {
    const held = { moment: 'dates or times', boolean: 'true and false', nested: 'arrays or records' }[a.family];
    return { ...none, kind: 'possible', evidence: `Both hold ${held}` };
  }
  const { shared, overlap } = sharedValues(a, b);
  const counts = { overlap, sharedCount: shared.length };
  if (shared.length >= 3 && overlap >= 0.3) {
    const examples = listNames(shared.slice(0, 2).map(({ text }) => text));
    return {
      ...counts,
      kind: 'shared',
      evidence: `${Math.round(overlap * 100)}% of sampled values are in both, such as ${examples}`,
    };
  }
  let patternShare = 0;
  for (const [shape, share] of a.shapes) if (shape !== 'a') patternShare += Math.min(share, b.shapes.get(shape) ?? 0);
  if (patternShare >= 0.6) {
    const examples = listNames(
      [a, b].map(
        ({ sample }) => sample.find(({ text }) => [a, b].every(({ shapes }) => shapes.has(shapeOf(text))))?.text ?? '',
      ),
    );
    return { ...counts, kind: 'alike', evidence: `The values have one pattern, as in ${examples}` };
  }
  const ratio = Math.max(a.length, b.length) / Math.min(a.length, b.length);
  return ratio > 2.5 || Math.abs(a.withDigits - b.withDigits) > 0.6
    ? null
    : { ...counts, kind: 'possible', evidence: 'Both hold text of similar length' };
}

const figure = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function compareNumbers(a: Values, b: Values): Pick<ValueMatch, 'kind' | 'evidence'> {
  const at = ({ numbers }: Values, share: number): number => numbers[Math.round(share * (numbers.length - 1))] ?? NaN;
  const holds = (outer: Values, inner: Values): boolean =>
    at(outer, 0) <= at(inner, 0.5) && at(inner, 0.5) <= at(outer, 1);
  const size = (values: Values): number => Math.max(Math.abs(at(values, 0.1)), Math.abs(at(values, 0.9)));
  const isAlike =
    a.hasFractions === b.hasFractions &&
    (holds(a, b) || holds(b, a)) &&
    Math.max(size(a), size(b)) <= 20 * Math.min(size(a), size(b));
  if (!isAlike) return { kind: 'possible', evidence: 'Both hold numbers' };
  const range = (values: Values): string => `${figure.format(at(values, 0))} to ${figure.format(at(values, 1))}`;
  return { kind: 'alike', evidence: `The sampled numbers are of one range: ${range(a)}, and ${range(b)}` };
}
