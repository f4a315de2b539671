import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { call } from '#renderer/api/connection.ts';
import { typeName } from '#shared/data-type.ts';
import { functions } from '#shared/language/functions/index.ts';
import { keywords, scriptName, scriptString, statementKeywords, unquote, type Token } from '#shared/language/tokens.ts';
import type { ScriptColumn } from '#shared/view.ts';
import { embedded } from './embedding.ts';
import { columnsAt, functionHelp } from './help.ts';
import { placeAt, type Place } from './script-tokens.ts';

const functionOptions = functions.map((definition): Completion => ({
  label: definition.name,
  type: 'function',
  detail: definition.signature.slice(definition.name.length),
  info: () => functionHelp(definition),
}));

function keywordOptions(words: Iterable<string>): Completion[] {
  return [...words].map((label) => ({ label, type: 'keyword', boost: -1 }));
}

function isWord(token: Token | undefined, ...words: string[]): boolean {
  return token?.kind === 'word' && words.includes(token.text.toUpperCase());
}

function expectsDataset(before: readonly Token[]): boolean {
  const opening = before.findIndex(({ kind, text }) => kind !== 'quoted-name' && text !== ',');
  return isWord(before[0], 'USE', 'WITH') || (before[opening]?.text === '(' && isWord(before[opening + 1], 'METADATA'));
}

/** The property keys or values in use, where a string is compared with `key` or `value`. */
async function propertyOptions(before: readonly Token[]): Promise<Completion[]> {
  const subject = before.find(({ kind }) => kind !== 'symbol' && kind !== 'string' && kind !== 'number');
  const compared = isWord(subject, 'IN') && subject ? before[before.indexOf(subject) + 1] : subject;
  if (!isWord(compared, 'KEY', 'VALUE')) return [];
  const part = isWord(compared, 'KEY') ? 'key' : 'value';
  const texts = new Set((await call('property.list', {})).map((property) => property[part]));
  return [...texts].map((label) => ({
    label,
    apply: scriptString(label),
    type: 'property',
    detail: `property ${part}`,
  }));
}

function columnOptions(columns: readonly ScriptColumn[], before: readonly Token[]): Completion[] {
  const [dot, alias] = before;
  const qualifier = dot?.text === '.' && alias ? (alias.kind === 'word' ? alias.text : unquote(alias.text)) : null;
  return columns
    .filter((column) => qualifier === null || column.qualifier?.toLowerCase() === qualifier.toLowerCase())
    .map((column) => {
      const path = qualifier === null && column.qualifier !== null ? [column.qualifier, column.name] : [column.name];
      return {
        label: path.join('.'),
        apply: path.map(scriptName).join('.'),
        type: 'column',
        detail: typeName(column.type),
        boost: column.hidden ? 1 : 2,
      };
    });
}

async function optionsAt(
  context: CompletionContext,
  { inside, before }: Place,
  project?: string,
): Promise<Completion[]> {
  if (inside === "'") return propertyOptions(before);
  if (expectsDataset(before)) {
    const datasets = await call('dataset.list', {});
    return [
      ...datasets.map(({ name }) => ({ label: name, apply: scriptName(name), type: 'dataset', detail: 'dataset' })),
      ...(inside === 'code' ? [{ label: 'metadata', type: 'function', detail: '("dataset", …)' }] : []),
    ];
  }
  const isFormula = context.state.facet(embedded)()?.formulaOver !== undefined;
  if (!isFormula && (before[0] === undefined || before[0].text === ';')) return keywordOptions(statementKeywords);
  if (isWord(before[0], 'AS')) return [];
  const columns = columnOptions(await columnsAt(context.state, context.pos, project), before);
  return inside === '"' || before[0]?.text === '.'
    ? columns
    : [...columns, ...functionOptions, ...keywordOptions(keywords)];
}

export async function complete(context: CompletionContext, project?: string): Promise<CompletionResult | null> {
  const place = placeAt(context.state, context.pos);
  const { inside, token, before } = place;
  if (inside === 'comment') return null;
  if (!token && !context.explicit && !(before[0]?.text === '.' && before[0].to === context.pos)) return null;
  const options = await optionsAt(context, place, project);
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
      view.dispatch({
        changes: { from: from - 1, to: token && token.kind !== 'invalid' ? token.to : to, insert },
        selection: { anchor: from - 1 + insert.length },
      });
    },
  };
}
