import { isDeepStrictEqual } from 'node:util';
import { projectKinds, type OutputRole, type ProjectKind } from '#shared/features/project-kinds.ts';
import type { RuleDefinition, RuleTest } from '#shared/features/rules.ts';
import type { User } from '#shared/features/users.ts';
import type { Context } from '#shared/language/check/context.ts';
import { putRule, suits } from '#main/features/rules/save-rule.ts';
import { describeRules } from '#main/features/rules/status.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { findOutput } from '#main/store/catalog/project-outputs.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import { listRules, removeRule, rulesOn, type Rule, type RuleOwner } from '#main/store/catalog/rules.ts';

/** A rule in a definition file. Under an input it is about that; at the top, about an output or a property. */
export type RuleEntry = Omit<RuleDefinition, 'dataset'> & Readonly<{ output?: OutputRole }>;

const TEST_KEYS = [
  'require',
  'overall',
  'unique',
  'attribute',
  'found_in',
  'found_as',
  'min_rows',
  'max_rows',
  'max_change',
] as const;
const MAX_RULES = 1000;

const outputsOf = (kind: ProjectKind): OutputRole[] => [
  ...new Set(['unified_dataset' as const, ...projectKinds[kind].outputs]),
];

/** `kind` is given for the rules at the top of the file. */
export function readRules(list: YamlValue | undefined, kind?: ProjectKind): RuleEntry[] {
  const seen = new Set<string>();
  return (list?.items(MAX_RULES) ?? []).map((item) => {
    const own = item.fields('name', ...TEST_KEYS, 'warn', ...(kind ? (['output', 'property'] as const) : []));
    const name = normalName(own.name?.text() ?? item.missing('name'));
    const [tie, second] = own.property?.entries() ?? [];
    if (second ?? (tie && own.output)) throw item.error('A rule is about one output or one property.');
    const output = kind && !tie ? (own.output?.choice(...outputsOf(kind)) ?? 'unified_dataset') : undefined;
    if (seen.has(`${output} ${name}`)) throw item.error(`The rule "${name}" is listed twice.`);
    seen.add(`${output} ${name}`);
    const property = tie && { key: tie.name, value: tie.text() };
    return { name, output, property, test: readTest(item, own), warn: own.warn?.flag() ?? false };
  });
}

function readTest(item: YamlValue, own: Partial<Record<(typeof TEST_KEYS)[number], YamlValue>>): RuleTest {
  const tests: RuleTest[] = [];
  for (const kind of ['require', 'overall'] as const) if (own[kind]) tests.push({ kind, expression: own[kind].text() });
  if (own.unique?.items().length) tests.push({ kind: 'unique', attributes: own.unique.texts() });
  if (own.attribute ?? own.found_in ?? own.found_as) {
    const attribute = own.attribute?.text() ?? item.missing('attribute');
    const dataset = own.found_in?.text() ?? item.missing('found_in');
    tests.push({ kind: 'found-in', attribute, dataset, as: own.found_as?.text() ?? attribute });
  }
  if (own.min_rows ?? own.max_rows)
    tests.push({ kind: 'row-count', min: own.min_rows?.count(), max: own.max_rows?.count() });
  if (own.max_change) {
    if (!/^\d+(\.\d+)?%?$/.test(own.max_change.text()))
      throw own.max_change.error('Expected a percentage, such as 20.');
    tests.push({ kind: 'row-change', percent: parseFloat(own.max_change.text()) });
  }
  if (tests[0] && tests.length === 1) return tests[0];
  throw item.error('A rule needs one of require, overall, unique, found_in, min_rows or max_rows, and max_change.');
}

export function writeRule({ name, output, property, test, warn }: RuleEntry): object {
  return {
    name,
    output: output === 'unified_dataset' ? undefined : output,
    property: property && new Map([[property.key, property.value]]),
    ...writeTest(test),
    warn: warn || undefined,
  };
}

function writeTest(test: RuleTest): object {
  switch (test.kind) {
    case 'require':
    case 'overall':
      return { [test.kind]: test.expression };
    case 'unique':
      return { unique: test.attributes };
    case 'found-in':
      return { attribute: test.attribute, found_in: test.dataset, found_as: test.as };
    case 'row-count':
      return { min_rows: test.min, max_rows: test.max };
    case 'row-change':
      return { max_change: test.percent };
  }
}

