import { isolateHistory, redo, undo } from '@codemirror/commands';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { EditorState, StateEffect, type ChangeSpec } from '@codemirror/state';
import type { EditorView, ViewUpdate } from '@codemirror/view';
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  type ReactNode,
  type Ref,
} from 'react';
import type { Problem, Span } from '#shared/errors.ts';
import type { ScriptScope } from './script-scope.ts';
import { createEditor } from './create-editor.ts';
import type { Embedding } from './embedding.ts';
import { fixFor } from './fixes.ts';
import styles from './script-editor.module.css';
import type { EditorHandle } from './steps/editor-handle.ts';
import type { Edited } from './steps/steps.ts';

/** Blocks changes outright, because some CodeMirror commands, such as that for Enter, ignore `readOnly`. */
const READ_ONLY = [
  EditorState.readOnly.of(true),
  EditorState.changeFilter.of((change) => change.isUserEvent('reload')),
];

type ScriptEditorProps = ScriptScope &
  Readonly<{
    ref?: Ref<EditorHandle>;
    embedding?: Embedding;
    script: string;
    /** Null while the script is being checked; the earlier underlines then move with the text. */
    problems: readonly Problem[] | null;
    onChange: (script: string) => void;
    onCursor?: (position: number) => void;
    /** For text in another language than the scripts'. */
    createView?: (parent: HTMLElement, doc: string, onUpdate: (update: ViewUpdate) => void) => EditorView;
  }>;

export function ScriptEditor(props: ScriptEditorProps): ReactNode {
  const { ref, embedding, script, problems, onChange, onCursor, createView, ...scope } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  const onUpdate = useEffectEvent(({ docChanged, selectionSet, state, transactions }: ViewUpdate) => {
    // The cursor first, so that a preview which stops at it never pairs the new text with the old place.
    if (docChanged || selectionSet) onCursor?.(state.selection.main.head);
    if (docChanged && !transactions.some((change) => change.isUserEvent('reload'))) onChange(state.doc.toString());
  });
  const currentScope = useEffectEvent(() => scope);
  const currentEmbedding = useEffectEvent(() => embedding);
  const create = useEffectEvent(
    (element: HTMLElement) =>
      createView?.(element, script, (update) => onUpdate(update)) ??
      createEditor(element, script, {
        scope: () => currentScope(),
        embedding: () => currentEmbedding(),
        onUpdate: (update) => onUpdate(update),
      }),
  );

  useLayoutEffect(() => {
    if (!parent.current) return undefined;
    const view = create(parent.current);
    // A browser disables only its own controls.
    if (parent.current.closest('fieldset:disabled')) view.dispatch({ effects: StateEffect.appendConfig.of(READ_ONLY) });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === script) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: script }, userEvent: 'reload' });
  }, [script]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !problems) return;
    view.dispatch(
      setDiagnostics(
        view.state,
        problems.map((problem) => diagnosticOf(view, problem)),
      ),
    );
  }, [problems]);

  useImperativeHandle(ref, (): EditorHandle => {
    const read = (): Edited => ({
      script: editor.current?.state.doc.toString() ?? '',
      cursor: editor.current?.state.selection.main.head ?? 0,
    });
    return {
      read,
      focus: () => editor.current?.focus(),
      travel(direction) {
        if (editor.current) (direction === 'undo' ? undo : redo)(editor.current);
      },
      select(span) {
        const view = editor.current;
        if (!view) return;
        const { from, to } = within(view, span);
        view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
        view.focus();
      },
      edit(change) {
        const now = read();
        const next = change(now);
        editor.current?.dispatch({
          changes: difference(now.script, next.script),
          selection: { anchor: next.cursor },
          scrollIntoView: true,
          annotations: isolateHistory.of('full'),
        });
      },
    };
  }, []);

  return <div ref={parent} className={styles.editor} data-small={embedding?.formulaOver && ''} />;
}

function diagnosticOf(view: EditorView, problem: Problem): Diagnostic {
  const { severity, span, message, hint } = problem;
  const fix = fixFor(view.state.doc.toString(), problem);
  return {
    ...within(view, span),
    severity,
    message: hint === undefined ? message : `${message} ${hint}`,
    actions: fix
      ? [{ name: fix.label, apply: (_, from, to) => view.dispatch({ changes: { from, to, insert: fix.insert } }) }]
      : [],
  };
}

/** Only the stretch that differs, so that the text around it keeps its underlines and its place on screen. */
function difference(before: string, after: string): ChangeSpec {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start += 1;
  while (start + end < shorter && before.at(-end - 1) === after.at(-end - 1)) end += 1;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}

function within({ state }: EditorView, { from, to }: Span): Span {
  return { from: Math.min(from, state.doc.length), to: Math.min(to, state.doc.length) };
}
