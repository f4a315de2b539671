import { types } from '../../data-type.ts';
import { sql, sqlList } from '../../sql.ts';
import { jsonOf, textOf } from '../../text-of.ts';
import { systemAttributes, type SystemAttribute } from '../hidden-columns.ts';
import { call, compute, literal, read, unary, type Column, type Definition, type Value } from '../plan.ts';
import { inputSalt, rowNumberOf, tamrIdOf } from '../row-ids.ts';
import type { DatasetSchema, ProjectSchema } from '../schema.ts';
import type { Context } from './context.ts';
import type { Table } from './table.ts';

export type SystemValues = Readonly<Record<SystemAttribute, Value>>;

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

export function tamrId(salt: string, identity: Column): Value {
  return unary(read(identity), types.string, (text) => tamrIdOf(salt, text));
}

/** For the rows of a dataset, or with none for rows that the project itself made. */
export function systemValues(project: ProjectSchema, table: Table, dataset: DatasetSchema | null): SystemValues {
  return {
    origin_source_name: literal((dataset ?? project).name, types.string),
    origin_entity_id: entityId(table),
    tamr_id: tamrId(dataset ? inputSalt(project.salt, dataset.id) : project.salt, table.identity),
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
  const values = systemValues(context.project, table, dataset);
  const columns = new Map(table.columns);
  const definitions: Definition[] = [];
  for (const name of systemAttributes) {
    if (!columns.has(name)) columns.set(name, context.columnOf(values[name], definitions));
  }
  return { ...table, columns, relation: compute(table.relation, definitions) };
}
