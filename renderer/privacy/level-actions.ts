import type { MenuAction } from '#renderer/grid/grid-menus.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { clearance, type Level } from '#shared/features/privacy.ts';
import { levelMeanings } from './level-badge.tsx';
import type { LevelSetter, LevelTarget } from './use-set-levels.ts';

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
