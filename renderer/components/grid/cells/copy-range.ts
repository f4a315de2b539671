import type { RowBlock } from '#renderer/api/row-block.ts';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import type { Slot } from '../grid-table.ts';
import type { RowSet } from '../row-set.ts';
import type { Range } from './selection.ts';
import { tabSeparated } from './tab-separated.ts';

const MAX_COPIED_CELLS = 500_000;
const MAX_COPIED_ROWS = 100_000;

export async function copyRange(
  rows: RowSet,
  slots: readonly Slot[],
  { top, bottom, left, right }: Range,
): Promise<void> {
  const columns = slots.slice(left, right + 1).map(({ column }) => column);
  const length = bottom - top + 1;
  if (length > MAX_COPIED_ROWS || length * columns.length > MAX_COPIED_CELLS) {
    throw new UserError(
      'refused',
      `A copy holds at most ${formatCount(MAX_COPIED_ROWS)} rows and ${formatCount(MAX_COPIED_CELLS)} cells.`,
      { hint: 'Use Export for more.' },
    );
  }
  const loaded: RowBlock = { columns, length, cell: (row, column) => rows.cell(top + row, column) };
  const complete = Array.from({ length }).every((_, row) =>
    columns.every(({ name }) => loaded.cell(row, name) !== undefined),
  );
  await navigator.clipboard.writeText(tabSeparated(complete ? loaded : await rows.read(top, length), columns));
  showToast(`Copied ${plural(length * columns.length, 'cell')}`);
}
