import { arrayOf, types } from '../../data-type.ts';
import { sql } from '../../sql.ts';
import { jsonArray, textOf } from '../../text-of.ts';
import { systemAttributes, type SystemAttribute } from '../hidden-columns.ts';
import { call, compute, deferred, literal, read, unary, type Column, type Definition, type Value } from '../plan.ts';
import { widen } from './coerce.ts';
import { inputSalt, rowNumberOf, tamrIdOf } from '../row-ids.ts';
import type { DatasetSchema, ProjectSchema } from '../schema.ts';
import type { Context } from './context.ts';
import type { Table } from './table.ts';

type SystemValues = Readonly<Record<SystemAttribute, Value>>;

/** Several values as a JSON array, so that different values never give the same text. */
export function tupleText(columns: readonly Column[]): Value {
  return call(jsonArray, columns.map(read), types.string);
}

/** For the rows of a dataset, or with none for rows that the project itself made. */
export function systemValues(
  context: Context,
  project: ProjectSchema,
  table: Table,
  dataset: DatasetSchema | null,
): SystemValues {
  // An input script runs once for each input, and must not make the same IDs each time.
  const { input } = context.frame;
  const scoped = input ? `${inputSalt(project.salt, input.id)}/` : project.salt;
  const salt = dataset ? inputSalt(scoped, dataset.id) : scoped;
  return {
    origin_source_name: literal((dataset ?? input ?? project).name, types.string),
    origin_entity_id: entityId(table),
    tamr_id: deferred(unary(read(table.identity), types.string, (text) => tamrIdOf(salt, text))),
  };
}

function entityId({ key, origin, identity }: Table): Value {
  if (key === null) return origin === null ? read(identity) : unary(read(origin.ordinal), types.string, rowNumberOf);
  const [only, ...others] = key;
  if (only === undefined || others.length > 0) return tupleText(key);
  return unary(read(only), types.string, (value) => sql`coalesce(${textOf(value, only.type)}, '')`);
}

/** Inside a project, adds the system attributes that the table lacks. */
export function withSystemAttributes(context: Context, table: Table, dataset: DatasetSchema | null): Table {
  if (context.project === null) return table;
  const values = systemValues(context, context.project, table, dataset);
  const columns = new Map(table.columns);
  const definitions: Definition[] = [];
  for (const name of systemAttributes) {
    if (columns.has(name)) continue;
    const column = context.columnOf(values[name], definitions);
    columns.set(name, column);
    if (dataset !== null && context.frame.input === null) context.asRead.set(column.id, name);
  }
  return { ...table, columns, relation: compute(table.relation, definitions) };
}

/** In a project's result they are text, so the arrays that MERGE made of them are joined. */
export function withPlainSystemAttributes(context: Context, table: Table): Table {
  if (context.project === null) return table;
  const columns = new Map(table.columns);
  const definitions: Definition[] = [];
  for (const name of systemAttributes) {
    const column = columns.get(name);
    if (column === undefined || column.type.kind === 'string') continue;
    const text =
      column.type.kind === 'array'
        ? unary(widen(read(column), arrayOf(types.string)), types.string, (all) => sql`array_to_string(${all}, '+')`)
        : widen(read(column), types.string);
    columns.set(name, context.columnOf(text, definitions));
  }
  return { ...table, columns, relation: compute(table.relation, definitions) };
}
