import { z } from 'zod';
import { listNames } from '../names.ts';
import { isPrivacyKey } from './privacy.ts';

const MAX_ALLOWED_VALUES = 1_000;

/** The properties that the app shows. An attribute's follow it into the datasets that copy it unchanged. */
export const knownKeys = ['description', 'unit', 'owner'] as const;
export type KnownKey = (typeof knownKeys)[number];

/** A key that was typed as `Description` counts too. */
export function knownProperty<Own extends KeyAndValue>(properties: readonly Own[], wanted: KnownKey): Own | undefined {
  return properties.find(({ key }) => key === wanted) ?? properties.find(({ key }) => key.toLowerCase() === wanted);
}

export const keyType = z.enum(['text', 'number', 'date', 'boolean']);

/** What a key's values must be, in the whole workspace. A key starts as text, which every value is. */
export const keyRule = z.union([
  z.strictObject({ type: keyType }),
  z.strictObject({ type: z.literal('list'), values: z.array(z.string()).min(1).max(MAX_ALLOWED_VALUES) }),
]);
export type KeyRule = z.infer<typeof keyRule>;

/** A key that is in use or has a rule, with the different values that it has now. */
export type PropertyKey = Readonly<{ key: string; rule: KeyRule; values: readonly string[] }>;

export type KeyAndValue = Readonly<{ key: string; value: string }>;

const isoDate = z.iso.date();

export function fitsRule(rule: KeyRule, value: string): boolean {
  switch (rule.type) {
    case 'text':
      return true;
    case 'number':
      return /^-?(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?$/.test(value) && Number.isFinite(Number(value));
    case 'date':
      return isoDate.safeParse(value).success;
    case 'boolean':
      return value === 'true' || value === 'false';
    case 'list':
      return rule.values.includes(value);
  }
}

const typeWording = {
  text: 'any text',
  number: 'a number such as 12 or -0.5',
  date: 'a date such as 2025-05-04',
  boolean: 'true or false',
};

/** Ends the sentence "The value must be …". */
export function describeRule(rule: KeyRule): string {
  return rule.type === 'list' ? `one of ${listNames(rule.values)}` : typeWording[rule.type];
}

/** The values worth offering for a key. */
export function suggestedValues({ rule, values }: Omit<PropertyKey, 'key'>): readonly string[] {
  if (rule.type === 'list') return rule.values;
  return rule.type === 'boolean' ? ['true', 'false'] : values;
}

/** For a new spelling, the known one that differs from it only by case. */
export function caseTwin(text: string, known: readonly string[]): string | undefined {
  const typed = text.normalize('NFC').trim();
  return known.includes(typed) ? undefined : known.find((other) => other.toLowerCase() === typed.toLowerCase());
}

export type CaseQuestion = Readonly<{ part: keyof KeyAndValue; typed: string; existing: string }>;

/** What to ask before a property is set. Scripts compare exactly, so two spellings would be two different things. */
export function caseQuestion(keys: readonly PropertyKey[], { key, value }: KeyAndValue): CaseQuestion | undefined {
  if (isPrivacyKey(key)) return undefined;
  const names = keys.map((known) => known.key);
  const otherKey = caseTwin(key, names);
  if (otherKey !== undefined) return { part: 'key', typed: key, existing: otherKey };
  const known = keys.find((one) => one.key === key.normalize('NFC').trim());
  // A value that breaks the rule is refused, so there is nothing to ask.
  const otherValue = known && fitsRule(known.rule, value.trim()) ? caseTwin(value, known.values) : undefined;
  return otherValue === undefined ? undefined : { part: 'value', typed: value, existing: otherValue };
}

export function describeQuestion({ part, typed, existing }: CaseQuestion): string {
  return `The ${part} "${typed}" differs only by case from "${existing}", which is in use.`;
}
