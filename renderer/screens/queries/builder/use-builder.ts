import { useQueries } from '@tanstack/react-query';
import { queryClient } from '#renderer/api/connection.ts';
import { commandQuery } from '#renderer/api/use-command.ts';
import { builderColumns, type Schemas } from './columns.ts';
import { columnsUsed, termId, withoutColumns, type BuilderModel, type ColumnRef } from './model.ts';
import { buildQuery, type BuiltQuery } from './script.ts';

/** A model's script, once its datasets have been described. */
export function useBuilder(model: BuilderModel): Readonly<{ schemas: Schemas; query: BuiltQuery }> | null {
  const schemas = useSchemas([model.dataset, ...model.joins.map(({ dataset }) => dataset)]);
  return schemas && { schemas, query: buildQuery(model, schemas) };
}

/** Keeps whatever the other dataset has columns for, which after a rename is everything. */
export async function withDataset(
  model: BuilderModel,
  dataset: string,
  schemas: Schemas,
): Promise<{ next: BuilderModel; lost: boolean }> {
  const moved = { ...model, dataset };
  const columns = builderColumns(
    moved,
    new Map(schemas).set(dataset, await queryClient.fetchQuery(commandQuery('dataset.describe', { dataset }))),
  );
  const isGone = (ref: ColumnRef): boolean => !columns.has(termId(ref));
  const kept = withoutColumns(moved, isGone);
  const allAttributes =
    kept.allAttributes ||
    (kept.columns.length < model.columns.length && kept.columns.every(({ metadata }) => metadata));
  return { next: { ...kept, allAttributes }, lost: columnsUsed(moved).some(isGone) };
}

/** Those of the datasets that exist; null until all have answered. */
function useSchemas(datasets: readonly string[]): Schemas | null {
  const answers = useQueries({
    queries: [...new Set(datasets)].map((dataset) => commandQuery('dataset.describe', { dataset })),
  });
  if (answers.some(({ isPending }) => isPending)) return null;
  return new Map(answers.flatMap(({ data, isSuccess }) => (isSuccess ? [[data.summary.name, data]] : [])));
}
