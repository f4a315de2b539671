import { useId, useLayoutEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import styles from './cell-editor.module.css';
import type { Slot } from '../grid-table.ts';
import type { Draft, EditorHandlers } from './use-cell-editor.ts';

/** The space that a validation message needs below or beside the cell. */
const ROOM = { height: 110, width: 320 };

type CellEditorProps = EditorHandlers &
  Readonly<{
    draft: Draft;
    slot: Slot;
    scroller: RefObject<HTMLElement | null>;
    gutter: number;
    top: number;
    /** Where the grid ends. */
    bottom: number;
  }>;

/** It lies over the grid and not in its cell, so that it keeps the focus when the cell scrolls out of sight. */
export function CellEditor(props: CellEditorProps): ReactNode {
  const { draft, slot, scroller, gutter, top, bottom, onChange, onKeyDown, onBlur } = props;
  const field = useRef<HTMLTextAreaElement>(null);
  const reasonId = useId();
  const [frame, setFrame] = useState({ scrollLeft: 0, width: Infinity });
  // True while a key handler commits or cancels and moves the focus, so that the blur does not commit again.
  const handlingKey = useRef(false);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const follow = (): void => setFrame({ scrollLeft: element.scrollLeft, width: element.clientWidth });
    follow();
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
    element.addEventListener('scroll', follow);
    return () => element.removeEventListener('scroll', follow);
  }, [scroller]);

  const left = gutter + slot.left - (slot.pinned ? 0 : frame.scrollLeft);
  return (
    <div
      className={styles.editor}
      style={{ left, top }}
      data-above={top + ROOM.height > bottom || undefined}
      data-leftwards={(left + ROOM.width > frame.width && left > ROOM.width) || undefined}
    >
      <textarea
        ref={field}
        aria-label={`Value of ${draft.column}`}
        aria-invalid={draft.refusal !== undefined}
        aria-describedby={draft.refusal && reasonId}
        style={{ minWidth: slot.width, maxWidth: Math.max(slot.width, Math.min(480, frame.width - left)) }}
        spellCheck={false}
        value={draft.text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          handlingKey.current = true;
          onKeyDown(event);
          handlingKey.current = false;
        }}
        // Switching to another window, perhaps to look the value up, leaves the edit open.
        onBlur={() => !handlingKey.current && document.hasFocus() && onBlur()}
      />
      {draft.refusal && (
        <p id={reasonId} role="alert">
          {draft.refusal}
        </p>
      )}
    </div>
  );
}
