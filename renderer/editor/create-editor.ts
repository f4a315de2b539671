import {
  acceptCompletion,
  autocompletion,
  closeBracketsKeymap,
  moveCompletionSelection,
  selectedCompletion,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, insertNewline } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { lintKeymap } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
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
import { complete } from './completion.ts';
import { embedded, type CurrentEmbedding } from './embedding.ts';
import { helpAt } from './help.ts';
import { scriptLanguage } from './script-language.ts';

const EXAMPLE = 'For example: SELECT *, upper(city) AS city;';

/** The list of problems takes its room from the editor, and must not cover the line being typed. */
const keepCursorInSight = ViewPlugin.define((view) => {
  const observer = new ResizeObserver(() => {
    if (view.hasFocus) view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head) });
  });
  observer.observe(view.scrollDOM);
  return { destroy: () => observer.disconnect() };
});

function acceptFirst(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export function createEditor(
  parent: HTMLElement,
  project: string | undefined,
  doc: string,
  onUpdate: (update: ViewUpdate) => void,
  embedding: CurrentEmbedding,
): EditorView {
  return new EditorView({
    parent,
    doc,
    extensions: [
      scriptLanguage,
      embedded.of(embedding),
      embedding()?.formulaOver ? [] : lineNumbers(),
      highlightActiveLineGutter(),
      history(),
      drawSelection(),
      bracketMatching(),
      EditorView.lineWrapping,
      keepCursorInSight,
      placeholder(embedding()?.placeholder ?? EXAMPLE),
      // No option is selected until the user picks one, so Enter always starts a new line.
      autocompletion({ override: [(context) => complete(context, project)], selectOnOpen: false, interactionDelay: 0 }),
      hoverTooltip((view, position) => helpAt(view.state, position, project), { hideOnChange: true }),
      keymap.of([
        { key: 'Tab', run: acceptFirst },
        { key: 'Enter', run: insertNewline, shift: insertNewline },
        ...closeBracketsKeymap,
        // That key runs the project.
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
