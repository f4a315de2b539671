import { X } from 'lucide-react';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FailureNote, Note } from '#renderer/ui/feedback.tsx';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import { isShortcut, shortcutLabel } from '#renderer/ui/shortcut.ts';
import { showFailure } from '#renderer/ui/toasts.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import { stepKinds, titleOf } from '#shared/steps/index.ts';
import type { Finding } from '#shared/view.ts';
import styles from './forms.module.css';
import { focusFields } from './layout.tsx';
import { StepFields } from './step-fields.tsx';
import { stepIcons } from '../step-icons.ts';
import type { OpenForm } from './use-step-form.ts';

/** Errors wait this long, so that none is shown for a half-typed word. */
export const PROBLEM_DELAY = 250;

type StepFormProps = Readonly<{
  form: OpenForm;
  /** Of the script as it is previewed. */
  findings: readonly Finding[];
}>;

/** One step's form. The script changes only when it is submitted. */
export function StepForm({ form, findings }: StepFormProps): ReactNode {
  const { step, written, input, previewed, isNew } = form;
  const body = useRef<HTMLDivElement>(null);
  const [isBusy, setBusy] = useState(false);
  useEffect(() => focusFields(body.current), []);

  const isSettled = useDebounced(previewed, PROBLEM_DELAY) === previewed;
  const check = useCommand('script.check', { source: previewed }, { live: true, enabled: isSettled });
  const error = check.data?.problems.find(({ severity }) => severity === 'error');
  const Icon = stepIcons[step.kind];
  const { label } = stepKinds[step.kind];

  function submit(): void {
    if (written.text === undefined || isBusy) return;
    setBusy(true);
    form
      .submit()
      // The form's own check shows what is wrong with the statement.
      .catch((failure: unknown) => failureOf(failure).code === 'bad-script' || showFailure(failure))
      .finally(() => setBusy(false));
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Keys also arrive from the lists and dialogs that the form opens.
    if (event.defaultPrevented || !(event.target instanceof Node) || !event.currentTarget.contains(event.target))
      return;
    if (event.key === 'Escape') form.cancel();
    else if (event.key === 'Enter' && isShortcut(event.nativeEvent)) submit();
    else return;
    event.preventDefault();
  }

  return (
    <form
      className={styles.form}
      aria-label={label}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        if (event.target === event.currentTarget) submit();
      }}
    >
      <Toolbar>
        <Icon />
        <h2>{label}</h2>
        <Spacer />
        <IconButton icon={X} label="Close the form" tabIndex={-1} onClick={form.cancel} />
      </Toolbar>
      <div ref={body} className={styles.body}>
        <StepFields step={step} source={input} onChange={form.change} />
      </div>
      <footer>
        <div className={styles.outcome} aria-live="polite">
          {written.text === undefined ? (
            <p className={styles.remark}>{written.problem}</p>
          ) : error ? (
            <FailureNote failure={{ code: 'bad-script', ...error }} />
          ) : (
            <>
              {findings
                .filter(({ span }) => span && span.from >= input.script.length)
                .map(({ message }) => (
                  <Note key={message} tone="warn">
                    {message}
                  </Note>
                ))}
              <p title={written.text}>{titleOf(step)}</p>
            </>
          )}
        </div>
        <Button onClick={form.cancel}>Cancel</Button>
        <Button type="submit" variant="primary" title={shortcutLabel('Enter')} disabled={written.text === undefined}>
          {isNew ? 'Add step' : 'Apply'}
        </Button>
      </footer>
    </form>
  );
}
