import { ListPlus, ListX } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import type { CellValue } from '#shared/features/history.ts';
import type { DatasetDetail, AttributeInfo } from '#shared/model.ts';
import { typeName } from '#shared/data-type.ts';
import type { GridHandle, Selected } from '#renderer/components/grid/data-grid.tsx';
import { offerUndoOf } from '#renderer/components/history/undo.ts';
import type { MenuAction } from '#renderer/ui/action-menu.tsx';
import { plural } from '#renderer/ui/format.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, TextInput } from '#renderer/ui/fields.tsx';
import { deleteRows, type EditedRows } from './dataset-editing.ts';

type InsertRowDialogProps = Readonly<{
  /** The attributes that no row can be without. */
  needed: readonly AttributeInfo[];
  onInsert: (values: CellValue[]) => Promise<void>;
  onClose: () => void;
}>;

type Options = Readonly<{
  detail: DatasetDetail;
  target: EditedRows | null;
  selected: Selected | null;
  /** Whether a sort, filter or search decides where a new row appears. */
  arranged: boolean;
  grid: RefObject<GridHandle | null>;
}>;

type RowActions = Readonly<{ actions: readonly Required<Omit<MenuAction, 'detail'>>[]; dialog: ReactNode }>;

export function useRowActions({ detail, target, selected, arranged, grid }: Options): RowActions {
  const [asking, setAsking] = useState(false);
  const [insertedBy, setInsertedBy] = useState(0);
  const visited = useRef(0);
  const needed = detail.attributes.filter(({ name, required }) => required || detail.key.includes(name));
  const count = selected ? selected.bottom - selected.top + 1 : 0;

  const arrived = target !== null && target.writeIndex >= insertedBy && target.rows.counted && !asking;
  useEffect(() => {
    if (!arrived || visited.current === insertedBy) return;
    visited.current = insertedBy;
    grid.current?.goTo({ row: Infinity, column: 0 });
  }, [arrived, insertedBy, grid]);

  async function insert(values: CellValue[]): Promise<void> {
    if (!target) return;
    const result = await target.queue.write([], { inserts: [values] });
    if (arranged)
      offerUndoOf(target.dataset, result, 'Inserted a row, which the sort or filters may keep out of sight');
    else setInsertedBy(result.writeIndex);
  }

  return {
    actions: [
      {
        label: 'Insert row',
        icon: ListPlus,
        disabled: !target,
        onSelect: () => (needed.length > 0 ? setAsking(true) : attempt(insert([]))),
      },
      {
        label: count > 1 ? `Delete ${plural(count, 'row')}` : 'Delete row',
        icon: ListX,
        disabled: !selected,
        onSelect: () => target && selected && attempt(deleteRows(target, selected.top, count)),
      },
    ],
    dialog: asking && <InsertRowDialog needed={needed} onInsert={insert} onClose={() => setAsking(false)} />,
  };
}

function InsertRowDialog({ needed, onInsert, onClose }: InsertRowDialogProps): ReactNode {
  const [texts, setTexts] = useState<Readonly<Record<number, string>>>({});
  const values = needed.map(({ id, name }) => ({ attribute: name, text: texts[id] ?? '' }));
  return (
    <FormDialog
      title="Insert row"
      submitLabel="Insert"
      canSubmit={values.every(({ text }) => text.trim() !== '')}
      onSubmit={() => onInsert(values)}
      onClose={onClose}
    >
      {needed.map(({ id, name, type }) => (
        <Field key={id} label={name}>
          {(field) => (
            <TextInput
              id={field}
              placeholder={typeName(type)}
              value={texts[id] ?? ''}
              onChange={(text) => setTexts({ ...texts, [id]: text })}
            />
          )}
        </Field>
      ))}
      <Note tone="neutral">
        A row cannot be without {needed.length === 1 ? 'this value' : 'these values'}. Type any others into the grid.
      </Note>
    </FormDialog>
  );
}
