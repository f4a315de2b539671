import { useEffect, useMemo, useState } from 'react';
import { useConnection } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import type { MetadataChoice } from '#renderer/components/grid/column-picker.tsx';
import { useArrangedRows, type ArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { useDatasetView } from '#renderer/components/grid/use-remembered-view.ts';
import { isCleared, type ViewPrivacy } from '#shared/features/privacy.ts';
import { hiddenNameIn, type HiddenName } from '#shared/language/hidden-columns.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { useColumnLayout } from './attributes/column-layout.ts';
import type { EditedRows } from './editing/dataset-editing.ts';
import type { EditQueue } from './editing/use-edit-queue.ts';

type DatasetRows = Readonly<{
  rows: ArrangedRows;
  target: EditedRows | null;
  metadata: MetadataChoice;
  /** The attributes above the user's clearance, which are not asked for. */
  withheld: ViewPrivacy['withheld'];
  /** The metadata column that was added last. */
  revealedColumn: string | undefined;
  /** The write as of which the active row exists and has the values shown. */
  writeIndex: number;
}>;

/** The rows as of the write that `detail` describes, so that all their pages agree and it is known which edits they hold. */
export function useDatasetRows(detail: DatasetDetail, queue: EditQueue, activeRow: string | undefined): DatasetRows {
  const { attributes, summary } = detail;
  const { name: dataset, writeIndex: latest } = summary;
  const [chosen, onChange] = useState<HiddenName[]>([]);
  const [shownWrite, setShownWrite] = useState(latest);
  const clearance = useCommand('workspace.info', {}).data?.clearance ?? 'P4';
  const columns = useMemo(() => {
    const cleared = attributes.filter(({ privacy }) => isCleared(clearance, privacy)).map(({ name }) => name);
    // If every attribute is withheld, all are requested anyway, to get the error that explains why.
    if (cleared.length === 0 && attributes.length > 0) return undefined;
    const names = attributes.map(({ name }) => name);
    return [...cleared, ...chosen.map((hidden) => hiddenNameIn(hidden, (name) => names.includes(name)))];
  }, [attributes, chosen, clearance]);
  // The levels of row metadata are not in `detail`, so any change may have moved them.
  const revision = useConnection((state) => (chosen.length > 0 ? state.revision : 0));

  // An edit could sort or filter its row away while the user is still filling it in.
  const { typed, forget } = queue;
  const holding = typed !== null && typed.rowKey === activeRow && latest <= typed.writeIndex;
  const source = { kind: 'dataset', dataset, writeIndex: latest } as const;
  const rows = useArrangedRows(source, {
    columns,
    layout: useColumnLayout(detail),
    kept: useDatasetView(detail),
    propertiesKey: JSON.stringify([
      revision,
      clearance,
      attributes.map(({ privacy }) => privacy),
      detail.properties.filter(({ attribute }) => attribute !== null),
      detail.inherited,
    ]),
    arrangedSource: { ...source, writeIndex: holding ? shownWrite : latest },
  });
  const { shown } = rows;
  const writeIndex = (shown?.view.source.kind === 'dataset' ? shown.view.source.writeIndex : undefined) ?? latest;
  if (writeIndex !== shownWrite) setShownWrite(writeIndex);
  useEffect(() => forget((edit) => (edit.writeIndex ?? Infinity) <= writeIndex), [forget, writeIndex]);

  const saving = useMemo(
    () => [...queue.edits.values()].some((edit) => edit.writeIndex === undefined && edit.refusal === undefined),
    [queue.edits],
  );

  return {
    rows: {
      ...rows,
      pending: rows.pending || saving,
      // An export must hold every edit, also while the rows on screen are held back.
      currentView: rows.currentView && !saving ? { ...rows.currentView, source } : null,
    },
    target: useMemo(
      () => shown && { dataset, rows: shown.rows, writeIndex, queue },
      [dataset, shown, writeIndex, queue],
    ),
    metadata: { chosen, onChange },
    withheld: attributes
      .filter(({ privacy }) => !isCleared(clearance, privacy))
      .map(({ name, privacy }) => ({ name, level: privacy })),
    revealedColumn: chosen.length > 0 ? columns?.at(-1) : undefined,
    writeIndex: holding ? latest : writeIndex,
  };
}
