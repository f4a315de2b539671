import type { FilterOperator } from '#shared/view.ts';

export const operatorLabels: Readonly<Record<FilterOperator, string>> = {
  equals: 'is',
  'not-equals': 'is not',
  less: 'is less than',
  'at-most': 'is at most',
  greater: 'is greater than',
  'at-least': 'is at least',
  contains: 'contains',
  'starts-with': 'starts with',
  'is-null': 'is null',
  'is-not-null': 'is not null',
};
