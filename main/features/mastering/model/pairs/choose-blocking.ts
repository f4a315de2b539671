import { setImmediate } from 'node:timers/promises';
import { UserError } from '#shared/errors.ts';
import type { BlockingPart, BlockingRule } from '#shared/features/matching.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import type { Prepared, PreparedField } from '../records/prepare-records.ts';
import { numbered, sampled, type StepRunner } from '../step-runner.ts';

type Term = Readonly<{ field: number; part: BlockingPart }>;
export type Rule = readonly Term[];

const START_CHARACTERS = 3;
const SAMPLED_RECORDS = 20_000;
const MAX_RULES = 16;
const MAX_WORD_RULES = 3;
/** Every way in which this many fields can agree or not is weighed. */
const MAX_BLOCKED_FIELDS = 10;
/** How often a duplicate is taken to keep a value intact, and at least its start. */
const INTACT = 0.62;
const START_INTACT = 0.75;
/** A rule is worth its time only if it is expected to find this share of all duplicates, which no other finds. */
const MIN_GAIN = 0.0005;

export function usesWords(rule: Rule): boolean {
  return rule.some(({ part }) => part === 'word');
}

/**
 * How many pairs the rules that use words may propose, and how many the others. The sum grows no faster than the
 * number of records. The fewer fields there are, the more rests on words.
 */
export function pairBudgets(
  { count, fields }: Prepared,
  rules: readonly Rule[],
): Readonly<{ words: number; values: number }> {
  const all = Math.max(Math.min(100_000 + 20 * count, 1_200_000), 8 * count);
  const words = rules.some(usesWords) ? all * Math.min(0.75, 2 / fields.length) : 0;
  return { words, values: all - words };
}

/** Null for a record that lacks a value. It is the same whichever field holds which value, so swapped names meet. */
export function termsKey(terms: Rule): Sql {
  const keys = terms.map(({ field, part }) => {
    const value = numbered('value', field);
    const start = sql`CASE WHEN ${value} IS NOT NULL THEN hash(left(${value}, ${START_CHARACTERS})) END`;
    return sql`(${part === 'value' ? numbered('key', field) : start} >> 3)`;
  });
  return sqlList([sql`CAST(0 AS UBIGINT)`, ...keys], sql` + `);
}

export function resolveRules(rules: readonly BlockingRule[], fields: readonly PreparedField[]): Rule[] {
  return rules.map((rule) =>
    rule.map(({ attribute, part }) => {
      const field = fields.findIndex(({ name }) => name === attribute);
      if (field >= 0) return { field, part };
      throw new UserError('refused', `A blocking rule uses "${attribute}", which is not compared.`, {
        hint: 'Remove it from the rule, or stop ignoring it.',
      });
    }),
  );
}

type Option = Readonly<{ rule: Rule; pairs: number }>;

/**
 * Greedy set cover: repeatedly takes the rule expected to find the most new duplicates for each pair that it proposes.
 */
