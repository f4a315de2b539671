import type { ReactElement, ReactNode } from 'react';
import { ActionMenu } from '#renderer/grid/grid-menus.tsx';
import type { Level } from '#shared/features/privacy.ts';
import { levelActions } from './level-actions.ts';
import { useSetLevels, type LevelTarget } from './use-set-levels.ts';

type LevelMenuProps = Readonly<{
  target: LevelTarget;
  level: Level;
  trigger: ReactElement;
  /** Stands in its place for a user who may not change this level. */
  otherwise?: ReactNode;
}>;

export function LevelMenu({ target, level, trigger, otherwise }: LevelMenuProps): ReactNode {
  const setter = useSetLevels();
  if (!setter.canChange(level)) return otherwise;
  return <ActionMenu trigger={trigger} groups={() => [levelActions(setter, target, level)]} />;
}
