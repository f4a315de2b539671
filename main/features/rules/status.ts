import { isCleared } from '#shared/features/privacy.ts';
import type { RuleDefinition, RuleInfo } from '#shared/features/rules.ts';
import type { User } from '#shared/features/users.ts';
import { groupBy } from '#shared/group-by.ts';
import { checkRule } from '#shared/language/check/check-rule.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { toUserError } from '#main/features/to-user-error.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { NOW } from '#main/privacy/provenance.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { schemasOf } from '#main/store/catalog/check-source.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { isMadeFrom } from '#main/store/catalog/dependencies.ts';
import { currentResult, saveResult } from '#main/store/catalog/rule-results.ts';
import { applicationsOf, listRules, rulesOn, type AppliedRule, type Rule } from '#main/store/catalog/rules.ts';
import { evaluate, planChecks, type Evaluated } from './evaluate.ts';

export type RuleStatus = Readonly<{
  rules: readonly Pick<RuleInfo, 'name' | 'state' | 'message' | 'isRefused'>[];
  /** The IDs of the other datasets that the rules look in. */
  reads: number[];
}>;

/** Such a rule, as that no row is missing from an output, can hold only once the dataset that it looks in is made. */
export function looksDownstream(catalog: Catalog, { dataset, other }: AppliedRule): boolean {
  return other !== undefined && isMadeFrom(catalog, other.name, dataset.name);
}

/** The rules that are due when the dataset has been written, and that block whatever reads it. */
function rulesDueOn(catalog: Catalog, id: number): AppliedRule[] {
  const lookingIn = catalog.memo('rules that look downstream', () =>
    listRules(catalog)
      .flatMap((rule) => (rule.stored.test.kind === 'found-in' ? applicationsOf(catalog, rule) : []))
      .filter((applied) => looksDownstream(catalog, applied)),
  );
  return [
    ...rulesOn(catalog, id).filter((applied) => !looksDownstream(catalog, applied)),
    ...lookingIn.filter(({ other }) => other?.id === id),
  ];
}

/** From stored results alone. Null if no rule is due. Messages hold counts only for a user who is cleared for them. */
export function ruleStatus(catalog: Catalog, dataset: number, user?: User): RuleStatus | null {
  const rules = rulesDueOn(catalog, dataset);
  if (rules.length === 0) return null;
  return {
    rules: rules.map((applied) => {
      const { name, state, message, isRefused } = describeApplied(catalog, applied, user);
      const whose = applied.dataset.id === dataset ? '' : ` It is a rule of "${applied.dataset.name}".`;
      return { name, state, message: message + whose, isRefused };
    }),
    reads: [...new Set(rules.flatMap(({ other }) => (other && other.id !== dataset ? other.id : [])))],
  };
}

/** Checks the unchecked rules that are due, or all the dataset's own, and stores the results. Those above the reader's clearance are left. */
export async function checkRules(
  dataset: number,
  reader: Reader,
  job: RunningJob,
  which: 'unchecked' | 'all' = 'unchecked',
): Promise<Evaluated[]> {
  const { workspace, actor } = reader;
  const plans = await workspace.read((catalog) => {
    const wanted =
      which === 'all'
        ? rulesOn(catalog, dataset)
        : rulesDueOn(catalog, dataset).filter((applied) => !currentResult(catalog, applied));
    const visible = wanted.filter((applied) => maySee(catalog, actor, applied));
    return [...groupBy(visible, (applied) => applied.dataset.id).values()].flatMap((rules) =>
      rules[0] ? planChecks(catalog, rules[0].dataset, rules, { ...reader, signal: job.signal }) : [],
    );
  });
  if (plans.length === 0) return [];
  job.report({ stage: 'Checking rules', fraction: null });
  const evaluated: Evaluated[] = [];
  for (const plan of plans) evaluated.push(...(await evaluate(plan)));
  await workspace.write((catalog) => {
    for (const { applied, basis, outcome } of evaluated) saveResult(catalog, applied, basis, outcome);
  }, job.signal);
  return evaluated;
}

