import { types } from '#shared/data-type.ts';
import { checkRule, type CheckedRule } from '#shared/language/check/check-rule.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import { Grouping } from '#shared/language/check/group.ts';
import type { Table } from '#shared/language/check/table.ts';
import { compute, unary, type Column, type Definition, type Relation } from '#shared/language/plan.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { countOf, listNames } from '#shared/names.ts';
import { REFUSAL_MARK, sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { EngineError } from '#main/engine/engine.ts';
import { cellName, idsOf, merge, selectFrom } from '#main/engine/part.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { emitContext, type EmitContext } from '#main/query/emit/emit-context.ts';
import { emitRelation } from '#main/query/emit/emit-relation.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { schemasOf } from '#main/store/catalog/check-source.ts';
import { requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { basisOf, type RuleOutcome } from '#main/store/catalog/rule-results.ts';
import type { AppliedRule } from '#main/store/catalog/rules.ts';
import { tableState } from '#main/store/tables/table-state.ts';

type PlannedRule = Readonly<{ applied: AppliedRule; basis: string; checked: CheckedRule | ScriptError }>;

/** Some rules of one dataset, with the rows that it had when they were planned. */
export type CheckPlan = Readonly<{
  context: Context;
  table: Table;
  totals: Grouping;
  rules: readonly PlannedRule[];
  /** The row counts before and after the latest import, refresh or run. */
  lastLoad: Readonly<{ before: number | null; after: number }> | undefined;
  emitting: EmitContext;
}>;

/** `found` has the aggregates of an overall rule. They may be values of rows, so they are never stored. */
export type Evaluated = PlannedRule & Readonly<{ outcome: RuleOutcome; found?: string }>;

const LAST_LOAD = `
  SELECT row_count AS after, (SELECT row_count FROM writes WHERE dataset_id = ?1 AND write_index < w.write_index
    ORDER BY write_index DESC LIMIT 1) AS before
  FROM writes w WHERE dataset_id = ?1 AND kind <> 'edit' AND kind IN ('import', 'append', 'upsert', 'replace', 'run')
  ORDER BY write_index DESC LIMIT 1`;

/** The engine's errors that a row's values cause, and not the machine. */
const OF_A_VALUE = new RegExp(`^(Out of Range|Conversion) Error|^Invalid Input Error: (${REFUSAL_MARK}|[a-z])`);

export function planChecks(
  catalog: Catalog,
  dataset: Dataset,
  rules: readonly AppliedRule[],
  reader: Reader,
): CheckPlan {
  const context = new Context(schemasOf(catalog), null, '');
  const table = datasetTable(context, dataset);
  const totals = new Grouping(context, table);
  const planned = rules.map((applied): PlannedRule => {
    const basis = basisOf(catalog, applied);
    try {
      return { applied, basis, checked: checkRule(context, table, applied, totals) };
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      return { applied, basis, checked: error };
    }
  });
  // The dataset's own rows may be those of a write that is yet to be committed, so they are not noted as read.
  const states = new Map(
    Array.from(context.datasets.keys(), (id) => [
      id,
      tableState(id === dataset.id ? { workspace: reader.workspace } : reader, catalog, requireDataset(catalog, id)),
    ]),
  );
  const emitting = emitContext((id) => states.get(id), reader);
  return { context, table, totals, rules: planned, lastLoad: catalog.first(LAST_LOAD, dataset.id), emitting };
}

export async function evaluate(plan: CheckPlan, rules: readonly PlannedRule[] = plan.rules): Promise<Evaluated[]> {
  try {
    return await evaluateTogether(plan, rules);
  } catch (error) {
    if (!(error instanceof EngineError && OF_A_VALUE.test(error.message))) throw error;
    const message = 'It cannot be checked: in some row it meets a number that is too large, or a broken pattern.';
    if (rules.length === 1) return rules.map((rule) => ({ ...rule, outcome: overall(false, message) }));
    // The engine does not say which rule it was.
    const each: Evaluated[] = [];
    for (const rule of rules) each.push(...(await evaluate(plan, [rule])));
    return each;
  }
}

/** Expressions share one scan. A rule that joins takes its own. */
async function evaluateTogether(plan: CheckPlan, rules: readonly PlannedRule[]): Promise<Evaluated[]> {
  const { context, totals } = plan;
  const afterwards: Definition[] = [];
  const asked = rules.map(({ checked }): Column[] => {
    if (checked instanceof ScriptError) return [];
    const { fails, holds, measures = [] } = checked;
    if (fails) return [totals.add(unary(fails, types.long, (test) => sql`count(CASE WHEN ${test} THEN 1 END)`))];
    return holds ? [holds, ...measures].map((value) => context.columnOf(value, afterwards)) : [];
  });
  const texts = await onlyRow(compute(totals.relation(), afterwards), asked.flat(), plan.emitting);

  const evaluated: Evaluated[] = [];
  for (const [index, rule] of rules.entries()) {
    const { applied, checked } = rule;
    const [own, ...aggregates] = (asked[index] ?? []).map(({ id }) => texts.get(id) ?? null);
    if (checked instanceof ScriptError) {
      evaluated.push({ ...rule, outcome: overall(false, `It cannot be checked. ${checked.message}`) });
    } else if (checked.failing) {
      const failing = checked.fails ? Number(own) : await countOfRows(checked.failing, plan.emitting);
      const { rowCount } = applied.dataset;
      const outcome = checked.retyped ? byMisfits(checked.retyped, failing, rowCount) : byRows(failing, rowCount);
      evaluated.push({ ...rule, outcome });
    } else if (checked.holds) {
      const passes = own !== 'false';
      const outcome = overall(passes, `It ${passes ? 'holds' : 'does not hold'} for the rows as a whole.`);
      evaluated.push({ ...rule, outcome, found: aggregates.join(', ') });
    } else evaluated.push({ ...rule, outcome: byRowCount(applied, plan.lastLoad) });
  }
  return evaluated;
}

/** By column ID, as text. */
async function onlyRow(
  relation: Relation,
  columns: readonly Column[],
  emitting: EmitContext,
): Promise<Map<number, string | null>> {
  if (columns.length === 0) return new Map();
  const part = merge(await emitRelation(relation, idsOf(columns), 'unordered', emitting));
  const texts = columns.map(({ id, type }) => textOf(cellName(id), type));
  const [row = []] = await emitting.engine.rows(selectFrom(part, texts), { signal: emitting.signal });
  return new Map(columns.map(({ id }, index) => [id, row[index] as string | null]));
}

async function countOfRows(relation: Relation, emitting: EmitContext): Promise<number> {
  const part = merge(await emitRelation(relation, [], 'unordered', emitting));
  return emitting.engine.count(selectFrom(part, [sql`count(*)`]), { signal: emitting.signal });
}

function overall(passes: boolean, message: string): RuleOutcome {
  return { passes, message, counts: null };
}

function byRows(failing: number, rowCount: number): RuleOutcome {
  const share = `${failing === 0 ? 'None' : failing.toLocaleString('en')} of ${countOf(rowCount, 'row')}`;
  const message = `${share} ${failing > 1 ? 'fail' : 'fails'}.`;
  return { passes: failing === 0, message, counts: { passing: rowCount - failing, failing } };
}

function byMisfits(attributes: readonly string[], failing: number, rowCount: number): RuleOutcome {
  const change = `${listNames(attributes)} ${attributes.length > 1 ? 'have' : 'has'} become text`;
  if (failing === 0) return overall(false, `It cannot be checked, as ${change}.`);
  return { ...byRows(failing, rowCount), message: `${change}, because of ${countOf(failing, 'row')}.` };
}

function byRowCount({ test, dataset: { rowCount } }: AppliedRule, lastLoad: CheckPlan['lastLoad']): RuleOutcome {
  if (test.kind === 'row-count') {
    const { min = 0, max = Infinity } = test;
    return overall(rowCount >= min && rowCount <= max, `The row count is ${rowCount.toLocaleString('en')}.`);
  }
  if (test.kind !== 'row-change') throw new Error('Other rules read rows.');
  if (!lastLoad?.before) return overall(true, 'There were no rows before to compare with.');
  const { before, after } = lastLoad;
  const percent = (100 * (after - before)) / before;
  const change = percent.toLocaleString('en', { maximumFractionDigits: 1, signDisplay: 'exceptZero' });
  const message = `The row count went from ${before.toLocaleString('en')} to ${after.toLocaleString('en')} (${change}%).`;
  return overall(Math.abs(percent) <= test.percent, message);
}
