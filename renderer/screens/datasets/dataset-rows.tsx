import { FileSearch, Lock, PanelRight } from 'lucide-react';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import type { GridHandle, Selected } from '#renderer/components/grid/data-grid.tsx';
import type { ColumnMarks } from '#renderer/components/grid/grid-header.tsx';
import type { GridMenus } from '#renderer/components/grid/grid-menus.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { stepHistory } from '#renderer/components/history/undo.ts';
import { traceAction } from '#renderer/screens/lineage/trace-action.ts';
import type { MenuAction } from '#renderer/ui/action-menu.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Badge, Loading } from '#renderer/ui/feedback.tsx';
import { WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { DatasetDetail } from '#shared/model.ts';
import styles from './datasets.module.css';
import { datasetEditing } from './editing/dataset-editing.ts';
import { RefusalBanner } from './editing/refusal-banner.tsx';
import { stepOfKey, UndoButtons, type Step } from './editing/undo-buttons.tsx';
import { useEditQueue } from './editing/use-edit-queue.ts';
import { useRowActions } from './editing/use-row-actions.tsx';
import { RowInspector } from './inspector/row-inspector.tsx';
import { useDatasetRows } from './use-dataset-rows.ts';

type DatasetRowsProps = Readonly<{
  detail: DatasetDetail;
  /** Whether `detail` describes the dataset as of an earlier write. */
  isPast?: boolean;
  /** The page's own items for an attribute's menu. */
  attributeMenu?: (attribute: string) => readonly MenuAction[];
  /** The page's own drawer, which takes the inspector's place. */
  drawer?: ReactNode;
  onCloseDrawer?: () => void;
}>;

function readOnlyReason({ summary }: DatasetDetail, isPast: boolean): string | null {
  if (!hasRights('curator')) return 'Only a curator or an admin can edit rows.';
  if (isPast) return 'An earlier state is read-only. Restore it, or go back to the latest, to edit.';
  return summary.derived ? "A project's output is read-only. Change its inputs or its script instead." : null;
}

function marksOf({ attributes, key }: DatasetDetail): ColumnMarks {
  return new Map([
    ...attributes.filter(({ required }) => required).map(({ name }) => [name, 'required'] as const),
    ...key.map((name) => [name, 'key'] as const),
  ]);
}

export function DatasetRows(props: DatasetRowsProps): ReactNode {
  // The rows wait for the filters that they were left with.
  const { isPending } = useCommand('arrangement.get', { grid: { dataset: props.detail.summary.id } });
  return isPending ? <Loading /> : <ArrangedDatasetRows {...props} />;
}

function ArrangedDatasetRows({
  detail,
  isPast = false,
  attributeMenu,
  drawer,
  onCloseDrawer,
}: DatasetRowsProps): ReactNode {
  const { name } = detail.summary;
  const grid = useRef<GridHandle>(null);
  const [selected, setSelected] = useState<Selected | null>(null);
  const [inspecting, setInspecting] = useState(false);
  const queue = useEditQueue(name);
  const { rows, target, metadata, withheld, revealedColumn, writeIndex } = useDatasetRows(
    detail,
    queue,
    isPast ? undefined : selected?.rowKey,
  );
  const readOnly = readOnlyReason(detail, isPast);
  const editing = useMemo(() => (target ? datasetEditing(target, readOnly) : undefined), [target, readOnly]);
  const marks = useMemo(() => marksOf(detail), [detail]);
  const rowActions = useRowActions({ detail, target, selected, arranged: rows.arranged, grid });
  const step = (which: Step): void => attempt(stepHistory(name, which));
  const inspectorShown = inspecting && !drawer;
  // Closing the page's drawer must not bring back an inspector that it replaced.
  const [hadDrawer, setHadDrawer] = useState(false);
  if (hadDrawer !== Boolean(drawer)) {
    setHadDrawer(!hadDrawer);
    if (drawer) setInspecting(false);
  }

  function inspect(): void {
    setInspecting(true);
    onCloseDrawer?.();
  }

  const menus: GridMenus = {
    column: (column) =>
      isPast || column.metadata ? [] : [...(attributeMenu?.(column.name) ?? []), traceAction(name, column.name)],
    cell: () => [
      { label: 'Where did this value come from?', icon: FileSearch, onSelect: inspect },
      ...(readOnly ? [] : rowActions.actions),
    ],
  };

  return (
    <WithDrawer
      drawer={
        inspectorShown ? (
          <RowInspector
            dataset={name}
            writeIndex={writeIndex}
            isDerived={detail.summary.derived}
            rowKey={selected?.rowKey}
            column={selected?.column}
            onClose={() => setInspecting(false)}
          />
        ) : (
          drawer
        )
      }
    >
      <div
        className={styles.rows}
        onKeyDown={(event) => {
          const asked = readOnly ? null : stepOfKey(event);
          if (!asked) return;
          event.preventDefault();
          step(asked);
        }}
      >
        <RowsPanel
          ref={grid}
          label="Rows"
          exportName={isPast ? `${name} as of write ${detail.summary.writeIndex}` : name}
          {...{ rows, revealedColumn, metadata, withheld, menus, marks, editing }}
          onSelect={setSelected}
          notice={
            !readOnly && <RefusalBanner queue={queue} onEdit={(row, column) => grid.current?.edit(row, column)} />
          }
          status={
            readOnly && (
              <span title={readOnly}>
                <Badge>
                  <Lock /> Read-only:{' '}
                  {isPast ? 'an earlier state' : detail.summary.derived ? 'written by a project' : 'you are an analyst'}
                </Badge>
              </span>
            )
          }
        >
          <Button
            variant="ghost"
            icon={PanelRight}
            title="Show where the selected row came from"
            aria-pressed={inspectorShown}
            onClick={() => (inspectorShown ? setInspecting(false) : inspect())}
          >
            <WideLabel>Inspect row</WideLabel>
          </Button>
          {!readOnly && (
            <span className={styles.tools}>
              {rowActions.actions.map(({ onSelect, ...button }, index) => (
                <IconButton key={index} {...button} onClick={onSelect} />
              ))}
              <UndoButtons dataset={name} onStep={step} />
            </span>
          )}
        </RowsPanel>
      </div>
      {rowActions.dialog}
    </WithDrawer>
  );
}
