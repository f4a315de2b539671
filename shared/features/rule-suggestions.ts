import { isNested, isNumeric } from '../data-type.ts';
import type { ColumnProfile } from './profile.ts';
import type { RuleDefinition } from './rules.ts';
import { scriptName, scriptString } from '../language/tokens.ts';
import { isMoment } from '../widen.ts';

type RuleSuggestion = Pick<RuleDefinition, 'name' | 'test'>;

/** A list of values is likely to be complete only if they come this often on average. */
const MIN_REPEATS = 3;
const EMAIL = String.raw`[^@\s]+@[^@\s]+\.[^@\s]+`;

/** Rules that the column keeps today, or in the case of a pattern, that its most frequent values keep. */
export function suggestRules(attribute: string, profile: ColumnProfile): RuleSuggestion[] {
  const { type, rowCount, nullCount, distinctCount, min, max, chart, bars } = profile;
  const filled = rowCount - nullCount;
  if (filled === 0) return [];
  const column = scriptName(attribute);
  const suggestions: RuleSuggestion[] = [];
  const add = (name: string, expression: string): number =>
    suggestions.push({ name: `${attribute} ${name}`, test: { kind: 'require', expression } });

  if (nullCount === 0) add('is filled in', `${column} IS NOT NULL`);
  const canIdentify = ['string', 'integer', 'long'].includes(type.kind);
  if (canIdentify && filled > 1 && distinctCount === filled)
    suggestions.push({ name: `${attribute} is unique`, test: { kind: 'unique', attributes: [attribute] } });
  const labels = chart === 'top-values' ? bars.map(({ label }) => label) : [];
  if (canIdentify && labels.length === distinctCount && filled >= MIN_REPEATS * distinctCount) {
    const options = labels.toSorted().map((label) => (type.kind === 'string' ? scriptString(label) : label));
    add('is a known value', `${column} IN (${options.join(', ')})`);
  }
  if (type.kind === 'string' && labels.length > 0 && labels.every((label) => new RegExp(`^${EMAIL}$`).test(label)))
    add('is an email address', `matches(${scriptString(EMAIL)}, ${column})`);
  if (min === null || max === null || isNested(type)) return suggestions;
  if (isNumeric(type)) {
    if (Number(min) >= 0) add('is not negative', `${column} >= 0`);
    if (min !== max && distinctCount !== null && distinctCount < filled)
      add('is in range', `${column} BETWEEN ${min} AND ${max}`);
  }
  if (isMoment(type) && Date.parse(max) <= Date.now())
    add('is not in the future', `${column} <= ${type.kind === 'date' ? 'today()' : 'now()'}`);
  return suggestions;
}
