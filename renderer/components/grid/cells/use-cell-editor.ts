import { Eraser, Pencil } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type KeyboardEvent, type RefObject } from 'react';
import { isModified } from '#renderer/ui/shortcut.ts';
import type { MenuAction } from '#renderer/ui/action-menu.tsx';
import { plural } from '#renderer/ui/format.ts';
import { dismissToast, showToast } from '#renderer/ui/toasts.ts';
import type { GridEditing } from '../grid-editing.ts';
import { namesOf, type Slot } from '../grid-table.ts';
import type { RowSet } from '../row-set.ts';
import { cellAfterKey, clampCell, findRow, rangeOf, type Cell, type Selection } from './selection.ts';
import { parseTabSeparated } from './tab-separated.ts';

/** A refused value is reopened only after this much idle time, or it would capture keys meant for the next cell. */
const REOPEN_DELAY = 350;

export type Draft = Readonly<{
  row: number;
  /** Undefined until the row has arrived, since typing can begin straight after a jump. */
  rowKey: string | undefined;
  column: string;
  text: string;
  /** The stored value, which needs no write. */
  stored?: string;
  /** Begun by typing, so the arrow keys leave the cell and do not move the caret. */
  typed: boolean;
  refusal?: string;
}>;

export type EditorHandlers = Readonly<{
  onChange: (text: string) => void;
  onKeyDown: (event: KeyboardEvent<HTMLTextAreaElement>) => void;
  onBlur: () => void;
}>;

type Grid = Readonly<{
  editing: GridEditing | undefined;
  rows: RowSet;
  slots: readonly Slot[];
  selection: Selection | null;
  /** A row in sight. */
  near: number;
  scroller: RefObject<HTMLElement | null>;
  select: (cell: Cell, extend: boolean) => void;
}>;

type CellEditing = Readonly<{
  draft: Draft | null;
  handlers: EditorHandlers;
  actions: () => MenuAction[];
  /** Says whether it used the key. */
  onGridKey: (event: KeyboardEvent) => boolean;
  onPointer: () => void;
  open: () => void;
  openAt: (rowKey: string, column: string) => boolean;
}>;

