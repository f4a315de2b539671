import type { DataType } from '#shared/data-type.ts';
import { digestOf } from '#main/system/digest.ts';
import type { Catalog } from './catalog.ts';
import { listProperties } from './properties.ts';
import type { AppliedRule } from './rules.ts';

/** What a check found. It holds no value of any row. */
export type RuleOutcome = Readonly<{
  passes: boolean;
  message: string;
  counts: Readonly<{ passing: number; failing: number }> | null;
}>;

/** The rows for which a rule refused a write. They are in no dataset, so they have a file among the segments. */
export type RefusedRows = Readonly<{
  file: string;
  rowCount: number;
  /** In the order of the file's fields. Sources are what their privacy levels follow. */
  columns: readonly Readonly<{ name: string; type: DataType; sources: readonly number[] }>[];
  decidedBy: readonly number[];
}>;

export const refusedField = (place: number): string => `c${place}`;

/** All that an outcome depends on, but for the dataset's own rows. */
export function basisOf(catalog: Catalog, { test, values, other, dataset }: AppliedRule): string {
  const text = 'expression' in test ? test.expression : '';
  return digestOf([
    test,
    values,
    other?.writeIndex,
    /\b(today|now)\b/i.test(text) && new Date().toDateString(),
    /\bproperty\b/i.test(text) && listProperties(catalog, dataset.id),
  ]);
}

/** A refusal that still stands, or else the outcome for the rule and rows as they are now. */
export function currentResult(
  catalog: Catalog,
  applied: AppliedRule,
): (RuleOutcome & Readonly<{ isRefused: boolean }>) | undefined {
  const { rule, dataset } = applied;
  const row = catalog.first<{ outcome: string; refused: number }>(
    `SELECT outcome, refused FROM rule_results WHERE dataset_id = ? AND rule_id = ?
       AND (refused OR (write_index = ? AND basis = ?)) ORDER BY refused DESC`,
    dataset.id,
    rule.id,
    dataset.writeIndex,
    basisOf(catalog, applied),
  );
  return row && { ...(JSON.parse(row.outcome) as RuleOutcome), isRefused: row.refused === 1 };
}

/** With a null `basis` it is a refusal. The rule may have been deleted while it was checked. */
export function saveResult(
  catalog: Catalog,
  { rule, dataset }: AppliedRule,
  basis: string | null,
  outcome: RuleOutcome,
): void {
  catalog.run(
    'INSERT OR REPLACE INTO rule_results SELECT ?, id, ?, ?, ?, ? FROM rules WHERE id = ?',
    dataset.id,
    Number(basis === null),
    dataset.writeIndex,
    basis,
    JSON.stringify(outcome),
    rule.id,
  );
}

export function keepRefusedRows(catalog: Catalog, { rule, dataset }: AppliedRule, rows: RefusedRows): void {
  const { file, rowCount, ...layout } = rows;
  const row = { dataset_id: dataset.id, rule_id: rule.id, file, row_count: rowCount, layout: JSON.stringify(layout) };
  catalog.insert('refused_rows', row);
}

export function findRefusedRows(catalog: Catalog, { rule, dataset }: AppliedRule): RefusedRows | undefined {
  const row = catalog.first<{ file: string; rowCount: number; layout: string }>(
    'SELECT file, row_count AS rowCount, layout FROM refused_rows WHERE dataset_id = ? AND rule_id = ?',
    dataset.id,
    rule.id,
  );
  return row && { ...(JSON.parse(row.layout) as RefusedRows), file: row.file, rowCount: row.rowCount };
}

export function clearRefusal(catalog: Catalog, dataset: number): void {
  catalog.run('DELETE FROM rule_results WHERE dataset_id = ? AND refused', dataset);
  catalog.run('DELETE FROM refused_rows WHERE dataset_id = ?', dataset);
}
