import { useEffect } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { call, rereadWorkspace } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { dataflowRoute, exportRoute, navigate, rulesRoute, useRoute, type Route } from '#renderer/navigation/route.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { summarize, watchSources, type RefreshReport, type Standing, type TaskRef } from '#shared/features/refresh.ts';
import type { Progress } from '#shared/model.ts';

type Refreshing = Readonly<{
  running: Readonly<{ progress: Progress; cancel: () => void }> | null;
  /** Of this window's last refresh. */
  report: RefreshReport | null;
}>;

/** One for the window, so that a refresh can be followed from any screen. */
export const useRefresh = create<Refreshing>(() => ({ running: null, report: null }));

export const useAutoRefresh = create(persist(() => ({ isOn: false }), { name: 'auto-refresh' }));

/** Brings everything, or the named things and what they depend on, up to date. */
export async function refresh(names?: string[], { isQuiet = false } = {}): Promise<void> {
  if (useRefresh.getState().running) return;
  const controller = new AbortController();
  const onEvent = (progress: Progress): void =>
    useRefresh.setState({ running: { progress, cancel: () => controller.abort() } });
  onEvent({ stage: 'Looking for changes', fraction: null });
  try {
    const report = await call('refresh.run', { names }, { signal: controller.signal, onEvent });
    if (isQuiet && report.entries.length === 0) return;
    useRefresh.setState({ report });
    const { section, name } = useRoute.getState();
    if (section === 'lineage' && name === undefined) return;
    const hasFailed = report.entries.some(({ outcome }) => outcome === 'failed');
    showToast(summarize(report), {
      ...(hasFailed && { tone: 'bad' }),
      ...(report.entries.length > 0 && {
        action: { label: 'See the report', run: () => navigate({ section: 'lineage' }) },
      }),
    });
  } finally {
    useRefresh.setState({ running: null });
  }
}

/** Keeps every status on screen true while source files change, and refreshes if the user has asked for that. */
export function useSourceWatch(): void {
  const isOn = useAutoRefresh((state) => state.isOn);
  useEffect(() => {
    const controller = new AbortController();
    async function watch(): Promise<void> {
      for await (const event of watchSources(call, controller.signal)) {
        if (event === 'changing') void rereadWorkspace();
        else if (isOn && hasRights('curator')) await refreshIfDue();
      }
    }
    attempt(watch());
    return () => controller.abort();
  }, [isOn]);
}

async function refreshIfDue(): Promise<void> {
  const { tasks } = await call('refresh.status', {}).catch(() => ({ tasks: [] }));
  // A job that is running already may have listed the folders before this change.
  while (useRefresh.getState().running) await new Promise((resolve) => setTimeout(resolve, 500));
  if (tasks.some(({ state }) => state !== 'Up to date')) attempt(refresh(undefined, { isQuiet: true }));
}

/** Undefined for a dataset that nothing keeps up to date. */
export function useDatasetStanding(name: string): Standing | undefined {
  return useCommand('refresh.status', {}).data?.datasets.find((one) => one.name === name);
}

export function taskRoute({ kind, id, name }: TaskRef): Route {
  switch (kind) {
    case 'project':
      return { section: 'projects', name };
    case 'followed file':
      return dataflowRoute({ kind: 'uploader', id });
    case 'rules':
      return rulesRoute(name);
    case 'export':
      return exportRoute(id);
    default:
      return dataflowRoute({ kind, id });
  }
}
