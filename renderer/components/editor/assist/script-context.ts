import { Facet, type EditorState } from '@codemirror/state';
import { call } from '#renderer/api/connection.ts';
import { tokenize, type Token } from '#shared/language/tokens.ts';
import type { ScriptColumn, ScriptSource } from '#shared/view.ts';
import { embedded } from '../embedding.ts';
import type { ScriptScope } from '../script-scope.ts';
import { expectedAt, type Expected } from './expected.ts';
import { scriptUpTo } from './statement-place.ts';

export const scriptScope = Facet.define<() => ScriptScope>();

/** The rows that the statement after these tokens reads. */
export function sourceAt(state: EditorState, before: readonly Token[]): ScriptSource {
  const script = (state.facet(embedded)()?.before ?? '') + scriptUpTo(state.doc.toString(), before);
  return { kind: 'script', script, ...state.facet(scriptScope)[0]?.() };
}

export async function columnsAt(state: EditorState, before: readonly Token[]): Promise<readonly ScriptColumn[]> {
  const { formulaOver } = state.facet(embedded)() ?? {};
  return formulaOver ?? (await call('script.check', { source: sourceAt(state, before) })).columns;
}

/** The fields of the record that a path such as `address.location` leads to, as columns. */
export function fieldsAt(columns: readonly ScriptColumn[], path: string): ScriptColumn[] {
  return columns.flatMap((column) => {
    const own = column.qualifier === null ? column.name : `${column.qualifier}.${column.name}`;
    if (column.type.kind !== 'record' || !`${path}.`.startsWith(`${own}.`)) return [];
    const fields = column.type.fields.map((field) => ({ ...column, ...field, qualifier: own }));
    return own === path ? fields : fieldsAt(fields, path);
  });
}

export function expectedIn(state: EditorState, before: readonly Token[], inString: boolean): Expected {
  if (!state.facet(embedded)()?.formulaOver) return expectedAt(before, inString);
  // A formula is one expression, as a FILTER's condition is.
  return inString ? { kind: 'nothing' } : expectedAt([...before, ...tokenize('FILTER')], false);
}
