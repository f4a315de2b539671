import { types, type DataType } from '../../data-type.ts';
import { sql, sqlList } from '../../sql.ts';
import { unionType } from '../../widen.ts';
import { isEmpty } from '../functions/nulls.ts';
import { hiddenColumns, hiddenNameIn, hiddenNames, systemAttributes } from '../hidden-columns.ts';
import { ascending, call, literal, mergeSources, noSources, read, sourcesOf } from '../plan.ts';
import type { Column, Definition, Value } from '../plan.ts';
import type { AttributeSchema, DatasetSchema, ProjectSchema, UnifiedAttribute } from '../schema.ts';
import { widen } from './coerce.ts';
import type { Context } from './context.ts';
import { datasetTable } from './dataset-table.ts';
import { systemValues, type SystemValues } from './system-attributes.ts';
import type { RowOrigin, Table } from './table.ts';

type Input = Readonly<{
  index: number;
  dataset: DatasetSchema;
  table: Table;
  system: SystemValues;
  definitions: Definition[];
}>;

/** By unified attribute ID: the attributes mapped to it, in the order of the inputs. */
function mappedAttributes(project: ProjectSchema, datasets: readonly DatasetSchema[]): Map<number, AttributeSchema[]> {
  const targets = new Map(project.unified.flatMap(({ id, mapped }) => [...mapped].map((attribute) => [attribute, id])));
  const mapped = new Map(project.unified.map(({ id }): [number, AttributeSchema[]] => [id, []]));
  for (const attribute of datasets.flatMap((dataset) => dataset.attributes)) {
    mapped.get(targets.get(attribute.id) ?? -1)?.push(attribute);
  }
  return mapped;
}

export function unifiedTypes(project: ProjectSchema): (UnifiedAttribute & { type: DataType })[] {
  const mapped = mappedAttributes(project, project.inputs);
  return project.unified.map((unified) => {
    const typed = mapped.get(unified.id)?.filter((attribute) => !attribute.untyped) ?? [];
    return { ...unified, type: unionType(typed.map((attribute) => attribute.type)) };
  });
}

/** A project's inputs, one after the other, under their unified names. */
export function unifiedTable(context: Context, project: ProjectSchema): Table {
  const inputs = project.inputs.map((dataset, index): Input => {
    const table = datasetTable(context, dataset);
    return { index, dataset, table, system: systemValues(project, table, dataset), definitions: [] };
  });
  const unite = (type: DataType, valueIn: (input: Input) => Value | Column | undefined): Column => {
    const values = inputs.map((input) => {
      const found = valueIn(input) ?? literal(null, type);
      return 'kind' in found ? found : read(found);
    });
    const column = context.newColumn(type, mergeSources(values.map((value) => sourcesOf(value))));
    values.forEach((value, index) => inputs[index]?.definitions.push({ column, value }));
    return column;
  };

  const mappedIn = inputs.map(({ dataset }) => mappedAttributes(project, [dataset]));
  const columns = new Map<string, Column>();
  for (const { id, name, type } of unifiedTypes(project)) {
    const attributesOf = (input: Input): AttributeSchema[] => mappedIn[input.index]?.get(id) ?? [];
    const column = unite(type, (input) =>
      firstFilled(attributesOf(input).map((one) => mappedValue(context, input, one, type))),
    );
    columns.set(name, column);
    const lacking = inputs.filter((input) => attributesOf(input).length === 0).map(({ dataset }) => dataset.name);
    if (lacking.length > 0) context.unmapped.set(column.id, lacking);
  }
  for (const name of systemAttributes)
    columns.set(
      name,
      unite(types.string, ({ system }) => system[name]),
    );

  const hidden = new Map<string, Column>();
  for (const name of hiddenNames) {
    const entry = hiddenColumns[name];
    const column = unite(entry.type, ({ table }) =>
      table.hidden.get(hiddenNameIn(name, (taken) => table.columns.has(taken))),
    );
    for (const spelling of 'alias' in entry ? [name, entry.alias] : [name]) {
      hidden.set(
        hiddenNameIn(spelling, (taken) => columns.has(taken)),
        column,
      );
    }
  }

  const fact = (name: keyof RowOrigin): Column => unite(types.long, ({ table }) => table.origin?.[name]);
  const origin = {
    ordinal: fact('ordinal'),
    createdBy: fact('createdBy'),
    sourceFile: fact('sourceFile'),
    sourceRow: fact('sourceRow'),
  };
  const place = unite(types.integer, ({ index }) => literal(String(index), types.integer));
  const identity = unite(types.string, ({ system }) => system.tamr_id);
  const branches = inputs.map(({ table, definitions }) => ({ input: table.relation, definitions }));
  return {
    relation: { op: 'union', branches, order: [ascending(place), ascending(origin.ordinal)] },
    columns,
    hidden,
    aliases: new Map(),
    identity,
    origin,
    key: null,
    rowSources: noSources,
    orderSources: noSources,
  };
}

function mappedValue(context: Context, { table }: Input, attribute: AttributeSchema, type: DataType): Value {
  const column = table.columns.get(attribute.name);
  if (column === undefined || (attribute.untyped && type.kind !== 'string')) return literal(null, type);
  return widen(read((type.kind === 'string' ? context.spellings.get(column.id) : undefined) ?? column), type);
}

/** Of several attributes of one input, the first that is not empty. */
function firstFilled(values: readonly Value[]): Value | undefined {
  const [first] = values;
  if (first === undefined || values.length === 1) return first;
  return call(
    (args) => {
      const filled = args.map((argument) => sql`CASE WHEN NOT ${isEmpty(argument)} THEN ${argument.sql} END`);
      return sql`coalesce(${sqlList([...filled, ...args.map((argument) => argument.sql)])})`;
    },
    values,
    first.type,
  );
}
