import { isNumeric } from '#shared/data-type.ts';
import type { RuleTest } from '#shared/features/rules.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { scriptName, scriptString } from '#shared/language/tokens.ts';
import { didYouMean, freeName, looseName } from '#shared/names.ts';
import { isMoment } from '#shared/widen.ts';
import { bindTest } from '#main/features/rules/save-rule.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Attribute, Dataset } from '#main/store/catalog/datasets.ts';
import { listRules, removeRule, storeRule } from '#main/store/catalog/rules.ts';

// A component's tests are one way to write rules.

/** A column in the script language: its value, its text, and a setting as a value to compare it with. */
type Subject = Readonly<{
  attribute: Attribute;
  value: string;
  text: string;
  number: () => string;
  bound: (setting: YamlValue) => string;
}>;

type Settings = Readonly<{
  need: (key: string) => YamlValue;
  range: (value: string, bound: Subject['bound']) => string;
}>;

type Check = Readonly<{ keys: readonly string[]; rule: (subject: () => Subject, settings: Settings) => RuleTest }>;

export type DataTest = Readonly<{
  name: string;
  column: YamlValue | null;
  warn: boolean;
  rule: (subject: () => Subject) => RuleTest;
}>;

function expression(
  kind: 'require' | 'overall',
  keys: readonly string[],
  write: (subject: Subject, settings: Settings) => string,
): Check {
  return { keys, rule: (subject, settings) => ({ kind, expression: write(subject(), settings) }) };
}

function numberIn(setting: YamlValue): string {
  const text = setting.text();
  if (!/^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?$/i.test(text)) throw setting.error(`"${text}" is not a number.`);
  return text.replace(/^\+|\.(?!\d)/g, '');
}

const RANGE = ['min', 'max'];
const inRange = expression('require', RANGE, ({ value, bound }, { range }) => range(value, bound));
const compared = (operator: string): Check =>
  expression('require', ['value'], ({ value, bound }, { need }) => `${value} ${operator} ${bound(need('value'))}`);
const statistic = (name: string): Check =>
  expression('overall', RANGE, ({ number }, { range }) => range(`${name}(${number()})`, numberIn));
const counted = (limits: (count: number) => Readonly<{ min?: number; max?: number }>): Check => ({
  keys: ['count'],
  rule: (_, { need }) => ({ kind: 'row-count', ...limits(need('count').count()) }),
});

const COLUMN_CHECKS: Readonly<Record<string, Check>> = {
  not_null: expression('require', [], ({ value }) => `${value} IS NOT NULL`),
  not_empty: expression('require', [], ({ value }) => `${value} IS NOT EMPTY`),
  unique: { keys: [], rule: (subject) => ({ kind: 'unique', attributes: [subject().attribute.name] }) },
  in_range: inRange,
  date_in_range: inRange,
  greater_than: compared('>'),
  greater_than_or_equal: compared('>='),
  less_than: compared('<'),
  less_than_or_equal: compared('<='),
  in_set: expression('require', ['values'], ({ attribute, value, text, bound }, { need }) => {
    const options = need('values').items();
    if (options.length === 0) throw need('values').error('The set is empty.');
    return isNumeric(attribute.type)
      ? `${value} IN (${options.map(bound).join(', ')})`
      : `${text} IN (${options.map((option) => scriptString(option.text())).join(', ')})`;
  }),
  substring_match: expression(
    'require',
    ['substring'],
    ({ text }, { need }) => `contains(${text}, ${scriptString(need('substring').text())})`,
  ),
  mean_in_range: statistic('avg'),
  stddev_in_range: statistic('stddev'),
  count_distinct_equal: expression(
    'overall',
    ['count'],
    ({ value }, { need }) => `count_distinct(${value}) == ${need('count').count()}`,
  ),
};

const TABLE_CHECKS: Readonly<Record<string, Check>> = {
  count_equal: counted((count) => ({ min: count, max: count })),
  count_greater_than: counted((count) => ({ min: count + 1 })),
  count_greater_than_or_equal: counted((min) => ({ min })),
  count_less_than: counted((count) => ({ max: count - 1 })),
  count_less_than_or_equal: counted((max) => ({ max })),
};

export function readTests(tests: YamlValue): DataTest[] {
  const { columns, component } = tests.fields('columns', 'component');
  return [
    ...(columns?.entries() ?? []).flatMap((column) => readList(column, column, COLUMN_CHECKS)),
    ...(component ? readList(component, null, TABLE_CHECKS) : []),
  ];
}

