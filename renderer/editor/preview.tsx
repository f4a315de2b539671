import { memo, useEffect, useState, type ReactNode } from 'react';
import { RowsPanel } from '#renderer/grid/rows-panel.tsx';
import { useArrangedRows } from '#renderer/grid/use-arranged-rows.ts';
import type { ResultColumn, ScriptSource } from '#shared/view.ts';

type PreviewProps = Readonly<{
  source: ScriptSource;
  /** Called with the source once its rows are on screen. */
  onShown: (source: ScriptSource) => void;
}>;

export const Preview = memo(function Preview({ source, onShown }: PreviewProps): ReactNode {
  const rows = useArrangedRows(source);
  const spotlight = useNewestChange(rows.shown?.rows.columns);
  const current = !rows.pending && !rows.failure;
  useEffect(() => {
    if (current) onShown(source);
  }, [current, source, onShown]);
  return <RowsPanel label="Preview" exportName={source.project ?? 'query'} rows={rows} spotlight={spotlight} />;
});

/** The column that the script most lately began to add or change, which may be far out of sight. */
function useNewestChange(columns: readonly ResultColumn[] | undefined): string | undefined {
  const [seen, setSeen] = useState<{ columns?: readonly ResultColumn[]; newest?: string }>({});
  if (seen.columns === columns) return seen.newest;
  const earlier = new Set(seen.columns?.filter(({ change }) => change).map(({ name }) => name));
  const newest = columns?.findLast(({ name, change }) => change && !earlier.has(name))?.name ?? seen.newest;
  setSeen({ columns, newest });
  return newest;
}
