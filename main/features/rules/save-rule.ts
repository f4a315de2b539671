import { types, type DataType } from '#shared/data-type.ts';
import { notFound, UserError } from '#shared/errors.ts';
import type { RuleDefinition, RuleTest } from '#shared/features/rules.ts';
import type { User } from '#shared/features/users.ts';
import { checkRule, parseRule, type RuleSubject } from '#shared/language/check/check-rule.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import type { DatasetSchema } from '#shared/language/schema.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { listNames } from '#shared/names.ts';
import { aboveClearance } from '#main/privacy/actor.ts';
import { refuseProblems, type Reader } from '#main/query/checked-source.ts';
import { patternProblems } from '#main/query/patterns.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { schemasOf } from '#main/store/catalog/check-source.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';
import { findDataset, requireDataset } from '#main/store/catalog/datasets.ts';
import { applicationsOf, listRules, removeRule, storeRule } from '#main/store/catalog/rules.ts';
import type { BoundTest, Rule, RuleOwner } from '#main/store/catalog/rules.ts';
import { maySee } from './status.ts';

type Bound = Readonly<{ bound: BoundTest; patterns: Context['patterns'] }>;

/** Checks a test against a dataset, and notes what its names mean. Throws a `ScriptError`. */
export function bindTest(catalog: Catalog, dataset: DatasetSchema, subject: RuleSubject): Bound {
  const { test } = subject;
  const context = new Context(schemasOf(catalog), null, '');
  checkRule(context, datasetTable(context, dataset), subject);
  // BETWEEN reads its subject twice.
  const spans = new Map(context.references.map(({ name, span }) => [span.from, { ...span, name }]));
  const mentions = [...spans.values()].sort((a, b) => a.from - b.from);
  const names = test.kind === 'unique' ? test.attributes : test.kind === 'found-in' ? [test.attribute] : [];
  const named = new Set([...names, ...mentions.map(({ name }) => name)]);
  const attributes = dataset.attributes
    .filter(({ name }) => named.has(name))
    .map(({ name, id, type }) => [name, id, type] as const);
  return { bound: { test, attributes, mentions, other: lookedIn(catalog, test) }, patterns: context.patterns };
}

function lookedIn(catalog: Catalog, test: RuleTest): BoundTest['other'] {
  if (test.kind !== 'found-in') return undefined;
  const dataset = findDataset(catalog, test.dataset);
  const attribute = dataset?.attributes.find(({ name }) => name === test.as);
  return dataset && attribute && { dataset: dataset.id, attribute: attribute.id };
}

/** Whether the dataset exists, and the test can be checked on it as it is now. */
export function suits(catalog: Catalog, id: number | undefined, test: RuleTest): boolean {
  const dataset = findDataset(catalog, id ?? 0);
  try {
    return dataset !== undefined && Boolean(bindTest(catalog, dataset, { test }));
  } catch (error) {
    if (error instanceof ScriptError) return false;
    throw error;
  }
}

const LIKELY_TYPES: readonly DataType[] = [types.long, types.date, types.time, types.boolean, types.string];

/** The attributes may be yet to come, so the expression need only suit some type. */
function bindToProperty(catalog: Catalog, test: RuleTest, { key, value }: Required<RuleDefinition>['property']): Bound {
  if (test.kind !== 'require')
    throw new UserError('refused', 'A rule that is tied to a property takes an expression, such as value > 0.');
  const holders = catalog.all<{ dataset: number; attribute: number }>(
    'SELECT dataset_id AS dataset, attribute_id AS attribute FROM properties WHERE key = ? AND value = ?',
    key,
    value,
  );
  const present = holders.flatMap(({ dataset, attribute }) =>
    (findDataset(catalog, dataset)?.attributes ?? []).filter(({ id }) => id === attribute).map(({ type }) => type),
  );
  let misfit: unknown;
  for (const type of [...present, ...LIKELY_TYPES]) {
    const dataset = { id: 0, name: '', key: [], attributes: [{ id: 0, name: 'value', type, untyped: false }] };
    try {
      return { bound: { test }, patterns: bindTest(catalog, dataset, { test, values: ['value'] }).patterns };
    } catch (error) {
      misfit = error;
    }
  }
  throw misfit;
}