/** A spreadsheet's keys and clipboard for a grid that can be edited. */
export function useCellEditor({ editing, rows, slots, selection, near, scroller, select }: Grid): CellEditing {
  const [draft, setDraft] = useState<Draft | null>(null);
  const inputs = useRef(0);
  const lockToast = useRef(0);
  /** Where a run of Tabs began, which is where Enter returns to. */
  const homeColumn = useRef<number>(null);
  const anchor = selection?.anchor;
  const last: Cell = { row: rows.rowCount - 1, column: slots.length - 1 };

  const arrivedKey = draft && draft.rowKey === undefined ? rows.key?.(draft.row) : undefined;
  if (draft && arrivedKey !== undefined) setDraft({ ...draft, rowKey: arrivedKey });

  // The draft's row has been replaced, as after a slow sort. Drop the draft, or it would reopen over the next selected
  // cell.
  const [stranded, setStranded] = useState<Draft | null>(null);
  if (draft && !anchor) {
    setStranded(draft);
    setDraft(null);
  }
  useEffect(() => {
    if (!stranded) return;
    showToast('Not stored: the rows were rearranged while you were typing.', { tone: 'warn' });
    scroller.current?.focus();
  }, [stranded, scroller]);

  function isLocked(chosen: readonly Slot[]): boolean {
    const lock = chosen.map(({ column }) => editing?.lockOf(column)).find(Boolean);
    if (!lock) return false;
    dismissToast(lockToast.current);
    lockToast.current = showToast(lock, { tone: 'warn' });
    return true;
  }

  function open(cell: Cell | undefined, typed?: string): void {
    const slot = cell && slots[cell.column];
    if (!editing || !slot || isLocked([slot])) return;
    const rowKey = rows.key?.(cell.row);
    const column = slot.column.name;
    const value = editing.cell(cell.row, column);
    // A value that has not arrived can be typed over, but not amended.
    if (value === undefined && typed === undefined) return;
    const shown = value ?? '';
    const refusal = rowKey === undefined ? undefined : editing.refusalOf(rowKey, column);
    select(cell, false);
    setDraft({
      row: cell.row,
      rowKey,
      column,
      text: typed ?? shown,
      stored: refusal || value === undefined ? undefined : shown,
      typed: typed !== undefined,
      refusal,
    });
  }

  function openAt(rowKey: string, name: string): boolean {
    const row = findRow(rows, rowKey, near);
    const column = slots.findIndex((slot) => slot.column.name === name);
    if (row === undefined || column < 0) return false;
    open({ row, column });
    return true;
  }

  // A refusal arrives several renders later, when the rows may have moved.
  const reopen = useRef(openAt);
  useEffect(() => {
    reopen.current = openAt;
  });

  function commit(): void {
    setDraft(null);
    if (!draft || !editing || draft.text === draft.stored) return;
    const { row, rowKey, column } = draft;
    const text = draft.text || null;
    if (rowKey === undefined) return editing.patch({ top: row, length: 1, columns: [column], text: () => text });
    const before = inputs.current;
    const pause = new Promise((resolve) => setTimeout(resolve, REOPEN_DELAY));
    void Promise.all([editing.setCell(rowKey, column, text), pause]).then(([refusal]) => {
      const isIdle = inputs.current === before && document.activeElement === scroller.current;
      if (refusal && isIdle && reopen.current(rowKey, column))
        setDraft({ ...draft, stored: undefined, typed: false, refusal });
    });
  }

  // A shortcut can leave the page, or reload it, without the editor ever losing the focus.
  const commitOnLeaving = useEffectEvent(commit);
  useEffect(() => {
    const leave = (): void => commitOnLeaving();
    window.addEventListener('beforeunload', leave);
    return () => {
      window.removeEventListener('beforeunload', leave);
      leave();
    };
  }, []);

  function moveOn(from: Cell, { key, shiftKey }: KeyboardEvent): void {
    const step = shiftKey ? -1 : 1;
    const home = homeColumn.current ?? from.column;
    homeColumn.current = key === 'Tab' ? home : null;
    const column = from.column + step;
    const wrapped = { row: from.row + step, column: shiftKey ? last.column : 0 };
    if (key === 'Enter') select(clampCell({ row: from.row + step, column: home }, last), false);
    else if (key !== 'Tab') select(cellAfterKey(key, false, from, last, 1) ?? from, false);
    else if (slots[column]) select({ row: from.row, column }, false);
    else if (wrapped.row >= 0 && wrapped.row <= last.row) select(wrapped, false);
  }

  function clear(): void {
    if (!selection || !editing) return;
    const { top, bottom, left, right } = rangeOf(selection);
    const chosen = slots.slice(left, right + 1);
    const editable = chosen.filter(({ column }) => editing.lockOf(column) === null);
    if (editable.length === 0) isLocked(chosen);
    else editing.patch({ top, length: bottom - top + 1, columns: namesOf(editable), text: () => null });
  }

  function paste(clipboard: string): void {
    if (!selection && rows.rowCount > 0) return;
    const { top, bottom, left, right } = selection ? rangeOf(selection) : { top: 0, bottom: 0, left: 0, right: 0 };
    const cells = parseTabSeparated(clipboard);
    const widest = cells.reduce((most, { length }) => Math.max(most, length), 0);
    const fills = cells.length === 1 && widest === 1;
    const chosen = slots.slice(left, fills ? right + 1 : left + widest);
    if (isLocked(chosen)) return;
    if (chosen.length < widest) {
      const message = `Not pasted: the clipboard has ${plural(widest, 'column')}, and there is room for ${chosen.length}.`;
      showToast(message, { tone: 'bad' });
      return;
    }
    editing?.patch({
      top,
      length: fills ? bottom - top + 1 : cells.length,
      columns: namesOf(chosen),
      text: (row, column) => (fills ? cells[0]?.[0] : cells[row]?.[column]) || null,
    });
  }

  // The browser sends a paste to the text selection, which need not be inside the focused grid.
  const onPaste = useEffectEvent((event: ClipboardEvent) => {
    if (!editing || document.activeElement !== scroller.current) return;
    if (!event.clipboardData?.types.includes('text/plain')) return;
    event.preventDefault();
    paste(event.clipboardData.getData('text/plain'));
  });
  useEffect(() => {
    const listener = (event: ClipboardEvent): void => onPaste(event);
    document.addEventListener('paste', listener);
    return () => document.removeEventListener('paste', listener);
  }, []);

  function onGridKey(event: KeyboardEvent): boolean {
    inputs.current++;
    if (!editing || !anchor) return false;
    const { key } = event;
    if (key === 'Dead' || key === 'Process') {
      // The composition goes on in the editor.
      open(anchor, '');
      return true;
    }
    if (key === 'Tab' && editing.lockOf() === null) moveOn(anchor, event);
    else if (key === 'Enter' || key === 'F2') open(anchor);
    else if (key === 'Delete' || key === 'Backspace') clear();
    else if (/^.$/u.test(key) && !isModified(event.nativeEvent)) open(anchor, key);
    else {
      if (key !== 'Shift') homeColumn.current = null;
      return false;
    }
    event.preventDefault();
    return true;
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    inputs.current++;
    const { key, currentTarget: field } = event;
    if (!draft || !anchor || event.nativeEvent.isComposing) return;
    if (key === 'Enter' && event.altKey) {
      field.setRangeText('\n', field.selectionStart, field.selectionEnd, 'end');
      setDraft({ ...draft, text: field.value });
    } else if (key === 'F2') setDraft({ ...draft, typed: !draft.typed });
    else if (key === 'Escape') {
      setDraft(null);
      if (draft.rowKey !== undefined) editing?.discard(draft.rowKey, draft.column);
      scroller.current?.focus();
    } else if (key === 'Enter' || key === 'Tab' || (draft.typed && key.startsWith('Arrow') && !event.shiftKey)) {
      commit();
      moveOn(anchor, event);
      scroller.current?.focus();
    } else return;
    event.preventDefault();
  }

  return {
    draft,
    handlers: {
      onChange: (text) => setDraft(draft && { ...draft, text }),
      onKeyDown,
      onBlur: commit,
    },
    actions: () =>
      editing?.lockOf() === null
        ? [
            { label: 'Edit', icon: Pencil, detail: 'F2', onSelect: () => open(anchor) },
            { label: 'Set to null', icon: Eraser, detail: 'Delete', onSelect: clear },
          ]
        : [],
    onGridKey,
    onPointer() {
      inputs.current++;
      homeColumn.current = null;
    },
    open: () => open(anchor),
    openAt,
  };
}
