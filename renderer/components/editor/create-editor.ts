import { closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, insertNewline } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { lintKeymap } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  hoverTooltip,
  keymap,
  lineNumbers,
  placeholder,
  ViewPlugin,
  type ViewUpdate,
} from '@codemirror/view';
import { completion } from './assist/completion.ts';
import { helpAt, parameterHints } from './assist/help.ts';
import { scriptScope } from './assist/script-context.ts';
import { embedded, type CurrentEmbedding } from './embedding.ts';
import { scriptLanguage } from './script-language.ts';
import type { ScriptScope } from './script-scope.ts';

const INVITATION = 'Press Ctrl Space to see what you can write, or open a column’s menu in the preview.';

/** The list of problems takes its room from the editor, and must not cover the line being typed. */
const keepCursorInSight = ViewPlugin.define((view) => {
  const observer = new ResizeObserver(() => {
    if (view.hasFocus) view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head) });
  });
  observer.observe(view.scrollDOM);
  return { destroy: () => observer.disconnect() };
});

type EditorOptions = Readonly<{
  scope: () => ScriptScope;
  embedding: CurrentEmbedding;
  onUpdate: (update: ViewUpdate) => void;
}>;

export function createEditor(
  parent: HTMLElement,
  doc: string,
  { scope, embedding, onUpdate }: EditorOptions,
): EditorView {
  return new EditorView({
    parent,
    doc,
    extensions: [
      scriptLanguage,
      scriptScope.of(scope),
      embedded.of(embedding),
      embedding()?.formulaOver ? [] : lineNumbers(),
      highlightActiveLineGutter(),
      history(),
      // A snippet may repeat a placeholder, which needs several cursors.
      EditorState.allowMultipleSelections.of(true),
      drawSelection(),
      bracketMatching(),
      EditorView.lineWrapping,
      keepCursorInSight,
      placeholder(embedding()?.placeholder ?? INVITATION),
      completion,
      parameterHints,
      hoverTooltip((view, position) => helpAt(view.state, position), { hideOnChange: true }),
      keymap.of([
        { key: 'Enter', run: insertNewline, shift: insertNewline },
        ...closeBracketsKeymap,
        // Mod-Enter is left out, because it runs the project.
        ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ 'aria-label': embedding()?.label ?? 'Script', tabindex: '0' }),
      EditorView.updateListener.of(onUpdate),
    ],
  });
}
