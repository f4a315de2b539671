import {
  useEffect,
  useEffectEvent,
  useId,
  useImperativeHandle,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type Ref,
} from 'react';
import { useIdLinks } from '#renderer/components/history/use-id-links.ts';
import type { Profiling } from '#renderer/components/profile/header-profile.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { CellEditor } from './cells/cell-editor.tsx';
import { CellMenu, type OpenMenu } from './cells/cell-menu.tsx';
import { copyRange } from './cells/copy-range.ts';
import {
  cellAfterKey,
  clampCell,
  contains,
  findRow,
  rangeOf,
  type Cell,
  type Range,
  type Selection,
} from './cells/selection.ts';
import { useCellEditor } from './cells/use-cell-editor.ts';
import styles from './data-grid.module.css';
import type { GridEditing } from './grid-editing.ts';
import { GridHeader, type ColumnMarks } from './grid-header.tsx';
import type { GridMenus } from './grid-menus.ts';
import { cellAt, GridRow } from './grid-row.tsx';
import { namesOf, type GridTable } from './grid-table.ts';
import type { RowSet } from './row-set.ts';
import { HEADING_HEIGHT, PROFILE_HEIGHT, revealing, ROW_HEIGHT } from './scrolling/scroll-geometry.ts';
import { useColumnWindow } from './scrolling/use-column-window.ts';
import { useRowScroll } from './scrolling/use-row-scroll.ts';
import { useSheet } from './scrolling/use-sheet.ts';

export type GridHandle = Readonly<{
  /** Selects a cell, brings it into sight and takes the focus. */
  goTo: (cell: Cell) => void;
  /** Opens the editor on a row near those in sight, and says whether it is there. */
  edit: (rowKey: string, column: string) => boolean;
}>;

export type DataGridProps = Readonly<{
  ref?: Ref<GridHandle>;
  label: string;
  table: GridTable;
  rows: RowSet;
  /** A new value means a different set of rows, so the grid scrolls to the top and clears its selection. */
  rowsKey?: string;
  /** The dataset that the rows are from, if they are from just one. */
  dataset?: string;
  /** A column to bring into sight. */
  revealedColumn?: string;
  stale?: boolean;
  menus?: GridMenus;
  marks?: ColumnMarks;
  editing?: GridEditing;
  onSelect?: (selected: Selected | null) => void;
  onFilter?: (column: string) => void;
  onProfile?: (column: string) => void;
  /** With it, each header has a picture of its column's values. Keep it stable. */
  profiling?: Profiling;
  /** Without it the headers show no privacy levels, as for a file that is not imported yet. */
  onExplain?: (column: string) => void;
  /** Shown in place of rows when there are none. */
  empty: ReactNode;
}>;

/** The selected rows and visible columns, with the active cell's row key and column. */
export type Selected = Range & Readonly<{ rowKey?: string; column?: string }>;

const ORIGIN: Cell = { row: 0, column: 0 };

