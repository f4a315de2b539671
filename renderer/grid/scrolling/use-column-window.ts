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
  revealColumn: (index: number) => void;
}>;

export function useColumnWindow(
  scroller: RefObject<HTMLElement | null>,
  table: GridTable,
  gutter: number,
  spotlight: string | undefined,
  columns: readonly ResultColumn[],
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
  const firstColumn = Math.max(pinned.length, columnAt(frame.left - gutter) - OVERSCAN);
  const endColumn = columnAt(frame.left + frame.width - gutter) + 1 + OVERSCAN;
  const pinnedWidth = slots[pinned.length]?.left ?? 0;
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
  }

  // The spotlight stays in sight as the grid narrows or columns widen, until the user scrolls away from it.
  const lit = useRef<{ name?: string; scrollLeft?: number }>({});
  const followSpotlight = useEffectEvent(() => {
    if (lit.current.name === spotlight && lit.current.scrollLeft !== scroller.current?.scrollLeft) return;
    revealColumn(slots.findIndex(({ column }) => column.name === spotlight));
    lit.current = { name: spotlight, scrollLeft: scroller.current?.scrollLeft };
  });
  useLayoutEffect(() => followSpotlight(), [spotlight, frame.width, columns]);

  return { slots, drawn, revealColumn };
}
