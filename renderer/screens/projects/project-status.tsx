import { ChevronDown, FastForward, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { formatTime } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Popover } from '#renderer/ui/menu.tsx';
import type { ProjectSummary } from '#shared/model.ts';
import { statusOf } from '#shared/features/projects.ts';
import styles from './projects.module.css';

const tones = { 'Not run yet': 'neutral', 'Out of date': 'warn', 'Up to date': 'good' } as const;

/** A list's cell, with the reasons where there is room for them. */
export function StatusCell({ project }: { project: ProjectSummary }): ReactNode {
  const status = statusOf(project);
  const messages = project.outOfDate.map(({ message }) => message);
  return (
    <div role="cell" className={styles.status} title={messages.join('\n')}>
      <Badge tone={tones[status]}>{status}</Badge>
      <span className={list.quiet}>{messages.join(' ')}</span>
    </div>
  );
}

/** It sits in the header, so that the page does not move when a save makes the output out of date. */
export function StatusNotice({
  project,
  onRunUpstream,
}: {
  project: ProjectSummary;
  onRunUpstream: () => void;
}): ReactNode {
  const { output, lastRunAt, outOfDate } = project;
  const [first] = outOfDate;
  if (output === null || lastRunAt === null) return null;
  const lastRun = `Last run ${formatTime(lastRunAt)}`;
  if (first === undefined) {
    return (
      <>
        <small className={list.quiet}>{lastRun}</small>
        <Badge tone="good">{statusOf(project)}</Badge>
      </>
    );
  }
  return (
    <Popover
      label="Why the output is out of date"
      align="end"
      trigger={
        <button type="button" className={styles.notice}>
          <TriangleAlert />
          <b>{statusOf(project)}</b>
          <span className={list.text}>{first.message}</span>
          {outOfDate.length > 1 && <b>+{outOfDate.length - 1}</b>}
          <ChevronDown />
        </button>
      }
    >
      {(close) => (
        <div className={styles.reasons}>
          <p>{lastRun}. Since then:</p>
          <ul tabIndex={0}>
            {outOfDate.map(({ message }) => (
              <li key={message}>{message}</li>
            ))}
          </ul>
          {outOfDate.some(({ kind }) => kind === 'upstream') && (
            <Button
              needs="curator"
              icon={FastForward}
              onClick={() => {
                close();
                onRunUpstream();
              }}
            >
              Run upstream projects, then this one
            </Button>
          )}
        </div>
      )}
    </Popover>
  );
}
