import { useEffectEvent, useLayoutEffect, useMemo, useRef, useState, type RefObject } from 'react';
import { flushSync } from 'react-dom';
import type { ResultColumn } from '#shared/view.ts';
import { slotsOf, type GridTable, type Slot } from '../grid-table.ts';
import { revealing } from './scroll-geometry.ts';

const OVERSCAN = 2;

type ColumnWindow = Readonly<{
  slots: readonly Slot[];
  /** The pinned columns and those in sight. */
  drawn: readonly Slot[];
  /** The first and last index of the unpinned columns in sight, without the few that are drawn ahead. */
  firstInSight: number;
  lastInSight: number;
  revealColumn: (index: number) => void;
}>;

type Watched = Readonly<{
  revealedColumn: string | undefined;
  columns: readonly ResultColumn[];
  /** The index of the selected cell's column. */
  active: number | undefined;
}>;

export function useColumnWindow(
  scroller: RefObject<HTMLElement | null>,
  table: GridTable,
  gutter: number,
  { revealedColumn, columns, active }: Watched,
): ColumnWindow {
  const slots = useMemo(() => slotsOf(table), [table]);
  const pinned = useMemo(() => slots.filter((slot) => slot.pinned), [slots]);
  // A virtualizer would read the scroll position after every render, which lays out the page before a keystroke's query is sent.
  const [frame, setFrame] = useState({ left: 0, width: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = (): void => {
      const { scrollLeft: left, clientWidth: width } = element;
      setFrame((before) => (before.left === left && before.width === width ? before : { left, width }));
    };
    const follow = (): void => flushSync(measure);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', follow);
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', follow);
    };
  }, [scroller]);
  const columnAt = (position: number): number => slots.findLastIndex(({ left }) => left <= position);
  const pinnedWidth = slots[pinned.length]?.left ?? 0;
  const [firstInSight, lastInSight] = [columnAt(frame.left + pinnedWidth), columnAt(frame.left + frame.width - gutter)];
  const firstColumn = Math.max(pinned.length, columnAt(frame.left - gutter) - OVERSCAN);
  const endColumn = lastInSight + 1 + OVERSCAN;
  const drawn = useMemo(() => {
    const [first, ...rest] = slots.slice(firstColumn, endColumn);
    return first ? [...pinned, { ...first, gap: first.left - pinnedWidth }, ...rest] : pinned;
  }, [pinned, pinnedWidth, slots, firstColumn, endColumn]);

  function revealColumn(index: number): void {
    const slot = slots[index];
    const element = scroller.current;
    if (!slot || slot.pinned || !element) return;
    const room = element.clientWidth - gutter - pinnedWidth;
    element.scrollTo({ left: revealing(element.scrollLeft, room, slot.left - pinnedWidth, slot.width) });
    if (element.scrollLeft !== frame.left) setFrame({ ...frame, left: element.scrollLeft });
  }

  // What the user is looking at stays in sight as a drawer narrows the grid, or as far columns get their widths.
  const laidOut = useRef({ slots, width: frame.width });
  const keepPlace = useEffectEvent(() => {
    const before = laidOut.current;
    laidOut.current = { slots, width: frame.width };
    const from = frame.left + (before.slots[pinned.length]?.left ?? 0);
    const to = frame.left + before.width - gutter;
    const inSight = before.slots.filter(({ pinned: stays, left, width }) => !stays && left + width > from && left < to);
    const held = inSight.find(({ index }) => index === active) ?? inSight[0];
    const now = held && slots[held.index];
    if (!now || now.column.name !== held.column.name || table.state.columnResizing.isResizingColumn) return;
    const shift = now.left - pinnedWidth - (held.left - (from - frame.left));
    if (shift !== 0 && frame.left > 0) scroller.current?.scrollTo({ left: frame.left + shift });
    if (now.index === active && (shift !== 0 || now.width !== held.width || frame.width < before.width))
      revealColumn(active);
  });
  useLayoutEffect(() => keepPlace(), [slots, frame.width]);

  // The revealed column stays in sight as the grid narrows or columns widen, until the user scrolls away from it.
  const lit = useRef<{ name?: string; scrollLeft?: number }>({});
  const keepRevealed = useEffectEvent(() => {
    if (lit.current.name === revealedColumn && lit.current.scrollLeft !== scroller.current?.scrollLeft) return;
    revealColumn(slots.findIndex(({ column }) => column.name === revealedColumn));
    lit.current = { name: revealedColumn, scrollLeft: scroller.current?.scrollLeft };
  });
  useLayoutEffect(() => keepRevealed(), [revealedColumn, frame.width, columns]);

  return { slots, drawn, firstInSight, lastInSight, revealColumn };
}
