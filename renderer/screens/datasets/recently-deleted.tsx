import { ArchiveRestore, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { href } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime, plural } from '#renderer/ui/format.ts';
import { Page, StatusBar } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { KEPT_DAYS, type DeletedItem, type DeletedKind } from '#shared/features/deleted.ts';

const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;
const parent = { label: 'Datasets', href: href({ section: 'datasets' }) };

const losses: Partial<Record<DeletedKind, string>> = {
  dataset: 'Its rows and their history leave the disk. Project outputs, exports and backups keep their own copies.',
  project: 'Its scripts, labels and decisions leave the disk. Its outputs stay.',
};

const labelOf = ({ kind, name }: DeletedItem): string => (kind === 'input script' ? `Input script of ${name}` : name);

async function restore(item: DeletedItem, name?: string): Promise<void> {
  const { kind, id } = item;
  if (kind === 'dataset') await call('dataset.undelete', { ids: [id], name });
  else if (kind === 'input script') await call('project.undeleteInputScript', { project: item.name, id });
  else await call(kind === 'project' ? 'project.undelete' : 'dataflow.undelete', { id, name });
  showToast(`Restored ${labelOf(item)}${name === undefined ? '' : ` as ${name}`}`);
}

async function purge(item: DeletedItem): Promise<void> {
  await call('deleted.purge', { items: [{ kind: item.kind, id: item.id }] });
  showToast(`Removed ${labelOf(item)} for good`);
}

export function RecentlyDeletedPage(): ReactNode {
  const deleted = useCommand('deleted.list', {});
  const [renaming, setRenaming] = useState<DeletedItem | null>(null);
  const [purging, setPurging] = useState<DeletedItem | null>(null);
  const daysLeft = ({ expiresAt }: DeletedItem): number =>
    Math.ceil((Date.parse(expiresAt) - deleted.dataUpdatedAt) / DAY_MILLISECONDS);
  return (
    <Page title="Recently deleted" parent={parent}>
      <Loaded query={deleted}>
        {(items) =>
          items.length === 0 ? (
            <EmptyState
              icon={Trash2}
              title="Nothing to restore"
              text={`Deleted datasets, projects, sources and saved exports are kept here for ${KEPT_DAYS} days.`}
            />
          ) : (
            <>
              <List
                label="Recently deleted"
                columns="minmax(0, 1fr) 120px 88px 168px 72px 128px"
                head={
                  <>
                    <Heading>Name</Heading>
                    <Heading>Kind</Heading>
                    <Heading numeric>Rows</Heading>
                    <Heading>Deleted</Heading>
                    <Heading>Time left</Heading>
                    <div role="cell" />
                  </>
                }
              >
                {items.map((item) => (
                  <div key={`${item.kind} ${item.id}`} role="row" className={list.row}>
                    <div role="cell" className={list.text} title={labelOf(item)}>
                      {labelOf(item)}
                    </div>
                    <div role="cell" className={list.quiet}>
                      {item.kind.replace(/^./, (first) => first.toUpperCase())}
                    </div>
                    <div role="cell" className={list.number}>
                      {item.rowCount !== null && formatCount(item.rowCount)}
                    </div>
                    <div role="cell" className={list.quiet}>
                      {formatTime(item.deletedAt)}
                    </div>
                    <div role="cell" className={list.quiet}>
                      {plural(daysLeft(item), 'day')}
                    </div>
                    <div role="cell" className={list.inline}>
                      <Button
                        needs="curator"
                        variant="ghost"
                        icon={ArchiveRestore}
                        aria-label={`Restore ${labelOf(item)}`}
                        onClick={() => (item.isNameTaken ? setRenaming(item) : attempt(restore(item)))}
                      >
                        Restore
                      </Button>
                      <IconButton
                        needs="admin"
                        icon={Trash2}
                        label={`Remove ${labelOf(item)} for good`}
                        onClick={() => setPurging(item)}
                      />
                    </div>
                  </div>
                ))}
              </List>
              <StatusBar>Each is removed for good {KEPT_DAYS} days after it was deleted.</StatusBar>
            </>
          )
        }
      </Loaded>
      {renaming && (
        <NameDialog
          title={`Restore ${renaming.name}`}
          suggestion={`${renaming.name} (restored)`}
          submitLabel="Restore"
          onSubmit={(name) => restore(renaming, name)}
          onClose={() => setRenaming(null)}
        >
          <p>Another {renaming.kind} has taken its name, so it needs a new one.</p>
        </NameDialog>
      )}
      {purging && (
        <FormDialog
          title={`Remove ${labelOf(purging)} for good`}
          submitLabel="Remove for good"
          canSubmit
          isDangerous
          onSubmit={() => purge(purging)}
          onClose={() => setPurging(null)}
        >
          <p>This cannot be undone. {losses[purging.kind]}</p>
        </FormDialog>
      )}
    </Page>
  );
}
