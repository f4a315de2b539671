import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import type { Level } from '#shared/features/privacy.ts';
import styles from './level.module.css';

export const levelMeanings: Readonly<Record<Level, string>> = {
  P1: 'Public',
  P2: 'Internal',
  P3: 'Sensitive',
  P4: 'Most sensitive',
  Unclassified: 'Withheld wherever P4 would be',
};

/** Until something has a level, a badge on every column would only say that nothing has. */
export function useUsesLevels(): boolean {
  return useCommand('workspace.info', {}).data?.usesLevels ?? false;
}

export function LevelBadge({ level }: { level: Level }): ReactNode {
  return (
    <span className={styles.badge} data-level={level} title={`Privacy level ${level}: ${levelMeanings[level]}`}>
      {level}
    </span>
  );
}
