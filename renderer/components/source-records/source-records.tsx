import { useMemo, useState, type ReactNode } from 'react';
import { FileSearch } from 'lucide-react';
import { useCommand } from '#renderer/api/use-command.ts';
import type { GridMenus } from '#renderer/components/grid/grid-menus.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { useArrangedRows, type ArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { EmptyState, Loaded, Note } from '#renderer/ui/feedback.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import type { SourceRecords, SourceRecordSet } from '#shared/features/lineage.ts';
import { fileNameOf } from '#shared/names.ts';
import type { CellAddress, RecordsSource } from '#shared/view.ts';
import styles from './source-records.module.css';

const NO_RECORDS = 'The script itself made this row.';

/** For the inspector: how a cell was computed, and the first of the records behind it. */
export function SourceSummary({ cell }: { cell: CellAddress }): ReactNode {
  const query = useCommand('rows.sources', cell);
  const [opened, setOpened] = useState<number | null>(null);
  return (
    <Loaded query={query}>
      {({ steps, sets }) => (
        <div className={styles.summary}>
          <Steps steps={steps} />
          {sets.length === 0 && <p className={styles.quiet}>{NO_RECORDS}</p>}
          {sets.map((set) => (
            <div key={set.writeIndex} role="group" aria-label={set.dataset} className={styles.set}>
              <header>
                <b>{set.dataset}</b>
                <Button variant="ghost" onClick={() => setOpened(set.writeIndex)}>
                  Show {plural(set.count, 'record')}
                </Button>
              </header>
              <ul>
                {set.first.map((record, index) => (
                  <li key={index}>
                    <span title={record.uri ?? undefined}>{placeOf(record)}</span>
                    {set.attributes.map((name, place) => (
                      <span key={name} className={styles.quiet}>
                        {name} <code>{record.values[place] ?? 'null'}</code>
                      </span>
                    ))}
                  </li>
                ))}
              </ul>
              {set.stopped && <p className={styles.quiet}>{set.stopped}</p>}
            </div>
          ))}
          {opened !== null && <SourcesDialog cell={cell} firstWrite={opened} onClose={() => setOpened(null)} />}
        </div>
      )}
    </Loaded>
  );
}

function placeOf({ uri, sheet, record }: SourceRecordSet['first'][number]): string {
  if (uri === null) return 'From no one file';
  return [fileNameOf(uri), sheet, record === null ? null : `record ${formatCount(record)}`].filter(Boolean).join(', ');
}

function Steps({ steps }: Pick<SourceRecords, 'steps'>): ReactNode {
  return (
    steps.length > 0 && (
      <ol className={styles.steps} aria-label="How it was computed" tabIndex={0}>
        {steps.map(({ project, text }, index) => (
          <li key={index}>
            {project !== null && project !== steps[index - 1]?.project && (
              <span className={styles.quiet}>In {project}</span>
            )}
            <code title={text}>{text}</code>
          </li>
        ))}
      </ol>
    )
  );
}

type SourcesDialogProps = Readonly<{ cell: CellAddress; firstWrite?: number; onClose: () => void }>;

function SourcesDialog({ cell, firstWrite, onClose }: SourcesDialogProps): ReactNode {
  const query = useCommand('rows.sources', cell);
  const [chosen, setChosen] = useState(firstWrite);
  return (
    <Dialog title={`Source records of ${cell.column ?? 'this row'}`} shape="wide" onClose={onClose}>
      <Loaded query={query}>
        {({ steps, sets }) => {
          const shown = sets.find(({ writeIndex }) => writeIndex === chosen) ?? sets[0];
          return (
            <div className={styles.dialog}>
              <nav aria-label="Datasets behind the cell">
                <Steps steps={steps} />
                {sets.map((set) => (
                  <button
                    key={set.writeIndex}
                    type="button"
                    aria-pressed={set === shown}
                    onClick={() => setChosen(set.writeIndex)}
                  >
                    <b>{set.dataset}</b>
                    <span>
                      {plural(set.count, 'record')}
                      {set.attributes.length > 0 && `, for ${set.attributes.join(', ')}`}
                    </span>
                    {set.first[0] && (
                      <span title={set.first[0].uri ?? undefined}>
                        {set.count > 1 && 'First: '}
                        {placeOf(set.first[0])}
                      </span>
                    )}
                  </button>
                ))}
              </nav>
              {shown ? (
                <Records key={shown.writeIndex} cell={cell} set={shown} />
              ) : (
                <EmptyState icon={FileSearch} title="No source record" text={NO_RECORDS} />
              )}
            </div>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function Records({
  cell,
  set: { dataset, writeIndex, stopped },
}: {
  cell: CellAddress;
  set: SourceRecordSet;
}): ReactNode {
  const rows = useArrangedRows(
    useMemo((): RecordsSource => ({ kind: 'source records', of: cell, only: { writeIndex } }), [cell, writeIndex]),
  );
  return (
    <RowsPanel
      label={`Records of ${dataset}`}
      exportName={`Source records in ${dataset}`}
      rows={rows}
      notice={stopped && <Note tone="warn">{stopped}</Note>}
    />
  );
}

/** Adds an item to the cell menus of a script's rows, and gives the dialog that it opens. */
export function useSourcesMenu({ currentView }: ArrangedRows, menus: GridMenus = {}): readonly [GridMenus, ReactNode] {
  const [cell, setCell] = useState<CellAddress | null>(null);
  const cellMenu: GridMenus['cell'] = (at) => {
    const source = currentView?.source;
    const own = menus.cell?.(at) ?? [];
    if (source === undefined || source.kind === 'source records' || source.kind === 'failing rows') return own;
    const address = { view: { ...currentView, source }, row: { offset: at.row }, column: at.column.name };
    return [{ label: 'Where did this value come from?', icon: FileSearch, onSelect: () => setCell(address) }, ...own];
  };
  return [{ ...menus, cell: cellMenu }, cell && <SourcesDialog cell={cell} onClose={() => setCell(null)} />];
}
