import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffectEvent, useLayoutEffect, useMemo, useRef, type RefObject } from 'react';
import type { ResultColumn } from '#shared/view.ts';
import { slotsOf, type GridTable, type Slot } from './grid-table.ts';
import { revealing } from './scroll-geometry.ts';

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
  // oxlint-disable-next-line react/incompatible-library -- The build does not use React Compiler.
  const columnWindow = useVirtualizer({
    horizontal: true,
    count: slots.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => slots[index]?.width ?? 0,
    paddingStart: gutter,
    overscan: 2,
  });
  const widths = slots.map(({ width }) => width).join();
  useLayoutEffect(() => columnWindow.measure(), [columnWindow, widths]);
  const inSight = columnWindow.getVirtualItems();
  const firstColumn = Math.max(pinned.length, inSight[0]?.index ?? 0);
  const endColumn = (inSight.at(-1)?.index ?? 0) + 1;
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
  const frameWidth = columnWindow.scrollRect?.width;
  useLayoutEffect(() => followSpotlight(), [spotlight, frameWidth, columns]);

  return { slots, drawn, revealColumn };
}
