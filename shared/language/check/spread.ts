import { sql, sqlType } from '../../sql.ts';
import { compute, read, unary, type Column, type Definition, type Relation } from '../plan.ts';
import type { Context } from './context.ts';
import type { Grouping } from './group.ts';

export type Spread = Readonly<{
  relation: Relation;
  /** One of the grouping's aggregates, over the rows that have one value of the subject. */
  cell(value: number, aggregate: Column): Column | undefined;
}>;

/**
 * Gives each of a grouping's aggregates a column for each value of its last key. So each row is aggregated once,
 * however many values there are. `subject` is that key as text, and is never null.
 */
export function spread(context: Context, grouping: Grouping, subject: Definition, values: readonly string[]): Spread {
  const grouped = grouping.relation();
  const { aggregates } = grouped;
  const keys = grouped.keys.slice(0, -1).map(({ column }) => column);
  const filled: Definition[] = [];
  const cells = values.flatMap((value) =>
    aggregates.map(({ column: from, value: aggregate }) => {
      const column = context.newColumn(from.type, new Set([...from.sources, ...subject.column.sources]));
      const ifEmpty = aggregate.kind === 'call' ? aggregate.operation.ifEmpty : undefined;
      const orEmpty =
        ifEmpty &&
        unary(read(column), from.type, (one) => sql`coalesce(${one}, CAST(${ifEmpty} AS ${sqlType(from.type)}))`);
      return { value, from, column, result: orEmpty ? context.columnOf(orEmpty, filled) : column };
    }),
  );
  const places = new Map(aggregates.map(({ column }, place) => [column.id, place]));
  const input = compute(grouped, [subject]);
  const order = grouped.order.slice(0, -1);
  return {
    relation: compute({ op: 'pivot', input, keys, subject: subject.column, cells, order }, filled),
    cell: (value, { id }) => cells[value * aggregates.length + (places.get(id) ?? NaN)]?.result,
  };
}
