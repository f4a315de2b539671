import { isNumeric } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { isEmpty } from '#shared/language/functions/nulls.ts';
import { countOf, didYouMean, looseName } from '#shared/names.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { isMoment } from '#shared/widen.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';

/** What a test looks at: a column's value, its text, and a setting as a value to compare it with. */
type Subject = Readonly<{
  attribute: Attribute;
  value: Sql;
  text: Sql;
  number: () => Sql;
  bound: (setting: YamlValue) => Sql;
}>;

type Settings = Readonly<{ need: (key: string) => YamlValue; range: (value: Sql, bound: Subject['bound']) => Sql }>;

/** An aggregate that gives what was found, as text, where the test fails; otherwise null. */
type Check = Readonly<{ keys: readonly string[]; failure: (subject: Subject, settings: Settings) => Sql }>;

export type DataTest = Readonly<{
  name: string;
  column: YamlValue | null;
  isError: boolean;
  failure: (subject: Subject) => Sql;
}>;

function everyRow(keys: readonly string[], holds: (subject: Subject, settings: Settings) => Sql): Check {
  return {
    keys,
    failure(subject, settings) {
      const fails = sql`FILTER (NOT (${holds(subject, settings)}))`;
      return sql`CASE WHEN count(*) ${fails} > 0 THEN concat(format('{:,}', count(*) ${fails}), ' of the rows',
        ', such as "' || min(left(${subject.text}, 60)) ${fails} || '"') END`;
    },
  };
}

function measure(
  keys: readonly string[],
  what: string,
  of: (subject: Subject) => Sql,
  holds: (measured: Sql, settings: Settings) => Sql,
): Check {
  return {
    keys,
    failure: (subject, settings) =>
      sql`CASE WHEN NOT (${holds(of(subject), settings)}) THEN concat(${`${what} is `}, ${of(subject)}) END`,
  };
}

function numberIn(setting: YamlValue): Sql {
  const text = setting.text();
  if (!/^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?$/i.test(text)) throw setting.error(`"${text}" is not a number.`);
  return /^-?\d{1,30}$/.test(text) ? sql`${BigInt(text)}` : sql`${Number(text)}`;
}

const RANGE = ['min', 'max'];
const inRange = everyRow(RANGE, ({ value, bound }, { range }) => range(value, bound));
const compared = (operator: Sql): Check =>
  everyRow(['value'], ({ value, bound }, { need }) => sql`${value} ${operator} ${bound(need('value'))}`);
const counted = (
  operator: Sql,
  what = 'the number of rows',
  of: (subject: Subject) => Sql = () => sql`count(*)`,
): Check => measure(['count'], what, of, (count, { need }) => sql`${count} ${operator} ${need('count').count()}`);
const statistic = (what: string, name: Sql): Check =>
  measure(
    RANGE,
    what,
    ({ number }) => sql`${name}(${number()})`,
    (measured, { range }) => range(measured, numberIn),
  );

const COLUMN_CHECKS: Readonly<Record<string, Check>> = {
  not_null: everyRow([], ({ value }) => sql`${value} IS NOT NULL`),
  not_empty: everyRow([], ({ value, attribute }) => sql`NOT ${isEmpty({ sql: value, type: attribute.type })}`),
  unique: measure(
    [],
    'the number of repeats',
    ({ value }) => sql`count(${value}) - count(DISTINCT ${value})`,
    (repeats) => sql`${repeats} = 0`,
  ),
  in_range: inRange,
  date_in_range: inRange,
  greater_than: compared(sql`>`),
  greater_than_or_equal: compared(sql`>=`),
  less_than: compared(sql`<`),
  less_than_or_equal: compared(sql`<=`),
  in_set: everyRow(['values'], ({ attribute, value, text, bound }, { need }) => {
    const options = need('values').items();
    if (options.length === 0) throw need('values').error('The set is empty.');
    return isNumeric(attribute.type)
      ? sql`${value} IN (${sqlList(options.map(bound))})`
      : sql`${text} IN (${sqlList(options.map((option) => option.text()))})`;
  }),
  substring_match: everyRow(['substring'], ({ text }, { need }) => sql`contains(${text}, ${need('substring').text()})`),
  mean_in_range: statistic('the mean', sql`avg`),
  stddev_in_range: statistic('the standard deviation', sql`stddev_samp`),
  count_distinct_equal: counted(sql`=`, 'the number of distinct values', ({ value }) => sql`count(DISTINCT ${value})`),
};

