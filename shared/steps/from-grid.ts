import { isNested, types, type DataType } from '../data-type.ts';
import type { RowFilter } from '../view.ts';
import { constantFor, type Condition, type TestName } from './conditions.ts';
import type { StepColumn } from './kind.ts';
import type { Operand } from './terms.ts';

// Conditions that keep the same rows as a choice in the grid does.

/** `value` is spelt as the grid shows it. */
function operandFor(type: DataType, value: string): Operand {
  if (value === '') return { kind: 'term', text: "''" };
  const isTruth = type.kind === 'boolean' && /^(true|false)$/.test(value);
  return isTruth ? { kind: 'term', text: value } : constantFor(type, value);
}

/** Excluding a value keeps the nulls. */
export function cellCondition({ term, type }: StepColumn, value: string | null, keep: boolean): Condition {
  if (value === null) return { subject: term, test: keep ? 'is-null' : 'is-not-null', operands: [] };
  const test = keep ? 'equals' : 'not-equals';
  // Any other value is compared as text, since a script could not write it exactly.
  const isWritable =
    type.kind === 'string' ||
    type.kind === 'boolean' ||
    (type.kind === 'date' && /^\d{4}-\d\d-\d\d$/.test(value)) ||
    (['integer', 'long', 'decimal'].includes(type.kind) && /^-?\d{1,18}(\.\d{1,18})?$/.test(value));
  if (isWritable) return { subject: term, test, operands: [operandFor(type, value)] };
  const subject = `${isNested(type) ? 'to_json' : 'to_string'}(${term})`;
  return { subject, test, operands: [{ kind: 'text', text: value }] };
}

/** Null for a filter that no step can express. */
export function filterConditions(filter: RowFilter, { term, type }: StepColumn): Condition[] | null {
  const { operator, value = '', matchCase } = filter;
  const passing = (...names: TestName[]): Condition[] => names.map((test) => ({ subject: term, test, operands: [] }));
  if (operator === 'is-null' || operator === 'is-not-null') return passing(operator);
  // A script's rows have no rules, so only a value that does not fit its type is failing.
  if (operator === 'is-valid') return passing('is-not-null');
  if (operator === 'is-missing') return passing('is-null', 'fits');
  if (operator === 'is-failing') return passing('misfit');
  const looksInside = operator === 'contains' || operator === 'starts-with';
  // The grid looks in a decimal with all its places, which a script's text of it may lack.
  if (looksInside && type.kind === 'decimal' && !type.padded) return null;
  const anyCase = type.kind === 'string' && !matchCase;
  return [
    {
      subject: isNested(type) ? `to_json(${term})` : term,
      test:
        anyCase && operator === 'equals' ? 'same-text' : anyCase && operator === 'not-equals' ? 'other-text' : operator,
      operands: [operandFor(looksInside || isNested(type) ? types.string : type, value)],
    },
  ];
}
