import { setDiagnostics } from '@codemirror/lint';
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
import { createEditor } from './create-editor.ts';
import type { Embedding } from './embedding.ts';
import styles from './script-editor.module.css';

export type EditorHandle = Readonly<{ select: (span: Span) => void }>;

type ScriptEditorProps = Readonly<{
  ref?: Ref<EditorHandle>;
  project?: string;
  embedding?: Embedding;
  script: string;
  /** Null while the script is being checked; the earlier underlines then move with the text. */
  problems: readonly Problem[] | null;
  onChange: (script: string) => void;
  onCursor?: (position: number) => void;
}>;

export function ScriptEditor({
  ref,
  project,
  embedding,
  script,
  problems,
  onChange,
  onCursor,
}: ScriptEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  const onUpdate = useEffectEvent(({ docChanged, selectionSet, state, transactions }: ViewUpdate) => {
    if (docChanged && !transactions.some((change) => change.isUserEvent('reload'))) onChange(state.doc.toString());
    if (docChanged || selectionSet) onCursor?.(state.selection.main.head);
  });
  const currentEmbedding = useEffectEvent(() => embedding);
  const create = useEffectEvent((element: HTMLElement) =>
    createEditor(
      element,
      project,
      script,
      (update) => onUpdate(update),
      () => currentEmbedding(),
    ),
  );

  useLayoutEffect(() => {
    if (!parent.current) return undefined;
    const view = create(parent.current);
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
    const diagnostics = problems.map(({ severity, span, message, hint }) => ({
      ...within(view, span),
      severity,
      message: hint === undefined ? message : `${message} ${hint}`,
    }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [problems]);

  useImperativeHandle(ref, () => ({
    select(span) {
      const view = editor.current;
      if (!view) return;
      const { from, to } = within(view, span);
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    },
  }));

  return <div ref={parent} className={styles.editor} data-small={embedding?.formulaOver && ''} />;
}

function within({ state }: EditorView, { from, to }: Span): Span {
  return { from: Math.min(from, state.doc.length), to: Math.min(to, state.doc.length) };
}
