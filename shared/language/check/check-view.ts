import { isNested, isNumeric, types } from '../../data-type.ts';
import { UserError } from '../../errors.ts';
import { didYouMean } from '../../names.ts';
import { sql } from '../../sql.ts';
import { textOf } from '../../text-of.ts';
import type { RowFilter, View } from '../../view.ts';
import { isMoment } from '../../widen.ts';
import { binary, literal, read, unary, type Column, type Value } from '../plan.ts';
import { aValueOf, widen } from './coerce.ts';
import { literalAs } from './literals.ts';
import { anyOf, compare, infix, isNotTrue, isNull } from './operators.ts';
import { filterTable, sortTable } from './row-steps.ts';
import type { Table } from './table.ts';

/** Whether a column's value does not fit its type or breaks a rule. */
type IsFailing = (column: Column) => Value;

/** A grid's filters, search, sort and choice of columns, as further steps on a checked table. */
export function checkView(source: Table, view: Omit<View, 'source'>, isFailing: IsFailing): Table {
  const find = (name: string): Column => {
    const column = source.columns.get(name) ?? source.hidden.get(name);
    if (column !== undefined) return column;
    throw new UserError('not-found', `There is no column named "${name}".`, {
      hint: didYouMean(name, source.columns.keys()),
    });
  };
  let table = view.columns ? { ...source, columns: new Map(view.columns.map((name) => [name, find(name)])) } : source;
  for (const filter of view.filters ?? [])
    table = filterTable(table, conditionOf(filter, find(filter.column), isFailing));
  if (view.search) table = filterTable(table, searchFor(view.search, [...table.columns.values()]));
  if (view.without) {
    table = { ...table, columns: new Map([...table.columns].filter(([name]) => !view.without?.includes(name))) };
    if (table.columns.size === 0) throw new UserError('refused', 'Every column has been left out.');
  }
  const keys =
    view.sort?.map(({ column, descending }) => ({ column: find(column), descending, nullsFirst: false })) ?? [];
  return keys.length > 0 ? sortTable(table, keys) : table;
}

const comparisons = { equals: '==', less: '<', 'at-most': '<=', greater: '>', 'at-least': '>=' } as const;

const GROUPED_NUMBER = /^\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?\s*$/;

function conditionOf(filter: RowFilter, subject: Column, isFailing: IsFailing): Value {
  const column = read(subject);
  const { operator } = filter;
  const typed = literal(filter.value ?? '', types.string);
  switch (operator) {
    case 'is-null':
      return isNull(column);
    case 'is-not-null':
      return isNotTrue(isNull(column));
    case 'is-failing':
      return isFailing(subject);
    case 'is-missing':
      return infix('AND', isNull(column), isNotTrue(isFailing(subject)), types.boolean);
    case 'is-valid':
      return isNotTrue(anyOf([isNull(column), isFailing(subject)]));
    case 'not-equals':
      return isNotTrue(conditionOf({ ...filter, operator: 'equals' }, subject, isFailing));
    case 'contains':
      return containsText(column, typed);
    case 'starts-with':
      return binary(lowerText(column), typed, types.boolean, (a, b) => sql`starts_with(${a}, lower(${b}))`);
    default: {
      if (column.type.kind === 'string' && operator === 'equals' && !filter.matchCase)
        return binary(lowerText(column), typed, types.boolean, (a, b) => sql`(${a} = lower(${b}))`);
      if (column.type.kind === 'string' || isNested(column.type)) {
        return infix(comparisons[operator], widen(column, types.string), typed, types.boolean);
      }
      const { value: text = '' } = filter;
      const plain = isNumeric(column.type) && GROUPED_NUMBER.test(text) ? text.replaceAll(',', '') : text;
      const value = literalAs(literal(plain, types.string), column.type);
      if (value === null) {
        const hint = isMoment(column.type) ? 'Write a date as 2025-05-04.' : undefined;
        throw new UserError(
          'bad-request',
          `"${text}" is not ${aValueOf(column.type)}, as the values of "${filter.column}" are.`,
          { hint },
        );
      }
      // A day with no time stands for the whole day.
      const left = value.type.kind === 'date' ? widen(column, types.date) : column;
      return compare(comparisons[operator], left, value);
    }
  }
}

/** The grid shows a decimal with all its places, so that is the text to look in. */
function lowerText(column: Value): Value {
  const { type } = column;
  const shown = type.kind === 'decimal' ? { ...type, padded: true } : type;
  return unary(column, types.string, (value) => sql`lower(${textOf(value, shown)})`);
}

function containsText(column: Value, text: Value): Value {
  return binary(lowerText(column), text, types.boolean, (a, b) => sql`contains(${a}, lower(${b}))`);
}

function searchFor(text: string, columns: readonly Column[]): Value {
  // Spelling out every number and date only to look for a word in it is most of a search's time.
  const couldBeDigits = /^[\d\s.:+\-tz]*$/i.test(text);
  const searched = columns.filter(
    ({ type }) => couldBeDigits || !['integer', 'long', 'decimal', 'date', 'time', 'timestamp'].includes(type.kind),
  );
  return anyOf(searched.map((column) => containsText(read(column), literal(text, types.string))));
}
