import { types, type DataType } from '../../data-type.ts';
import { hiddenColumns, hiddenNameIn, hiddenNames, type HiddenName } from '../hidden-columns.ts';
import { ascending, literal, noSources, type Column, type ScanField, type Sources } from '../plan.ts';
import type { DatasetSchema } from '../schema.ts';
import type { Context } from './context.ts';
import type { Columns, Table } from './table.ts';

export function datasetTable(context: Context, dataset: DatasetSchema): Table {
  context.datasets.set(dataset.id, dataset);
  const fields = new Map<number, ScanField>();
  const scanned = (field: ScanField, type: DataType, sources?: Sources): Column => {
    const column = context.newColumn(type, sources);
    fields.set(column.id, field);
    return column;
  };

  const columns = new Map<string, Column>();
  const byAttribute = new Map<number, Column>();
  for (const { id, name, type, untyped } of dataset.attributes) {
    const own = new Set([id]);
    const column = { ...scanned({ attribute: id, type }, type, own), standsFor: own, copyOf: own };
    if (untyped) context.untyped.add(column.id);
    columns.set(name, column);
    byAttribute.set(id, column);
    if (type.kind === 'string') continue;
    context.spellings.set(column.id, scanned({ attribute: id, type: types.string }, types.string, column.sources));
  }

  const keySources = dataset.isMatchedByKey ? new Set(dataset.key) : noSources;
  const hidden = hiddenBeside(columns, (name) =>
    scanned(
      name,
      hiddenColumns[name].type,
      name === '_raw_source_json' ? new Set([...byAttribute.keys(), -dataset.id]) : keySources,
    ),
  );

  const ordinal = scanned('ordinal', types.long);
  return {
    relation: { op: 'scan', dataset: dataset.id, fields, order: [ascending(ordinal)] },
    columns,
    hidden,
    aliases: new Map(),
    identity: scanned('identity', types.string),
    origin: {
      ordinal,
      createdBy: scanned('createdBy', types.long),
      serial: scanned('serial', types.long),
      sourceFile: scanned('sourceFile', types.long),
      sourceRow: scanned('_source_row', types.long),
    },
    source: { datasets: [dataset], id: literal(String(dataset.id), types.long) },
    key: dataset.key.length === 0 ? null : dataset.key.flatMap((id) => byAttribute.get(id) ?? []),
    rowSources: noSources,
    orderSources: noSources,
  };
}

/** The hidden columns under all their names, each clear of the names of `columns`. */
export function hiddenBeside(columns: Columns, columnOf: (name: HiddenName) => Column | undefined): Columns {
  const isTaken = (name: string): boolean => columns.has(name);
  return new Map(
    hiddenNames.flatMap((name) => {
      const [entry, column] = [hiddenColumns[name], columnOf(name)];
      const spellings = 'alias' in entry ? [name, entry.alias] : [name];
      return column ? spellings.map((spelling) => [hiddenNameIn(spelling, isTaken), column] as const) : [];
    }),
  );
}
