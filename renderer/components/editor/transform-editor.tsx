import { BookOpen, ChevronRight, Redo2, StepForward, Tags, Undo2 } from 'lucide-react';
import { useCallback, useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { SCAN_DELAY } from '#renderer/components/grid/use-arranged-rows.ts';
import { PropertiesDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Spacer, Toolbar, WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { Span } from '#shared/errors.ts';
import type { FormStep } from '#shared/steps/index.ts';
import type { ScriptSource } from '#shared/view.ts';
import { ReferenceDrawer } from './assist/reference-drawer.tsx';
import type { ScriptScope } from './script-scope.ts';
import type { Fix } from './fixes.ts';
import { AddStepButton } from './forms/add-step.tsx';
import { PROBLEM_DELAY, StepForm } from './forms/step-form.tsx';
import { useStepForm } from './forms/use-step-form.ts';
import { MessageList } from './message-list.tsx';
import { Preview } from './preview.tsx';
import { ScriptEditor } from './script-editor.tsx';
import { SplitPane } from './split-pane.tsx';
import type { EditorHandle } from './steps/editor-handle.ts';
import { StepList } from './steps/step-list.tsx';
import { readSteps, stepAt, type Step } from './steps/steps.ts';
import styles from './transform-editor.module.css';
import type { Draft } from './use-draft.ts';
import { useScriptEdits } from './use-script-edits.ts';

const SCRIPT_HIDDEN_KEY = 'editor-script-hidden';

type TransformEditorProps = ScriptScope &
  Readonly<{
    draft: Omit<Draft, 'stored' | 'flush'>;
    /** Those whose properties can be changed beside the script. */
    datasets: readonly string[];
    /** Whether the script is put away for a user who has not yet chosen. */
    startsFolded?: boolean;
    /** For a script that has values withheld, or runs with one that has. It can then only be read. */
    hasGaps?: boolean;
    /** More controls for the toolbar. */
    children?: ReactNode;
  }>;

export function TransformEditor({
  draft,
  datasets,
  startsFolded,
  hasGaps = false,
  children,
  ...given
}: TransformEditorProps): ReactNode {
  const editor = useRef<EditorHandle>(null);
  const [cursor, setCursor] = useState(0);
  const [stopping, setStopping] = useState(false);
  const [drawer, setDrawer] = useState<'properties' | 'reference' | null>(null);
  const [scriptShown, setScriptShown] = useState(
    () => (localStorage.getItem(SCRIPT_HIDDEN_KEY) ?? String(startsFolded)) !== 'true',
  );
  const [shown, setShown] = useState<ScriptSource | null>(null);

  // By value, so that a caller may pass a new object each time.
  const scopeKey = JSON.stringify(given);
  const scope = useMemo(() => JSON.parse(scopeKey) as ScriptScope, [scopeKey]);
  const [edits, lastEdited] = useScriptEdits(editor, scope, stopping);
  const { edit, write, addStep } = edits;

  const { script } = draft;
  const panel = useRef<HTMLDivElement>(null);
  const [closed, setClosed] = useState<{ index: number | null }>();
  const { form, openNew, openStep } = useStepForm(script, scope, edits, (index) => setClosed({ index }));
  const actions = useMemo(() => ({ add: addStep, openForm: openNew }), [addStep, openNew]);
  // A form that closes gives the focus to its step, or else to Add step.
  useEffect(() => {
    if (!closed) return;
    const place = closed.index === null ? '[aria-haspopup]' : `li:nth-child(${closed.index + 1}) > button`;
    panel.current?.querySelector<HTMLElement>(place)?.focus();
  }, [closed]);

  const settled = useDebounced(script, PROBLEM_DELAY);
  const paused = settled === script;
  const check = useCommand(
    'script.check',
    { source: { kind: 'script', script, ...scope } },
    { live: true, enabled: paused },
  );
  const checked = check.isPlaceholderData || hasGaps ? undefined : check.data;

  // Unless the preview depends on the steps, typing does not wait for their list.
  const stepsScript = stopping || script === lastEdited ? script : settled;
  const steps = useMemo(() => readSteps(stepsScript), [stepsScript]);
  const stop = stopping ? Math.max(0, stepAt(steps, cursor)) : null;
  const statements = stop === null ? undefined : steps.filter(({ off }, index) => !off && index <= stop).length;
  const scripted = useMemo(
    (): ScriptSource => ({ kind: 'script', script, ...scope, statements }),
    [script, scope, statements],
  );
  const source = form?.previewed ?? scripted;

  // The gaps are errors to the checker, and nothing that their reader could mend.
  const problems = (hasGaps ? undefined : check.data?.problems) ?? [];
  const isError = ({ severity }: (typeof problems)[number]): boolean => severity === 'error';
  const scannable = useDebounced(shown, SCAN_DELAY) === source;
  const found = useCommand('script.findings', { source }, { live: true, enabled: scannable });
  const findings = (form && found.isPlaceholderData ? undefined : found.data) ?? [];

  const closeDrawer = useCallback(() => setDrawer(null), [setDrawer]);
  const stopAt = useCallback(
    (step: Step | null) => {
      if (step) edit((now) => ({ ...now, cursor: Math.min(step.span.to - 1, now.script.length) }));
      setStopping(step !== null);
    },
    [edit, setStopping],
  );

  const showText = useCallback(
    (span: Span) => {
      flushSync(() => setScriptShown(true));
      editor.current?.select(span);
    },
    [setScriptShown],
  );
  const open = useCallback(
    (index: number, values: FormStep | null) => {
      const step = steps[index];
      // The list may lag behind the text.
      if (!step || readSteps(edits.read())[index]?.statement !== step.statement) return;
      if (values) openStep(index, values);
      else showText(step.span);
    },
    [steps, edits, openStep, showText],
  );

  function applyFix({ span, insert }: Fix): void {
    write((now) => ({
      script: now.script.slice(0, span.from) + insert + now.script.slice(span.to),
      cursor: span.from + insert.length,
    }));
  }

  function undoFromSteps(event: KeyboardEvent): void {
    const isUndo = event.key.toLowerCase() === 'z' && (event.ctrlKey || event.metaKey);
    if (!isUndo || event.defaultPrevented || !(event.target instanceof Element) || !event.target.closest('ol')) return;
    event.preventDefault();
    editor.current?.travel(event.shiftKey ? 'redo' : 'undo');
  }

  function toggleScript(): void {
    localStorage.setItem(SCRIPT_HIDDEN_KEY, String(scriptShown));
    setScriptShown(!scriptShown);
  }

  const opening = (name: typeof drawer): { 'aria-pressed': boolean; onClick: () => void } => ({
    'aria-pressed': drawer === name,
    onClick: () => setDrawer(drawer === name ? null : name),
  });

  return (
    <WithDrawer
      drawer={
        drawer === 'properties' ? (
          <PropertiesDrawer datasets={datasets} onClose={closeDrawer} />
        ) : (
          drawer && <ReferenceDrawer onInsert={write} onClose={closeDrawer} />
        )
      }
    >
      <div className={styles.editor}>
        <div ref={panel} className={styles.steps} onKeyDown={undoFromSteps}>
          {form ? (
            <StepForm form={form} findings={findings} />
          ) : (
            <>
              <Toolbar>
                <h2>Steps</h2>
                <Spacer />
                {!hasGaps && (
                  <>
                    {' '}
                    <IconButton
                      icon={Undo2}
                      label="Undo the last change"
                      onClick={() => editor.current?.travel('undo')}
                    />
                    <IconButton icon={Redo2} label="Redo the change" onClick={() => editor.current?.travel('redo')} />
                    <AddStepButton onChoose={openNew} />
                  </>
                )}
              </Toolbar>
              <StepList
                steps={steps}
                stop={stop}
                errorAt={checked?.problems.find(isError)?.span}
                scope={scope}
                scannable={scannable}
                edit={edit}
                isReadOnly={hasGaps}
                onStop={stopAt}
                onOpen={open}
              />
            </>
          )}
        </div>
        <SplitPane
          usualPercent={30}
          folded={!scriptShown}
          top={
            <>
              <Toolbar>
                <span className={styles.fold}>
                  <Button variant="ghost" icon={ChevronRight} aria-expanded={scriptShown} onClick={toggleScript}>
                    Script
                  </Button>
                </span>
                <span className={styles.state}>
                  {form?.isNew || form?.isChanged
                    ? `Previewing a ${form.isNew ? 'step that is not added' : 'change that is not applied'} yet`
                    : draftState(draft, scope.project)}
                </span>
                <Spacer />
                {children}
                {scriptShown && (
                  <Button
                    variant="ghost"
                    icon={StepForward}
                    title="Preview the rows as they are after the statement under the cursor"
                    aria-pressed={stopping}
                    onClick={() => setStopping(!stopping)}
                  >
                    <WideLabel>Stop at cursor</WideLabel>
                    {stop !== null && <small>{`${Math.min(stop + 1, steps.length)} of ${steps.length}`}</small>}
                  </Button>
                )}
                <Button variant="ghost" icon={Tags} title="Open properties" {...opening('properties')}>
                  <WideLabel>Open properties</WideLabel>
                </Button>
                <IconButton icon={BookOpen} label="Reference" {...opening('reference')} />
              </Toolbar>
              {/* It stays while it is put away, as it holds the history of changes. Typing would close a form. */}
              <fieldset className={styles.script} hidden={!scriptShown} inert={form?.isChanged} disabled={hasGaps}>
                <ScriptEditor
                  key={String(hasGaps)}
                  ref={editor}
                  {...scope}
                  script={script}
                  problems={checked?.problems ?? null}
                  // Rendering at once sends the preview's request before the browser stops to paint the keystroke.
                  onChange={(typed) => flushSync(() => draft.edit(typed))}
                  onCursor={setCursor}
                />
              </fieldset>
              {scriptShown && form?.written.text && <code className={styles.statement}>{form.written.text}</code>}
              {!form && (
                <MessageList
                  script={script}
                  messages={[...problems, ...(problems.some(isError) ? [] : findings)]}
                  onSelect={showText}
                  onFix={checked && applyFix}
                />
              )}
            </>
          }
          bottom={
            <Preview
              source={source}
              onShown={setShown}
              actions={hasGaps ? undefined : actions}
              hasGaps={hasGaps}
              isTrial={form !== null}
              isStale={form?.written.problem !== undefined && form.previewed !== form.input}
            />
          }
        />
      </div>
    </WithDrawer>
  );
}

function draftState({ dirty, storing }: TransformEditorProps['draft'], project: string | undefined): string {
  if (dirty && project !== undefined && !hasRights('curator')) return 'Not kept: only a curator can save';
  if (dirty) return storing ? 'Draft' : 'Draft kept';
  return project === undefined ? '' : 'Saved';
}
