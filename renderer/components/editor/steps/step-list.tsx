import { GripVertical, Trash2 } from 'lucide-react';
import { memo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { offerUndo } from '#renderer/ui/toasts.ts';
import type { Span } from '#shared/errors.ts';
import type { EditorHandle } from './editor-handle.ts';
import styles from './step-list.module.css';
import { deleteStep, insertStep, moveStep, readSteps, stepText, switchStep, type Edited, type Step } from './steps.ts';

const DRAG_TYPE = 'application/x-colophon-step';
const MAX_SHOWN_LENGTH = 200;

type StepListProps = Readonly<{
  steps: readonly Step[];
  /** The step at which the preview stops, or null if it runs them all. */
  stop: number | null;
  /** The place of the script's first error. */
  errorAt: Span | undefined;
  edit: EditorHandle['edit'];
  onStop: (step: Step | null) => void;
}>;

export const StepList = memo(function StepList({ steps, stop, errorAt, edit, onStop }: StepListProps): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  const [drag, setDrag] = useState<{ from: number; to: number } | null>(null);

  const focusStep = (index: number): void => list.current?.children[index]?.querySelector('button')?.focus();

  /** The list may lag behind the text, so the step is looked up again before it is changed. */
  function change(index: number, how: (script: string, step: Step) => Edited): void {
    edit((now) => {
      const step = readSteps(now.script)[index];
      return step ? how(now.script, step) : now;
    });
  }

  function move(from: number, to: number): void {
    if (from === to || steps[to] === undefined) return;
    change(from, (script) => moveStep(script, from, to));
    focusStep(to);
  }

  function remove(index: number): void {
    change(index, (script, step) => {
      const text = stepText(script, step);
      // The editor's own Undo may have brought it back already.
      const restore = (now: Edited): Edited => (now.script === script ? now : insertStep(now.script, text, index));
      offerUndo(`Deleted step ${index + 1}`, () => Promise.resolve(edit(restore)));
      return deleteStep(script, step);
    });
    focusStep(Math.min(index, steps.length - 2));
  }

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const direction = event.key === 'ArrowUp' ? -1 : event.key === 'ArrowDown' ? 1 : 0;
    if (event.key === 'Delete' || event.key === 'Backspace') {
      // The focus moves on to the next step, which a held key would delete too.
      if (!event.repeat) remove(index);
    } else if (direction === 0) return;
    else if (event.altKey) move(index, index + direction);
    else focusStep(index + direction);
    event.preventDefault();
  }

  return (
    <section className={styles.panel} aria-label="Steps">
      {steps.length === 0 && <p>Each statement appears here as a step. Write one, or pick one from a column’s menu.</p>}
      <ol ref={list}>
        {steps.map((step, index) => {
          const text = step.statement.slice(0, MAX_SHOWN_LENGTH);
          const [, opening, rest] = /^(\S*)(.*?);?$/s.exec(text) ?? [];
          return (
            <li
              key={index}
              draggable
              data-off={step.off}
              data-later={stop !== null && index > stop}
              data-error={errorAt !== undefined && errorAt.to > step.span.from && errorAt.to <= step.span.to}
              data-drop={drag?.to === index && drag.from !== index ? (drag.from < index ? 'after' : 'before') : null}
              onDragStart={(event) => {
                event.dataTransfer.setData(DRAG_TYPE, String(index));
                setDrag({ from: index, to: index });
              }}
              onDragOver={(event) => {
                if (!drag) return;
                event.preventDefault();
                if (drag.to !== index) setDrag({ ...drag, to: index });
              }}
              onDrop={() => drag && move(drag.from, index)}
              onDragEnd={() => setDrag(null)}
              onKeyDown={(event) => onKeyDown(event, index)}
            >
              <GripVertical />
              <input
                type="checkbox"
                aria-label={`Run step ${index + 1}`}
                title={step.off ? 'Switch on' : 'Switch off'}
                checked={!step.off}
                onChange={() => change(index, switchStep)}
              />
              <button
                type="button"
                className={styles.step}
                title={`${text}\n\nClick to preview here. Drag, or press Alt and an arrow, to move.`}
                aria-pressed={index === stop}
                aria-keyshortcuts="Alt+ArrowUp Alt+ArrowDown Delete"
                onClick={() => onStop(index === stop ? null : step)}
              >
                <b>{opening}</b>
                {rest}
              </button>
              <IconButton
                icon={Trash2}
                label={`Delete step ${index + 1}`}
                tabIndex={-1}
                onClick={() => remove(index)}
              />
            </li>
          );
        })}
      </ol>
    </section>
  );
});
