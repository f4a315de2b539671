import { Command } from 'cmdk';
import { Check, ChevronDown, ChevronRight, type LucideIcon } from 'lucide-react';
import { DropdownMenu, Popover as PopoverPrimitive } from 'radix-ui';
import { useState, type ComponentProps, type ReactElement, type ReactNode } from 'react';
import { refusalFor } from '#renderer/api/rights.ts';
import type { Role } from '#shared/features/users.ts';
import fields from './fields.module.css';
import styles from './overlay.module.css';

type MenuProps = DropdownMenu.DropdownMenuContentProps & { trigger: ReactElement; defaultOpen?: boolean };

export function Menu({ trigger, defaultOpen, ...content }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false} defaultOpen={defaultOpen}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className={styles.menu} align="end" sideOffset={4} collisionPadding={8} {...content} />
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

type ItemProps = Readonly<{ icon?: LucideIcon; detail?: string; onSelect: () => void; children: ReactNode }>;

function ItemContent({ icon: Icon, detail, children }: Omit<ItemProps, 'onSelect'>): ReactNode {
  return (
    <>
      {Icon && <Icon />}
      <span>{children}</span>
      {detail && <small>{detail}</small>}
    </>
  );
}

export function MenuItem({
  onSelect,
  disabled,
  needs,
  ...content
}: ItemProps & { disabled?: boolean; needs?: Role }): ReactNode {
  const refusal = refusalFor(needs);
  return (
    <DropdownMenu.Item
      className={styles.item}
      disabled={disabled || refusal !== undefined}
      title={refusal}
      onSelect={onSelect}
    >
      <ItemContent {...content} />
    </DropdownMenu.Item>
  );
}

export function SubMenu({
  icon,
  label,
  children,
}: {
  icon?: LucideIcon;
  label: string;
  children: ReactNode;
}): ReactNode {
  return (
    <DropdownMenu.Sub>
      <DropdownMenu.SubTrigger className={styles.item}>
        <ItemContent icon={icon}>{label}</ItemContent>
        <ChevronRight />
      </DropdownMenu.SubTrigger>
      <DropdownMenu.Portal>
        <DropdownMenu.SubContent className={styles.menu} alignOffset={-4} collisionPadding={8}>
          {children}
        </DropdownMenu.SubContent>
      </DropdownMenu.Portal>
    </DropdownMenu.Sub>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className={styles.separator} />;
}

type PopoverProps = Readonly<{
  label: string;
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: (close: () => void) => ReactNode;
}>;

export function Popover({ label, trigger, align = 'start', children }: PopoverProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <PopoverPrimitive.Root open={open} onOpenChange={setOpen}>
      <PopoverPrimitive.Trigger asChild>{trigger}</PopoverPrimitive.Trigger>
      <PopoverPrimitive.Portal>
        <PopoverPrimitive.Content
          className={styles.popover}
          aria-label={label}
          // A choice may have put the focus where it is needed next.
          onCloseAutoFocus={(event) => document.activeElement !== document.body && event.preventDefault()}
          align={align}
          sideOffset={4}
          collisionPadding={8}
        >
          {open && children(() => setOpen(false))}
        </PopoverPrimitive.Content>
      </PopoverPrimitive.Portal>
    </PopoverPrimitive.Root>
  );
}

/** Opens a popover, and looks like a drop-down list. */
export function PickerButton({
  text,
  placeholder,
  ...props
}: ComponentProps<'button'> & { text: string; placeholder?: string }): ReactNode {
  return (
    <button type="button" className={fields.picker} title={text || undefined} {...props}>
      <span data-empty={text === ''}>{text || placeholder}</span>
      <ChevronDown />
    </button>
  );
}

type SearchListProps = Readonly<{
  label: string;
  /** Gives the items for what has been typed. */
  children: (search: string) => ReactNode;
}>;

/** A list that is narrowed by typing and walked with the arrow keys. */
export function SearchList({ label, children }: SearchListProps): ReactNode {
  const [search, setSearch] = useState('');
  return (
    <Command className={styles.searchList} label={label} shouldFilter={false} vimBindings={false} loop>
      <Command.Input placeholder={label} value={search} onValueChange={setSearch} />
      <Command.List>
        <Command.Empty>Nothing matches.</Command.Empty>
        {children(search)}
      </Command.List>
    </Command>
  );
}

export function SearchGroup({ heading, children }: { heading: string; children: ReactNode }): ReactNode {
  return <Command.Group heading={heading}>{children}</Command.Group>;
}

export function SearchItem({
  id,
  checked,
  onSelect,
  ...content
}: ItemProps & { id: string; checked?: boolean }): ReactNode {
  return (
    <Command.Item className={styles.item} value={id} aria-checked={checked} onSelect={onSelect}>
      <ItemContent {...content} />
      {checked && <Check className={styles.check} />}
    </Command.Item>
  );
}
