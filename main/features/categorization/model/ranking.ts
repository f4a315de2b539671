import { combine } from './words.ts';

/** The categories with the highest scores, best first. A tie goes to the earlier one. */
export function best(scores: Float64Array, count: number, among?: readonly number[]): number[] {
  const top: number[] = [];
  let lowest = -Infinity;
  for (let at = 0, end = (among ?? scores).length; at < end; at++) {
    const category = among ? among[at]! : at;
    const score = scores[category]!;
    if (score <= lowest) continue;
    let place = Math.min(top.length, count - 1);
    for (; place > 0 && scores[top[place - 1]!]! < score; place--) top[place] = top[place - 1]!;
    top[place] = category;
    if (top.length === count) lowest = scores[top[count - 1]!]!;
  }
  return top;
}

/** The same order for the same seed, every time. */
export function shuffled<Item>(items: readonly Item[], seed: number): Item[] {
  const order = [...items];
  for (let at = order.length - 1; at > 0; at--) {
    const other = (combine(seed + 1, at) >>> 0) % (at + 1);
    [order[at], order[other]] = [order[other]!, order[at]!];
  }
  return order;
}