export async function saveRule(rule: RuleDefinition, previousName: string | undefined, reader: Reader): Promise<void> {
  const { workspace, engine, signal, actor } = reader;
  const save = (catalog: Catalog): Context['patterns'] => {
    if ((rule.dataset === undefined) === (rule.property === undefined))
      throw new UserError('refused', 'A rule needs either a dataset or a property.');
    const dataset = rule.dataset === undefined ? undefined : requireDataset(catalog, rule.dataset).id;
    const previous = previousName === undefined ? undefined : requireRule(catalog, previousName, rule.dataset);
    if (previous && (previous.stored.property === undefined) !== (rule.property === undefined))
      throw new UserError('refused', 'A rule cannot move between a dataset and a property. Add a new one.');
    return putRule(catalog, actor, rule, { dataset }, previous);
  };
  // Only the engine can try a pattern, and a write cannot wait for it, so a dry run comes first.
  const patterns = await workspace.readLatest((catalog) => catalog.dryRun(() => save(catalog)));
  refuseProblems(expressionOf(rule.test), await patternProblems(patterns, engine, signal));
  await workspace.write(save, signal);
}

const expressionOf = (test: RuleTest): string => ('expression' in test ? test.expression : '');

/** Adds a rule or replaces `previous`, and gives the patterns that the engine has yet to try. */
export function putRule(
  catalog: Catalog,
  user: User,
  { name: wanted, test, warn = false, property: tie }: Omit<RuleDefinition, 'dataset'>,
  owner: RuleOwner,
  previous?: Rule,
): Context['patterns'] {
  const name = cleanName(wanted, "A rule's name");
  const property = tie && { key: cleanName(tie.key, "A property's key"), value: normalName(tie.value) };
  if (previous) refuseLocked(catalog, user, previous);
  const isRival = (other: Rule): boolean =>
    Boolean(property ?? other.stored.property) || other.dataset === owner.dataset;
  if (listRules(catalog).some((other) => other.name === name && other.id !== previous?.id && isRival(other)))
    throw new UserError('conflict', `There is already a rule named "${name}".`);
  if (test.kind === 'row-count' && ((test.min ?? test.max) === undefined || (test.min ?? 0) > (test.max ?? Infinity)))
    throw new UserError('refused', 'A limit on the row count needs a minimum, a maximum, or both in that order.');

  const dataset = findDataset(catalog, owner.dataset ?? 0);
  let checked: Bound = { bound: { test, other: lookedIn(catalog, test) }, patterns: [] };
  try {
    if (property) checked = bindToProperty(catalog, test, property);
    else if (dataset) checked = bindTest(catalog, dataset, { test });
    else if ('expression' in test) parseRule(test.expression);
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    if (expressionOf(test) !== '') refuseProblems(expressionOf(test), [error.problem]);
    throw new UserError('refused', error.message, { hint: error.problem.hint });
  }
  // Everyone sees whether a rule holds, so nobody may write one about what they cannot read.
  const rule = { name, id: 0, dataset: null, dataflow: null, component: null, project: null, role: null };
  const stored = { ...checked.bound, property, warn };
  const isCleared = dataset
    ? maySee(catalog, user, { rule: { ...rule, stored }, dataset, test })
    : user.clearance === 'P4';
  if (!isCleared) throw forbidden(name, user, dataset === undefined);
  storeRule(catalog, name, owner, stored, previous);
  return checked.patterns;
}

function forbidden(name: string, user: User, isOpenEnded: boolean): UserError {
  return new UserError(
    'forbidden',
    isOpenEnded
      ? aboveClearance(`The rule "${name}" holds for attributes that are yet to come, so it`, 'P4', user)
      : `The rule "${name}" reads attributes above the clearance of ${user.name}, which is ${user.clearance}.`,
  );
}

function refuseLocked(catalog: Catalog, user: User, rule: Rule): void {
  if (rule.component !== null) {
    const hint = 'Change it in the YAML of that component.';
    throw new UserError('refused', `"${rule.name}" is a test of the read component "${rule.component}".`, { hint });
  }
  const [applied] = rule.stored.property ? [] : applicationsOf(catalog, rule);
  if (!(applied ? maySee(catalog, user, applied) : user.clearance === 'P4')) throw forbidden(rule.name, user, !applied);
}

/** Rules on different datasets may share a name, and then `dataset` says which is meant. */
function requireRule(catalog: Catalog, name: string, dataset: string | undefined): Rule {
  const id = dataset === undefined ? undefined : requireDataset(catalog, dataset).id;
  const rules = listRules(catalog).filter((rule) => id === undefined || rule.dataset === id || rule.stored.property);
  const [found, ...more] = rules.filter((rule) => rule.name === normalName(name));
  if (found === undefined) throw notFound('rule', name, rules);
  if (more.length === 0) return found;
  const datasets = [found, ...more].flatMap((rule) => findDataset(catalog, rule.dataset ?? 0)?.name ?? []);
  throw new UserError('refused', `There are rules named "${name}" on ${listNames(datasets)}.`, {
    hint: 'Name the dataset too (--dataset).',
  });
}

export function deleteRule(catalog: Catalog, user: User, name: string, dataset: string | undefined): void {
  const rule = requireRule(catalog, name, dataset);
  refuseLocked(catalog, user, rule);
  removeRule(catalog, rule);
}
