import { types } from '../../data-type.ts';
import { isSystemAttribute } from '../hidden-columns.ts';
import { noSources, type Column } from '../plan.ts';
import type { DatasetSchema, ProjectSchema } from '../schema.ts';
import type { Context } from './context.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';
import { unite } from './unite.ts';

export type Input = Readonly<{ dataset: DatasetSchema; table: Table }>;

/** A project's inputs, one after the other. */
export function unifiedTable(context: Context, project: ProjectSchema, inputs: readonly Input[]): Table {
  if (inputs.length === 0) return emptyTable(context, project);
  const united = unite(
    context,
    inputs.map(({ table }) => ({ ...table, identity: table.columns.get('tamr_id') ?? table.identity })),
  );
  for (const [name, { id }] of united.columns) {
    const lacking = inputs.filter(({ table }) => {
      const own = table.columns.get(name);
      return own === undefined || context.unmapped.has(own.id);
    });
    if (lacking.length > 0)
      context.unmapped.set(
        id,
        lacking.map(({ dataset }) => dataset.name),
      );
  }
  const systemLast = [...united.columns].sort(
    ([a], [b]) => Number(isSystemAttribute(a)) - Number(isSystemAttribute(b)),
  );
  return { ...united, columns: new Map(systemLast) };
}

function emptyTable(context: Context, project: ProjectSchema): Table {
  const text = (): Column => context.newColumn(types.string);
  const columns = new Map(project.unified.map(({ name }) => [name, text()]));
  const identity = text();
  const table: Table = {
    relation: { op: 'values', columns: [identity, ...columns.values()], rows: [], order: [] },
    columns,
    hidden: new Map(),
    aliases: new Map(),
    identity,
    origin: null,
    key: null,
    rowSources: noSources,
    orderSources: noSources,
  };
  return withSystemAttributes(context, table, null);
}
