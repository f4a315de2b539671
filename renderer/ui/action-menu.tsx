import type { LucideIcon } from 'lucide-react';
import { Fragment, useRef, type ReactElement, type ReactNode } from 'react';
import { Menu, MenuItem, MenuSeparator, SubMenu } from './menu.tsx';

/** `onSelect` runs once the menu has closed, so it may move the focus. */
export type MenuAction = Readonly<{
  label: string;
  icon?: LucideIcon;
  /** A shortcut or a short remark. */
  detail?: string;
  disabled?: boolean;
  onSelect: () => void;
}>;

export type MenuEntry = MenuAction | Readonly<{ label: string; icon?: LucideIcon; items: readonly MenuAction[] }>;

type Groups = () => readonly (readonly MenuEntry[])[];

type ActionMenuProps = Readonly<{
  trigger: ReactElement;
  groups: Groups;
  /** Takes the focus back, in place of the trigger, before the chosen action runs. */
  onClosed?: () => void;
  defaultOpen?: boolean;
  align?: 'start' | 'end';
  side?: 'right';
}>;

export function ActionMenu({ groups, onClosed, ...menu }: ActionMenuProps): ReactNode {
  const chosen = useRef<MenuAction>(null);
  return (
    <Menu
      {...menu}
      onCloseAutoFocus={(event) => {
        const action = chosen.current;
        chosen.current = null;
        if (onClosed) event.preventDefault();
        onClosed?.();
        if (action) queueMicrotask(action.onSelect);
      }}
    >
      <Items groups={groups} onChoose={(action) => (chosen.current = action)} />
    </Menu>
  );
}

function Items({ groups, onChoose }: { groups: Groups; onChoose: (action: MenuAction) => void }): ReactNode {
  return groups()
    .filter((actions) => actions.length > 0)
    .map((actions, index) => (
      <Fragment key={index}>
        {index > 0 && <MenuSeparator />}
        {actions.map(({ label, ...action }) =>
          'items' in action ? (
            <SubMenu key={label} label={label} icon={action.icon}>
              <Items groups={() => [action.items]} onChoose={onChoose} />
            </SubMenu>
          ) : (
            <MenuItem key={label} {...action} onSelect={() => onChoose({ label, ...action })}>
              {label}
            </MenuItem>
          ),
        )}
      </Fragment>
    ));
}
