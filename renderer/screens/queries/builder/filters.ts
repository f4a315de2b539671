import { operatorLabels } from '#renderer/components/grid/operator-labels.ts';
import { isNested, isNumeric, types, type DataType } from '#shared/data-type.ts';
import { literalAs } from '#shared/language/check/literals.ts';
import { literal } from '#shared/language/plan.ts';
import { scriptString } from '#shared/language/tokens.ts';
import type { Filter, Operator } from './model.ts';

const labels: Readonly<Record<Operator, string>> = {
  ...operatorLabels,
  lacks: 'does not contain',
  'ends-with': 'ends with',
  'is-true': 'is true',
  'is-false': 'is false',
  'is-empty': 'is empty',
  'is-not-empty': 'is not empty',
};

const timeLabels: Partial<typeof labels> = {
  less: 'is before',
  'at-most': 'is on or before',
  greater: 'is after',
  'at-least': 'is on or after',
};

const NULLS: readonly Operator[] = ['is-null', 'is-not-null'];
const EMPTIES: readonly Operator[] = ['is-empty', 'is-not-empty', ...NULLS];

export function operatorsFor(type: DataType): readonly Operator[] {
  if (isNested(type)) return type.kind === 'array' ? EMPTIES : NULLS;
  if (type.kind === 'boolean') return ['is-true', 'is-false', ...NULLS];
  if (type.kind === 'string')
    return ['equals', 'not-equals', 'contains', 'lacks', 'starts-with', 'ends-with', ...EMPTIES];
  return ['equals', 'not-equals', 'less', 'at-most', 'greater', 'at-least', ...NULLS];
}

export function operatorLabel(operator: Operator, type: DataType): string {
  return (isNumeric(type) ? undefined : timeLabels[operator]) ?? labels[operator];
}

export function takesValue(operator: Operator): boolean {
  return !operator.startsWith('is-');
}

/** A filter whose value is still to be typed is left out of the query. */
export function isComplete({ operator, value }: Filter): boolean {
  return !takesValue(operator) || value !== '';
}

export function valueExample(type: DataType): string {
  if (isNumeric(type)) return '12.5';
  if (type.kind === 'timestamp') return '2025-05-04 13:30';
  return type.kind === 'time' ? '13:30' : type.kind === 'date' ? '2025-05-04' : 'Text';
}

/** The type that a typed value has beside such a column, or null when it is not of that family. */
function typeOfValue(value: string, type: DataType): DataType | null {
  return type.kind === 'string' ? type : (literalAs(literal(value, types.string), type)?.type ?? null);
}

export function filterProblem(filter: Filter, type: DataType): string | undefined {
  if (!operatorsFor(type).includes(filter.operator)) return 'This condition no longer suits the column’s type.';
  if (!takesValue(filter.operator) || !isComplete(filter) || typeOfValue(filter.value, type)) return undefined;
  return `Write ${isNumeric(type) ? 'a number' : `a ${type.kind}`} such as ${valueExample(type)}.`;
}

/** A script reads a bare fraction as a double, which holds 15 digits exactly. Longer ones stay exact as text. */
function writtenValue(value: string, type: DataType): string {
  if (type.kind === 'string') return scriptString(value);
  const text = value.trim();
  const isBare = isNumeric(type) && /^-?\d+(\.\d+)?$/.test(text) && text.replace(/\D/g, '').length <= 15;
  return isBare ? text : scriptString(text);
}

/** As in the grid's filters, looking inside text ignores case, and "not" keeps nulls. */
export function conditionOf({ operator, value }: Filter, column: string, type: DataType): string {
  const written = writtenValue(value, type);
  // A day with no time stands for the whole day.
  const left = type.kind === 'timestamp' && typeOfValue(value, type)?.kind === 'date' ? `to_date(${column})` : column;
  const inside = (test: string): string =>
    `${test}(lower(${column}), ${value === value.toLowerCase() ? written : `lower(${written})`})`;
  const conditions: Record<Operator, string> = {
    equals: `${left} == ${written}`,
    'not-equals': `(${left} != ${written} OR ${column} IS NULL)`,
    less: `${left} < ${written}`,
    'at-most': `${left} <= ${written}`,
    greater: `${left} > ${written}`,
    'at-least': `${left} >= ${written}`,
    contains: inside('contains'),
    lacks: `(NOT ${inside('contains')} OR ${column} IS NULL)`,
    'starts-with': inside('starts_with'),
    'ends-with': inside('ends_with'),
    'is-true': column,
    'is-false': `NOT ${column}`,
    'is-empty': `${column} IS EMPTY`,
    'is-not-empty': `${column} IS NOT EMPTY`,
    'is-null': `${column} IS NULL`,
    'is-not-null': `${column} IS NOT NULL`,
  };
  return conditions[operator];
}
