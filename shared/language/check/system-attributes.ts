import { types } from '../../data-type.ts';
import { sql, sqlList } from '../../sql.ts';
import { jsonOf, textOf } from '../../text-of.ts';
import { systemAttributes, type SystemAttribute } from '../hidden-columns.ts';
import { call, compute, literal, read, unary, type Column, type Definition, type Value } from '../plan.ts';
import { inputSalt, rowNumberOf, tamrIdOf } from '../row-ids.ts';
import type { DatasetSchema, ProjectSchema } from '../schema.ts';
import type { Context } from './context.ts';
import type { Table } from './table.ts';

type SystemValues = Readonly<Record<SystemAttribute, Value>>;

/** Several values as a JSON array, so that different values never give the same text. */
export function tupleText(columns: readonly Column[]): Value {
  return call(
    (args) => {
      const items = args.map((argument) => sql`coalesce(${jsonOf(argument.sql, argument.type)}, 'null')`);
      return args.length === 0 ? sql`'[]'` : sql`concat('[', ${sqlList(items, sql`, ',', `)}, ']')`;
    },
    columns.map(read),
    types.string,
  );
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
    tamr_id: unary(read(table.identity), types.string, (text) => tamrIdOf(salt, text)),
  };
}

function entityId({ key, origin }: Table): Value {
  if (key === null && origin !== null) return unary(read(origin.ordinal), types.string, rowNumberOf);
  const [only, ...others] = key ?? [];
  if (only === undefined || others.length > 0) return tupleText(key ?? []);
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
