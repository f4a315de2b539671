import {
  acceptCompletion,
  autocompletion,
  clearSnippet,
  closeCompletion,
  hasNextSnippetField,
  insertCompletionText,
  moveCompletionSelection,
  nextSnippetField,
  prevSnippetField,
  selectedCompletion,
  snippetKeymap,
  startCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import type { Extension } from '@codemirror/state';
import { keymap, type EditorView } from '@codemirror/view';
import { isCancellation } from '#shared/errors.ts';
import { optionsAt } from './completion-options.ts';
import { placeAt } from '../script-tokens.ts';

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const place = placeAt(context.state, context.pos);
  const { inside, token, before } = place;
  if (inside === 'comment') return null;
  if (!token && !context.explicit && !(before[0]?.text === '.' && before[0].to === context.pos)) return null;
  const controller = new AbortController();
  context.addEventListener('abort', () => controller.abort());
  const options = await optionsAt(context.state, place, controller.signal).catch((error: unknown) => {
    if (isCancellation(error)) return [];
    throw error;
  });
  if (inside === 'code' || !token) return { from: token?.from ?? context.pos, options, validFor: /^[\p{L}\p{N}_]*$/u };
  return { from: token.from + 1, options: options.map(replacingQuotes), validFor: /^[^'"]*$/ };
}

/** Matching starts after the opening quote, but an option brings its own quotes. */
function replacingQuotes(option: Completion): Completion {
  const insert = typeof option.apply === 'string' ? option.apply : option.label;
  return {
    ...option,
    apply(view, _option, from, to) {
      const { token } = placeAt(view.state, to);
      const end = token && token.kind !== 'invalid' ? token.to : to;
      // A template's place lies within its quotes, and is given up if the change or the cursor leaves it.
      const isPlace = hasNextSnippetField(view.state) && insert.startsWith("'") && end > to;
      view.dispatch(
        isPlace
          ? insertCompletionText(view.state, insert.slice(1, -1), from, end - 1)
          : { changes: { from: from - 1, to: end, insert }, selection: { anchor: from - 1 + insert.length } },
      );
    },
  };
}

function acceptFirst(view: EditorView): boolean {
  // A template's place is selected until it is typed over, and Tab alone leaves it as it is.
  if (!selectedCompletion(view.state) && view.state.selection.main.empty) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

function nextPlace(view: EditorView): boolean {
  if (!nextSnippetField(view)) return false;
  if (!view.state.selection.main.empty) startCompletion(view);
  return true;
}

export const completion: Extension = [
  // No option is selected until the user picks one, so Enter always starts a new line.
  autocompletion({ override: [complete], selectOnOpen: false, interactionDelay: 0 }),
  snippetKeymap.of([
    { key: 'Tab', run: (view) => acceptFirst(view) || nextPlace(view), shift: prevSnippetField },
    { key: 'Escape', run: (view) => closeCompletion(view) || clearSnippet(view) },
  ]),
  keymap.of([{ key: 'Tab', run: acceptFirst }]),
];
