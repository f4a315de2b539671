import type { ReactNode } from 'react';
import { formatCount, formatTime } from '#renderer/ui/format.ts';
import type { WriteCounts, WriteEntry } from '#shared/features/history.ts';
import styles from './history.module.css';

export function byline({ user, at }: WriteEntry): string {
  return `${user} · ${formatTime(at)}`;
}

export function countsText(counts: WriteCounts): string {
  return (['inserted', 'updated', 'deleted'] as const)
    .filter((kind) => counts[kind] > 0)
    .map((kind) => `${formatCount(counts[kind])} ${kind}`)
    .join(', ');
}

/** A cell's value outside the grid, where null and empty text must still be told apart. */
export function Value({ text }: { text: string | null }): ReactNode {
  if (text) return <span className={styles.value}>{text}</span>;
  return <i className={styles.nothing}>{text === null ? 'null' : 'empty text'}</i>;
}
