import { types, type DataType } from '../../data-type.ts';
import { compute, literal, read, type Definition, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, NamedExpression } from '../syntax.ts';
import { checkExpression } from './check-expression.ts';
import { widen } from './coerce.ts';
import type { Context } from './context.ts';
import { withFractionAt } from './fractions.ts';
import type { Scope } from './scope.ts';
import { outputName, repeatedName } from './select.ts';
import type { Table } from './table.ts';
import { typeAtUnion, valueAs } from './unite.ts';

/** `values` have the column's type, and `written` are the same in their own. */
export type AlignedColumn = Readonly<{
  name: Name;
  type: DataType;
  values: readonly Value[];
  written: readonly Value[];
}>;

/** The bracketed groups of ROWS, UNPIVOT or PIVOT, column by column. Types widen as at a union; what a group omits is null. */
export function alignRows(
  rows: readonly (readonly NamedExpression[])[],
  scope: Scope,
  scopeAt: (row: number) => Scope = () => scope,
): AlignedColumn[] {
  const { context } = scope;
  const columns = new Map<string, { name: Name; values: Map<number, Value> }>();
  rows.forEach((items, row) => {
    for (const item of items) {
      if (item.alias === null && item.expression.kind !== 'column')
        throw new ScriptError(item.expression.span, 'This value needs a name.', 'Write … AS name.');
      const name = outputName(context, item);
      const column = columns.get(name.text) ?? { name, values: new Map<number, Value>() };
      if (column.values.has(row)) throw repeatedName(name);
      if (!columns.has(name.text)) context.spend(name.span, rows.length);
      column.values.set(row, checkExpression(item.expression, scopeAt(row)));
      columns.set(name.text, column);
    }
  });
  return Array.from(columns.values(), ({ name, values }) => {
    const type = typeAtUnion(context, [...values.values()]);
    const all = rows.map((_, row) => values.get(row) ?? literal(null, types.null));
    return {
      name,
      type,
      written: all,
      values: all.map((value) => (value.kind === 'column' ? valueAs(context, value.column, type) : widen(value, type))),
    };
  });
}

/** Gives quotients their fractions again, in rows whose last sort key is the place, from 0, of the value that they took. */
export function withFractionsByPlace(
  context: Context,
  table: Table,
  made: readonly Pick<AlignedColumn, 'name' | 'written'>[],
): Table {
  const place = table.relation.order.at(-1)?.column;
  const [columns, definitions] = [new Map(table.columns), [] as Definition[]];
  for (const { name, written } of made) {
    const column = columns.get(name.text);
    if (column && place)
      columns.set(
        name.text,
        withFractionAt(column, read(place), written, (one) => context.columnOf(one, definitions)),
      );
  }
  return { ...table, columns, relation: compute(table.relation, definitions) };
}
