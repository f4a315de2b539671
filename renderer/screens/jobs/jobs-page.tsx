import { useQuery } from '@tanstack/react-query';
import {
  Activity,
  Archive,
  Download,
  Eraser,
  FolderSync,
  ListChecks,
  Play,
  RefreshCw,
  Route,
  Upload,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { commandQuery } from '#renderer/api/use-command.ts';
import { href, useRoute } from '#renderer/navigation/route.ts';
import { Badge, EmptyState, FailureNote, Loaded, Message, Note, ProgressBar } from '#renderer/ui/feedback.tsx';
import { formatCount, formatDuration, formatTime, plural } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { Job } from '#shared/model.ts';
import styles from './jobs.module.css';

const POLL_INTERVAL = 3000;

const kindIcons = {
  import: Upload,
  read: FolderSync,
  run: Play,
  export: Download,
  pipeline: Route,
  check: ListChecks,
  refresh: RefreshCw,
  erase: Eraser,
  backup: Archive,
};

const statuses = {
  running: { label: 'Running', tone: 'accent' },
  succeeded: { label: 'Succeeded', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
  cancelled: { label: 'Cancelled', tone: 'neutral' },
} as const;

export function JobsPage(): ReactNode {
  const user = useRoute((route) => route.user);
  // No notice comes of a command-line job that writes nothing, such as one that failed.
  const query = useQuery({ ...commandQuery('job.list', {}), staleTime: 0, refetchInterval: POLL_INTERVAL });
  return (
    <Page
      title={user ?? 'Jobs'}
      parent={user === undefined ? undefined : { label: 'Jobs', href: href({ section: 'jobs' }) }}
    >
      <Loaded query={query}>
        {(all) => {
          const jobs = all.filter((job) => user === undefined || job.user === user);
          return jobs.length === 0 ? (
            <EmptyState
              icon={Activity}
              title="No jobs yet"
              text="Imports, runs and exports are listed here with what became of them."
            />
          ) : (
            <List
              label="Jobs"
              columns="minmax(0, 1fr) 84px 88px 84px 88px 156px"
              head={
                <>
                  <Heading>Job</Heading>
                  <Heading>Status</Heading>
                  <Heading numeric>Rows</Heading>
                  <Heading numeric>Duration</Heading>
                  <Heading>User</Heading>
                  <Heading>Started</Heading>
                </>
              }
            >
              {jobs.map((job) => (
                <JobRow key={job.id} job={job} />
              ))}
            </List>
          );
        }}
      </Loaded>
    </Page>
  );
}

function JobRow({ job }: { job: Job }): ReactNode {
  const Icon = kindIcons[job.kind];
  const { label, tone } = statuses[job.status];
  const failure = job.status === 'failed' ? job.failure : null;
  const running = job.status === 'running';
  return (
    <div role="row" className={`${list.row} ${styles.job}`}>
      <div role="cell" className={list.inline}>
        <Icon />
        <span className={list.text} title={job.title}>
          {job.title}
        </span>
      </div>
      <div role="cell" className={list.inline}>
        <Badge tone={tone}>{label}</Badge>
      </div>
      <div role="cell" className={list.number}>
        {job.rowCount === null ? '' : formatCount(job.rowCount)}
      </div>
      <div role="cell" className={list.number}>
        {job.finishedAt && formatDuration(Date.parse(job.finishedAt) - Date.parse(job.startedAt))}
      </div>
      <div role="cell" className={list.quiet}>
        {job.user}
      </div>
      <div role="cell" className={list.quiet}>
        {formatTime(job.startedAt)}
      </div>
      {(running || failure || job.warnings.length > 0) && (
        <div role="cell" className={styles.details}>
          {running && (
            <ProgressBar
              progress={job.progress ?? { stage: 'Starting', fraction: null }}
              onCancel={() => attempt(call('job.cancel', { id: job.id }))}
            />
          )}
          {failure && <FailureNote failure={failure} />}
          <Warnings warnings={job.warnings} />
        </div>
      )}
    </div>
  );
}

/** Several start folded, so that one job does not push the others out of sight. */
function Warnings({ warnings }: Pick<Job, 'warnings'>): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Note tone="warn">
      {warnings.length === 1 ? (
        warnings[0]
      ) : (
        <details>
          <summary>{plural(warnings.length, 'note')}</summary>
          {warnings.map((warning, index) => (
            <p key={index}>
              <Message>{warning}</Message>
            </p>
          ))}
        </details>
      )}
    </Note>
  );
}
