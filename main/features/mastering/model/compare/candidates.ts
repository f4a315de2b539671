import type { BlockingPart } from '#shared/features/matching.ts';
import type { Pairs } from './comparisons.ts';
import { hashOf, isShortText, JOIN, mix, type Field, type Records } from './records.ts';

export type Rule = readonly Readonly<{ field: number; part: BlockingPart }>[];
/** `countsByRule` counts each pair under the rule of its smallest block. `labelled` has each label's pair. */
type Candidates = Pairs &
  Readonly<{ rules: readonly Rule[]; countsByRule: readonly number[]; labelled: readonly number[] }>;
type Options = Readonly<{
  across: boolean;
  labels: readonly Readonly<{ left: number; right: number }>[];
  onProgress: (fraction: number) => void;
}>;

const START_BYTES = 3;
/** Values are also taken two at a time among this many fields, as in a large table no single one is rare. */
const PAIRED_FIELDS = 5;
/** How many others a record looks at, and how many of those it is compared with. In a large table it gets the least. */
const visitsEach = (count: number): number => Math.round(Math.max(40, Math.min(2000, 4e7 / count)));
const keptEach = (count: number): number => Math.round(Math.max(4, Math.min(30, 4000 / Math.sqrt(count))));
/** In a block that is too large, a record still meets this many on each side of it in sorted order. */
const NEIGHBOURS = 3;

/** The fields come the most informative first. */
function automaticRules(fields: readonly Field[]): Rule[] {
  const all = [...fields.keys()];
  const isLong = (field: number): boolean => fields[field]!.kind === 'words' && !isShortText(fields[field]!);
  const used = fields.some(isShortText) ? all.filter((field) => !isLong(field)) : all;
  const paired = used.slice(0, PAIRED_FIELDS).map((field) => ({ field, part: 'value' as const }));
  const starts = used.length < PAIRED_FIELDS ? used.filter((field) => isShortText(fields[field]!)) : [];
  return [
    ...used.map((field): Rule => [{ field, part: fields[field]!.kind === 'words' ? 'word' : 'value' }]),
    ...starts.map((field): Rule => [{ field, part: 'start' }]),
    ...paired.flatMap((term, place) => paired.slice(place + 1).map((other) => [term, other])),
  ];
}

function startKey(records: Records, record: number, field: number): number {
  const start = records.start(record, field);
  return ~hashOf(records.bytes, start, Math.min(start + START_BYTES, records.end(record, field)));
}

/** The keys of the blocks that a record is in. They do not say which field held what. */
function eachKey(records: Records, record: number, rule: Rule, take: (key: number) => void, term = 0, sum = 0): void {
  if (term === rule.length) return take(sum);
  const { field, part } = rule[term]!;
  const value = records.keys[record * records.width + field]!;
  if (value === 0) return;
  const key = part === 'start' ? startKey(records, record, field) : value;
  eachKey(records, record, rule, take, term + 1, (sum + key) | 0);
  if (part !== 'word') return;
  for (let token = records.tokenStarts[record]!; token < records.tokenStarts[record + 1]!; token += 1) {
    if (records.fieldOf(token) === field && records.roleOf(token) !== JOIN)
      eachKey(records, record, rule, take, term + 1, (sum + records.tokens[token]!) | 0);
  }
}

/** The blocks, laid end to end in `members`. `find` gives where a key's block starts or, with `after` 1, ends. */
function indexBlocks(
  records: Records,
  eachKeyOf: (record: number, take: (key: number, rule: number) => void) => void,
): Readonly<{ members: Int32Array; find: (key: number, after: number) => number }> {
  // A counting sort by the high bits of the key, and then a sort of each bucket by the low half and the record.
  const shift = 32 - Math.max(16, Math.ceil(Math.log2(records.count)));
  const starts = new Uint32Array(2 ** (32 - shift) + 1);
  let record = 0;
  const count = (key: number): void => void (starts[key >>> shift]! += 1);
  for (; record < records.count; record += 1) eachKeyOf(record, count);
  for (let bucket = 1; bucket < starts.length; bucket += 1) starts[bucket]! += starts[bucket - 1]!;
  const [members, lows] = [new Int32Array(starts.at(-1)!), new Uint16Array(starts.at(-1)!)];
  const place = (key: number): void => {
    const at = --starts[key >>> shift]!;
    lows[at] = key;
    members[at] = record;
  };
  for (record = 0; record < records.count; record += 1) eachKeyOf(record, place);
  let entries = new Float64Array(0);
  for (let bucket = 0; bucket < starts.length - 1; bucket += 1) {
    const from = starts[bucket]!;
    const size = starts[bucket + 1]! - from;
    if (size < 2) continue;
    if (size > entries.length) entries = new Float64Array(2 * size);
    for (let at = 0; at < size; at += 1) entries[at] = lows[from + at]! * 2 ** 32 + members[from + at]!;
    entries.subarray(0, size).sort();
    for (let at = 0; at < size; at += 1) {
      lows[from + at] = entries[at]! / 2 ** 32;
      members[from + at] = entries[at]! >>> 0;
    }
  }
  const find = (key: number, after: number): number =>
    firstAtLeast(lows, starts[key >>> shift]!, starts[(key >>> shift) + 1]!, (key & 0xffff) + after);
  return { members, find };
}

