import { Plus, Trash2, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { dataflowRoute, href, navigate } from '#renderer/navigation/route.ts';
import { modeNames } from '#renderer/screens/import/write-choices.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { formatTime } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { Uploader } from '#shared/features/dataflows.ts';
import type { DataflowRef } from '#shared/features/history.ts';
import { deleteDataflow } from './dataflows.tsx';
import styles from './sources.module.css';

export function NewButton({ kind }: Pick<DataflowRef, 'kind'>): ReactNode {
  return (
    <Button
      needs="curator"
      variant="primary"
      icon={Plus}
      onClick={() => navigate({ section: 'sources', kind, id: 'new' })}
    >
      New {kind}
    </Button>
  );
}

export function DataflowList({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <List
      label={label}
      columns="minmax(0, 3fr) minmax(0, 2fr) 72px 156px 156px"
      head={
        <>
          <Heading>Name</Heading>
          <Heading>Dataset</Heading>
          <Heading>Mode</Heading>
          <Heading>Last run</Heading>
          <div role="cell" />
        </>
      }
    >
      {children}
    </List>
  );
}

type DataflowCellsProps = Readonly<{
  kind: DataflowRef['kind'];
  icon: LucideIcon;
  dataflow: Pick<Uploader, 'id' | 'name' | 'dataset' | 'mode' | 'lastRunAt'>;
  /** The button that runs it. */
  children: ReactNode;
}>;

export function DataflowCells({ kind, icon: Icon, dataflow, children }: DataflowCellsProps): ReactNode {
  const { id, name, dataset, mode, lastRunAt } = dataflow;
  return (
    <>
      <div role="cell" className={list.inline}>
        <Icon />
        <a className={list.link} href={href(dataflowRoute({ kind, id }))}>
          {name}
        </a>
      </div>
      <div role="cell" className={list.text}>
        {kind === 'uploader' || lastRunAt !== null ? (
          <a className={styles.link} href={href({ section: 'datasets', name: dataset })}>
            {dataset}
          </a>
        ) : (
          dataset
        )}
      </div>
      <div role="cell" className={list.quiet}>
        {modeNames[mode]}
      </div>
      <div role="cell" className={list.quiet}>
        {lastRunAt === null ? 'Never' : formatTime(lastRunAt)}
      </div>
      <div role="cell" className={styles.actions}>
        {children}
        <IconButton
          needs="curator"
          icon={Trash2}
          label={`Delete ${name}`}
          onClick={() => attempt(deleteDataflow(kind, name))}
        />
      </div>
    </>
  );
}
