import { useCallback, useMemo, useState } from 'react';
import { queryClient } from '#renderer/api/connection.ts';
import { commandQuery } from '#renderer/api/use-command.ts';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { changedSince } from '#shared/errors.ts';
import { freeName } from '#shared/names.ts';
import { newStep, rewriteStep, tryWriting, type FormStep, type StepName, type Written } from '#shared/steps/index.ts';
import type { StepColumn } from '#shared/steps/kind.ts';
import type { ScriptSource } from '#shared/view.ts';
import type { ScriptScope } from '../script-scope.ts';
import { insertStep, readSteps, replaceStep, statementsBefore } from '../steps/steps.ts';
import type { ScriptEdits } from '../use-script-edits.ts';
import { continued } from './step-input.ts';

/** A form belongs to the script as it was when the form opened. */
type Held = Readonly<{
  script: string;
  index: number;
  isNew: boolean;
  opened: FormStep;
  step: FormStep;
  /** The statement when the form was last complete, which the preview keeps to while a field is typed. */
  tried?: string;
}>;

export type OpenForm = Readonly<{
  isNew: boolean;
  isChanged: boolean;
  step: FormStep;
  written: Written;
  /** The rows that the step reads, and those that it gives. The two are the same until it is first complete. */
  input: ScriptSource;
  previewed: ScriptSource;
  change: (step: FormStep) => void;
  /** Rejects, and stays open, if the statement has an error there. */
  submit: () => Promise<void>;
  cancel: () => void;
}>;

type StepForms = Readonly<{
  form: OpenForm | null;
  openNew: (kind: StepName, column?: StepColumn) => void;
  openStep: (index: number, step: FormStep) => void;
}>;

/** `onClosed` gets the place of the step that was added or open, and null if a new one was given up. */
export function useStepForm(
  script: string,
  scope: ScriptScope,
  edits: ScriptEdits,
  onClosed: (index: number | null) => void,
): StepForms {
  const [held, setHeld] = useState<Held | null>(null);
  if (held && held.script !== script) setHeld(null);
  const { read, edit, nextIndex, verify } = edits;

  const openNew = useCallback(
    (kind: StepName, column?: StepColumn) => {
      const [now, index] = [read(), nextIndex()];
      const source = { kind: 'script', script: statementsBefore(readSteps(now), index).join('\n'), ...scope } as const;
      // Through the cache, so that the form opens with its columns known.
      const opening = queryClient.fetchQuery(commandQuery('script.check', { source })).then(({ columns }) => {
        const isTaken = (wanted: string): boolean => columns.some(({ name }) => name === wanted);
        const step = newStep(kind, { column, freeName: (wanted) => freeName(wanted, isTaken) });
        setHeld({ script: now, index, isNew: true, opened: step, step });
      });
      attempt(opening);
    },
    [read, nextIndex, scope],
  );
  const openStep = useCallback(
    (index: number, step: FormStep) => setHeld({ script: read(), index, isNew: false, opened: step, step }),
    [read],
  );

  const [heldScript, heldIndex, heldStep] = [held?.script, held?.index, held?.step];
  const before = useMemo(() => {
    const statements = statementsBefore(readSteps(heldScript ?? ''), heldIndex ?? 0);
    return { count: statements.length, source: { kind: 'script', script: statements.join('\n'), ...scope } as const };
  }, [heldScript, heldIndex, scope]);
  const written = useMemo(() => heldStep && tryWriting(heldStep), [heldStep]);
  const text = written?.text;
  const tried = text ?? held?.tried;
  const previewed = useMemo(
    () => (tried === undefined ? before.source : { ...continued(before.source, tried), statements: before.count + 1 }),
    [before, tried],
  );
  if (!held || !written) return { form: null, openNew, openStep };

  const { index, isNew, opened, step } = held;
  const isChanged = step !== opened;
  const form: OpenForm = {
    isNew,
    isChanged,
    step,
    written,
    input: before.source,
    previewed,
    change: (next) => setHeld((now) => (now && now.opened === opened ? { ...now, step: next, tried } : now)),
    async submit() {
      if (text === undefined) return;
      await verify(previewed.script);
      if (read() !== held.script) throw changedSince('The script');
      edit((now) =>
        isNew
          ? insertStep(now.script, text, index)
          : replaceStep(now.script, index, (statement) => rewriteStep(statement, opened, step)),
      );
      setHeld(null);
      onClosed(index);
    },
    cancel() {
      setHeld(null);
      onClosed(isNew ? null : index);
      if (!isChanged) return;
      offerUndo(isNew ? 'Discarded the new step' : 'Discarded the changes to the step', async () => {
        if (read() !== held.script) throw changedSince('The script');
        setHeld(held);
      });
    },
  };
  return { form, openNew, openStep };
}
