import { ArchiveRestore, Pencil, Tag, Trash2, Workflow, BookOpen, BookText, FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton, ReadFolderButton } from '#renderer/components/import-button.tsx';
import { RefreshButton } from '#renderer/components/status/status.tsx';
import { openOverlay, actions } from '#renderer/navigation/actions.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Badge, Loaded, EmptyState } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { Page, WideLabel } from '#renderer/ui/layout.tsx';
import { DatasetBrowser } from './dataset-browser.tsx';
import { useDatasetActions } from './use-dataset-actions.tsx';
import styles from './datasets.module.css';
import { usePastedTable } from './use-pasted-table.ts';

const steps = [
  ['Import', 'Every row remembers the file and record it came from.'],
  ['Transform', 'Clean, join and total with forms and a live preview.'],
  ['Refresh', 'When next month’s files arrive, one click does it all again.'],
] as const;

export function DatasetsPage(): ReactNode {
  const datasets = useCommand('dataset.list', {});
  usePastedTable();
  const deletedCount = useCommand('deleted.list', {}, { enabled: !datasets.isPending }).data?.length ?? 0;
  const isBehind = useCommand('refresh.status', {}).data?.tasks.some(({ state }) => state !== 'Up to date');
  const { tag, remove, dialog, ...actions } = useDatasetActions();
  const rename = ([first, second]: string[]): void => {
    if (first !== undefined && second === undefined) actions.rename(first);
  };

  const controls = (selected: string[]): ReactNode =>
    selected.length > 0 && (
      <>
        <Button
          variant="ghost"
          icon={Workflow}
          title="New project from the selection"
          onClick={() => openOverlay({ kind: 'new-project', inputs: selected })}
        >
          <WideLabel>New project</WideLabel>
        </Button>
        <Button
          variant="ghost"
          icon={Tag}
          title="Edit tags"
          onClick={() => tag(datasets.data?.filter(({ name }) => selected.includes(name)) ?? [])}
        >
          <WideLabel>Tags</WideLabel>
        </Button>
        <Button
          variant="ghost"
          icon={BookText}
          title="Data dictionary of the selection"
          onClick={() => openOverlay({ kind: 'dictionary', datasets: selected })}
        >
          <WideLabel>Dictionary</WideLabel>
        </Button>
        <Button
          variant="ghost"
          icon={Pencil}
          title="Rename (F2)"
          disabled={selected.length > 1}
          onClick={() => rename(selected)}
        >
          <WideLabel>Rename</WideLabel>
        </Button>
        <Button variant="ghost" icon={Trash2} title="Delete" onClick={() => remove(selected)}>
          <WideLabel>Delete</WideLabel>
        </Button>
      </>
    );

  return (
    <Page
      title="Datasets"
      actions={
        <>
          {isBehind && <RefreshButton />}
          {deletedCount > 0 && (
            <Button
              variant="ghost"
              icon={ArchiveRestore}
              onClick={() => navigate({ section: 'datasets', view: 'deleted' })}
            >
              Recently deleted <Badge>{formatCount(deletedCount)}</Badge>
            </Button>
          )}
          {datasets.data?.length ? (
            <>
              <Button variant="ghost" icon={BookText} onClick={() => openOverlay({ kind: 'dictionary' })}>
                Data dictionary
              </Button>
              <ReadFolderButton />
              <ImportButton />
            </>
          ) : null}
        </>
      }
    >
      <Loaded query={datasets}>
        {(all) =>
          all.length === 0 ? (
            <FirstRun />
          ) : (
            <DatasetBrowser datasets={all} controls={controls} onRemove={remove} onRename={rename} />
          )
        }
      </Loaded>
      {dialog}
    </Page>
  );
}

function FirstRun(): ReactNode {
  return (
    <div className={styles.firstRun}>
      <div className={styles.dropZone}>
        <EmptyState
          icon={FileUp}
          tone="accent"
          title="Drop files here to begin"
          text="CSV, Excel, JSON, Parquet and more, or paste a table. Your files stay on this computer and are never changed."
        >
          <ImportButton />
          <ReadFolderButton />
          <Button icon={BookOpen} needs="curator" onClick={actions['open-example']}>
            Open the example
          </Button>
        </EmptyState>
      </div>
      <dl>
        {steps.map(([name, about]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{about}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