const TABLE_CHECKS: Readonly<Record<string, Check>> = {
  count_equal: counted(sql`=`),
  count_greater_than: counted(sql`>`),
  count_greater_than_or_equal: counted(sql`>=`),
  count_less_than: counted(sql`<`),
  count_less_than_or_equal: counted(sql`<=`),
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
      sql`${given['min'] ? sql`${value} >= ${bound(given['min'])}` : true} AND ${given['max'] ? sql`${value} <= ${bound(given['max'])}` : true}`;
    const isError = given['severity']?.choice('error', 'warn') !== 'warn';
    return { name, column, isError, failure: (subject) => check.failure(subject, { need, range }) };
  };
  return list
    .items()
    .flatMap((item) =>
      item.isMap ? item.entries().map((entry) => read(entry.name, entry, true)) : [read(item.text(), item, false)],
    );
}

function subjectOf(attribute: Attribute, { name, column }: DataTest): Subject {
  const { type } = attribute;
  const value = valueIn(attribute);
  const misfit = (): Error =>
    column?.error(`The test ${name} cannot be run on "${attribute.name}", whose type is ${type.kind}.`) ??
    new Error(name);
  const number = (): Sql => {
    if (!isNumeric(type)) throw misfit();
    return value;
  };
  const bound = (setting: YamlValue): Sql => {
    if (isNumeric(type)) return numberIn(setting);
    if (!isMoment(type)) throw misfit();
    return sql`make_timestamp(${BigInt(setting.instant()) * 1000n})`;
  };
  return { attribute, value, text: textOf(value, type), number, bound };
}

/**
 * Runs the tests on the rows that `rowsWith` gives, with a value field for each of some attributes.
 * Throws if one of severity error fails, and gives the other failures.
 */
export async function runTests(
  tests: readonly DataTest[],
  attributes: readonly Attribute[],
  nameOf: (attribute: Attribute) => string,
  rowsWith: (some: readonly Attribute[]) => Sql,
  { engine, signal }: Pick<Transaction, 'engine' | 'signal'>,
): Promise<string[]> {
  const [anyAttribute] = attributes;
  if (tests.length === 0 || anyAttribute === undefined) return [];
  const subjects = tests.map((test) => {
    const { column } = test;
    if (column === null) return subjectOf(anyAttribute, test);
    const attribute =
      attributes.find(({ name }) => name === column.name) ??
      attributes.find((one) => [one.name, nameOf(one)].some((name) => looseName(name) === looseName(column.name)));
    if (attribute) return subjectOf(attribute, test);
    throw column.error(
      `There is no column "${column.name}" to test.`,
      didYouMean(
        column.name,
        attributes.map(({ name }) => name),
      ),
    );
  });
  const aggregates = subjects.map((subject, index) => tests[index]?.failure(subject) ?? null);
  const rows = rowsWith([...new Set(subjects.map(({ attribute }) => attribute))]);
  const [found = []] = await engine.rows(sql`SELECT ${sqlList(aggregates)} FROM ${rows}`, { signal });
  const failures = tests.flatMap(({ name, column, isError }, index) => {
    const what = found[index];
    return typeof what === 'string'
      ? [{ isError, text: `The test ${name}${column ? ` of "${column.name}"` : ''} failed: ${what}.` }]
      : [];
  });
  const errors = failures.filter(({ isError }) => isError).map(({ text }) => text);
  if (errors.length === 0) return failures.map(({ text }) => text);
  throw new UserError(
    'refused',
    `Nothing was written, because ${countOf(errors.length, 'test')} failed:\n${errors.join('\n')}`,
    {
      hint: 'Correct the files, or give the test "severity: warn".',
    },
  );
}
