import { snippet, startCompletion, type Completion } from '@codemirror/autocomplete';
import type { EditorState } from '@codemirror/state';
import { call } from '#renderer/api/connection.ts';
import { plural } from '#renderer/ui/format.ts';
import { isNested, typeName } from '#shared/data-type.ts';
import { suggestedValues } from '#shared/features/property-keys.ts';
import { functions, type FunctionDefinition } from '#shared/language/functions/index.ts';
import { scriptName, scriptString, type Token } from '#shared/language/tokens.ts';
import type { ScriptColumn } from '#shared/view.ts';
import type { Place } from '../script-tokens.ts';
import { columnHelp, functionHelp, statementHelp } from './help.ts';
import { columnsAt, expectedIn, fieldsAt, sourceAt } from './script-context.ts';
import { statementGuides } from './statement-guide.ts';
import { isJoin, lambdaParameters, nameOf, statementSoFar, wordOf } from './statement-place.ts';

const MAX_OFFERED_VALUES = 200;
/** A scan of every row would hold up the preview. */
const ROWS_FOR_VALUES = 50_000;

/** Inserts a template, and offers what can fill its first place. */
function filling(template: string): Completion['apply'] {
  return (view, option, from, to) => {
    snippet(template)(view, option, from, to);
    if (template.includes('#{')) startCompletion(view);
  };
}

const statementOptions = statementGuides.map((guide, index): Completion => ({
  label: guide.label,
  type: 'statement',
  detail: guide.summary,
  info: () => statementHelp(guide),
  apply: filling(`${guide.template}#{}`),
  boost: -index,
}));

function functionOption(definition: FunctionDefinition): Completion {
  const { name, signature } = definition;
  return { label: name, type: 'function', detail: signature.slice(name.length), info: () => functionHelp(definition) };
}

function callOption(definition: FunctionDefinition): Completion {
  const { name, parameters, aggregate, window } = definition;
  const apply = filling(parameters.length === 0 ? `${name}()` : `${name}(#{})`);
  return { ...functionOption(definition), apply, boost: aggregate || window ? 3 : 0 };
}

const byProperty: Completion = {
  label: 'COLUMNS',
  type: 'keyword',
  detail: 'those that have a property',
  apply: filling("COLUMNS(#{key} == '#{value}')"),
};
const lambda: Completion = {
  label: 'lambda',
  type: 'keyword',
  detail: 'a function of your own',
  apply: filling('lambda x: #{}'),
  boost: -1,
};
const starters: readonly Completion[] = [
  {
    label: 'CASE',
    type: 'keyword',
    detail: 'a value that depends on a condition',
    apply: filling('CASE WHEN #{condition} THEN #{value} ELSE #{other_value} END'),
    boost: -1,
  },
  ...['NOT', 'NULL', 'TRUE', 'FALSE'].map((label) => ({ label, type: 'keyword', boost: -1 })),
];

function columnOptions(columns: readonly ScriptColumn[], qualifier: string | undefined): Completion[] {
  // A joined column whose name was taken is also in the result as "alias.name", but not yet in the join's condition.
  const joined = new Set(
    columns.flatMap((column) => (column.qualifier === null ? [] : `${column.qualifier}.${column.name}`)),
  );
  return columns
    .filter((column) => column.qualifier !== null || !joined.has(column.name))
    .filter((column) => qualifier === undefined || column.qualifier === qualifier)
    .map((column) => {
      const path =
        qualifier === undefined && column.qualifier !== null ? [column.qualifier, column.name] : [column.name];
      return {
        label: path.join('.'),
        apply: path.map(scriptName).join('.'),
        type: 'column',
        detail: typeName(column.type),
        info: () => columnHelp(column),
        boost: column.hidden ? -2 : path.length > 1 ? 1 : 2,
      };
    });
}

function textOption(label: string, detail: string, boost?: number): Completion {
  return { label, detail, boost, apply: scriptString(label), type: 'value' };
}

async function datasetOptions({ inside, before }: Place): Promise<Completion[]> {
  const datasets = (await call('dataset.list', {})).map(
    ({ name, rowCount }) => [name, plural(rowCount, 'row')] as const,
  );
  const labels = before.flatMap((token, index) => {
    const isLabel = wordOf(before[index - 1]) === ':' && ['', ';', '{', '}'].includes(before[index + 1]?.text ?? '');
    return isLabel ? [[nameOf(token) ?? '', 'labelled step'] as const] : [];
  });
  return [
    ...[...labels, ...datasets].map(([label, detail]) => ({
      label,
      detail,
      apply: scriptName(label),
      type: 'dataset',
    })),
    ...(inside === 'code'
      ? [{ label: 'metadata', type: 'function', detail: 'the table of properties', boost: -1 }]
      : []),
  ];
}