function readList(list: YamlValue, column: YamlValue | null, checks: Readonly<Record<string, Check>>): DataTest[] {
  const read = (name: string, at: YamlValue, hasSettings: boolean): DataTest => {
    const check = Object.hasOwn(checks, name) ? checks[name] : undefined;
    const names = Object.keys(checks);
    if (check === undefined)
      throw at.error(`There is no test "${name}" here.`, didYouMean(name, names) ?? `There are ${names.join(', ')}.`);
    const given = hasSettings ? at.fields('severity', ...check.keys) : {};
    const need = (key: string): YamlValue => given[key] ?? at.missing(key);
    const [first] = check.keys;
    if (first !== undefined && !check.keys.some((key) => given[key]))
      throw at.error(`The test ${name} needs "${first}".`);
    const range: Settings['range'] = (value, bound) =>
      [given['min'] && `${value} >= ${bound(given['min'])}`, given['max'] && `${value} <= ${bound(given['max'])}`]
        .filter(Boolean)
        .join(' AND ');
    const warn = given['severity']?.choice('error', 'warn') === 'warn';
    return { name, column, warn, rule: (subject) => check.rule(subject, { need, range }) };
  };
  return list
    .items()
    .flatMap((item) =>
      item.isMap ? item.entries().map((entry) => read(entry.name, entry, true)) : [read(item.text(), item, false)],
    );
}

/** `columns` has the column that fills each attribute, by which one that has been renamed is still found. */
function subjectOf(
  { name: test, column }: DataTest,
  { attributes }: Dataset,
  columns: Readonly<Record<number, string>>,
): Subject {
  if (column === null) throw new Error('A test of the component has no column.');
  const attribute =
    attributes.find(({ name }) => name === column.name) ??
    attributes.find(({ id, name }) =>
      [name, columns[id] ?? ''].some((one) => looseName(one) === looseName(column.name)),
    );
  if (attribute === undefined) {
    const names = attributes.map(({ name }) => name);
    throw column.error(`There is no column "${column.name}" to test.`, didYouMean(column.name, names));
  }
  const { type } = attribute;
  const value = scriptName(attribute.name);
  const misfit = (): Error =>
    column.error(`The test ${test} cannot be run on "${attribute.name}", whose type is ${type.kind}.`);
  const number = (): string => {
    if (!isNumeric(type)) throw misfit();
    return value;
  };
  const bound = (setting: YamlValue): string => {
    if (isNumeric(type)) return numberIn(setting);
    if (!isMoment(type)) throw misfit();
    return scriptString(new Date(setting.instant()).toISOString().replace(/(?:T00:00:00)?\.000Z$|Z$/, ''));
  };
  return { attribute, value, text: type.kind === 'string' ? value : `to_string(${value})`, number, bound };
}

/** Makes a component's rules those that its tests give. */
export function saveTests(
  catalog: Catalog,
  tests: readonly DataTest[],
  dataflow: number,
  dataset: Dataset,
  columns: Readonly<Record<number, string>>,
): void {
  const rules = listRules(catalog).filter((rule) => rule.dataset === dataset.id || rule.stored.property);
  const saved = new Map(rules.filter((rule) => rule.dataflow === dataflow).map((rule) => [rule.name, rule]));
  const taken = new Set(rules.filter((rule) => rule.dataflow !== dataflow).map(({ name }) => name));
  for (const one of tests) {
    const name = freeName(one.column ? `${one.column.name}.${one.name}` : one.name, (other) => taken.has(other));
    const previous = saved.get(name);
    try {
      const { bound } = bindTest(catalog, dataset, { test: one.rule(() => subjectOf(one, dataset, columns)) });
      storeRule(catalog, name, { dataset: dataset.id, dataflow }, { ...bound, warn: one.warn }, previous);
    } catch (error) {
      // If a file has made the column text, the rule stays, and shows which rows did that.
      const [, id, type] = previous?.stored.attributes?.[0] ?? [];
      const isText = dataset.attributes.some((attribute) => attribute.id === id && attribute.type.kind === 'string');
      if (!(error instanceof ScriptError && previous && isText && type?.kind !== 'string')) throw error;
      storeRule(catalog, name, {}, { ...previous.stored, warn: one.warn }, previous);
    }
    taken.add(name);
    saved.delete(name);
  }
  for (const rule of saved.values()) removeRule(catalog, rule);
}
