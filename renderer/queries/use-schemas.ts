import { useQueries } from '@tanstack/react-query';
import { call, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import type { DatasetDetail } from '#shared/model.ts';
import type { Schemas } from './builder-columns.ts';

export function describing(dataset: string): { queryKey: unknown[]; queryFn: () => Promise<DatasetDetail> } {
  return {
    queryKey: [WORKSPACE_KEY, 'dataset.describe', { dataset }],
    queryFn: () => call('dataset.describe', { dataset }),
  };
}

/** Those of the datasets that exist; null until all have answered. */
export function useSchemas(datasets: readonly string[]): Schemas | null {
  const answers = useQueries({ queries: [...new Set(datasets)].map(describing) });
  if (answers.some(({ isPending }) => isPending)) return null;
  return new Map(answers.flatMap(({ data, isSuccess }) => (isSuccess ? [[data.summary.name, data]] : [])));
}
