import { z } from 'zod';
import { scriptName } from '../language/tokens.ts';
import { countOf } from '../names.ts';

const MAX_EXPRESSION_LENGTH = 100_000;
const expression = z.string().max(MAX_EXPRESSION_LENGTH);

/** What a rule demands. Nulls pass, unless an expression asks for a value. */
const ruleTest = z.discriminatedUnion('kind', [
  /** Of each row. */
  z.strictObject({ kind: z.literal('require'), expression }),
  /** Of aggregates over all rows. */
  z.strictObject({ kind: z.literal('overall'), expression }),
  z.strictObject({ kind: z.literal('unique'), attributes: z.array(z.string()).min(1).max(100) }),
  z.strictObject({ kind: z.literal('found-in'), attribute: z.string(), dataset: z.string(), as: z.string() }),
  z.strictObject({ kind: z.literal('row-count'), min: z.int().optional(), max: z.int().optional() }),
  /** How far one import, refresh or run may move the row count. */
  z.strictObject({ kind: z.literal('row-change'), percent: z.number().min(0) }),
]);
export type RuleTest = z.infer<typeof ruleTest>;

/** It has a dataset, or else a property, and then its expression holds for each attribute with that, as `value`. */
export const ruleDefinition = z.strictObject({
  name: z.string(),
  dataset: z.string().optional(),
  property: z.strictObject({ key: z.string(), value: z.string() }).optional(),
  test: ruleTest,
  /** A failure is reported, and stops nothing. */
  warn: z.boolean().optional(),
});
export type RuleDefinition = z.infer<typeof ruleDefinition>;

/** A rule is `unchecked` once it or its data has changed. */
type RuleState = 'passed' | 'failed' | 'warned' | 'unchecked';

/** A rule as it stands on one dataset. */
export type RuleInfo = Readonly<{
  name: string;
  /** Null while there is none that it applies to. */
  dataset: string | null;
  /** Null if it concerns attributes above the user's clearance, since its constants may be their values. */
  definition: RuleDefinition | null;
  warn: boolean;
  /** The read component among whose `tests` it is written. */
  component: string | null;
  state: RuleState;
  /** It never holds a row's values. */
  message: string;
  /** Null for a rule about the dataset as a whole, and where the result is unknown or withheld. */
  counts: Readonly<{ passing: number; failing: number }> | null;
  /** The result is about a refresh that the rule refused, and not about the stored rows. */
  isRefused: boolean;
}>;

export function describeTest(test: RuleTest): string {
  switch (test.kind) {
    case 'require':
    case 'overall':
      return test.expression;
    case 'unique':
      return `No two rows share ${test.attributes.map(scriptName).join(' and ')}`;
    case 'found-in':
      return `Each ${scriptName(test.attribute)} is among ${scriptName(test.as)} of ${test.dataset}`;
    case 'row-count': {
      const { min, max } = test;
      if (max === undefined) return `At least ${countOf(min ?? 0, 'row')}`;
      if (min === undefined) return `At most ${countOf(max, 'row')}`;
      return `${min === max ? 'Exactly' : `From ${min.toLocaleString('en')} to`} ${countOf(max, 'row')}`;
    }
    case 'row-change':
      return `The row count changes by at most ${test.percent}%`;
  }
}

export function describeDefinition({ property, test }: RuleDefinition): string {
  return `${property ? `Where ${property.key}=${property.value}: ` : ''}${describeTest(test)}`;
}
