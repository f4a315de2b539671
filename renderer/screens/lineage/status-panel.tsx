import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { stateTones } from '#renderer/components/status/status.tsx';
import { taskRoute, useAutoRefresh, useRefresh } from '#renderer/components/status/use-refresh.ts';
import { href } from '#renderer/navigation/route.ts';
import { Badge, type Tone } from '#renderer/ui/feedback.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import list from '#renderer/ui/list.module.css';
import { states, summarize, type TaskRef } from '#shared/features/refresh.ts';
import styles from './lineage.module.css';

/** Beside the picture: what needs attention, and what the last refresh did. */
export function StatusPanel(): ReactNode {
  const tasks = useCommand('refresh.status', {}).data?.tasks ?? [];
  const report = useRefresh((state) => state.report);
  const isAutomatic = useAutoRefresh((state) => state.isOn);
  if (tasks.length === 0) return null;
  const due = tasks
    .filter(({ state }) => state !== 'Up to date')
    .toSorted((a, b) => states.indexOf(b.state) - states.indexOf(a.state));
  return (
    <aside className={styles.status} aria-label="Status" tabIndex={0}>
      <Checkbox checked={isAutomatic} onChange={(isOn) => useAutoRefresh.setState({ isOn })}>
        Refresh when source files change
      </Checkbox>
      {due.length === 0 ? (
        <p role="status" className={styles.allWell}>
          <CircleCheck /> Everything is up to date
        </p>
      ) : (
        <ul aria-label="Not up to date">
          {due.map((task) => (
            <Item
              key={`${task.kind} ${task.id}`}
              task={task}
              tone={stateTones[task.state]}
              badge={task.state}
              lines={task.reasons.map(({ message }) => message)}
            />
          ))}
        </ul>
      )}
      {report && (
        <>
          <h2>Last refresh: {summarize(report).toLowerCase()}</h2>
          <ul aria-label="Last refresh">
            {report.entries
              .filter(({ outcome }) => outcome === 'refreshed')
              .map((entry) => (
                <Item key={`${entry.kind} ${entry.id}`} task={entry} lines={[entry.message, ...entry.notes]} />
              ))}
          </ul>
        </>
      )}
    </aside>
  );
}

type ItemProps = Readonly<{ task: TaskRef; tone?: Tone; badge?: string; lines: readonly string[] }>;

function Item({ task, tone, badge, lines }: ItemProps): ReactNode {
  return (
    <li>
      <header>
        <a className={list.link} href={href(taskRoute(task))}>
          {task.name}
        </a>
        <small>{task.kind}</small>
        {badge && <Badge tone={tone}>{badge}</Badge>}
      </header>
      {lines.map((line, index) => (
        <p key={index}>{line}</p>
      ))}
    </li>
  );
}
