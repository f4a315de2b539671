import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { lintKeymap } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import {
  Decoration,
  drawSelection,
  EditorView,
  keymap,
  lineNumbers,
  type DecorationSet,
  type ViewUpdate,
} from '@codemirror/view';
import { CST, Lexer } from 'yaml';

const STYLES: Partial<Record<CST.TokenType, string>> = {
  comment: 'comment',
  'single-quoted-scalar': 'string',
  'double-quoted-scalar': 'string',
  'seq-item-ind': 'symbol',
  'map-value-ind': 'symbol',
};

function highlight(text: string): DecorationSet {
  const marks = [];
  let from = 0;
  for (const token of new Lexer().lex(text)) {
    // The lexer also gives marks that stand for no text.
    if (token === '' || !text.startsWith(token, from)) continue;
    const to = from + token.length;
    const style = text.charAt(to) === ':' ? 'function' : STYLES[CST.tokenType(token) ?? 'scalar'];
    if (style) marks.push(Decoration.mark({ class: `syntax-${style}` }).range(from, to));
    from = to;
  }
  return Decoration.set(marks);
}

export function createYamlEditor(parent: HTMLElement, doc: string, onUpdate: (update: ViewUpdate) => void): EditorView {
  return new EditorView({
    parent,
    doc,
    extensions: [
      EditorView.decorations.compute(['doc'], (state) => highlight(state.doc.toString())),
      EditorState.languageData.of(() => [{ commentTokens: { line: '#' } }]),
      lineNumbers(),
      history(),
      drawSelection(),
      EditorView.lineWrapping,
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'YAML', tabindex: '0' }),
      EditorView.updateListener.of(onUpdate),
    ],
  });
}
