import { Plus, X } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import styles from './forms.module.css';

const CONTROLS = 'input, select, button, [contenteditable]';

/** Goes to the first control that is still to be filled in, or else to the first. */
export function focusFields(within: Element | null | undefined): void {
  const controls = [...(within?.querySelectorAll<HTMLElement>(CONTROLS) ?? [])];
  const isOpen = (control: HTMLElement): boolean =>
    control.matches('[contenteditable], :has(> [data-empty=true]):not([data-optional])') ||
    (control instanceof HTMLInputElement && control.value === '' && !control.matches('[data-optional]'));
  (controls.find(isOpen) ?? controls[0])?.focus();
}

/** A heading above controls that name themselves. */
export function Part({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className={styles.part}>
      <span>{label}</span>
      {children}
    </div>
  );
}

/** Controls side by side. */
export function Line({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.line}>{children}</div>;
}

export function Remark({ children }: { children: ReactNode }): ReactNode {
  return <p className={styles.remark}>{children}</p>;
}

type ItemListProps<Item> = Readonly<{
  /** What one item is called, in lower case. */
  noun: string;
  items: readonly Item[];
  onChange: (items: Item[]) => void;
  make: () => Item;
  mayBeEmpty?: boolean;
  /** For items of several lines. */
  boxed?: boolean;
  children: (item: Item, set: (item: Item) => void, index: number) => ReactNode;
}>;

/** Conditions, sort keys or the like, which can be added and removed. */
export function ItemList<Item>(props: ItemListProps<Item>): ReactNode {
  const { noun, items, onChange, make, mayBeEmpty, boxed, children } = props;
  const list = useRef<HTMLDivElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  const hasAdded = useRef(false);
  // An item's controls hold state, such as whether it is a formula, which must not pass to the next on a removal.
  const [removals, setRemovals] = useState(0);
  useEffect(() => {
    if (hasAdded.current) focusFields(list.current?.children[items.length - 1]);
    hasAdded.current = false;
  }, [items.length]);
  return (
    <div ref={list} className={styles.items}>
      {items.map((item, index) => (
        <div
          key={`${removals} ${index}`}
          role="group"
          aria-label={`${noun.charAt(0).toUpperCase()}${noun.slice(1)} ${index + 1}`}
          className={styles.item}
          data-boxed={boxed}
        >
          <div>{children(item, (next) => onChange(items.with(index, next)), index)}</div>
          {(mayBeEmpty || items.length > 1) && (
            <IconButton
              icon={X}
              label={`Remove ${noun} ${index + 1}`}
              onClick={() => {
                setRemovals(removals + 1);
                onChange(items.toSpliced(index, 1));
                adder.current?.focus();
              }}
            />
          )}
        </div>
      ))}
      <Button
        ref={adder}
        variant="ghost"
        icon={Plus}
        onClick={() => {
          hasAdded.current = true;
          onChange([...items, make()]);
        }}
      >
        Add {noun}
      </Button>
    </div>
  );
}
