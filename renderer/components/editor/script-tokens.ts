import { StateField, type EditorState } from '@codemirror/state';
import { tokenize, type Token } from '#shared/language/tokens.ts';

export const scriptTokens = StateField.define<readonly Token[]>({
  create: (state) => tokenize(state.doc.toString()),
  update: (tokens, change) => (change.docChanged ? tokenize(change.newDoc.toString()) : tokens),
});

export type Place = Readonly<{
  /** What the position lies inside: a quote mark stands for a string or quoted name. */
  inside: 'code' | 'comment' | "'" | '"';
  /** The word or quoted text being typed. */
  token: Token | undefined;
  /** The tokens before that, nearest first, without comments. */
  before: readonly Token[];
}>;

export function placeAt(state: EditorState, position: number): Place {
  const tokens = state.field(scriptTokens);
  const touched = tokens.find(({ from, to }) => from < position && position <= to);
  const inside = touched ? insideOf(touched, position) : 'code';
  const token = inside !== 'code' || touched?.kind === 'word' ? touched : undefined;
  const start = token?.from ?? position;
  return { inside, token, before: tokens.filter(({ kind, to }) => kind !== 'comment' && to <= start).toReversed() };
}

function insideOf({ kind, text, to }: Token, position: number): Place['inside'] {
  const open = kind === 'invalid' || position < to;
  if (text.startsWith('/*')) return open ? 'comment' : 'code';
  if (kind === 'comment') return 'comment';
  const mark = text.charAt(0);
  return open && (mark === "'" || mark === '"') ? mark : 'code';
}
