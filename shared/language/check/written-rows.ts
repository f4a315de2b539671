import { types, type DataType } from '../../data-type.ts';
import { literal, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, NamedExpression } from '../syntax.ts';
import { checkExpression } from './check-expression.ts';
import { widen } from './coerce.ts';
import type { Scope } from './scope.ts';
import { outputName, repeatedName } from './select.ts';
import { typeAtUnion, valueAs } from './unite.ts';

export type AlignedColumn = Readonly<{ name: Name; type: DataType; values: readonly Value[] }>;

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
      values: all.map((value) => (value.kind === 'column' ? valueAs(context, value.column, type) : widen(value, type))),
    };
  });
}
