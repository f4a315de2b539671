import { elementOf, types, type DataType } from '../../data-type.ts';
import { sql, sqlList } from '../../sql.ts';
import { checkedUnionType, unionType } from '../../widen.ts';
import { isEmpty } from '../functions/nulls.ts';
import { hiddenNameIn } from '../hidden-columns.ts';
import {
  call,
  compute,
  literal,
  mergeSources,
  read,
  unary,
  type Column,
  type Definition,
  type Value,
} from '../plan.ts';
import type { DatasetSchema, ProjectSchema, UnifiedAttribute } from '../schema.ts';
import { widen } from './coerce.ts';
import type { Context } from './context.ts';
import { datasetTable, hiddenBeside } from './dataset-table.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';
import { copiedBy, sharedType, valueAs } from './unite.ts';

export type TypedAttribute = UnifiedAttribute & Readonly<{ type: DataType }>;

/** Each unified attribute with the type that its mappings give it, before any script. */
export function unifiedTypes(project: ProjectSchema): TypedAttribute[] {
  const attributes = project.inputs.flatMap((input) => input.attributes).filter(({ untyped }) => !untyped);
  const typeById = new Map(attributes.map(({ id, type }) => [id, type]));
  return project.unified.map((unified) => {
    const all = [...unified.mapped].flatMap((id) => typeById.get(id) ?? []);
    if (unified.rule === 'array')
      return { ...unified, type: { kind: 'array', element: unionType(all.map(elementOf)) } };
    return { ...unified, type: unified.rule === 'join' ? types.string : checkedUnionType(all) };
  });
}

/** One input under its unified names, with its own types and the system attributes. */
export function inputTable(context: Context, unified: readonly TypedAttribute[], dataset: DatasetSchema): Table {
  const table = datasetTable(context, dataset);
  const definitions: Definition[] = [];
  const own = new Map(
    dataset.attributes.map(({ id, name }, place) => [id, { place, column: table.columns.get(name) }]),
  );
  const columns = new Map<string, Column>();
  for (const attribute of unified.filter(({ hasGone }) => !hasGone)) {
    // Goes through the shorter list, so that neither many inputs nor many attributes make this quadratic.
    const ids =
      attribute.mapped.size < own.size
        ? [...attribute.mapped]
        : [...own.keys()].filter((id) => attribute.mapped.has(id));
    const mapped = ids
      .flatMap((id) => own.get(id) ?? [])
      .sort((a, b) => a.place - b.place)
      .flatMap(({ column }) => column ?? []);
    const column = mappedColumn(context, attribute, mapped, definitions);
    if (mapped.length === 0) context.unmapped.set(column.id, [dataset.name]);
    columns.set(attribute.name, column);
  }

  const hidden = hiddenBeside(columns, (name) =>
    table.hidden.get(hiddenNameIn(name, (taken) => table.columns.has(taken))),
  );
  return withSystemAttributes(
    context,
    {
      ...table,
      relation: compute(table.relation, definitions),
      columns,
      hidden,
      hasFoundColumns: unified.some(({ hasGone }) => hasGone),
    },
    dataset,
  );
}

function mappedColumn(
  context: Context,
  attribute: TypedAttribute,
  mapped: readonly Column[],
  definitions: Definition[],
): Column {
  const { rule, separator, type } = attribute;
  const [first] = mapped;
  if (first === undefined) {
    const nothing = context.columnOf(literal(null, type), definitions);
    if (rule === 'first') context.untyped.add(nothing.id);
    return nothing;
  }
  if (rule === 'first' && mapped.length === 1) return first;
  const define = (value: Value): Column => ({
    ...context.columnOf(value, definitions),
    standsFor: mergeSources(mapped.map(({ sources }) => sources)),
  });
  const as = (wanted: DataType): Value[] => mapped.map((column) => valueAs(context, column, wanted, attribute.name));
  if (rule === 'join') return define(joined(as(types.string), separator));
  if (rule === 'array') return define(sideBySide(context, mapped, type));
  const ownType = sharedType(context, mapped);
  const column = { ...define(firstFilled(as(ownType), ownType)), copyOf: copiedBy(context, mapped) };
  if (mapped.every(({ id }) => context.untyped.has(id))) context.untyped.add(column.id);
  if (ownType.kind !== 'string') context.spellings.set(column.id, define(firstFilled(as(types.string), types.string)));
  return column;
}

function unlessEmpty(value: Value): Value {
  return unary(
    value,
    value.type,
    (inner) => sql`CASE WHEN NOT ${isEmpty({ sql: inner, type: value.type })} THEN ${inner} END`,
  );
}

function firstFilled(values: readonly Value[], type: DataType): Value {
  return call(
    (args) => sql`coalesce(${sqlList(args.map((one) => one.sql))})`,
    [...values.map(unlessEmpty), ...values],
    type,
  );
}

function joined(values: readonly Value[], separator: string): Value {
  return call(
    (args) => sql`nullif(concat_ws(${separator}, ${sqlList(args.map((one) => one.sql))}), '')`,
    values.map(unlessEmpty),
    types.string,
  );
}

/** Blanks and nulls are kept, so that each attribute has its own place in the array. */
function sideBySide(context: Context, mapped: readonly Column[], type: DataType): Value {
  const arrays = mapped.map((column) =>
    column.type.kind === 'array'
      ? widen(read(column), type)
      : unary(valueAs(context, column, elementOf(type)), type, (value) => sql`[${value}]`),
  );
  return call((args) => sql`flatten([${sqlList(args.map((one) => one.sql))}])`, arrays, type);
}
