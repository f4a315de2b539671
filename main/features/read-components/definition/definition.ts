import { parse, stringify } from 'yaml';
import { WITHHELD } from '#shared/language/withheld.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { SCHEMA_CHANGE_RULES, SOURCE_BLOCKS } from '#shared/features/read-components.ts';
import { looseName } from '#shared/names.ts';
import { readColumns, type ColumnItem } from './column-items.ts';
import { readTests, type DataTest } from './data-tests.ts';
import { readParser, type Parser } from './parser-options.ts';
import { YamlValue } from '#main/features/yaml-value.ts';

const MAX_LENGTH = 100_000;

export type PathFilter = Readonly<{ kind: 'glob' | 'regex' | 'suffix'; pattern: string; at: YamlValue }>;
/** In milliseconds since 1970. The start is included and the end is not. */
type Period = Readonly<{ from: number; to: number }>;
export type Filters = Readonly<{ paths: readonly PathFilter[]; periods: readonly Period[] }>;

export type Definition = Readonly<{
  connection: YamlValue;
  /** A prefix of the paths in the connection's folder. */
  path: string;
  pathAt: YamlValue;
  include: Filters;
  exclude: Filters;
  parser: Parser;
  columns: readonly ColumnItem[];
  /** The name that a column takes, by the loose form of each name that it goes by. */
  aliases: ReadonlyMap<string, string>;
  naming: Readonly<{ normalize: boolean; letters: 'lower' | 'upper' | 'kept' }>;
  key: readonly string[] | undefined;
  onSchemaChange: (typeof SCHEMA_CHANGE_RULES)[number];
  tests: readonly DataTest[];
}>;

/** Text copied from a web page has no-break spaces in its indents and after its keys. */
function asTyped(yaml: string): string {
  return yaml
    .replace(/^[-\u00A0 ]*(?:\w+:[\u00A0 ]+)?/gm, (start) => start.replaceAll('\u00A0', ' '))
    .replace(/\r(?!\n)/g, '\n');
}

/** Comments go too, as one may be a test that was switched off. */
export function withoutTests(yaml: string): string {
  const file = parse(asTyped(yaml)) as { component: { tests?: unknown } };
  if (file.component.tests !== undefined) file.component.tests = WITHHELD;
  return stringify(file);
}

export function parseDefinition(yaml: string): Definition {
  if (yaml.length > MAX_LENGTH)
    throw new ScriptError({ from: 0, to: 1 }, 'A component can be at most 100,000 characters long.');
  const file = YamlValue.parse(asTyped(yaml));
  const component = file.fields('component').component ?? file.missing('component');
  const { read = component.missing('read'), tests } = component.fields(
    'read',
    'tests',
    'name',
    'description',
    'data_plane',
  );
  const own = read.fields(
    'connection',
    ...SOURCE_BLOCKS,
    'columns',
    'aliases',
    'key',
    'strategy',
    'on_schema_change',
    'normalize',
    'preserve_case',
    'uppercase',
    'event_time',
    'dependencies',
    'materialization',
  );
  const [source = read.missing('local_file'), second] = read
    .entries()
    .filter(({ name }) => SOURCE_BLOCKS.some((block) => block === name));
  if (second) throw second.error(`A component reads from one place, and this one has "${source.name}" already.`);
  const { path, include, exclude, parser } = source.fields('path', 'include', 'exclude', 'parser');
  const normalize = own.normalize?.flag() ?? false;
  return {
    connection: own.connection ?? read.missing('connection'),
    path: path ? readPath(path) : '',
    pathAt: path ?? source,
    include: readFilters(include),
    exclude: readFilters(exclude),
    parser: readParser(parser),
    columns: own.columns ? readColumns(own.columns) : ['*'],
    aliases: readAliases(own.aliases),
    naming: {
      normalize,
      letters: own.uppercase?.flag() ? 'upper' : normalize && !own.preserve_case?.flag() ? 'lower' : 'kept',
    },
    key: own.key?.texts(),
    onSchemaChange:
      (own.on_schema_change ?? ruleIn(own.strategy ?? own.materialization))?.choice(...SCHEMA_CHANGE_RULES) ??
      'append_new_columns',
    tests: tests ? readTests(tests) : [],
  };
}

function readPath(value: YamlValue): string {
  const path = value.text().replaceAll('\\', '/');
  const hint = 'Write it from the top of that folder, or add a connection for the other folder.';
  if (/^(?:\/|[A-Za-z]:\/|\w+:\/\/)/.test(path) || path.split('/').includes('..') || path.includes('\0'))
    throw value.error("The path must stay inside the connection's folder.", hint);
  return path
    .replace(/(?<=^|\/)\.(?:\/|$)/g, '')
    .replace(/\/+/g, '/')
    .normalize();
}

function readFilters(list: YamlValue | undefined): Filters {
  const items = (list?.items() ?? []).map((item) => item.fields('glob', 'regex', 'suffix', 'modified_at'));
  const paths = items.flatMap((item) =>
    (['glob', 'regex', 'suffix'] as const).flatMap((kind) => {
      const at = item[kind];
      if (at?.text() === '') throw at.error(`The ${kind} is empty.`);
      return at ? [{ kind, at, pattern: at.text().normalize() }] : [];
    }),
  );
  const periods = items.flatMap(({ modified_at: period }) => {
    if (period === undefined) return [];
    const { on_or_after: from, before: to } = period.fields('on_or_after', 'before');
    return [{ from: from?.instant() ?? -Infinity, to: to?.instant() ?? Infinity }];
  });
  return { paths, periods };
}

function readAliases(map: YamlValue | undefined): Map<string, string> {
  const aliases = new Map<string, string>();
  for (const entry of map?.entries() ?? []) {
    for (const [name, at] of [
      [entry.name, entry] as const,
      ...entry.items().map((item) => [item.text(), item] as const),
    ]) {
      const taken = aliases.get(looseName(name)) ?? entry.name;
      if (taken !== entry.name) throw at.error(`"${name}" is already another name for "${taken}".`);
      aliases.set(looseName(name), entry.name);
    }
  }
  return aliases;
}

/** Every file is a partition of its own, so that is the one strategy. */
function ruleIn(strategy: YamlValue | undefined): YamlValue | undefined {
  if (!strategy?.isMap) return void strategy?.choice('partitioned');
  const { partitioned, on_schema_change: rule } = strategy.fields('partitioned', 'on_schema_change');
  return partitioned?.fields('on_schema_change', 'enable_substitution_by_partition_name').on_schema_change ?? rule;
}
