import { useCallback } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { dataflowRoute, type Route } from '#renderer/navigation/route.ts';
import type { WriteEntry } from '#shared/features/history.ts';
import type { HiddenName } from '#shared/language/hidden-columns.ts';

export type IdLink = Readonly<{ name: string; route: Route }>;
export type LinkOf = (field: HiddenName | undefined, id: string | null | undefined) => IdLink | undefined;

export function isNamed(field: HiddenName | undefined): boolean {
  return field === '_user_id' || field === '_dataflow_id' || field === '_uploader_id' || field === '_job_id';
}

export function writeRoute({ dataset, writeIndex }: Pick<WriteEntry, 'dataset' | 'writeIndex'>): Route {
  return { section: 'datasets', name: dataset, write: writeIndex };
}

type Options = Readonly<{
  /** A job can write to several datasets. It leads to its write to this one. */
  dataset?: string;
  enabled?: boolean;
}>;

/** What the IDs in row metadata stand for, and where each leads. */
export function useIdLinks(jobIds: readonly string[], { dataset, enabled }: Options): LinkOf {
  const names = useCommand('history.names', { jobIds: [...new Set(jobIds)].sort() }, { enabled, live: true }).data;
  return useCallback(
    (field, id) => {
      if (!names || !id || !isNamed(field)) return undefined;
      if (field === '_user_id') {
        const user = names.users.find((known) => String(known.id) === id);
        return user && { name: user.name, route: { section: 'jobs', user: user.name } };
      }
      if (field === '_job_id') {
        const writes = names.writes.filter(({ jobId }) => jobId === id);
        const write = writes.find((known) => known.dataset === dataset) ?? writes[0];
        return write && { name: write.summary, route: writeRoute(write) };
      }
      const dataflow = names.dataflows.find((known) => String(known.id) === id);
      return dataflow && { name: dataflow.name, route: dataflowRoute(dataflow) };
    },
    [names, dataset],
  );
}