/** Those that the user may see, without a read component's, which has its own file. */
function definitionsOn(catalog: Catalog, user: User, datasets: readonly number[]): RuleDefinition[] {
  return describeRules(catalog, user, datasets).flatMap(
    ({ definition, component }) => (component === null && definition) || [],
  );
}

export function inputRules(catalog: Catalog, user: User, input: number): RuleEntry[] {
  return definitionsOn(catalog, user, [input]).filter(({ property }) => !property);
}

function outputRules(catalog: Catalog, user: User, project: Project): RuleEntry[] {
  return outputsOf(project.kind).flatMap((output): RuleEntry[] => {
    const dataset = findOutput(catalog, project.id, output);
    if (dataset) return inputRules(catalog, user, dataset.id).map((rule) => ({ ...rule, output }));
    const waiting = listRules(catalog).filter((rule) => rule.project === project.id && rule.role === output);
    return user.clearance === 'P4'
      ? waiting.map(({ name, stored: { test, warn } }) => ({ name, output, test, warn }))
      : [];
  });
}

/** Those of the outputs, and those that reach an input or output through a property. */
export function projectRules(catalog: Catalog, user: User, project: Project, inputs: readonly number[]): RuleEntry[] {
  const outputs = outputsOf(project.kind).flatMap((role) => findOutput(catalog, project.id, role)?.id ?? []);
  const tied = definitionsOn(catalog, user, [...inputs, ...outputs]).filter(({ property }) => property);
  return [...outputRules(catalog, user, project), ...new Map(tied.map((rule) => [rule.name, rule])).values()];
}

function ownerOf(catalog: Catalog, project: Project, { output }: RuleEntry, input?: number): RuleOwner {
  if (output === undefined) return { dataset: input };
  return { dataset: findOutput(catalog, project.id, output)?.id, output: { project: project.id, role: output } };
}

function savedRule(catalog: Catalog, { name, property }: RuleEntry, { dataset, output }: RuleOwner): Rule | undefined {
  const isOwn = (rule: Rule): boolean =>
    rule.dataset === dataset || (rule.project === output?.project && rule.role === output.role);
  return listRules(catalog).find((rule) => rule.name === name && (property ? rule.stored.property : isOwn(rule)));
}

/** Adds or changes a rule, and gives the patterns that the engine has yet to try. Null if the rule is there already. */
export function applyRule(
  catalog: Catalog,
  user: User,
  project: Project,
  entry: RuleEntry,
  input?: number,
): Context['patterns'] | null {
  const owner = ownerOf(catalog, project, entry, input);
  const saved = savedRule(catalog, entry, owner);
  const current = rulesOn(catalog, owner.dataset ?? 0).find(({ rule }) => rule.id === saved?.id);
  // Without this check, whether the file changes anything would tell an uncleared user what the rule says.
  const isKnown =
    user.clearance === 'P4' ||
    definitionsOn(catalog, user, [owner.dataset ?? 0]).some(({ name }) => name === entry.name);
  const before = saved && { ...entry, ...saved.stored, test: current?.test ?? saved.stored.test };
  if (isKnown && before && isDeepStrictEqual(writeRule(before), writeRule(entry))) return null;
  // The file's script may give the output columns that its last run did not.
  const isAhead = entry.output !== undefined && !suits(catalog, owner.dataset, entry.test);
  return putRule(catalog, user, entry, isAhead ? { output: owner.output } : owner, saved);
}

/** The file is the whole truth about the outputs. Says whether there was any to remove. */
export function removeUnlisted(catalog: Catalog, user: User, project: Project, listed: readonly RuleEntry[]): boolean {
  const unlisted = outputRules(catalog, user, project)
    .filter((rule) => !listed.some(({ name, output }) => name === rule.name && output === rule.output))
    .flatMap((rule) => savedRule(catalog, rule, ownerOf(catalog, project, rule)) ?? []);
  for (const rule of unlisted) removeRule(catalog, rule);
  return unlisted.length > 0;
}
