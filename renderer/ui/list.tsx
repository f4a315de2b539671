import { useVirtualizer, type Virtualizer } from '@tanstack/react-virtual';
import type { ComponentProps, CSSProperties, ReactNode, RefObject } from 'react';
import styles from './list.module.css';

const ROW_HEIGHT = 38;
const HEAD_HEIGHT = 32;

type ListProps = ComponentProps<'div'> & {
  label: string;
  /** A CSS grid template. */
  columns: string;
  head: ReactNode;
};

/** A table of things such as datasets or jobs. Rows of data belong in the data grid. */
export function List({ label, columns, head, children, ...props }: ListProps): ReactNode {
  const style: CSSProperties & { '--columns': string } = { '--columns': columns };
  return (
    <div role="table" tabIndex={0} aria-label={label} className={styles.list} style={style} {...props}>
      <div role="row" className={styles.head}>
        {head}
      </div>
      {children}
    </div>
  );
}

export function Heading({ numeric, ...props }: ComponentProps<'div'> & { numeric?: boolean }): ReactNode {
  return <div role="columnheader" className={numeric ? styles.number : styles.text} {...props} />;
}

export function useListWindow(
  list: RefObject<HTMLDivElement | null>,
  count: number,
): Virtualizer<HTMLDivElement, Element> {
  // oxlint-disable-next-line react/incompatible-library -- The build does not use React Compiler.
  return useVirtualizer({
    count,
    getScrollElement: () => list.current,
    estimateSize: () => ROW_HEIGHT,
    scrollPaddingEnd: HEAD_HEIGHT,
    overscan: 8,
  });
}

type WindowedRowsProps<Item> = Readonly<{
  window: Virtualizer<HTMLDivElement, Element>;
  items: readonly Item[];
  children: (item: Item, index: number) => ReactNode;
}>;

/** Draws only the rows in sight. */
export function WindowedRows<Item>({ window, items, children }: WindowedRowsProps<Item>): ReactNode {
  const shown = window.getVirtualItems();
  const first = shown[0]?.index ?? 0;
  return (
    <div role="rowgroup" style={{ height: window.getTotalSize(), paddingTop: shown[0]?.start }}>
      {items.slice(first, first + shown.length).map((item, index) => children(item, first + index))}
    </div>
  );
}
