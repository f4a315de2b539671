import { BookOpen, ListOrdered, StepForward, Tags } from 'lucide-react';
import { useCallback, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { SCAN_DELAY } from '#renderer/components/grid/use-arranged-rows.ts';
import { PropertiesDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Spacer, Toolbar, WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ScriptSource } from '#shared/view.ts';
import { ReferenceDrawer } from './assist/reference-drawer.tsx';
import type { ScriptScope } from './assist/script-context.ts';
import type { Fix } from './fixes.ts';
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

/** Errors wait this long, so that none is shown for a half-typed word. */
const PROBLEM_DELAY = 250;
const STEPS_HIDDEN_KEY = 'editor-steps-hidden';

type TransformEditorProps = ScriptScope &
  Readonly<{
    draft: Omit<Draft, 'stored' | 'flush'>;
    /** Those whose properties can be changed beside the script. */
    datasets: readonly string[];
    /** More controls for the toolbar. */
    children?: ReactNode;
  }>;

export function TransformEditor({ project, inputScript, draft, datasets, children }: TransformEditorProps): ReactNode {
  const editor = useRef<EditorHandle>(null);
  const [cursor, setCursor] = useState(0);
  const [stopping, setStopping] = useState(false);
  const [drawer, setDrawer] = useState<'properties' | 'reference' | null>(null);
  const [stepsShown, setStepsShown] = useState(() => localStorage.getItem(STEPS_HIDDEN_KEY) !== 'true');
  const [shown, setShown] = useState<ScriptSource | null>(null);

  // By value, so that a caller may pass a new object each time.
  const scopeKey = JSON.stringify({ project, inputScript });
  const scope = useMemo(() => JSON.parse(scopeKey) as ScriptScope, [scopeKey]);
  const { edit, write, addStep, lastEdited } = useScriptEdits(editor, scope, stopping);

  const { script } = draft;
  const settled = useDebounced(script, PROBLEM_DELAY);
  const paused = settled === script;
  const check = useCommand(
    'script.check',
    { source: { kind: 'script', script, ...scope } },
    { live: true, enabled: paused },
  );
  const checked = check.isPlaceholderData ? undefined : check.data;

  // Unless the preview depends on the steps, typing does not wait for their list.
  const stepsScript = stopping || script === lastEdited ? script : settled;
  const steps = useMemo(() => readSteps(stepsScript), [stepsScript]);
  const stop = stopping ? Math.max(0, stepAt(steps, cursor)) : null;
  const statements = stop === null ? undefined : steps.filter(({ off }, index) => !off && index <= stop).length;
  const source = useMemo(
    (): ScriptSource => ({ kind: 'script', script, ...scope, statements }),
    [script, scope, statements],
  );

  const problems = check.data?.problems ?? [];
  const isError = ({ severity }: (typeof problems)[number]): boolean => severity === 'error';
  const scannable = useDebounced(shown, SCAN_DELAY) === source;
  const findings = useCommand('script.findings', { source }, { live: true, enabled: scannable });

  const closeDrawer = useCallback(() => setDrawer(null), []);
  const stopAt = useCallback(
    (step: Step | null) => {
      if (step) edit((now) => ({ ...now, cursor: Math.min(step.span.to - 1, now.script.length) }));
      setStopping(step !== null);
    },
    [edit],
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

  function toggleSteps(): void {
    localStorage.setItem(STEPS_HIDDEN_KEY, String(stepsShown));
    setStepsShown(!stepsShown);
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
      <SplitPane
        top={
          <>
            <Toolbar>
              <h2>Script</h2>
              <span className={styles.state}>{draftState(draft, project)}</span>
              <Spacer />
              {children}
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
              <Button variant="ghost" icon={Tags} title="Open properties" {...opening('properties')}>
                <WideLabel>Open properties</WideLabel>
              </Button>
              <IconButton icon={ListOrdered} label="Show steps" aria-pressed={stepsShown} onClick={toggleSteps} />
              <IconButton icon={BookOpen} label="Reference" {...opening('reference')} />
            </Toolbar>
            <div className={styles.sideBySide} onKeyDown={undoFromSteps}>
              {stepsShown && (
                <StepList
                  steps={steps}
                  stop={stop}
                  errorAt={checked?.problems.find(isError)?.span}
                  edit={edit}
                  onStop={stopAt}
                />
              )}
              <div className={styles.script}>
                <ScriptEditor
                  ref={editor}
                  {...scope}
                  script={script}
                  problems={checked?.problems ?? null}
                  // Rendering at once sends the preview's request before the browser stops to paint the keystroke.
                  onChange={(typed) => flushSync(() => draft.edit(typed))}
                  onCursor={setCursor}
                />
                <MessageList
                  script={script}
                  messages={[...problems, ...(problems.some(isError) ? [] : (findings.data ?? []))]}
                  onSelect={(span) => editor.current?.select(span)}
                  onFix={checked && applyFix}
                />
              </div>
            </div>
          </>
        }
        bottom={<Preview source={source} scannable={scannable} onShown={setShown} onAdd={addStep} />}
      />
    </WithDrawer>
  );
}

function draftState({ dirty, storing }: TransformEditorProps['draft'], project: string | undefined): string {
  if (dirty && project !== undefined && !hasRights('curator')) return 'Not kept: only a curator can save';
  if (dirty) return storing ? 'Draft' : 'Draft kept';
  return project === undefined ? '' : 'Saved';
}
