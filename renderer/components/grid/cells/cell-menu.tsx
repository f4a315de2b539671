import { ArrowUpRight, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import type { IdLink } from '#renderer/components/history/use-id-links.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { ActionMenu, type MenuAction } from '#renderer/ui/action-menu.tsx';
import styles from '../data-grid.module.css';
import type { GridMenus, MenuCell } from '../grid-menus.ts';

export type OpenMenu = MenuCell & Readonly<{ left: number; top: number }>;

type CellMenuProps = Readonly<{
  menu: OpenMenu;
  menus: GridMenus | undefined;
  link: IdLink | undefined;
  editingActions: () => MenuAction[];
  onCopy: () => void;
  onClosed: () => void;
}>;

export function CellMenu({ menu, menus, link, editingActions, onCopy, onClosed }: CellMenuProps): ReactNode {
  const { left, top } = menu;
  return (
    <ActionMenu
      defaultOpen
      align="start"
      trigger={<button type="button" tabIndex={-1} aria-label="Cell" className={styles.point} style={{ left, top }} />}
      groups={() => [
        [{ label: 'Copy', icon: Copy, onSelect: onCopy }, ...editingActions()],
        link ? [{ label: `Go to ${link.name}`, icon: ArrowUpRight, onSelect: () => navigate(link.route) }] : [],
        menus?.cell?.(menu) ?? [],
      ]}
      onClosed={onClosed}
    />
  );
}