async function keyOptions(inString: boolean): Promise<Completion[]> {
  const keys = await call('property.keys', {});
  return keys.map(({ key }) => ({ ...textOption(key, 'property key'), ...(!inString && { apply: scriptName(key) }) }));
}

async function propertyValueOptions(key: string | undefined): Promise<Completion[]> {
  const keys = (await call('property.keys', {})).filter((one) => key === undefined || one.key === key);
  return Array.from(new Set(keys.flatMap(suggestedValues)), (value) => textOption(value, 'property value'));
}

async function valueOptions(
  state: EditorState,
  before: readonly Token[],
  name: string,
  signal: AbortSignal,
): Promise<Completion[]> {
  const source = sourceAt(state, before);
  const { columns, problems } = await call('script.check', { source }, { signal });
  // These two are the columns of the table of properties.
  if (before.some((token) => wordOf(token) === 'METADATA')) {
    if (name === 'key') return keyOptions(true);
    if (name === 'value') return propertyValueOptions(undefined);
  }
  const column = columns.find((one) => one.name === name && one.qualifier === null);
  // There, the source pairs every row with every joined one.
  const joinsNow = isJoin(statementSoFar(before));
  if (!column || isNested(column.type) || problems.length > 0 || joinsNow) return [];
  const view = { source: { ...source, script: `${source.script}; LIMIT ${ROWS_FOR_VALUES}` } };
  const { values } = await call('values.list', { view, column: name, limit: MAX_OFFERED_VALUES }, { signal });
  return values.flatMap(({ value }, index) => (value ? textOption(value, 'value', Math.max(-99, -index)) : []));
}

export async function optionsAt(state: EditorState, place: Place, signal: AbortSignal): Promise<readonly Completion[]> {
  const { inside, before } = place;
  const expected = expectedIn(state, before, inside === "'");
  const unquoted = (options: readonly Completion[]): readonly Completion[] => (inside === 'code' ? options : []);
  switch (expected.kind) {
    case 'nothing':
      return [];
    case 'statement':
      return unquoted(statementOptions);
    case 'keyword':
      return unquoted(expected.words.map((label, index) => ({ label, type: 'keyword', boost: -index })));
    case 'dataset':
      return datasetOptions(place);
    case 'property-key':
      return keyOptions(inside === "'");
    case 'property-value':
      return propertyValueOptions(expected.key);
    case 'column-value':
      return valueOptions(state, before, expected.column, signal);
    case 'function':
      return unquoted([...functions.filter(takesOneValue).map(functionOption), lambda]);
    case 'column': {
      const { qualifier, several } = expected;
      const members = functions
        .filter(({ name }) => name.startsWith(`${qualifier}.`))
        .map((definition) => callOption({ ...definition, ...withoutPrefix(definition) }));
      const columns = await columnsAt(state, before);
      return [
        ...columnOptions([...columns, ...fieldsAt(columns, qualifier ?? '')], qualifier),
        ...unquoted(several ? [byProperty] : members),
      ];
    }
    case 'expression': {
      const { aggregates, several } = expected;
      const usable = functions.filter(({ aggregate, window }) =>
        window ? aggregates === 'window' : !aggregate || aggregates !== 'none',
      );
      return [
        ...lambdaParameters(before).map((label) => ({ label, type: 'column', detail: 'parameter', boost: 4 })),
        ...columnOptions(await columnsAt(state, before), undefined),
        ...unquoted([...usable.map(callOption), ...starters, lambda, ...(several ? [byProperty] : [])]),
      ];
    }
  }
}

function takesOneValue({ parameters, aggregate, window }: FunctionDefinition): boolean {
  const needed = parameters.filter(({ optional }) => !optional);
  return !aggregate && !window && needed.length === 1 && needed[0]?.accepts !== 'constant';
}

function withoutPrefix({ name, signature }: FunctionDefinition): Pick<FunctionDefinition, 'name' | 'signature'> {
  const start = name.indexOf('.') + 1;
  return { name: name.slice(start), signature: signature.slice(start) };
}
