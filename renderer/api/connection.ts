import { QueryClient } from '@tanstack/react-query';
import { create } from 'zustand';
import type { Host } from '#renderer/host/host.ts';
import type { Client } from '#shared/client.ts';
import type { Job } from '#shared/model.ts';

type Connection = Readonly<{
  /** Rises whenever the workspace is written to. */
  revision: number;
  lost: boolean;
}>;

export const useConnection = create<Connection>(() => ({ revision: 0, lost: false }));

/** Queries whose key starts with this are read again whenever the workspace changes. */
export const WORKSPACE_KEY = 'workspace';

// The app works offline, so no query may wait for a network.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { networkMode: 'always', retry: false, staleTime: Infinity } },
});

let attached: Host | undefined;

export function host(): Host {
  if (!attached) throw new Error('The page has not connected to its host.');
  return attached;
}

export const call: Client['call'] = (name, input, options) => host().client.call(name, input, options);

export function attachHost(connected: Host): void {
  attached = connected;
  connected.onDisconnect(() => useConnection.setState({ lost: true }));
  connected.client.subscribe((notice) => {
    if (notice.kind === 'job') return showJob(notice.job);
    useConnection.setState(({ revision }) => ({ revision: revision + 1 }));
    void rereadWorkspace();
  });
}

export function rereadWorkspace(): Promise<void> {
  return refresh([WORKSPACE_KEY]);
}

async function refresh(queryKey: readonly unknown[]): Promise<void> {
  // Invalidating alone would keep the answer of a first request that was sent before the change.
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}

function showJob(job: Job): void {
  const queryKey = [WORKSPACE_KEY, 'job.list', {}];
  queryClient.setQueryData<Job[]>(queryKey, (jobs = []) =>
    jobs.some(({ id }) => id === job.id) ? jobs.map((old) => (old.id === job.id ? job : old)) : [job, ...jobs],
  );
  if (job.status !== 'running') void refresh(queryKey);
}
