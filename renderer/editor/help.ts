import type { EditorState } from '@codemirror/state';
import type { Tooltip } from '@codemirror/view';
import { call } from '#renderer/api/connection.ts';
import { typeName } from '#shared/data-type.ts';
import { findFunction, type FunctionDefinition } from '#shared/language/functions/index.ts';
import { unquote } from '#shared/language/tokens.ts';
import type { ScriptColumn } from '#shared/view.ts';
import { embedded } from './embedding.ts';
import { placeAt, scriptTokens } from './script-tokens.ts';

export async function columnsAt(
  state: EditorState,
  cursor: number,
  project?: string,
): Promise<readonly ScriptColumn[]> {
  const { before = '', formulaOver } = state.facet(embedded)() ?? {};
  if (formulaOver) return formulaOver;
  const boundary = placeAt(state, cursor).before.find(({ text }) => text === ';' || text.toUpperCase() === 'ON');
  // A join's condition also reads the joined table, so ask what there is once that join is complete.
  const input =
    boundary?.kind === 'word'
      ? { script: `${before}${state.sliceDoc(0, boundary.to)} TRUE; ` }
      : { script: before + state.doc.toString(), cursor: before.length + cursor };
  return (
    await call('script.check', { source: { kind: 'script', script: input.script, project }, cursor: input.cursor })
  ).columns;
}

function card(...lines: (readonly [tag: 'code' | 'p' | 'samp', text: string])[]): HTMLElement {
  const element = Object.assign(document.createElement('div'), { className: 'help' });
  element.append(...lines.map(([tag, textContent]) => Object.assign(document.createElement(tag), { textContent })));
  return element;
}

export function functionHelp({ signature, summary, examples }: FunctionDefinition): HTMLElement {
  const shown = examples
    .slice(0, 2)
    .map(({ source, result }) => ['samp', `${source} → ${JSON.stringify(result)}`] as const);
  return card(['code', signature], ['p', summary], ...shown);
}

/** Describes the function or column under the pointer. */
export async function helpAt(state: EditorState, position: number, project?: string): Promise<Tooltip | null> {
  const tokens = state.field(scriptTokens);
  const index = tokens.findIndex(
    ({ kind, from, to }) => (kind === 'word' || kind === 'quoted-name') && from <= position && position <= to,
  );
  const token = tokens[index];
  if (!token) return null;
  const tooltip = (dom: HTMLElement): Tooltip => ({ pos: token.from, end: token.to, create: () => ({ dom }) });

  const definition = tokens[index + 1]?.text === '(' ? findFunction(token.text) : undefined;
  if (definition) return tooltip(functionHelp(definition));
  const name = token.kind === 'word' ? token.text : unquote(token.text);
  const qualified = tokens[index - 1]?.text === '.';
  const named = (await columnsAt(state, position, project)).filter((column) => column.name === name);
  const column = named.find(({ qualifier }) => (qualifier !== null) === qualified) ?? named[0];
  return column ? tooltip(card(['code', `${column.name}: ${typeName(column.type)}`])) : null;
}
