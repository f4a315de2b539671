import { StepForward, Tags } from 'lucide-react';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useCommand } from '#renderer/api/use-command.ts';
import { SCAN_DELAY } from '#renderer/grid/use-arranged-rows.ts';
import { PropertiesDrawer } from '#renderer/properties/properties-drawer.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Spacer, Toolbar, WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ScriptSource } from '#shared/view.ts';
import { MessageList } from './message-list.tsx';
import { Preview } from './preview.tsx';
import { ScriptEditor, type EditorHandle } from './script-editor.tsx';
import { SplitPane } from './split-pane.tsx';
import styles from './transform-editor.module.css';
import type { Draft } from './use-draft.ts';

/** Half a word is not worth an error. */
const PROBLEM_DELAY = 250;

type TransformEditorProps = Readonly<{
  project?: string;
  /** The draft is this input script of the project. Keep the object the same from render to render. */
  inputScript?: ScriptSource['inputScript'];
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
  const [propertiesOpen, setPropertiesOpen] = useState(false);
  const [shown, setShown] = useState<ScriptSource | null>(null);
  const [stop, setStop] = useState(0);

  const { script } = draft;
  const paused = useDebounced(script, PROBLEM_DELAY) === script;
  const check = useCommand(
    'script.check',
    { source: { kind: 'script', script, project, inputScript } },
    { live: true, enabled: paused || stopping },
  );
  const checked = check.isPlaceholderData ? undefined : check.data;

  const atCursor =
    checked &&
    Math.min(checked.statements.length, Math.max(1, checked.statements.filter(({ from }) => from <= cursor).length));
  if (atCursor !== undefined && atCursor !== stop) setStop(atCursor);
  const statements = stopping ? stop : undefined;
  const source = useMemo(
    (): ScriptSource => ({ kind: 'script', script, project, inputScript, statements }),
    [script, project, inputScript, statements],
  );

  const problems = check.data?.problems ?? [];
  const broken = problems.some(({ severity }) => severity === 'error');
  const scannable = useDebounced(shown, SCAN_DELAY) === source;
  const findings = useCommand('script.findings', { source }, { live: true, enabled: scannable });

  return (
    <WithDrawer
      drawer={propertiesOpen && <PropertiesDrawer datasets={datasets} onClose={() => setPropertiesOpen(false)} />}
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
                {stopping && <small>{`${stop} of ${check.data?.statements.length ?? 0}`}</small>}
              </Button>
              <Button
                variant="ghost"
                icon={Tags}
                title="Open properties"
                aria-pressed={propertiesOpen}
                onClick={() => setPropertiesOpen(!propertiesOpen)}
              >
                <WideLabel>Open properties</WideLabel>
              </Button>
            </Toolbar>
            <ScriptEditor
              ref={editor}
              project={project}
              script={script}
              problems={checked?.problems ?? null}
              // Rendering at once sends the preview's request before the browser stops to paint the keystroke.
              onChange={(typed) => flushSync(() => draft.edit(typed))}
              onCursor={setCursor}
            />
            <MessageList
              script={script}
              messages={[...problems, ...(broken ? [] : (findings.data ?? []))]}
              onSelect={(span) => editor.current?.select(span)}
            />
          </>
        }
        bottom={<Preview source={source} onShown={setShown} />}
      />
    </WithDrawer>
  );
}

function draftState({ dirty, storing }: TransformEditorProps['draft'], project: string | undefined): string {
  if (dirty) return storing ? 'Draft' : 'Draft kept';
  return project === undefined ? '' : 'Saved';
}