/** Checks a dataset that a job has just written, and gives a note for each failure. The write stands whatever happens. */
export async function checkWritten(dataset: string, reader: Reader, job: RunningJob): Promise<string[]> {
  try {
    const id = await reader.workspace.read((catalog) => findDataset(catalog, dataset)?.id ?? 0);
    return (await checkRules(id, reader, job)).filter(({ outcome }) => !outcome.passes).map((one) => noteOf(one));
  } catch (error) {
    return [`The rules of "${dataset}" were not checked. ${toUserError(error).message}`];
  }
}

export function noteOf({ applied, outcome, found }: Evaluated, more = ''): string {
  return `The rule "${applied.rule.name}" failed. ${outcome.message}${found ? ` It found ${found}.` : ''}${more}`;
}

/** A rule's constants and counts are as private as the attributes that it reads. */
export function maySee(catalog: Catalog, { clearance }: User, applied: AppliedRule, isRefused = false): boolean {
  if (clearance === 'P4') return true;
  const { dataset, other } = applied;
  const context = new Context(schemasOf(catalog), null, '');
  // Where there is no telling what the rule read, it counts as reading everything, removed attributes too.
  const everything = [dataset, other].flatMap((one) =>
    one ? [-one.id, ...levelsOf(catalog).attributesOf(one.id)] : [],
  );
  let rows: number[];
  try {
    rows = [...checkRule(context, datasetTable(context, dataset), applied).sources];
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    rows = everything;
  }
  if (isRefused) rows.push(...dataset.attributes.map(({ id }) => id));
  const lineage = { rows, order: [], datasets: [...context.datasets.keys()] };
  return isCleared(clearance, levelsOf(catalog).floorOfLineage(lineage, NOW).level);
}

function definitionOf(
  { name, stored: { property, warn } }: Rule,
  test: RuleDefinition['test'],
  dataset?: string,
): RuleDefinition {
  return { name, ...(property ? { property } : { dataset }), test, warn };
}

const withheldMessages = { passed: 'It holds.', failed: 'It does not hold.', warned: 'It does not hold.' };

function describeApplied(catalog: Catalog, applied: AppliedRule, user: User | undefined): RuleInfo {
  const { rule, dataset, test } = applied;
  const { warn } = rule.stored;
  const result = currentResult(catalog, applied);
  const isRefused = result?.isRefused ?? false;
  const isShown = user !== undefined && maySee(catalog, user, applied, isRefused);
  const state = result === undefined ? 'unchecked' : result.passes ? 'passed' : warn ? 'warned' : 'failed';
  const message = state === 'unchecked' ? 'Not checked yet.' : isShown ? result?.message : withheldMessages[state];
  return {
    name: rule.name,
    dataset: dataset.name,
    definition: isShown ? definitionOf(rule, test, dataset.name) : null,
    warn,
    component: rule.component,
    state,
    message: `${isRefused ? 'It refused the last refresh. ' : ''}${message}`,
    counts: (isShown && result?.counts) || null,
    isRefused,
  };
}

/** The rules on some datasets, or else all, with those that apply to none yet. */
export function describeRules(catalog: Catalog, user: User, datasets?: readonly number[]): RuleInfo[] {
  const describe = (applied: AppliedRule): RuleInfo => describeApplied(catalog, applied, user);
  if (datasets) return datasets.flatMap((id) => rulesOn(catalog, id)).map(describe);
  return listRules(catalog).flatMap((rule): RuleInfo[] => {
    const applications = applicationsOf(catalog, rule);
    if (applications.length > 0) return applications.map(describe);
    const { name, component, stored } = rule;
    const definition = user.clearance === 'P4' ? definitionOf(rule, stored.test) : null;
    const message = stored.property ? 'No attribute has its property.' : 'Its project has yet to write that output.';
    const unchecked = { state: 'unchecked', counts: null, isRefused: false } as const;
    return [{ name, dataset: null, definition, warn: stored.warn, component, message, ...unchecked }];
  });
}
