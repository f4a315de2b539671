import { StateField, type EditorState } from '@codemirror/state';
import { showTooltip, type Tooltip } from '@codemirror/view';
import { call } from '#renderer/api/connection.ts';
import { plural } from '#renderer/ui/format.ts';
import { typeName } from '#shared/data-type.ts';
import type { Example } from '#shared/language/functions/define.ts';
import { findFunction, type FunctionDefinition } from '#shared/language/functions/index.ts';
import type { Token } from '#shared/language/tokens.ts';
import type { ScriptColumn } from '#shared/view.ts';
import { placeAt, scriptTokens } from '../script-tokens.ts';
import { columnsAt, expectedIn, fieldsAt } from './script-context.ts';
import { shapeOf, statementGuides, type StatementGuide } from './statement-guide.ts';
import { dottedName, dottedPath, enclosingCall, nameOf, wordOf } from './statement-place.ts';

const MAX_SOURCES = 4;

type Line = readonly [tag: 'code' | 'p' | 'samp', text: string];

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function card(...lines: readonly Line[]): HTMLElement {
  return Object.assign(element('div', ...lines.map(([tag, text]) => element(tag, text))), { className: 'help' });
}

export function exampleResult({ result }: Example): string {
  return `→ ${JSON.stringify(result)}`;
}

export function functionHelp({ signature, summary, examples }: FunctionDefinition): HTMLElement {
  const shown = examples.slice(0, 2).map((example): Line => ['samp', `${example.source} ${exampleResult(example)}`]);
  return card(['code', signature], ['p', summary], ...shown);
}

export function statementHelp(...guides: readonly StatementGuide[]): HTMLElement {
  return card(
    ...guides.flatMap((guide): Line[] => [
      ['code', shapeOf(guide)],
      ['p', `${guide.summary}.`],
      ['samp', guide.example],
    ]),
  );
}

export function columnHelp({ name, type, hidden, sources = [] }: ScriptColumn): HTMLElement {
  const lines = sources
    .slice(0, MAX_SOURCES)
    .map(({ dataset, attribute }): Line => ['p', `From ${attribute} in ${dataset}`]);
  if (sources.length > MAX_SOURCES) lines.push(['p', `and ${plural(sources.length - MAX_SOURCES, 'other attribute')}`]);
  if (hidden) lines.push(['p', 'A hidden column: * leaves it out, and naming it brings it in.']);
  return card(['code', `${name}: ${typeName(type)}`], ...lines);
}

/** Describes the statement, function, dataset or column under the pointer. */
export async function helpAt(state: EditorState, position: number): Promise<Tooltip | null> {
  const tokens = state.field(scriptTokens).filter(({ kind }) => kind !== 'comment');
  const index = tokens.findIndex(
    (token) => nameOf(token) !== undefined && token.from <= position && position <= token.to,
  );
  const token = tokens[index];
  const dom = token && (await describe(state, tokens, index));
  return token && dom ? { pos: token.from, end: token.to, create: () => ({ dom }) } : null;
}

async function describe(state: EditorState, tokens: readonly Token[], index: number): Promise<HTMLElement | undefined> {
  const name = nameOf(tokens[index]);
  const before = tokens.slice(0, index).toReversed();
  const { kind } = expectedIn(state, before, false);
  if (kind === 'statement') {
    const guides = statementGuides.filter(({ label }) => label.split(' ')[0] === wordOf(tokens[index]));
    return guides.length > 0 ? statementHelp(...guides) : undefined;
  }
  if (kind === 'dataset') {
    const dataset = (await call('dataset.list', {})).find((one) => one.name === name);
    const size = dataset && `${plural(dataset.rowCount, 'row')}, ${plural(dataset.attributeCount, 'attribute')}`;
    return size === undefined ? undefined : card(['code', name ?? ''], ['p', size]);
  }
  const isCalled = kind === 'function' || wordOf(tokens[index + 1]) === '(';
  const definition = isCalled ? findFunction(dottedName(tokens, index)) : undefined;
  if (definition) return functionHelp(definition);

  // A name that the statement gives is a column only once the statement has ended.
  const end = kind === 'nothing' ? tokens.findIndex((token, at) => at > index && wordOf(token) === ';') : -1;
  const columns = await columnsAt(state, end < 0 ? before : tokens.slice(0, end + 1).toReversed());
  const qualifier = wordOf(before[0]) === '.' ? dottedPath(tokens.slice(0, index - 1)) : null;
  const named = [...columns, ...fieldsAt(columns, qualifier ?? '')].filter((column) => column.name === name);
  const column = named.find((one) => one.qualifier === qualifier) ?? named[0];
  return column && columnHelp(column);
}

type ParameterHint = Tooltip & Readonly<{ subject: string }>;

/** Gives `shown` back if it still holds, so that it is not drawn again for each key. */
function parameterHint(state: EditorState, shown: ParameterHint | null): ParameterHint | null {
  const { inside, before } = placeAt(state, state.selection.main.head);
  const open = inside === 'comment' ? undefined : enclosingCall(before);
  if (open === undefined) return null;
  const { name, parameters, summary } = open.definition;
  const current = parameters.at(-1)?.repeats ? Math.min(open.argument, parameters.length - 1) : open.argument;
  const subject = `${name} ${current} ${open.bracket.from}`;
  if (shown?.subject === subject) return shown;
  const create = (): { dom: HTMLElement } => {
    const listed = parameters.flatMap(({ name: own, optional, repeats }, index) => {
      const text = repeats ? `${own}, …` : optional ? `[${own}]` : own;
      return [index === 0 ? '' : ', ', index === current ? element('mark', text) : text];
    });
    const dom = element('div', element('code', `${name}(`, ...listed, ')'), element('p', summary));
    return { dom: Object.assign(dom, { className: 'help parameters' }) };
  };
  return { pos: open.bracket.from, above: true, create, subject };
}

/** Shown while the user types a call's arguments, and not for a cursor that merely passes through. */
export const parameterHints = StateField.define<ParameterHint | null>({
  create: () => null,
  update(hint, change) {
    const isTyped = change.isUserEvent('input') || change.isUserEvent('delete');
    if (isTyped || (hint && (change.selection || change.docChanged))) return parameterHint(change.state, hint);
    return hint;
  },
  provide: (field) => showTooltip.from(field),
});
