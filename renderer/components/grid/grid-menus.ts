import type { MenuAction, MenuEntry } from '#renderer/ui/action-menu.tsx';
import type { ResultColumn } from '#shared/view.ts';

/** `row` counts from 0 among the rows as they are arranged. */
export type MenuCell = Readonly<{ row: number; column: ResultColumn; value: string | null }>;

/** A caller's own items for the grid's menus. They are asked for when a menu opens. */
export type GridMenus = Readonly<{
  column?: (column: ResultColumn) => readonly MenuEntry[];
  cell?: (cell: MenuCell) => readonly MenuAction[];
}>;
