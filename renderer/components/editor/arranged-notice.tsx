import type { ReactNode } from 'react';
import type { ArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { Button } from '#renderer/ui/button.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { filterConditions } from '#shared/steps/from-grid.ts';
import { writeStep, type FormStep } from '#shared/steps/index.ts';
import { columnTerm, sortKey } from '#shared/steps/terms.ts';
import { stepColumn, type StepActions } from './step-menus.ts';
import styles from './transform-editor.module.css';

type ArrangedNoticeProps = Readonly<{ rows: ArrangedRows; inProject: boolean; add: StepActions['add'] | undefined }>;

/** The grid's own filters and sort look like steps, and are not. */
export function ArrangedNotice({ rows, inProject, add }: ArrangedNoticeProps): ReactNode {
  const { filters = [], sort = [] } = rows.shown?.view ?? {};
  if (filters.length === 0 && sort.length === 0) return null;
  const columns = rows.table.getAllLeafColumns().flatMap(({ columnDef }) => columnDef.meta ?? []);
  const asConditions = filters.map((filter) => {
    const column = columns.find(({ name }) => name === filter.column);
    return column && filterConditions(filter, stepColumn(column));
  });
  const conditions = asConditions.flatMap((own) => own ?? []);
  const order = sort.map(({ column, descending }) => sortKey(columnTerm(column), descending));
  const steps: FormStep[] = [];
  if (conditions.length > 0) steps.push({ kind: 'filter', values: { keep: true, match: 'all', conditions } });
  if (order.length > 0) steps.push({ kind: 'sort', values: { order } });

  async function makeSteps(): Promise<void> {
    await add?.(steps.map((step) => writeStep(step)).join('\n'));
    rows.reset();
  }

  const isBoth = filters.length > 0 && sort.length > 0;
  const subject = isBoth ? 'This filter and sort change' : `This ${sort.length > 0 ? 'sort' : 'filter'} changes`;
  return (
    <div className={styles.arranged}>
      <span>
        {subject} only the preview, not {inProject ? 'what Run writes' : 'the script’s result'}.
      </span>
      {add && asConditions.every(Boolean) && (
        <Button onClick={() => attempt(makeSteps())}>{isBoth ? 'Make them steps' : 'Make it a step'}</Button>
      )}
    </div>
  );
}
