import { closeBrackets } from '@codemirror/autocomplete';
import { EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, type DecorationSet } from '@codemirror/view';
import { findFunction } from '#shared/language/functions/index.ts';
import { keywords, type Token } from '#shared/language/tokens.ts';
import { placeAt, scriptTokens } from './script-tokens.ts';

function styleOf(token: Token, next: Token | undefined): string | null {
  if (token.kind !== 'word') return token.kind === 'invalid' ? null : token.kind;
  if (next?.text === '(' && (findFunction(token.text) || token.text.toLowerCase() === 'metadata')) return 'function';
  return keywords.has(token.text.toUpperCase()) ? 'keyword' : null;
}

function highlight(tokens: readonly Token[]): DecorationSet {
  return Decoration.set(
    tokens.flatMap((token, index) => {
      const style = styleOf(token, tokens[index + 1]);
      return style ? Decoration.mark({ class: `syntax-${style}` }).range(token.from, token.to) : [];
    }),
  );
}

/** Nothing is closed inside comments or quotes, so typing a script key by key gives exactly that script. */
function bracketsAt(state: EditorState, position: number): string[] {
  const { inside, token } = placeAt(state, position);
  if (inside === 'code') return ['(', "'", '"'];
  if (inside === 'comment' || !token || token.kind === 'invalid') return [];
  const escaped = state.sliceDoc(token.from, position).replaceAll('\\\\', '').endsWith('\\');
  return escaped ? [] : [inside];
}

export const scriptLanguage: Extension = [
  scriptTokens,
  EditorView.decorations.compute([scriptTokens], (state) => highlight(state.field(scriptTokens))),
  EditorState.languageData.of((state, position) => [
    { commentTokens: { line: '//' }, closeBrackets: { brackets: bracketsAt(state, position) } },
  ]),
  closeBrackets(),
];
