import { useCallback, useMemo } from 'react';
import { create } from 'zustand';
import { call, queryClient } from '#renderer/api/connection.ts';
import { storageKey } from '#renderer/api/rights.ts';
import { commandQuery, useCommand } from '#renderer/api/use-command.ts';
import { metadataName, storedName, UNARRANGED, withNames } from '#shared/features/arrangement.ts';
import type { Arrangement, GridAddress, KeptArrangement } from '#shared/features/arrangement.ts';
import type { DatasetDetail } from '#shared/model.ts';

/** Changes that the workspace does not have yet. One that it cannot take, as on a full disk, holds in this window. */
const useUnsaved = create<Record<string, Arrangement | undefined>>(() => ({}));

async function rearrange(grid: GridAddress, change: (now: Arrangement) => Arrangement): Promise<void> {
  const [key, { queryKey }] = [storageKey(grid), commandQuery('arrangement.get', { grid })];
  const arrangement = change(useUnsaved.getState()[key] ?? queryClient.getQueryData(queryKey) ?? UNARRANGED);
  useUnsaved.setState({ [key]: arrangement });
  await call('arrangement.save', { grid, arrangement });
  queryClient.setQueryData(queryKey, arrangement);
  if (useUnsaved.getState()[key] === arrangement) useUnsaved.setState({ [key]: undefined });
}

/** How this user last arranged the grid. Keep `grid` stable. */
export function useRememberedView(grid: GridAddress): KeptArrangement {
  const stored = useCommand('arrangement.get', { grid }).data;
  const unsaved = useUnsaved((all) => all[storageKey(grid)]);
  // While the query's new value is on its way to React, the cache has it already.
  const saved = queryClient.getQueryData<Arrangement>(commandQuery('arrangement.get', { grid }).queryKey) ?? stored;
  return [
    unsaved ?? saved ?? UNARRANGED,
    useCallback((change) => void rearrange(grid, change).catch(() => undefined), [grid]),
  ];
}

/** The same for a dataset, under its columns' present names. */
export function useDatasetView({ summary: { id }, attributes }: DatasetDetail): KeptArrangement {
  const [stored, arrange] = useRememberedView(useMemo(() => ({ dataset: id }), [id]));
  const { toName, toStored } = useMemo(() => {
    const names = new Map(attributes.map((attribute) => [storedName(attribute), attribute.name]));
    const byName = new Map(attributes.map((attribute) => [attribute.name, attribute]));
    return {
      toName: (column: string) => names.get(column) ?? metadataName(column),
      toStored: (name: string) => storedName(byName.get(name) ?? name),
    };
  }, [attributes]);
  return [
    useMemo(() => withNames(stored, toName), [stored, toName]),
    useCallback(
      (change) => arrange((now) => withNames(change(withNames(now, toName)), toStored)),
      [arrange, toName, toStored],
    ),
  ];
}
