import type { GoldenRule } from './golden-rules.ts';
import { comparisonKind } from './matching.ts';
import type { ProjectSettings } from './project-kinds.ts';

export const comparisonChoices = ['auto', ...comparisonKind.options, 'ignore'] as const;
export type ComparisonChoice = (typeof comparisonChoices)[number];

export function comparisonOf({ ignore, comparisons }: ProjectSettings, attribute: string): ComparisonChoice {
  if (ignore.includes(attribute)) return 'ignore';
  return comparisons.find((one) => one.attribute === attribute)?.kind ?? 'auto';
}

/** An attribute that is ignored takes the blocking rules that use it along. */
export function withComparison(
  settings: ProjectSettings,
  attribute: string,
  choice: ComparisonChoice,
): Partial<ProjectSettings> {
  const isOther = (one: { attribute: string }): boolean => one.attribute !== attribute;
  const ignore = settings.ignore.filter((name) => name !== attribute);
  const comparisons = settings.comparisons.filter(isOther);
  if (choice === 'auto') return { ignore, comparisons };
  if (choice !== 'ignore') return { ignore, comparisons: [...comparisons, { attribute, kind: choice }] };
  const rules = settings.blocking?.filter((rule) => rule.every(isOther)) ?? [];
  return { ignore: [...ignore, attribute], comparisons, blocking: rules.length > 0 ? rules : null };
}

export function goldenRuleOf({ golden }: ProjectSettings, attribute: string): GoldenRule {
  return golden.find((one) => one.attribute === attribute) ?? { attribute, rule: 'most-common' };
}

export function withGoldenRule(
  { golden }: ProjectSettings,
  rule: GoldenRule,
  attributes: readonly string[],
): Partial<ProjectSettings> {
  const others = golden.filter(({ attribute }) => !attributes.includes(attribute));
  return {
    golden:
      rule.rule === 'most-common' ? others : [...others, ...attributes.map((attribute) => ({ ...rule, attribute }))],
  };
}

/** `0.8`, `0,8`, `80` and `80%` all mean 80%. Undefined for what is not above 0% and below 100%. */
export function readThreshold(text: string): number | undefined {
  const [, digits, percent] = /^([^%]+)(%?)$/.exec(text.trim()) ?? [];
  const number = Number(digits?.replace(',', '.'));
  const threshold = percent || number > 1 ? Number((number / 100).toPrecision(10)) : number;
  return threshold > 0 && threshold < 1 ? threshold : undefined;
}
