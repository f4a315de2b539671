import { CircleAlert, Code, Database, Pencil, Trash2 } from 'lucide-react';
import { memo, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import type { Span } from '#shared/errors.ts';
import { summarizeStep, type FormStep, type StepSummary } from '#shared/steps/index.ts';
import type { ScriptScope } from '../script-scope.ts';
import { stepIcons } from '../step-icons.ts';
import type { EditorHandle } from './editor-handle.ts';
import styles from './step-list.module.css';
import { deleteStep, insertStep, moveStep, readSteps, stepText, switchStep, type Edited, type Step } from './steps.ts';
import { useRowCounts } from './use-row-counts.ts';

const DRAG_TYPE = 'application/x-colophon-step';
const MAX_SHOWN_LENGTH = 200;

type StepListProps = Readonly<{
  steps: readonly Step[];
  /** The step at which the preview stops, or null if it runs them all. */
  stop: number | null;
  /** The place of the script's first error. */
  errorAt: Span | undefined;
  scope: ScriptScope;
  /** Whether typing has paused for long enough to count rows. */
  scannable: boolean;
  edit: EditorHandle['edit'];
  isReadOnly: boolean;
  onStop: (step: Step | null) => void;
  /** Opens a step in its form, or without one, as text. */
  onOpen: (index: number, form: FormStep | null) => void;
}>;

/** Reading a statement as a form takes many parses, so each is read once. */
function useSummaries(steps: readonly Step[]): (Step & StepSummary)[] {
  const [known] = useState(() => new Map<string, StepSummary>());
  return useMemo(() => {
    const all = steps.map((step) => ({ ...(known.get(step.statement) ?? summarizeStep(step.statement)), ...step }));
    known.clear();
    for (const step of all) known.set(step.statement, step);
    return all;
  }, [steps, known]);
}

export const StepList = memo(function StepList(props: StepListProps): ReactNode {
  const { stop, errorAt, scope, scannable, edit, isReadOnly, onStop, onOpen } = props;
  const steps = useSummaries(props.steps);
  const counts = useRowCounts(steps, scope, scannable);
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

  function open(index: number): void {
    const step = steps[index];
    if (step) onOpen(index, step.off ? null : step.form);
  }

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const direction = event.key === 'ArrowUp' ? -1 : event.key === 'ArrowDown' ? 1 : 0;
    if (isReadOnly && (direction === 0 || event.altKey)) return;
    if (event.key === 'Delete' || event.key === 'Backspace') {
      // The focus moves on to the next step, which a held key would delete too.
      if (!event.repeat) remove(index);
    } else if (event.key === 'F2') open(index);
    else if (direction === 0) return;
    else if (event.altKey) move(index, index + direction);
    else focusStep(index + direction);
    event.preventDefault();
  }

  return (
    <section className={styles.panel} aria-label="Steps">
      {scope.project !== undefined && (
        <div className={styles.start}>
          <span className={styles.icon}>
            <Database />
          </span>
          <span className={styles.step}>
            <span>{scope.inputScript ? 'The rows of its inputs' : 'The rows of all inputs'}</span>
            <RowCount count={counts[0]} />
          </span>
        </div>
      )}
      <ol ref={list}>
        {steps.map((step, index) => {
          const text = step.statement.slice(0, MAX_SHOWN_LENGTH);
          const isFaulty = errorAt !== undefined && errorAt.to > step.span.from && errorAt.to <= step.span.to;
          const isBlocked = errorAt !== undefined && errorAt.to <= step.span.to;
          const Icon = isFaulty ? CircleAlert : step.form ? stepIcons[step.form.kind] : Code;
          return (
            <li
              key={index}
              draggable={!isReadOnly}
              data-off={step.off}
              data-later={stop !== null && index > stop}
              data-error={isFaulty}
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
              <span className={styles.icon}>
                <Icon />
              </span>
              <button
                type="button"
                className={styles.step}
                title={`${text}\n\nClick to preview here.${isReadOnly ? '' : ' Drag, or press Alt and an arrow, to move.'}`}
                aria-pressed={index === stop}
                aria-keyshortcuts={isReadOnly ? undefined : 'F2 Alt+ArrowUp Alt+ArrowDown Delete'}
                onClick={() => onStop(index === stop ? null : step)}
              >
                <span>{step.title?.slice(0, MAX_SHOWN_LENGTH) ?? <code>{text}</code>}</span>
                {step.off || isBlocked ? (
                  <small>{step.off ? 'Switched off' : isFaulty ? 'Has an error' : 'Not reached'}</small>
                ) : (
                  <RowCount count={counts[index + 1]} before={counts[index]} />
                )}
              </button>
              {!isReadOnly && (
                <span className={styles.actions}>
                  <input
                    type="checkbox"
                    aria-label={`Run step ${index + 1}`}
                    title={step.off ? 'Switch on' : 'Switch off'}
                    checked={!step.off}
                    onChange={() => change(index, switchStep)}
                  />
                  <IconButton
                    icon={Trash2}
                    label={`Delete step ${index + 1}`}
                    tabIndex={-1}
                    onClick={() => remove(index)}
                  />
                  <IconButton icon={Pencil} label={`Edit step ${index + 1}`} onClick={() => open(index)} />
                </span>
              )}
            </li>
          );
        })}
      </ol>
      {!isReadOnly && steps.length <= (scope.project === undefined ? 1 : 0) && (
        <p>
          Choose <b>Add step</b>, or open a column’s menu in the preview.
        </p>
      )}
    </section>
  );
});

function RowCount({ count, before = count }: { count: number | undefined; before?: number }): ReactNode {
  if (count === undefined || before === undefined) return <small />;
  return (
    <small>
      {plural(count, 'row')}
      {count !== before && <i> {`${count > before ? '+' : '−'}${formatCount(Math.abs(count - before))}`}</i>}
    </small>
  );
}
