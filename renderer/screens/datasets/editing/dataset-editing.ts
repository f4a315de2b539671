import type { GridEditing, Patch } from '#renderer/components/grid/grid-editing.ts';
import type { RowSet } from '#renderer/components/grid/row-set.ts';
import { offerUndoOf } from '#renderer/components/history/undo.ts';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import { MAX_EDITED_CELLS } from '#shared/features/history.ts';
import { editId, type EditQueue, type ShownEdit } from './use-edit-queue.ts';

/** `rows` are the dataset as of `writeIndex`, so their positions hold however long a read of their keys takes. */
export type EditedRows = Readonly<{ dataset: string; rows: RowSet; writeIndex: number; queue: EditQueue }>;

export function datasetEditing(target: EditedRows, readOnly: string | null): GridEditing {
  const { rows, queue, writeIndex } = target;
  function editAt(row: number, column: string): ShownEdit | undefined {
    if (queue.edits.size === 0 || readOnly !== null) return undefined;
    const edit = queue.edits.get(editId(rows.key?.(row), column));
    return (edit?.writeIndex ?? Infinity) > writeIndex ? edit : undefined;
  }
  return {
    lockOf: (column) =>
      readOnly ?? (column?.metadata ? 'Row metadata is kept by Colophon and cannot be edited.' : null),
    cell: (row, column) => {
      const edit = editAt(row, column);
      return edit ? edit.text : rows.cell(row, column);
    },
    isRefused: (row, column) => editAt(row, column)?.refusal !== undefined,
    refusalOf: (rowKey, column) => queue.edits.get(editId(rowKey, column))?.refusal,
    setCell: (rowKey, column, text) => queue.setCell({ rowKey, column, text }),
    discard: (rowKey, column) =>
      queue.forget((edit) => edit.refusal !== undefined && edit.rowKey === rowKey && edit.column === column),
    patch: (patch) => attempt(applyPatch(target, patch)),
  };
}

async function applyPatch({ dataset, rows, queue }: EditedRows, { top, length, columns, text }: Patch): Promise<void> {
  refuseMoreThanLimit(length * columns.length, 'cells');
  const keys = await keysOf(rows, top, length);
  const cells = keys.flatMap((rowKey, row) =>
    columns.map((column, index) => ({ rowKey, column, text: text(row, index) })),
  );
  const inserts = Array.from({ length: length - keys.length }, (_, row) =>
    columns.map((attribute, index) => ({ attribute, text: text(keys.length + row, index) })),
  );
  const result = await queue.write(cells, { inserts });
  if (cells.length === 1 && inserts.length === 0) return;
  const inserted = inserts.length > 0 ? ` and inserted ${plural(inserts.length, 'row')}` : '';
  offerUndoOf(dataset, result, `Edited ${plural(cells.length, 'cell')}${inserted}`);
}

export async function deleteRows({ dataset, rows, queue }: EditedRows, top: number, length: number): Promise<void> {
  refuseMoreThanLimit(length, 'rows');
  const keys = await keysOf(rows, top, length);
  const result = await queue.write([], { deletes: keys.map((key) => ({ key })) });
  const gone = new Set(keys);
  queue.forget(({ rowKey }) => gone.has(rowKey));
  offerUndoOf(dataset, result, `Deleted ${plural(result.deleted, 'row')}`);
}

function refuseMoreThanLimit(count: number, things: string): void {
  if (count <= MAX_EDITED_CELLS) return;
  throw new UserError('refused', `One edit can change at most ${formatCount(MAX_EDITED_CELLS)} ${things}.`, {
    hint: 'Upload a file instead.',
  });
}

/** Fewer than `length` if the rows end before. */
async function keysOf(rows: RowSet, top: number, length: number): Promise<string[]> {
  const wanted = rows.counted ? Math.min(length, rows.rowCount - top) : length;
  const collect = (keyAt: RowSet['key'], from: number): string[] =>
    Array.from({ length: wanted }, (_, row) => keyAt?.(from + row)).filter((key) => key !== undefined);
  const loaded = collect(rows.key, top);
  return loaded.length === wanted ? loaded : collect((await rows.read(top, wanted)).key, 0);
}
