import { checkRule } from '#shared/language/check/check-rule.ts';
import type { Context } from '#shared/language/check/context.ts';
import type { Table } from '#shared/language/check/table.ts';
import { columnsIn, type Column, type Value } from '#shared/language/plan.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { rulesOn } from '#main/store/catalog/rules.ts';
import type { TableState } from '#main/store/tables/table-state.ts';

/**
 * For each of a dataset's rules that reads this one column of a row: whether the row fails it. A rule that reads another
 * column too is left out, since its outcome would give that one's values away.
 */
export function ruleFailures(context: Context, table: Table, column: Column, state: TableState): Value[] {
  const name = [...table.columns].find(([, { id }]) => id === column.id)?.[0];
  const named = context.references.length;
  const failures = rulesOn(state.catalog, state.dataset.id).flatMap(({ test, values }) => {
    if (name === undefined || test.kind !== 'require' || values?.includes(name) === false) return [];
    try {
      const { fails } = checkRule(context, table, { test, values: values && [name] });
      const reads = new Set(fails && columnsIn(fails).map(({ id }) => id));
      return fails && reads.size === 1 && reads.has(column.id) ? [fails] : [];
    } catch (error) {
      // The rule names a column that is withheld, or no longer fits the dataset.
      if (error instanceof ScriptError) return [];
      throw error;
    }
  });
  // The view itself has named nothing more.
  context.references.length = named;
  return failures;
}
