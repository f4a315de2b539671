import { Play, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { KeyButton } from '#renderer/ui/key-button.tsx';
import type { MasteredRecord } from '#shared/features/mastering.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { fileNameOf } from '#shared/names.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import { markDifferences } from './differences.ts';
import styles from './mastering.module.css';

/** When the clusters were written, if they have been. */
export function lastRunOf({ outputs }: ProjectDetail): string | undefined {
  return outputs.find(({ role }) => role === 'clusters')?.writtenAt;
}

type RunButtonProps = Pick<KindTabProps, 'run' | 'isRunning'> &
  Readonly<{ primary?: boolean; title?: string; children: ReactNode }>;

export function RunButton({ run, isRunning, primary, title, children }: RunButtonProps): ReactNode {
  return (
    <KeyButton
      letter="R"
      needs="curator"
      variant={primary ? 'primary' : 'plain'}
      icon={Play}
      title={title}
      disabled={isRunning}
      onClick={run}
    >
      {children}
    </KeyButton>
  );
}

export function NotRunYet({
  icon,
  title,
  run,
  isRunning,
}: KindTabProps & { icon: LucideIcon; title: string }): ReactNode {
  return (
    <EmptyState
      icon={icon}
      title={title}
      text="A run finds the records that are the same thing. It needs no labels or settings."
    >
      <RunButton run={run} isRunning={isRunning} primary>
        Find matches
      </RunButton>
    </EmptyState>
  );
}

/** With `against`, what differs from that value is marked. */
export function Value({ value, against }: { value: string | null | undefined; against?: string | null }): ReactNode {
  if (value === null || value === undefined) return <i className={styles.quiet}>null</i>;
  if (!against) return value;
  return markDifferences(value, against).map(({ text, differs }, index) =>
    differs ? <mark key={index}>{text}</mark> : text,
  );
}

export function Origin({ record: { source, origin } }: { record: Omit<MasteredRecord, 'values'> }): ReactNode {
  const file = origin && fileNameOf(origin.uri);
  const place = origin && `${file === source ? '' : `${file}, `}record ${formatCount(origin.record)}`;
  return (
    <span className={styles.origin} title={origin?.uri}>
      {source} <small>{place}</small>
    </span>
  );
}