export async function chooseBlocking(shop: StepRunner, prepared: Prepared): Promise<Rule[]> {
  const { fields, count } = prepared;
  const worth = ({ filled, namesakes }: PreparedField): number => filled * Math.log2(1 + count / (1 + namesakes));
  const ranked = [...fields.keys()].sort((a, b) => worth(fields[b]!) - worth(fields[a]!)).slice(0, MAX_BLOCKED_FIELDS);
  const rules: Rule[] = ranked
    .filter((field) => fields[field]!.kind === 'words' && fields[field]!.namesakes < Math.max(5, count / 100))
    .slice(0, MAX_WORD_RULES)
    .map((field) => [{ field, part: 'word' }]);
  const options = await measureOptions(shop, prepared, ranked);
  const budget = pairBudgets(prepared, rules).values;
  const bits = (rule: Rule): number => rule.reduce((mask, { field }) => mask | (1 << ranked.indexOf(field)), 0);
  // The chance of each set of fields whose start is intact, times the chance that no rule so far finds such a pair.
  const unfound = Float64Array.from({ length: 2 ** ranked.length }, (_, mask) =>
    ranked.reduce((chance, field, bit) => {
      const intact = START_INTACT * fields[field]!.filled ** 2;
      return chance * (mask & (1 << bit) ? intact : 1 - intact);
    }, 1),
  );
  const reach = ({ rule, pairs }: Option): number =>
    (INTACT / START_INTACT) ** rule.filter(({ part }) => part === 'value').length *
    Math.min(1, budget / 4 / (pairs + 1));
  const cost = ({ pairs }: Option): number => Math.min(pairs, budget / 4) + budget / MAX_RULES;
  const covers = (wide: Rule, narrow: Rule): boolean =>
    wide.every((a) => narrow.some((b) => a.field === b.field && (a.part === b.part || a.part === 'start')));
  const taken: Option[] = [];
  for (let spent = 0; rules.length < MAX_RULES && spent < budget;) {
    let best: Readonly<{ option: Option; value: number }> | undefined;
    for (const option of options) {
      if (taken.some((other) => other === option || (other.pairs <= budget / 4 && covers(other.rule, option.rule))))
        continue;
      const needed = bits(option.rule);
      let gain = 0;
      for (let mask = needed; mask < unfound.length; mask = (mask + 1) | needed) gain += unfound[mask]!;
      gain *= reach(option);
      const value = gain / cost(option);
      if ((gain >= MIN_GAIN || taken.length === 0) && value > (best?.value ?? -1)) best = { option, value };
    }
    if (best === undefined) break;
    await setImmediate();
    const needed = bits(best.option.rule);
    for (let mask = needed; mask < unfound.length; mask = (mask + 1) | needed) unfound[mask]! *= 1 - reach(best.option);
    taken.push(best.option);
    rules.push(best.option.rule);
    spent += Math.min(best.option.pairs, budget / 4);
  }
  return rules;
}

/** Rules of one to three terms, and the pairs that each would propose, as a sample tells. */
async function measureOptions(
  shop: StepRunner,
  { fields, records, count }: Prepared,
  ranked: readonly number[],
): Promise<Option[]> {
  const values = ranked.map((field): Term => ({ field, part: 'value' }));
  const starts = ranked
    .filter((field) => ['spelling', 'words'].includes(fields[field]!.kind))
    .map((field): Term => ({ field, part: 'start' }));
  const terms = [...values, ...starts];
  const rules = terms.flatMap((term, place): Rule[] => [
    [term],
    ...terms.slice(place + 1).flatMap((other) => (other.field === term.field ? [] : [[term, other]])),
  ]);
  const share = Math.min(1, SAMPLED_RECORDS / count);
  const rows = await shop.numbers(sql`SELECT place, sum(size * (size - 1) // 2) FROM (
      SELECT place, count(*) AS size FROM (
        SELECT unnest(range(${rules.length})) AS place, unnest([${sqlList(rules.map(termsKey))}]) AS key
        FROM ${records} WHERE ${sampled(sql`row`, share)})
      WHERE key IS NOT NULL GROUP BY place, key)
    GROUP BY place`);
  const counted = new Map(rows as [number, number][]);
  const measured = rules.map((rule, place) => ({ rule, pairs: (counted.get(place) ?? 0) / share ** 2 }));
  const keyOf = (rule: Rule): number => rule.reduce((key, term) => key + 2 ** terms.indexOf(term), 0);
  const byKey = new Map(measured.map(({ rule, pairs }) => [keyOf(rule), pairs]));
  const pairsOf = (rule: Rule): number => byKey.get(keyOf(rule))!;
  const triples = measured
    .filter(({ rule, pairs }) => rule.length === 2 && pairs > count)
    .flatMap(({ rule, pairs }) =>
      values
        .filter(({ field }) => rule.every((term) => term.field !== field))
        .map((third) => {
          // The third term narrows the rule no more than it narrows either of the other two.
          const narrowing = rule.map((term) => pairsOf([term, third]) / Math.max(1, pairsOf([term])));
          return { rule: [...rule, third], pairs: pairs * Math.max(...narrowing) };
        }),
    );
  return [...measured, ...triples];
}
