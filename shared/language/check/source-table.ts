import { types } from '../../data-type.ts';
import { didYouMean } from '../../names.ts';
import { MAX_REPEATED_STEPS } from '../limits.ts';
import { ascending, noSources, sourcesOf, stepCount, type Column, type PropertyRead, type Value } from '../plan.ts';
import type { DatasetSchema } from '../schema.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, StatementOf, TableSource } from '../syntax.ts';
import { refuseSystemColumn } from './columns.ts';
import type { Context } from './context.ts';
import { datasetTable } from './dataset-table.ts';
import { hashOfPair, identityOf, withIdentity } from './identity.ts';
import type { Scope } from './scope.ts';
import { withPlainSystemAttributes, withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';
import { unite } from './unite.ts';
import { alignRows, withFractionsByPlace } from './written-rows.ts';

/** A table that a statement names. Only a label's has the system attributes already. */
export type Source = Readonly<{ table: Table; dataset: DatasetSchema | null; isLabel: boolean }>;

function findDataset({ schemas, frame }: Context, name: Name): DatasetSchema {
  const dataset = schemas.dataset(name.text);
  if (dataset !== undefined) return dataset;
  const hint = didYouMean(name.text, [...frame.labels.keys(), ...schemas.datasetNames()]);
  throw new ScriptError(name.span, `There is no dataset named "${name.text}".`, hint);
}

function findSource(context: Context, source: TableSource): Source {
  if (source.kind === 'metadata') return { table: metadataOf(context, source), dataset: null, isLabel: false };
  const label = context.frame.labels.get(source.name.text);
  if (label === undefined) {
    const dataset = findDataset(context, source.name);
    return { table: datasetTable(context, dataset), dataset, isLabel: false };
  }
  context.assignedId ??= label.assignedId;
  return { table: label.table, dataset: null, isLabel: true };
}

/** For a table that is read beside the current one. A label gets columns of its own, as the two may share steps. */
export function findOtherSource(context: Context, source: TableSource): Source {
  const found = findSource(context, source);
  if (!found.isLabel) return found;
  context.repeatedSteps += stepCount(found.table.relation);
  if (context.repeatedSteps > MAX_REPEATED_STEPS) {
    throw new ScriptError(
      source.span,
      'This script uses its labels too many times over.',
      'Make the labelled rows the output of a project, and read that.',
    );
  }
  return { ...found, table: unite(context, [withPlainSystemAttributes(context, found.table)]) };
}

function asCurrent(context: Context, { table, dataset, isLabel }: Source, { span }: TableSource): Table {
  if (isLabel) return table;
  // A dataset's own column of that name is taken as it is, so its values must be checked too.
  if (table.columns.has('tamr_id')) context.assignedId = span;
  return withPlainSystemAttributes(context, withSystemAttributes(context, table, dataset));
}

export function checkUse({ source }: StatementOf<'use'>, context: Context): Table {
  context.assignedId = null;
  return asCurrent(context, findSource(context, source), source);
}

export function checkUnion({ sources }: StatementOf<'union'>, table: Table, context: Context): Table {
  const first = withPlainSystemAttributes(context, table);
  const others = sources.map((source) => {
    const tag = context.newTag();
    return withIdentity(context, asCurrent(context, findOtherSource(context, source), source), (own) =>
      hashOfPair(tag, own),
    );
  });
  return unite(context, [context.manualIds ? first : { ...first, identity: identityOf(context, first) }, ...others]);
}

export function checkRows({ rows }: StatementOf<'rows'>, context: Context): Table {
  const column: Scope['column'] = ({ name, span }) => {
    throw new ScriptError(span, 'ROWS cannot read a column.', `For text, write '${name.text}'.`);
  };
  const aligned = alignRows(rows, {
    context,
    column,
    readsField: () => false,
    variables: new Map(),
    source: undefined,
    conversions: [],
    reached: [],
  });
  const made = aligned.map(({ name, type, values }) => {
    refuseSystemColumn(context, name, 'made by this statement');
    return { name: name.text, values, column: context.newColumn(type, sourcesOf(...values)) };
  });
  // A column of distinct values is taken as the key, so that a join on it keeps row IDs. Text is the likeliest to be joined on.
  const distinct = made.filter(({ values }) => areDistinct(values)).map((one) => one.column);
  const key = distinct.find(({ type }) => type.kind === 'string') ?? distinct[0];
  context.assignedId = null;
  const table = listedTable(
    context,
    new Map(made.map((one) => [one.name, one.column])),
    rows.map((_, row) => ({ identity: `row ${row + 1}`, values: made.map(({ values }) => values[row] ?? null) })),
    key ? [key] : null,
  );
  return withSystemAttributes(context, withFractionsByPlace(context, table, aligned), null);
}

function areDistinct(values: readonly Value[]): boolean {
  const texts = values.flatMap((value) =>
    value.kind === 'literal' && ['string', 'integer'].includes(value.type.kind) ? [value.text] : [],
  );
  return new Set(texts).size === values.length;
}

function metadataOf(context: Context, source: Extract<TableSource, { kind: 'metadata' }>): Table {
  const named = source.datasets.map((name) => findDataset(context, name).name);
  const all = (): readonly string[] =>
    context.project?.inputs.map((input) => input.name) ?? context.schemas.datasetNames();
  return metadataTable(context, named.length > 0 ? named : all());
}

/** Properties as a table: by dataset in the order named, then as the workspace lists them. */
function metadataTable(context: Context, datasets: readonly string[]): Table {
  const read: PropertyRead = { datasets };
  context.propertyReads.push(read);
  const places = new Map([...new Set(datasets)].map((name, index) => [name, index]));
  const properties = context.properties
    .filter((property) => places.has(property.dataset))
    .sort((a, b) => (places.get(a.dataset) ?? 0) - (places.get(b.dataset) ?? 0));
  const text = (): Column => context.newColumn(types.string);
  const visible = { datasetName: text(), attribute: text(), key: text(), value: text() };
  const rows = properties.map(({ dataset, attribute, key, value }) => ({
    identity: JSON.stringify([dataset, attribute, key]),
    values: [dataset, attribute, key, value],
  }));
  return listedTable(
    context,
    new Map(Object.entries(visible)),
    rows,
    [visible.datasetName, visible.attribute, visible.key],
    read,
  );
}

function listedTable(
  context: Context,
  columns: Table['columns'],
  rows: readonly Readonly<{ identity: string; values: readonly (string | null | Value)[] }>[],
  key: Table['key'],
  property?: PropertyRead,
): Table {
  const [identity, position] = [context.newColumn(types.string), context.newColumn(types.long)];
  return {
    relation: {
      op: 'values',
      columns: [...columns.values(), identity, position],
      rows: rows.map((row, index) => [...row.values, row.identity, String(index)]),
      order: [ascending(position)],
      property,
    },
    columns,
    hidden: new Map(),
    aliases: new Map(),
    identity,
    origin: null,
    key,
    rowSources: noSources,
    orderSources: noSources,
  };
}
