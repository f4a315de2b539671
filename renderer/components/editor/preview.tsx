import { memo, useEffect, useEffectEvent, useLayoutEffect, useMemo, useState, type ReactNode } from 'react';
import { columnId } from '#renderer/components/grid/grid-table.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { useArrangedRows, type ArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { useSourcesMenu } from '#renderer/components/source-records/source-records.tsx';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { ResultColumn, ScriptSource } from '#shared/view.ts';
import type { AddStep } from './column-steps/step-dialog.tsx';
import { brokenScriptMenus, stepMenus, type OpenDialog } from './column-steps/step-menus.ts';
import { StepCounts } from './steps/step-counts.tsx';

type PreviewProps = Readonly<{
  source: ScriptSource;
  /** Whether typing has paused for long enough to scan all the rows. */
  scannable?: boolean;
  /** Called with the source once its rows are on screen. */
  onShown: (source: ScriptSource) => void;
  /** Without it, the menus write no steps. */
  onAdd?: AddStep;
}>;

export const Preview = memo(function Preview({ source, scannable, onShown, onAdd }: PreviewProps): ReactNode {
  const rows = useArrangedRows(source);
  const columns = rows.shown?.rows.columns;
  const revealedColumn = useNewestChange(columns);
  const current = !rows.pending && !rows.failure;
  useEffect(() => {
    if (current) onShown(source);
  }, [current, source, onShown]);

  const inProject = source.project !== undefined;
  useSystemAttributesLast(rows, inProject);
  const [dialog, setDialog] = useState<OpenDialog | null>(null);
  const menus = useMemo(
    () => onAdd && stepMenus({ add: onAdd, open: setDialog, isFixed: (name) => inProject && isSystemAttribute(name) }),
    [onAdd, inProject],
  );

  const [allMenus, sources] = useSourcesMenu(
    rows,
    onAdd && rows.failure?.code === 'bad-script' ? brokenScriptMenus : menus,
  );

  return (
    <>
      <RowsPanel
        label="Preview"
        exportName={source.project ?? 'query'}
        rows={rows}
        revealedColumn={revealedColumn}
        menus={allMenus}
      >
        {scannable && <StepCounts source={source} />}
      </RowsPanel>
      {sources}
      {dialog && onAdd && (
        <dialog.Dialog
          column={dialog.column}
          columns={columns ?? []}
          source={source}
          onAdd={onAdd}
          onClose={() => setDialog(null)}
        />
      )}
    </>
  );
});

/** A script adds its columns after them, where they would be far from the data that they were made of. */
function useSystemAttributesLast({ table, shown }: ArrangedRows, enabled: boolean): void {
  const names = enabled ? (shown?.rows.columns.map(({ name }) => name) ?? []) : [];
  const arrange = useEffectEvent(() => {
    const isLast = (name: string): number => Number(isSystemAttribute(name));
    if (enabled) table.setColumnOrder(names.toSorted((a, b) => isLast(a) - isLast(b)).map(columnId));
  });
  const key = JSON.stringify(names);
  useLayoutEffect(() => arrange(), [key]);
}

/** The column that the script most lately began to add or change, which may be far out of sight. */
function useNewestChange(columns: readonly ResultColumn[] | undefined): string | undefined {
  const [seen, setSeen] = useState<{ columns?: readonly ResultColumn[]; newest?: string }>({});
  if (seen.columns === columns) return seen.newest;
  const earlier = new Set(seen.columns?.filter(({ change }) => change).map(({ name }) => name));
  const newest = columns?.findLast(({ name, change }) => change && !earlier.has(name))?.name ?? seen.newest;
  setSeen({ columns, newest });
  return newest;
}