function firstAtLeast(sorted: Int32Array | Uint16Array, from: number, to: number, least: number): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle]! < least) from = middle + 1;
    else to = middle;
  }
  return from;
}

/**
 * Pairs each record with those that share the most and the rarest blocks with it, so the work is linear however common a
 * value is. An exact copy is paired only with its original.
 */
export function findCandidates(
  records: Records,
  asked: readonly Rule[] | null,
  { across, labels, onProgress }: Options,
): Candidates {
  const { count, sources, originals } = records;
  const rules = asked ?? automaticRules(records.fields);
  const isIndexed = (record: number): boolean => across || originals[record] === record;
  const eachKeyOf = (record: number, take: (key: number, rule: number) => void): void => {
    let rule = isIndexed(record) ? 0 : rules.length;
    // Automatic rules share their blocks, so that a value meets itself in another field.
    const give = (key: number): void => take(asked === null ? key : mix(key + rule), rule);
    for (; rule < rules.length; rule += 1) eachKey(records, record, rules[rule]!, give);
  };
  const { members, find } = indexBlocks(records, eachKeyOf);
  const [visits, kept] = [visitsEach(count), keptEach(count)];
  const [best, bestRules] = [new Int32Array(count * kept).fill(-1), new Uint8Array(count * kept)];
  const [scores, firstRules] = [new Float32Array(count), new Uint8Array(count)];
  for (let record = 0; record < count; record += 1) {
    if (record % 2 ** 14 === 0) onProgress(record / count);
    if (!isIndexed(record)) {
      best[record * kept] = originals[record]!;
      continue;
    }
    const blocks: { from: number; size: number; rule: number }[] = [];
    eachKeyOf(record, (key, rule) => {
      const from = find(key, 0);
      const size = find(key, 1) - from;
      if (size < 2) return;
      // The smallest come first. Inserting is much faster than sorting so few.
      let at = blocks.length;
      for (const block of blocks) if (block.from === from) return;
      for (; at > 0 && blocks[at - 1]!.size > size; at -= 1) blocks[at] = blocks[at - 1]!;
      blocks[at] = { from, size, rule };
    });
    const met: number[] = [];
    let left = visits;
    for (const { from, size, rule } of blocks) {
      const reach = size <= left ? size : met.length < kept ? Math.max(NEIGHBOURS, left >> 1) : 0;
      if (reach === 0) break;
      const own = reach < size ? firstAtLeast(members, from, from + size, record) : from;
      const start = Math.max(from, own - reach);
      const end = Math.min(from + size, own + reach + 1);
      const weight = Math.log(1 + count / size) / rules[rule]!.length ** 2;
      for (let at = start; at < end; at += 1) {
        const other = members[at]!;
        const isRepeat = at > start && other === members[at - 1];
        if (other === record || isRepeat || (across && sources[other] === sources[record])) continue;
        if (scores[other] === 0) firstRules[met[met.push(other) - 1]!] = rule;
        scores[other]! += weight;
      }
      left -= end - start;
    }
    const first = record * kept;
    for (const other of met) {
      let at = first + kept;
      while (at > first && (best[at - 1]! < 0 || scores[best[at - 1]!]! < scores[other]!)) at -= 1;
      if (at === first + kept) continue;
      for (let moved = first + kept - 1; moved > at; moved -= 1) best[moved] = best[moved - 1]!;
      best[at] = other;
    }
    for (let at = first; at < first + kept && best[at]! >= 0; at += 1) bestRules[at] = firstRules[best[at]!]!;
    for (const other of met) scores[other] = 0;
  }

  const countsByRule = rules.map(() => 0);
  const left = new Int32Array(best.length + labels.length);
  const right = new Int32Array(left.length);
  const keyOf = (one: number, other: number): number => Math.min(one, other) * count + Math.max(one, other);
  const places = new Map(labels.map((label) => [keyOf(label.left, label.right), -1]));
  let found = 0;
  for (let at = 0; at < best.length; at += 1) {
    const record = Math.floor(at / kept);
    const other = best[at]!;
    let isRepeat = other < 0;
    if (other < record) for (let own = 0; own < kept; own += 1) isRepeat ||= best[other * kept + own] === record;
    if (isRepeat) continue;
    if (places.size > 0 && places.has(keyOf(record, other))) places.set(keyOf(record, other), found);
    left[found] = record;
    right[found++] = other;
    if (isIndexed(record)) countsByRule[bestRules[at]!]! += 1;
  }
  const labelled = labels.map((label) => {
    const place = places.get(keyOf(label.left, label.right))!;
    if (place >= 0) return place;
    [left[found], right[found]] = [label.left, label.right];
    return found++;
  });
  return { left: left.subarray(0, found), right: right.subarray(0, found), rules, countsByRule, labelled };
}
