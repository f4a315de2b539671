import { Eraser } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { WriteEntry } from '#shared/features/history.ts';
import type { DatasetSummary } from '#shared/model.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { dataflowRoute, href } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Badge, Loaded, Note, ProgressBar } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { call } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { Dialog, DialogFooter, FormDialog } from '#renderer/ui/dialog.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { showToast } from '#renderer/ui/toasts.ts';
import { CompareDialog } from './compare-dialog.tsx';
import { RestoreButton } from './restore-button.tsx';
import { byline, countsText } from './write-text.tsx';
import styles from './history.module.css';

const PAGE = 100;
/** The most that one request lists. */
const MAX_WRITES = 10_000;

type HistoryDrawerProps = Readonly<{
  summary: DatasetSummary;
  /** The write that a link led to. */
  linked: number | undefined;
  /** The earlier write that the grid shows. */
  viewed: number | undefined;
  onView: (write: WriteEntry | null) => void;
  onClose: () => void;
}>;

export function HistoryDrawer({ summary, linked, viewed, onView, onClose }: HistoryDrawerProps): ReactNode {
  const { name: dataset, derived, writeIndex: latest } = summary;
  const [limit, setLimit] = useState(PAGE);
  const [opened, setOpened] = useState(linked);
  const [dialog, setDialog] = useState<ReactNode>(null);
  const closeDialog = (): void => setDialog(null);
  const history = useCommand('history.list', { dataset, limit }, { live: true });
  const { writes = [], total = 0 } = history.data ?? {};
  const hasMore = writes.length === limit && limit < Math.min(total, MAX_WRITES);
  const showMore = (): void => setLimit(Math.min(limit * 2, MAX_WRITES));
  if (hasMore && linked !== undefined && writes.every(({ writeIndex }) => writeIndex > linked)) showMore();
  const readable = writes.filter((write) => write.readable);

  function actionsOf(write: WriteEntry, before: WriteEntry | undefined): ReactNode {
    if (!write.readable) return <small>The rows as of this write are no longer kept.</small>;
    const { writeIndex } = write;
    const pair = before?.readable ? { from: before.writeIndex, to: writeIndex } : { from: writeIndex, to: latest };
    return (
      <>
        <Button
          aria-pressed={(viewed ?? latest) === writeIndex}
          onClick={() => onView(writeIndex === latest ? null : write)}
        >
          View
        </Button>
        {readable.length > 1 && (
          <Button
            onClick={() =>
              setDialog(<CompareDialog dataset={dataset} writes={readable} first={pair} onClose={closeDialog} />)
            }
          >
            Compare
          </Button>
        )}
        {!derived && writeIndex !== latest && <RestoreButton write={write} onRestored={() => onView(null)} />}
      </>
    );
  }

  return (
    <Drawer title="History" onClose={onClose}>
      <Loaded query={history}>
        {() => (
          <>
            <ul className={styles.writes} aria-label="Writes">
              {writes.map((write, index) => (
                <WriteItem
                  key={write.writeIndex}
                  write={write}
                  badge={
                    write.writeIndex === viewed ? (
                      <Badge tone="warn">Shown</Badge>
                    ) : (
                      index === 0 && <Badge>Latest</Badge>
                    )
                  }
                  onOpen={() => setOpened(write.writeIndex)}
                >
                  {write.writeIndex === (opened ?? latest) && actionsOf(write, writes[index + 1])}
                </WriteItem>
              ))}
            </ul>
            <div className={styles.footer}>
              <span>{plural(total, 'write')}</span>
              {hasMore && <Button onClick={showMore}>Show older</Button>}
              {!derived && (
                <Button
                  needs="admin"
                  variant="ghost"
                  icon={Eraser}
                  onClick={() => setDialog(<EraseDialog dataset={dataset} onClose={closeDialog} />)}
                >
                  Erase history
                </Button>
              )}
            </div>
          </>
        )}
      </Loaded>
      {dialog}
    </Drawer>
  );
}

type WriteItemProps = Readonly<{
  write: WriteEntry;
  badge: ReactNode;
  onOpen: () => void;
  /** Its actions, while it is open. */
  children: ReactNode;
}>;

function WriteItem({ write, badge, onOpen, children }: WriteItemProps): ReactNode {
  const element = useRef<HTMLLIElement>(null);
  const open = Boolean(children);
  useEffect(() => {
    if (open) element.current?.scrollIntoView({ block: 'nearest' });
  }, [open]);
  const { dataflow } = write;
  return (
    <li ref={element} data-open={open || undefined}>
      <button type="button" className={styles.write} aria-expanded={open} onClick={onOpen}>
        <span className={styles.index} title="Write index">
          {write.writeIndex}
        </span>
        <b>{write.summary}</b>
        {badge}
        <small>{byline(write)}</small>
        <small>{[countsText(write), `${plural(write.rowCount, 'row')} in all`].filter(Boolean).join(' · ')}</small>
      </button>
      {open && (
        <div className={styles.actions}>
          {dataflow && (
            <small>
              Through the {dataflow.kind} <a href={href(dataflowRoute(dataflow))}>{dataflow.name}</a>
            </small>
          )}
          {children}
        </div>
      )}
    </li>
  );
}

function EraseDialog({ dataset, onClose }: { dataset: string; onClose: () => void }): ReactNode {
  const [understood, setUnderstood] = useState(false);
  const [notes, setNotes] = useState<readonly string[] | null>(null);
  const task = useTask();
  async function erase(): Promise<void> {
    const erased = await task.run((options) => call('history.erase', { dataset }, options));
    showToast(`Erased the history of ${dataset}`);
    if (erased.notes.length === 0) onClose();
    else setNotes(erased.notes);
  }
  if (notes) {
    return (
      <Dialog title={`Erased the history of ${dataset}`} onClose={onClose}>
        <ul className={`${styles.consequences} ${styles.erased}`}>
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
        <DialogFooter>
          <Button variant="primary" onClick={onClose}>
            Close
          </Button>
        </DialogFooter>
      </Dialog>
    );
  }
  return (
    <FormDialog
      staysOpen
      title={`Erase the history of ${dataset}`}
      submitLabel="Erase history"
      canSubmit={understood}
      isDangerous
      onSubmit={erase}
      onClose={onClose}
    >
      <Note tone="warn">This removes every deleted and replaced value from the disk. It cannot be undone.</Note>
      <ul className={styles.consequences}>
        <li>The rows stay as they are now. Earlier states can no longer be viewed, compared or restored.</li>
        <li>Rows that were edited by hand lose their raw source record.</li>
        <li>Projects that read it are run again, and their earlier runs go. So do the messages of past jobs.</li>
        <li>Exports, backups and your source files keep their own copies.</li>
      </ul>
      <Checkbox checked={understood} onChange={setUnderstood}>
        I understand that this is permanent
      </Checkbox>
      {task.progress && <ProgressBar progress={task.progress} />}
    </FormDialog>
  );
}
