import { useQueries } from '@tanstack/react-query';
import { commandQuery } from '#renderer/api/use-command.ts';
import type { Schemas } from './columns.ts';

/** Those of the datasets that exist; null until all have answered. */
export function useSchemas(datasets: readonly string[]): Schemas | null {
  const answers = useQueries({
    queries: [...new Set(datasets)].map((dataset) => commandQuery('dataset.describe', { dataset })),
  });
  if (answers.some(({ isPending }) => isPending)) return null;
  return new Map(answers.flatMap(({ data, isSuccess }) => (isSuccess ? [[data.summary.name, data]] : [])));
}
