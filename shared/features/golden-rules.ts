import { z } from 'zod';

export const goldenRuleName = z.enum(['most-common', 'longest', 'newest', 'preferred-source']);
export type GoldenRuleName = z.infer<typeof goldenRuleName>;

export const MAX_PREFERRED_VALUES = 1_000;

const attribute = z.string();

/** Which of a cluster's values its golden record takes. Empty ones never win; ties go to the most common, then the first. */
export const goldenRule = z.discriminatedUnion('rule', [
  z.object({ attribute, rule: z.enum(['most-common', 'longest']) }),
  /** The record with the greatest value of `by`, or without it the one whose file was read last. */
  z.object({ attribute, rule: z.literal('newest'), by: attribute.optional() }),
  /** The input whose property comes first in `values`, or without them has the lowest value. */
  z.object({
    attribute,
    rule: z.literal('preferred-source'),
    property: z.string().min(1),
    values: z.array(z.string()).max(MAX_PREFERRED_VALUES).optional(),
  }),
]);
export type GoldenRule = z.infer<typeof goldenRule>;

export const goldenRuleLabels: Readonly<Record<GoldenRuleName, string>> = {
  'most-common': 'Most common',
  longest: 'Longest',
  newest: 'Newest',
  'preferred-source': 'Preferred source',
};

export function describeGoldenRule(one: GoldenRule): string {
  const label = goldenRuleLabels[one.rule];
  if (one.rule === 'newest') return `${label}, by ${one.by ?? 'time of import'}`;
  if (one.rule !== 'preferred-source') return label;
  return `${label}, by ${one.property}${one.values ? `: ${one.values.join(', ')}` : ''}`;
}

/** A property's values, as numbers if they all are. */
export function ascendingValues(values: readonly string[]): string[] {
  const areNumbers = values.every((value) => value.trim() !== '' && Number.isFinite(Number(value)));
  return areNumbers ? values.toSorted((a, b) => Number(a) - Number(b)) : values.toSorted();
}