export function DataGrid(props: DataGridProps): ReactNode {
  const { ref, label, table, rows, rowsKey, revealedColumn, stale, menus, marks, editing, onFilter, onProfile, empty } =
    props;
  const scroller = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const headerHeight = HEADING_HEIGHT + (props.profiling ? PROFILE_HEIGHT : 0);
  const { offset, bodyHeight, maxScrollTop, scrollTo } = useRowScroll(scroller, rows.rowCount, headerHeight);
  const [picked, setPicked] = useState<Selection | null>(null);
  const [seen, setSeen] = useState({ rowsKey, rows });
  if (seen.rowsKey !== rowsKey) {
    setSeen({ rowsKey, rows });
    setPicked(null);
    scrollTo(0);
  } else if (seen.rows !== rows) {
    setSeen({ rowsKey, rows });
    // A write can move rows, and the next keystroke must still go to the row that the user is on.
    const key = picked && seen.rows.key?.(picked.anchor.row);
    const row = key ? findRow(rows, key, picked.anchor.row) : undefined;
    if (picked && row !== undefined && row !== picked.anchor.row) {
      const cell = { ...picked.anchor, row };
      setPicked({ anchor: cell, focus: cell });
    }
  }

  const firstRow = Math.floor(offset / ROW_HEIGHT);
  const endRow = Math.min(rows.rowCount, Math.ceil((offset + bodyHeight) / ROW_HEIGHT));

  const sheet = useSheet(offset, bodyHeight, rows);
  const { gutter } = sheet;
  const { slots, drawn, firstInSight, lastInSight, revealColumn } = useColumnWindow(scroller, table, gutter, {
    revealedColumn,
    columns: rows.columns,
    active: picked?.anchor.column,
  });
  const { show } = rows;
  useEffect(() => show({ from: firstRow, to: endRow }, namesOf(drawn)), [show, firstRow, endRow, drawn]);

  const jobColumns = drawn.filter(({ column }) => column.metadata === '_job_id');
  const linkOf = useIdLinks(
    jobColumns.flatMap(({ column }) => sheet.rows.flatMap((row) => rows.cell(row, column.name) ?? [])),
    { dataset: props.dataset, enabled: rows.columns.some(({ metadata }) => metadata) },
  );

  const last: Cell = { row: rows.rowCount - 1, column: slots.length - 1 };
  const selection =
    picked && rows.rowCount > 0
      ? { anchor: clampCell(picked.anchor, last), focus: clampCell(picked.focus, last) }
      : null;
  const range = selection && rangeOf(selection);

  function select(cell: Cell, extend: boolean): void {
    setPicked({ anchor: extend && selection ? selection.anchor : cell, focus: cell });
    scrollTo(revealing(offset, bodyHeight, cell.row * ROW_HEIGHT, ROW_HEIGHT));
    revealColumn(cell.column);
  }

  const editor = useCellEditor({ editing, rows, slots, selection, near: firstRow, scroller, select });
  const shownRows = editing ? { ...rows, cell: editing.cell } : rows;
  useImperativeHandle(ref, () => ({
    goTo(cell) {
      select(clampCell(cell, last), false);
      scroller.current?.focus();
    },
    edit: editor.openAt,
  }));

  const anchor = selection?.anchor;
  const rowKey = anchor && rows.key?.(anchor.row);
  const activeSlot = anchor && slots[anchor.column];
  const activeName = activeSlot?.column.name;
  const report = useEffectEvent(() => props.onSelect?.(range && { ...range, rowKey, column: activeName }));
  useEffect(() => report(), [range?.top, range?.bottom, range?.left, range?.right, rowKey, activeName]);

  function copy(): void {
    if (picked?.focus.row === Infinity && !rows.counted)
      showToast('Not copied: the rows have not all been counted yet.', { tone: 'bad' });
    else if (range) attempt(copyRange(shownRows, slots, range));
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || rows.rowCount === 0 || editor.onGridKey(event)) return;
    const command = event.ctrlKey || event.metaKey;
    const from = (event.shiftKey ? selection?.focus : selection?.anchor) ?? ORIGIN;
    const next = cellAfterKey(event.key, command, from, last, Math.max(1, Math.floor(bodyHeight / ROW_HEIGHT)));
    if (event.altKey && event.key === 'ArrowDown') {
      event.currentTarget.querySelector<HTMLElement>(`[aria-colindex="${from.column + 2}"] [aria-haspopup]`)?.focus();
    } else if (next) select(selection || command ? next : { row: firstRow, column: 0 }, event.shiftKey);
    else if (command && event.key.toLowerCase() === 'a')
      setPicked({ anchor: ORIGIN, focus: { row: Infinity, column: Infinity } });
    else if (command && event.key.toLowerCase() === 'c') copy();
    else if (event.key === 'Escape' && selection) setPicked(null);
    else return;
    event.preventDefault();
  }

  function onPointer(event: MouseEvent, dragging: boolean): void {
    const cell = cellAt(event.target);
    if (!cell || event.buttons !== 1) return;
    editor.onPointer();
    const extend = dragging || event.shiftKey;
    if (cell.column >= 0) return select(cell, extend);
    const anchorRow = extend && selection ? selection.anchor.row : cell.row;
    setPicked({ anchor: { row: anchorRow, column: 0 }, focus: { row: cell.row, column: last.column } });
  }

  const [menu, setMenu] = useState<OpenMenu | null>(null);
  function onContextMenu(event: MouseEvent): void {
    // The menu key sends the event to the grid itself.
    const target = event.target === event.currentTarget ? document.getElementById(activeId) : event.target;
    const cell = target && cellAt(target);
    const column = cell && slots[Math.max(0, cell.column)]?.column;
    const value = column ? shownRows.cell(cell.row, column.name) : undefined;
    if (!cell || !column || value === undefined || !(target instanceof Element)) return;
    event.preventDefault();
    if (!range || !contains(range, cell)) select(clampCell(cell, last), false);
    const { left, bottom } = target.getBoundingClientRect();
    const point = target === event.target ? { left: event.clientX, top: event.clientY } : { left, top: bottom };
    setMenu({ row: cell.row, column, value, ...point });
  }

  const pressed = useRef(false);
  const anchorDrawn = anchor && sheet.rows.includes(anchor.row) && drawn.some(({ index }) => index === anchor.column);
  const width = gutter + slots.reduce((sum, slot) => sum + slot.width, 0);

  return (
    <div className={styles.frame}>
      <div
        ref={scroller}
        className={styles.scroller}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-readonly={!editing || editing.lockOf() !== null}
        aria-multiselectable
        aria-rowcount={rows.counted ? rows.rowCount + 1 : -1}
        aria-colcount={slots.length + 1}
        aria-activedescendant={anchorDrawn ? activeId : undefined}
        data-stale={stale}
        onKeyDown={onKeyDown}
        onContextMenu={onContextMenu}
        onMouseDownCapture={(event) => (pressed.current = cellAt(event.target) !== null)}
      >
        <div className={styles.extent} style={{ width, height: headerHeight + bodyHeight + maxScrollTop }}>
          <div className={styles.sight} style={{ height: headerHeight + bodyHeight }}>
            <GridHeader
              table={table}
              slots={slots}
              drawn={drawn}
              gutter={gutter}
              height={headerHeight}
              {...{ firstInSight, lastInSight }}
              profiling={props.profiling}
              menus={menus}
              marks={marks}
              onFilter={onFilter}
              onProfile={onProfile}
              onExplain={props.onExplain}
              dataset={props.dataset}
            />
            <div
              role="rowgroup"
              className={styles.sheet}
              style={sheet.style}
              onMouseDown={(event) => onPointer(event, false)}
              onDoubleClick={(event) => (cellAt(event.target)?.column ?? -1) >= 0 && editor.open()}
              onMouseOver={(event) => pressed.current && onPointer(event, true)}
            >
              {sheet.rows.map((row) => {
                const selected = range && row >= range.top && row <= range.bottom ? range : null;
                return (
                  <GridRow
                    key={row - sheet.keyShift}
                    row={row}
                    cell={shownRows.cell}
                    isRefused={editing?.isRefused}
                    linkOf={linkOf}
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
      {editor.draft && anchor && activeSlot && (
        <CellEditor
          draft={editor.draft}
          slot={activeSlot}
          scroller={scroller}
          gutter={gutter}
          top={headerHeight + anchor.row * ROW_HEIGHT - offset}
          bottom={headerHeight + bodyHeight}
          {...editor.handlers}
        />
      )}
      {menu && (
        <CellMenu
          key={`${menu.left} ${menu.top}`}
          menu={menu}
          menus={menus}
          link={linkOf(menu.column.metadata, menu.value)}
          editingActions={editor.actions}
          onCopy={copy}
          onClosed={() => {
            setMenu((now) => (now === menu ? null : now));
            scroller.current?.focus();
          }}
        />
      )}
      {rows.rowCount === 0 && (
        <div className={styles.empty} style={{ top: headerHeight }} onClick={() => scroller.current?.focus()}>
          {empty}
        </div>
      )}
    </div>
  );
}
