import { z } from 'zod';
import { filterOperator } from '#shared/view.ts';

/** `table` is a join's alias, or null for the query's own dataset. */
const columnRef = z.strictObject({ table: z.string().nullable(), name: z.string(), metadata: z.boolean() });
export type ColumnRef = z.infer<typeof columnRef>;

const operator = z.enum([
  ...filterOperator.options,
  'lacks',
  'ends-with',
  'is-true',
  'is-false',
  'is-empty',
  'is-not-empty',
]);
export type Operator = z.infer<typeof operator>;

const filter = z.object({ column: columnRef, operator, value: z.string() });
export type Filter = z.infer<typeof filter>;

const join = z.object({
  kind: z.enum(['inner', 'left']),
  dataset: z.string(),
  alias: z.string(),
  on: z.array(z.object({ left: columnRef, right: columnRef })).min(1),
});
export type Join = z.infer<typeof join>;

export const aggregateFunction = z.enum(['count', 'count_distinct', 'sum', 'avg', 'median', 'min', 'max']);
export type AggregateFunction = z.infer<typeof aggregateFunction>;

/** Without a column, it counts rows. */
const aggregate = z.strictObject({ function: aggregateFunction, column: columnRef.nullable() });
export type Aggregate = z.infer<typeof aggregate>;

export type Term = ColumnRef | Aggregate;

const builderModel = z.object({
  dataset: z.string(),
  joins: z.array(join),
  /** Every attribute, also those that are added later, before `columns`. */
  allAttributes: z.boolean(),
  columns: z.array(columnRef),
  match: z.enum(['all', 'any']),
  filters: z.array(filter),
  groupBy: z.array(columnRef),
  aggregates: z.array(aggregate),
  order: z.array(z.object({ by: z.union([columnRef, aggregate]), descending: z.boolean() })),
  limit: z.int().min(0).nullable(),
});
export type BuilderModel = z.infer<typeof builderModel>;

export function newModel(dataset: string): BuilderModel {
  const lists = { joins: [], columns: [], filters: [], groupBy: [], aggregates: [], order: [] };
  return { dataset, allAttributes: true, match: 'all', limit: null, ...lists };
}

/** Null for anything but a model that this version wrote. */
export function readModel(json: string): BuilderModel | null {
  try {
    return builderModel.parse(JSON.parse(json));
  } catch {
    return null;
  }
}

export function termId(term: Term): string {
  if ('function' in term) return `${term.function}(${term.column ? termId(term.column) : ''})`;
  return JSON.stringify([term.table, term.name, term.metadata]);
}

export function includesTerm(terms: readonly Term[], term: Term): boolean {
  const id = termId(term);
  return terms.some((other) => termId(other) === id);
}

export function isGrouped({ groupBy, aggregates }: BuilderModel): boolean {
  return groupBy.length > 0 || aggregates.length > 0;
}

/** Drops the sort keys that grouping has taken away. */
export function withValidOrder(model: BuilderModel): BuilderModel {
  const isThere = (term: Term): boolean =>
    isGrouped(model) ? includesTerm([...model.groupBy, ...model.aggregates], term) : !('function' in term);
  return { ...model, order: model.order.filter(({ by }) => isThere(by)) };
}

export function columnsUsed(model: BuilderModel): ColumnRef[] {
  return [
    ...model.joins.flatMap(({ on }) => on.flatMap(({ left, right }) => [left, right])),
    ...(isGrouped(model) ? model.groupBy : model.columns),
    ...model.filters.map(({ column }) => column),
    ...[...model.aggregates, ...model.order.map(({ by }) => by)].flatMap((term) =>
      'function' in term ? (term.column ?? []) : term,
    ),
  ];
}

/** Takes out every part that reads such a column. A join that loses all its pairs goes, and its columns with it. */
export function withoutColumns(model: BuilderModel, isGone: (column: ColumnRef) => boolean): BuilderModel {
  const lostTables = new Set<string | null>();
  const stays = (term: Term): boolean =>
    'function' in term ? term.column === null || stays(term.column) : !isGone(term) && !lostTables.has(term.table);
  const joins: Join[] = [];
  for (const one of model.joins) {
    const on = one.on.filter(({ left, right }) => stays(left) && stays(right));
    if (on.length > 0) joins.push({ ...one, on });
    else lostTables.add(one.alias);
  }
  return withValidOrder({
    ...model,
    joins,
    columns: model.columns.filter(stays),
    filters: model.filters.filter(({ column }) => stays(column)),
    groupBy: model.groupBy.filter(stays),
    aggregates: model.aggregates.filter(stays),
    order: model.order.filter(({ by }) => stays(by)),
  });
}
