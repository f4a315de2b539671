import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, Info, LoaderCircle, Lock, TriangleAlert, type LucideIcon } from 'lucide-react';
import { Children, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import type { Failure } from '#shared/errors.ts';
import type { Progress } from '#shared/model.ts';
import { Button } from './button.tsx';
import styles from './feedback.module.css';
import { withoutFlags } from './format.ts';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

/** Every failure and note is shown through this. */
export function Message({ children }: { children: ReactNode }): ReactNode {
  return Children.map(children, (child) => (typeof child === 'string' ? withoutFlags(child) : child));
}

export function Spinner(): ReactNode {
  return <LoaderCircle className={styles.spinner} />;
}

/** Fades in late, so that a quick answer shows no flash. */
export function Loading(): ReactNode {
  return (
    <div className={styles.loading} role="status">
      <Spinner /> Loading
    </div>
  );
}

type EmptyStateProps = Readonly<{
  icon: LucideIcon;
  title: string;
  text?: ReactNode;
  tone?: Tone;
  children?: ReactNode;
}>;

export function EmptyState({ icon: Icon, title, text, tone, children }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.empty} data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <span className={styles.emblem}>
        <Icon />
      </span>
      <h2>
        <Message>{title}</Message>
      </h2>
      {text && (
        <p>
          <Message>{text}</Message>
        </p>
      )}
      {children && <div className={styles.actions}>{children}</div>}
    </div>
  );
}

export function FailureState({ failure, children }: { failure: Failure; children?: ReactNode }): ReactNode {
  const isDenial = failure.code === 'forbidden';
  return (
    <EmptyState
      icon={isDenial ? Lock : CircleAlert}
      tone={isDenial ? 'neutral' : 'bad'}
      title={failure.message}
      text={failure.hint}
    >
      {children}
    </EmptyState>
  );
}

type LoadedProps<Data> = Readonly<{ query: UseQueryResult<Data>; children: (data: Data) => ReactNode }>;

/** Shows a query's data, or its loading or error state. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.isPending) return <Loading />;
  if (!query.isError) return children(query.data);
  const failure = failureOf(query.error);
  return (
    <FailureState failure={failure}>
      {failure.code !== 'forbidden' && failure.code !== 'not-found' && (
        <Button onClick={() => void query.refetch()}>Try again</Button>
      )}
    </FailureState>
  );
}

const noteIcons = { neutral: Info, warn: TriangleAlert, bad: CircleAlert };

export function Note({ tone, children }: { tone: keyof typeof noteIcons; children: ReactNode }): ReactNode {
  const Icon = noteIcons[tone];
  return (
    <div className={styles.note} data-tone={tone} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>
        <Message>{children}</Message>
      </div>
    </div>
  );
}

export function FailureNote({ failure }: { failure: Failure }): ReactNode {
  return (
    <Note tone="bad">
      {failure.message}
      {failure.message.includes('\n') ? '\n' : ' '}
      {failure.hint}
    </Note>
  );
}

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}

export function ProgressBar({ progress, onCancel }: { progress: Progress; onCancel?: () => void }): ReactNode {
  const percent = progress.fraction === null ? undefined : Math.round(progress.fraction * 100);
  return (
    <span className={styles.progress}>
      <span className={styles.stage}>{progress.stage}</span>
      <span className={styles.track} role="progressbar" aria-label={progress.stage} aria-valuenow={percent}>
        <span style={{ width: `${percent ?? 35}%` }} />
      </span>
      {onCancel && <Button onClick={onCancel}>Cancel</Button>}
    </span>
  );
}
