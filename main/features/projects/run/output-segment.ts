import { types } from '#shared/data-type.ts';
import type { RowOrigin } from '#shared/language/check/table.ts';
import type { Column } from '#shared/language/plan.ts';
import { inputSalt } from '#shared/language/row-ids.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { cellName, cellOf, idsOf, type Part } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import type { NumberSource, SegmentFacts, ValueSource } from '#main/store/tables/segments.ts';

/** How one part of a run is stored. */
export type SegmentPlan = Readonly<{
  query: Sql;
  fieldCount: number;
  /** By column name. */
  values: ReadonlyMap<string, ValueSource>;
  source: Pick<SegmentFacts, 'sourceFile' | 'sourceRow'>;
}>;

/** Every column that a plan may store. */
export function storableColumns({ table }: CheckedView): Column[] {
  return [...table.columns.values(), ...Object.values(table.origin ?? {})];
}

/**
 * Stores only what cannot be worked out again. Constants are not stored, and while a row still stands for one input
 * row, that row's ordinal stands in for its system attributes and says where it came from.
 */
export function planSegment(
  { context, table }: CheckedView,
  part: Part,
  isDerived: (dataset: number) => boolean,
): SegmentPlan {
  const stored = new Map<number, Column>();
  const fieldNames = new Map<number, string>();
  // Fields go by their place, so that a part's query stays the same when another input is added.
  const store = (column: Column): string => {
    const name = fieldNames.get(column.id) ?? `c${fieldNames.size}`;
    fieldNames.set(column.id, name);
    stored.set(column.id, column);
    return name;
  };
  const numberOf = (column: Column | undefined): NumberSource => {
    const cell = column && cellOf(part, column.id);
    if (column === undefined || cell === undefined || cell.known === null) return { value: null };
    if (cell.known !== undefined) return { value: Number(cell.known) };
    const keepsPositions = part.sorted && part.rowCount === part.extent;
    return keepsPositions && cell.positionOffset !== undefined
      ? { offset: cell.positionOffset }
      : { field: store(column) };
  };

  const { project } = context;
  const input = part.dataset === null || isDerived(part.dataset) ? undefined : context.datasets.get(part.dataset);
  const { origin } = table;
  // Until rows have moved the two are one, and are stored once.
  const serialOf = ({ ordinal, serial }: RowOrigin): Column =>
    cellOf(part, serial.id).sql.text === cellOf(part, ordinal.id).sql.text ? ordinal : serial;
  const valueOf = (name: string, column: Column): ValueSource => {
    const { known } = cellOf(part, column.id);
    if (known === null || (known !== undefined && column.type.kind === 'string'))
      return { kind: 'constant', text: known };
    if (project && input && origin && context.asRead.get(column.id) === name) {
      if (name === 'origin_entity_id' && input.key.length === 0)
        return { kind: 'row-number', ordinal: numberOf(origin.ordinal) };
      if (name === 'tamr_id') {
        const salt = inputSalt(project.salt, input.id);
        return {
          kind: 'tamr-id',
          salt,
          dataset: input.id,
          createdBy: numberOf(origin.createdBy),
          ordinal: numberOf(serialOf(origin)),
        };
      }
    }
    return {
      kind: 'stored',
      column: { field: store(column), storedType: column.type.kind === 'null' ? types.string : column.type },
    };
  };

  const values = new Map(Array.from(table.columns, ([name, column]) => [name, valueOf(name, column)]));
  const source = { sourceFile: numberOf(origin?.sourceFile), sourceRow: numberOf(origin?.sourceRow) };
  const fields = Array.from(stored.values(), (column) => sql`${cellName(column.id)} AS ${sqlName(store(column))}`);
  const rows = rowsOf(part, idsOf(stored.values()), table.relation.order);
  return {
    query: sql`SELECT ${fields.length > 0 ? sqlList(fields) : sql`NULL::BOOLEAN AS nothing`} FROM (${rows})`,
    fieldCount: Math.max(1, fields.length),
    values,
    source,
  };
}
