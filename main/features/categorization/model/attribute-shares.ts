import { groupBy } from '#shared/group-by.ts';
import type { Encoder, Vector } from './encoder.ts';
import { shuffled } from './ranking.ts';
import type { Values } from './terms.ts';

const MAX_PAIRS = 2000;
/** An attribute with a smaller share is left out. */
const MIN_SHARE = 0.02;
/** Of n random draws from a range of n² / this, two are equal 98% of the time (the birthday bound). */
const REPEAT_FACTOR = 8;
const MIN_RESTARTED_SERIALS = 200;
const MAX_RESTARTS = 5;
/** An attribute gets full weight if its effect size reaches this share of the best attribute's. */
const FULL_AT = 0.6;

function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0, j = 0; i < a.features.length && j < b.features.length;) {
    if (a.features[i] === b.features[j]) sum += a.values[i++]! * b.values[j++]!;
    else if (a.features[i]! < b.features[j]!) i++;
    else j++;
  }
  return sum;
}

/**
 * Detects serial numbers such as 17 or PO-17: values too dense to be all different by chance, or that restart in each
 * of a few inputs. In a file sorted by category they would predict the training rows and nothing else.
 */
function isSerial(values: readonly string[]): boolean {
  if (new Set(values.map((value) => value.replace(/\d+/, ''))).size !== 1) return false;
  const numbers = Float64Array.from(new Set(values), (value) => Number(/\d+/.exec(value)?.[0])).sort();
  const [count, range] = [numbers.length, numbers.at(-1)! - numbers[0]! + 1];
  if (count === values.length) return range <= count ** 2 / REPEAT_FACTOR;
  const mostRepeats = [...groupBy(values, String).values()].reduce((most, { length }) => Math.max(most, length), 0);
  return count >= MIN_RESTARTED_SERIALS && range === count && mostRepeats <= MAX_RESTARTS;
}

/** Until the labels show otherwise, a description says more than a name, and a name more than a number or a date. */
function expectedEffect(values: readonly string[]): number {
  const sample = values.slice(0, MAX_PAIRS);
  const letters =
    sample.reduce((sum, value) => sum + (value.match(/\p{L}/gu)?.length ?? 0), 0) / Math.max(1, sample.length);
  return 0.4 + 1.6 * Math.min(1, letters / 25);
}

/**
 * Weights each attribute by how much more alike two records are in it when they share a category. This keeps
 * uninformative IDs, dates and amounts from diluting the useful attributes.
 */
export function attributeShares(encoder: Encoder, records: readonly Values[], categories: readonly number[]): number[] {
  const width = records[0]?.length ?? 0;
  const equal = Array.from({ length: width }, () => 1);
  if (width === 1) return equal;
  const order = shuffled([...records.keys()], 0);
  const lastOf = new Map<number, number>();
  const triples: (readonly [record: number, alike: number, unlike: number])[] = [];
  let [previous, beforeChange] = [-1, -1];
  for (const record of order) {
    if (triples.length === MAX_PAIRS) break;
    const category = categories[record]!;
    if (categories[previous] !== category) beforeChange = previous;
    const alike = lastOf.get(category);
    if (alike !== undefined && beforeChange >= 0) triples.push([record, alike, beforeChange]);
    lastOf.set(category, (previous = record));
  }
  const columns = equal.map((_, attribute) => records.map((values) => values[attribute]!).filter(Boolean));
  const serials = columns.map(isSerial);
  const effects = equal.map((_, attribute) => {
    if (serials[attribute] && serials.includes(false)) return 0;
    const only = equal.map((__, other) => Number(other === attribute));
    const vectorOf = (record: number): Vector => encoder.vectorOf(records[record]!, only);
    let [sum, squares] = [0, 0];
    for (const [record, alike, unlike] of triples) {
      const vector = vectorOf(record);
      const gap = dot(vector, vectorOf(alike)) - dot(vector, vectorOf(unlike));
      sum += gap;
      squares += gap * gap;
    }
    // Subtracts one standard error, so that a handful of pairs cannot give a large effect.
    return expectedEffect(columns[attribute]!) + (squares < 1e-9 ? 0 : Math.max(0, sum / Math.sqrt(squares) - 1));
  });
  const full = FULL_AT * Math.max(...effects);
  return effects.map((effect) => Math.min(1, effect / full) ** 2).map((share) => (share < MIN_SHARE ? 0 : share));
}
