import { Fingerprint } from 'lucide-react';
import { memo, useEffect, useEffectEvent, useLayoutEffect, useMemo, useState, type ReactNode } from 'react';
import { columnId } from '#renderer/components/grid/grid-table.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { useArrangedRows, type ArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { WithheldPreview } from '#renderer/components/privacy-levels/level-notices.tsx';
import { useSourcesMenu } from '#renderer/components/source-records/source-records.tsx';
import { IconButton } from '#renderer/ui/button.tsx';
import { isSystemAttribute, systemAttributes } from '#shared/language/hidden-columns.ts';
import type { ResultColumn, ScriptSource } from '#shared/view.ts';
import { ArrangedNotice } from './arranged-notice.tsx';
import { CleanupDialog } from './cleanup/cleanup-dialog.tsx';
import { asStale } from './forms/stale-rows.ts';
import { blockedMenus, stepMenus, type StepActions } from './step-menus.ts';

type PreviewProps = Readonly<{
  source: ScriptSource;
  /** Called with the source once its rows are on screen. */
  onShown: (source: ScriptSource) => void;
  /** Without them, the menus write no steps. Keep them stable. */
  actions?: StepActions;
  /** Whether the rows are those of a step whose form is open. */
  isTrial?: boolean;
  /** Whether that form has become incomplete since. */
  isStale?: boolean;
  /** Whether values in the script are withheld, so that an error is not the user's to mend. */
  hasGaps?: boolean;
}>;

export const Preview = memo(function Preview(props: PreviewProps): ReactNode {
  const { source, onShown, actions, isTrial, isStale, hasGaps } = props;
  const rows = useArrangedRows(source);
  const revealedColumn = useNewestChange(rows.shown);
  const current = !rows.pending && !rows.failure;
  useEffect(() => {
    if (current) onShown(source);
  }, [current, source, onShown]);

  const inProject = source.project !== undefined;
  const [isUnfolded, setUnfolded] = useState(false);
  useSystemAttributes(rows, source, isUnfolded);
  const [cleaned, cleanUp] = useState<ResultColumn | null>(null);
  const isBroken = rows.failure?.code === 'bad-script';
  const blocked = isTrial ? 'Finish the open step to add another' : isBroken ? 'Fix the script to add steps' : null;
  const menus = useMemo(() => {
    const isFixed = (name: string): boolean => inProject && isSystemAttribute(name);
    return actions && (blocked === null ? stepMenus({ ...actions, cleanUp, isFixed }) : blockedMenus(blocked));
  }, [actions, blocked, inProject]);
  const [allMenus, sources] = useSourcesMenu(rows, menus);

  if (hasGaps && isBroken) return <WithheldPreview />;
  return (
    <>
      <RowsPanel
        label="Preview"
        exportName={source.project ?? 'query'}
        rows={isStale ? asStale(rows) : rows}
        revealedColumn={revealedColumn}
        menus={allMenus}
        notice={<ArrangedNotice rows={rows} inProject={inProject} add={blocked === null ? actions?.add : undefined} />}
      >
        {inProject && (
          <IconButton
            icon={Fingerprint}
            label="Show system attributes"
            aria-pressed={isUnfolded}
            onClick={() => setUnfolded(!isUnfolded)}
          />
        )}
      </RowsPanel>
      {sources}
      {cleaned && actions && (
        <CleanupDialog column={cleaned} source={source} onAdd={actions.add} onClose={() => cleanUp(null)} />
      )}
    </>
  );
});

/**
 * In a project they are hidden until they are asked for, or the script names them. They are shown last, since a script
 * adds its columns after them, far from the data that they were made of.
 */
function useSystemAttributes({ table, shown }: ArrangedRows, source: ScriptSource, isUnfolded: boolean): void {
  const names = source.project === undefined ? [] : (shown?.rows.columns.map(({ name }) => name) ?? []);
  const hasOthers = !names.every(isSystemAttribute);
  const visible = systemAttributes.map((name) => isUnfolded || !hasOthers || source.script.includes(name));
  const arrange = useEffectEvent(() => {
    if (names.length === 0) return;
    const isLast = (name: string): number => Number(isSystemAttribute(name));
    table.setColumnOrder(names.toSorted((a, b) => isLast(a) - isLast(b)).map(columnId));
    const folding = Object.fromEntries(systemAttributes.map((name, at) => [columnId(name), visible[at] ?? true]));
    table.setColumnVisibility((now) => ({ ...now, ...folding }));
  });
  const key = JSON.stringify([names, visible]);
  useLayoutEffect(() => arrange(), [key]);
}

/** The column that the script most lately began to add or change, which may be far out of sight. */
function useNewestChange(shown: ArrangedRows['shown']): string | undefined {
  const columns = shown?.rows.columns;
  const [seen, setSeen] = useState<{ columns?: readonly ResultColumn[]; isOneStep?: boolean; newest?: string }>({});
  if (seen.columns === columns) return seen.newest;
  const isOneStep = shown?.view.source.kind === 'script' && shown.view.source.statements !== undefined;
  // Once a form closes, the earlier steps' changes are marked again, and they are not new.
  const hasClosed = seen.isOneStep && !isOneStep;
  const earlier = new Set(seen.columns?.filter(({ change }) => change || hasClosed).map(({ name }) => name));
  // A script that has just been opened shows what it adds to its rows. A summary is mostly new, and is read from its keys.
  const own = columns?.filter(({ name }) => !isSystemAttribute(name)) ?? [];
  const isSummary =
    seen.columns === undefined && 2 * own.filter(({ change }) => change === 'added').length >= own.length;
  const newest = isSummary
    ? undefined
    : (columns?.findLast(({ name, change }) => change && !earlier.has(name))?.name ?? seen.newest);
  setSeen({ columns, isOneStep, newest });
  return newest;
}
