import { columnsIn, type Column, type Relation, type RelationOf, type Sources, type Value } from '../plan.ts';
import { changeAliases, type Columns, type Table } from './table.ts';

/** A constant's text, or undefined for a value that differs from row to row. */
type Known = string | null | undefined;
type Reader = (column: Column) => Known;

/**
 * A FILTER on properties may remove whole inputs. Nothing of theirs is then left in the rows, so they leave the
 * lineage too. That holds only while no step has let one row affect another.
 */
export function withoutRemovedInputs(table: Table, condition: Value): Table {
  const { source, relation } = table;
  if (source === undefined || source.datasets.length < 2) return table;
  if (columnsIn(condition).every(({ sources }) => sources.size > 0) || !keepsRowsApart(relation)) return table;
  const removed = source.datasets.filter(({ id }) => cannotHold(condition, (column) => valueFor(id, relation, column)));
  if (removed.length === 0) return table;

  const gone = new Set(removed.flatMap((dataset) => [-dataset.id, ...dataset.attributes.map(({ id }) => id)]));
  const left = (sources: Sources): Sources => new Set([...sources].filter((id) => !gone.has(id)));
  const narrowed = (columns: Columns): Columns =>
    new Map(
      Array.from(columns, ([name, column]) => [
        name,
        {
          ...column,
          sources: left(column.sources),
          standsFor: column.standsFor && left(column.standsFor),
          copyOf: column.copyOf && left(column.copyOf),
        },
      ]),
    );
  const datasets = source.datasets.filter((dataset) => !removed.includes(dataset));
  return {
    ...table,
    columns: narrowed(table.columns),
    hidden: narrowed(table.hidden),
    aliases: changeAliases(table, narrowed),
    source: datasets.length > 0 ? { ...source, datasets } : source,
    rowSources: left(table.rowSources),
    orderSources: left(table.orderSources),
  };
}

function keepsRowsApart(relation: Relation): boolean {
  switch (relation.op) {
    case 'scan':
      return true;
    case 'compute':
    case 'filter':
    case 'sort':
    case 'unnest':
      return keepsRowsApart(relation.input);
    case 'join':
      return relation.right.op === 'values' && relation.single && keepsRowsApart(relation.left);
    case 'union':
      return relation.branches.every(({ input }) => keepsRowsApart(input));
    default:
      return false;
  }
}

function evaluate(value: Value, read: Reader): Known {
  if (value.kind === 'literal') return value.text;
  if (value.kind === 'column') return value.column.sources.size > 0 ? undefined : read(value.column);
  const { fold } = value.operation;
  const args = fold ? value.args.map((argument) => evaluate(argument, read)) : [];
  return args.every((text) => text !== undefined) ? fold?.(args) : undefined;
}

function cannotHold(condition: Value, read: Reader): boolean {
  if (condition.kind === 'call' && condition.operation.operator === 'AND')
    return condition.args.some((term) => cannotHold(term, read));
  const known = evaluate(condition, read);
  return known === null || known === 'false';
}

function reads(relation: Relation, dataset: number): boolean {
  if (relation.op === 'scan') return relation.dataset === dataset;
  if (relation.op === 'union') return relation.branches.some(({ input }) => reads(input, dataset));
  if (relation.op === 'join') return reads(relation.left, dataset);
  return 'input' in relation && reads(relation.input, dataset);
}

/** What the column holds in every row that comes from the dataset. */
function valueFor(dataset: number, relation: Relation, column: Column): Known {
  const within =
    (step: Relation): Reader =>
    (other) =>
      valueFor(dataset, step, other);
  switch (relation.op) {
    case 'compute': {
      const own = relation.definitions.find((definition) => definition.column.id === column.id);
      return own ? evaluate(own.value, within(relation)) : within(relation.input)(column);
    }
    case 'union': {
      const [branch, ...others] = relation.branches.filter(({ input }) => reads(input, dataset));
      const own = branch?.definitions.find((definition) => definition.column.id === column.id);
      return branch && own && others.length === 0 ? evaluate(own.value, within(branch.input)) : undefined;
    }
    case 'join': {
      const { right } = relation;
      const left = within(relation.left);
      return right.op === 'values' && right.columns.some(({ id }) => id === column.id)
        ? joinedValue(relation.condition, right, column, left)
        : left(column);
    }
    default:
      return 'input' in relation ? within(relation.input)(column) : undefined;
  }
}

function joinedValue(condition: Value, { columns, rows }: RelationOf<'values'>, column: Column, left: Reader): Known {
  const places = new Map(columns.map(({ id }, place) => [id, place]));
  const leftValues = new Map(
    columnsIn(condition).flatMap((one) => (places.has(one.id) ? [] : [[one.id, left(one)] as const])),
  );
  for (const row of rows) {
    const read: Reader = ({ id }) => {
      const entry = places.has(id) ? row[places.get(id) ?? 0] : leftValues.get(id);
      return typeof entry === 'object' && entry !== null ? undefined : entry;
    };
    if (!cannotHold(condition, read)) return evaluate(condition, read) === 'true' ? read(column) : undefined;
  }
  return null;
}
