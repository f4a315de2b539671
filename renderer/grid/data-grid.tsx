import { useVirtualizer } from '@tanstack/react-virtual';
import { Copy } from 'lucide-react';
import {
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import { formatCount } from '#renderer/ui/format.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { copyRange } from './copy-range.ts';
import styles from './data-grid.module.css';
import { GridHeader } from './grid-header.tsx';
import { ActionMenu, type GridMenus, type MenuCell } from './grid-menus.tsx';
import { cellAt, GridRow } from './grid-row.tsx';
import { slotsOf, type GridTable } from './grid-table.ts';
import type { RowSet } from './row-set.ts';
import { HEADER_HEIGHT, revealing, ROW_HEIGHT } from './scroll-geometry.ts';
import { cellAfterKey, clampCell, contains, rangeOf, type Cell, type Selection } from './selection.ts';
import { useRowScroll } from './use-row-scroll.ts';

type DataGridProps = Readonly<{
  label: string;
  table: GridTable;
  rows: RowSet;
  /** When this changes the rows are other rows, so the grid returns to the top and drops its selection. */
  rowsKey?: string;
  /** A column to bring into sight. */
  spotlight?: string;
  stale?: boolean;
  menus?: GridMenus;
  onFilter?: (column: string) => void;
  /** Shown in place of rows when there are none. */
  empty: ReactNode;
}>;

const ORIGIN: Cell = { row: 0, column: 0 };

export function DataGrid(props: DataGridProps): ReactNode {
  const { label, table, rows, rowsKey, spotlight, stale, menus, onFilter, empty } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const { offset, bodyHeight, maxScrollTop, scrollTo } = useRowScroll(scroller, rows.rowCount);
  const [picked, setPicked] = useState<Selection | null>(null);
  const [seenKey, setSeenKey] = useState(rowsKey);
  if (seenKey !== rowsKey) {
    setSeenKey(rowsKey);
    setPicked(null);
    scrollTo(0);
  }

  const firstRow = Math.floor(offset / ROW_HEIGHT);
  const endRow = Math.min(rows.rowCount, Math.ceil((offset + bodyHeight) / ROW_HEIGHT));
  const { show } = rows;
  useEffect(() => show(firstRow, endRow), [show, firstRow, endRow]);

  const slots = useMemo(() => slotsOf(table), [table]);
  const pinned = useMemo(() => slots.filter((slot) => slot.pinned), [slots]);
  // Sized for the rows in sight, so that the columns do not jump when the count arrives.
  const gutter = Math.max(5, formatCount(endRow).length) * 7 + 18;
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
  const drawn = useMemo(
    () => [...pinned, ...slots.slice(firstColumn, endColumn)],
    [pinned, slots, firstColumn, endColumn],
  );

  const last: Cell = { row: rows.rowCount - 1, column: slots.length - 1 };
  const selection =
    picked && rows.rowCount > 0
      ? { anchor: clampCell(picked.anchor, last), focus: clampCell(picked.focus, last) }
      : null;
  const range = selection && rangeOf(selection);

  function revealColumn(index: number): void {
    const slot = slots[index];
    const element = scroller.current;
    if (!slot || slot.pinned || !element) return;
    const pinnedWidth = slots[pinned.length]?.left ?? 0;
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
  useLayoutEffect(() => followSpotlight(), [spotlight, frameWidth, rows.columns]);

  function select(cell: Cell, extend: boolean): void {
    setPicked({ anchor: extend && selection ? selection.anchor : cell, focus: cell });
    scrollTo(revealing(offset, bodyHeight, cell.row * ROW_HEIGHT, ROW_HEIGHT));
    revealColumn(cell.column);
  }

  function copy(): void {
    if (picked?.focus.row === Infinity && !rows.counted)
      showToast('Not copied: the rows have not all been counted yet.', { tone: 'bad' });
    else if (range) attempt(copyRange(rows, slots, range));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || rows.rowCount === 0) return;
    const command = event.ctrlKey || event.metaKey;
    const from = (event.shiftKey ? selection?.focus : selection?.anchor) ?? ORIGIN;
    const next = cellAfterKey(event.key, command, from, last, Math.max(1, Math.floor(bodyHeight / ROW_HEIGHT)));
    if (event.altKey && event.key === 'ArrowDown') {
      event.currentTarget.querySelector<HTMLElement>(`[aria-colindex="${from.column + 2}"] [aria-haspopup]`)?.focus();
    } else if (next) select(selection || command ? next : { row: firstRow, column: 0 }, event.shiftKey);
    else if (command && event.key === 'a') setPicked({ anchor: ORIGIN, focus: { row: Infinity, column: Infinity } });
    else if (command && event.key === 'c') copy();
    else if (event.key === 'Escape' && selection) setPicked(null);
    else return;
    event.preventDefault();
  }

  function onPointer(event: MouseEvent, dragging: boolean): void {
    const cell = cellAt(event.target);
    if (!cell || event.buttons !== 1) return;
    const extend = dragging || event.shiftKey;
    if (cell.column >= 0) return select(cell, extend);
    const anchorRow = extend && selection ? selection.anchor.row : cell.row;
    setPicked({ anchor: { row: anchorRow, column: 0 }, focus: { row: cell.row, column: last.column } });
  }

  const [menu, setMenu] = useState<(MenuCell & { left: number; top: number }) | null>(null);
  function onContextMenu(event: MouseEvent): void {
    // The menu key sends the event to the grid itself.
    const target = event.target === event.currentTarget ? document.getElementById(activeId) : event.target;
    const cell = target && cellAt(target);
    const column = cell && slots[Math.max(0, cell.column)]?.column;
    const value = column ? rows.cell(cell.row, column.name) : undefined;
    if (!cell || !column || value === undefined || !(target instanceof Element)) return;
    event.preventDefault();
    if (!range || !contains(range, cell)) select(clampCell(cell, last), false);
    const { left, bottom } = target.getBoundingClientRect();
    const point = target === event.target ? { left: event.clientX, top: event.clientY } : { left, top: bottom };
    setMenu({ row: cell.row, column, value, ...point });
  }

  const pressed = useRef(false);
  const anchor = selection?.anchor;
  const anchorDrawn =
    anchor && anchor.row >= firstRow && anchor.row < endRow && drawn.some(({ index }) => index === anchor.column);
  const width = gutter + slots.reduce((sum, slot) => sum + slot.width, 0);

  return (
    <div className={styles.frame}>
      <div
        ref={scroller}
        className={styles.scroller}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-readonly
        aria-multiselectable
        aria-rowcount={rows.counted ? rows.rowCount + 1 : -1}
        aria-colcount={slots.length + 1}
        aria-activedescendant={anchorDrawn ? activeId : undefined}
        data-stale={stale}
        onKeyDown={onKeyDown}
        onContextMenu={onContextMenu}
        onMouseDownCapture={(event) => (pressed.current = cellAt(event.target) !== null)}
      >
        <div className={styles.extent} style={{ width, height: HEADER_HEIGHT + bodyHeight + maxScrollTop }}>
          <div className={styles.sight} style={{ height: HEADER_HEIGHT + bodyHeight }}>
            <GridHeader table={table} slots={slots} drawn={drawn} gutter={gutter} menus={menus} onFilter={onFilter} />
            <div
              role="rowgroup"
              style={{ marginTop: firstRow * ROW_HEIGHT - offset }}
              onMouseDown={(event) => onPointer(event, false)}
              onMouseOver={(event) => pressed.current && onPointer(event, true)}
            >
              {Array.from({ length: Math.max(0, endRow - firstRow) }, (_, index) => {
                const row = firstRow + index;
                const selected = range && row >= range.top && row <= range.bottom ? range : null;
                return (
                  <GridRow
                    key={row}
                    row={row}
                    cell={rows.cell}
                    slots={drawn}
                    gutter={gutter}
                    selectedFrom={selected?.left ?? -1}
                    selectedTo={selected?.right ?? -1}
                    activeColumn={anchor?.row === row ? anchor.column : -1}
                    activeId={activeId}
                  />
                );
              })}
            </div>
          </div>
        </div>
      </div>
      {menu && (
        <ActionMenu
          key={`${menu.left} ${menu.top}`}
          defaultOpen
          align="start"
          trigger={
            <button
              type="button"
              tabIndex={-1}
              aria-label="Cell"
              className={styles.point}
              style={{ left: menu.left, top: menu.top }}
            />
          }
          groups={() => [[{ label: 'Copy', icon: Copy, onSelect: copy }], menus?.cell?.(menu) ?? []]}
          onClosed={() => {
            setMenu((now) => (now === menu ? null : now));
            scroller.current?.focus();
          }}
        />
      )}
      {rows.rowCount === 0 && (
        <div className={styles.empty} style={{ top: HEADER_HEIGHT }}>
          {empty}
        </div>
      )}
    </div>
  );
}
