import { FolderSync, Plug, RefreshCw, Trash2 } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { ReadFolderButton } from '#renderer/components/import-button.tsx';
import { href } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, Loading, ProgressBar } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { ReadComponent } from '#shared/features/read-components.ts';
import { deleteDataflow } from '../dataflows.tsx';
import type { SourceTabProps } from '../source-tab.ts';
import sources from '../sources.module.css';
import { ConnectionsDrawer } from './connections-drawer.tsx';
import styles from './read-components.module.css';
import { showRefresh } from './show-refresh.ts';

/** The editor and the YAML parser load when a component is first opened. */
const ComponentPage = lazy(async () => ({ default: (await import('./component-page.tsx')).ComponentPage }));

export function ReadComponentsTab({ id, frame }: SourceTabProps): ReactNode {
  const components = useCommand('component.list', {});
  const [showsConnections, setShowsConnections] = useState(false);
  if (id !== undefined) {
    return (
      <Suspense fallback={<Loading />}>
        <ComponentPage id={id} />
      </Suspense>
    );
  }
  const create = <ReadFolderButton variant="primary" />;
  return (
    <Page
      {...frame}
      actions={
        <>
          <Button icon={Plug} aria-pressed={showsConnections} onClick={() => setShowsConnections(!showsConnections)}>
            Connections
          </Button>
          {components.data?.length ? create : null}
        </>
      }
      drawer={showsConnections && <ConnectionsDrawer onClose={() => setShowsConnections(false)} />}
    >
      <Loaded query={components}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState
              icon={FolderSync}
              title="No read components yet"
              text="Drop a folder here to read its files as one dataset. A refresh then reads only the files that are new or changed."
            >
              {create}
            </EmptyState>
          ) : (
            <List
              label="Read components"
              columns="minmax(0, 2fr) minmax(0, 2fr) 72px minmax(0, 2fr) 156px 56px"
              head={
                <>
                  <Heading>Name</Heading>
                  <Heading>Dataset</Heading>
                  <Heading numeric>Rows</Heading>
                  <Heading>Connection</Heading>
                  <Heading>Last change</Heading>
                  <div role="cell" />
                </>
              }
            >
              {all.map((component) => (
                <ComponentRow key={component.id} {...component} />
              ))}
            </List>
          )
        }
      </Loaded>
    </Page>
  );
}

function ComponentRow({ id, name, connection, dataset, rowCount, lastRunAt }: ReadComponent): ReactNode {
  const task = useTask();
  const refresh = (): void =>
    attempt(task.run((options) => call('component.run', { component: name }, options)).then(showRefresh));
  return (
    <div role="row" className={list.row}>
      <div role="cell" className={list.inline}>
        <FolderSync />
        <a className={list.link} href={href({ section: 'sources', kind: 'read component', id })}>
          {name}
        </a>
      </div>
      <div role="cell" className={list.quiet}>
        {dataset === null ? (
          'Deleted'
        ) : (
          <a className={sources.link} href={href({ section: 'datasets', name: dataset })}>
            {dataset}
          </a>
        )}
      </div>
      <div role="cell" className={list.number}>
        {dataset && formatCount(rowCount)}
      </div>
      {task.progress ? (
        <div role="cell" className={styles.running}>
          <ProgressBar progress={task.progress} onCancel={task.cancel} />
        </div>
      ) : (
        <>
          <div role="cell" className={list.quiet}>
            {connection}
          </div>
          <div role="cell" className={list.quiet}>
            {lastRunAt && formatTime(lastRunAt)}
          </div>
          <div role="cell" className={styles.actions}>
            <IconButton needs="curator" icon={RefreshCw} label={`Refresh ${name}`} onClick={refresh} />
            <IconButton
              needs="curator"
              icon={Trash2}
              label={`Delete ${name}`}
              onClick={() => attempt(deleteDataflow('read component', name))}
            />
          </div>
        </>
      )}
    </div>
  );
}
