import type { ReactElement, ReactNode } from 'react';
import { ActionMenu, type MenuAction } from '#renderer/ui/action-menu.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { clearance, type Level } from '#shared/features/privacy.ts';
import { levelMeanings } from './level-badge.tsx';
import { useSetLevels, type LevelSetter, type LevelTarget } from './use-set-levels.ts';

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

/** The items of a menu that tags one attribute or dataset. */
export function levelActions(
  { setLevels }: LevelSetter,
  { dataset, attribute }: LevelTarget,
  current: Level,
): MenuAction[] {
  return [...clearance.options, ...(current === 'Unclassified' ? [] : [null])].map((level) => ({
    label: level ?? 'Remove the tag',
    detail: level ? levelMeanings[level] : undefined,
    onSelect: () => attempt(setLevels([{ dataset, attribute, level }])),
  }));
}
