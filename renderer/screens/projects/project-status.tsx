import { ChevronDown, FastForward, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { stateTones } from '#renderer/components/status/status.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { formatTime } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Popover } from '#renderer/ui/menu.tsx';
import type { ProjectSummary } from '#shared/model.ts';
import { statusOf, type StaleReason } from '#shared/features/projects.ts';
import styles from './projects.module.css';

const tones = { ...stateTones, 'Not run yet': 'neutral' } as const;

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
  onRun,
}: {
  project: ProjectSummary;
  onRun: (how: Readonly<{ upstream?: true; force?: true }>) => void;
}): ReactNode {
  const { output, lastRunAt, outOfDate } = project;
  const [first] = outOfDate;
  if (output === null && first === undefined) return null;
  const lastRun = lastRunAt === null ? 'Not run yet' : `Last run ${formatTime(lastRunAt)}`;
  const has = (...kinds: StaleReason['kind'][]): boolean => outOfDate.some(({ kind }) => kinds.includes(kind));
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
          {has('upstream', 'blocked') && (
            <Button
              needs="curator"
              icon={FastForward}
              onClick={() => {
                close();
                onRun({ upstream: true });
              }}
            >
              Refresh what it reads, then run it
            </Button>
          )}
          {has('blocked') && (
            <Button
              needs="curator"
              onClick={() => {
                close();
                onRun({ force: true });
              }}
            >
              Run it on the data as it is
            </Button>
          )}
        </div>
      )}
    </Popover>
  );
}
