import type { ReactNode } from 'react';
import type { Level } from '#shared/features/privacy.ts';
import styles from './level.module.css';

export const levelMeanings: Readonly<Record<Level, string>> = {
  P1: 'Public',
  P2: 'Internal',
  P3: 'Sensitive',
  P4: 'Most sensitive',
  Unclassified: 'Withheld wherever P4 would be',
};

/** `short` is for where there is no room for the word Unclassified. */
export function LevelBadge({ level, short }: { level: Level; short?: boolean }): ReactNode {
  return (
    <span className={styles.badge} data-level={level} title={`Privacy level ${level}: ${levelMeanings[level]}`}>
      {short && level === 'Unclassified' ? 'P?' : level}
    </span>
  );
}
