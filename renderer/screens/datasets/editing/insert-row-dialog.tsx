import { useState, type ReactNode } from 'react';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, TextInput } from '#renderer/ui/fields.tsx';
import { typeName } from '#shared/data-type.ts';
import type { CellValue } from '#shared/features/history.ts';
import type { AttributeInfo } from '#shared/model.ts';

type InsertRowDialogProps = Readonly<{
  /** The attributes that no row can be without. */
  needed: readonly AttributeInfo[];
  onInsert: (values: CellValue[]) => Promise<void>;
  onClose: () => void;
}>;

export function InsertRowDialog({ needed, onInsert, onClose }: InsertRowDialogProps): ReactNode {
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
