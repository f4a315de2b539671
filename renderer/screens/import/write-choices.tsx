import type { ReactNode } from 'react';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, SelectField, type Choice } from '#renderer/ui/fields.tsx';
import { PickerButton } from '#renderer/ui/menu.tsx';
import { AttributesPicker } from '#renderer/ui/picker.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import type { HandEditChoice, UploaderDefinition } from '#shared/features/dataflows.ts';
import type { WriteMode } from '#shared/features/import.ts';
import { listNames } from '#shared/names.ts';

type UpsertChoices = Pick<UploaderDefinition, 'absent' | 'handEdits'>;

export const modeNames: Readonly<Record<WriteMode, string>> = {
  append: 'Append',
  upsert: 'Upsert',
  replace: 'Replace',
};

const modes: readonly Choice<WriteMode>[] = [
  { value: 'append', label: 'Append: add the rows' },
  { value: 'upsert', label: 'Upsert: update rows by key' },
  { value: 'replace', label: 'Replace all rows' },
];

export const absentChoices: readonly Choice<'keep' | 'delete'>[] = [
  { value: 'keep', label: 'Keep them' },
  { value: 'delete', label: 'Delete them' },
];

export const handEditChoices: readonly Choice<HandEditChoice>[] = [
  { value: 'merge', label: 'Keep until the file changes the cell' },
  { value: 'overwrite', label: 'Always overwrite them' },
  { value: 'keep', label: 'Always keep them' },
];

type ModeFieldProps = Readonly<{ mode: WriteMode | undefined; onChange: (mode: WriteMode) => void }>;

export function ModeField({ mode, onChange }: ModeFieldProps): ReactNode {
  return (
    <SelectField label="Write mode" placeholder="Choose what to do" value={mode} choices={modes} onChange={onChange} />
  );
}

type UpsertFieldsProps = UpsertChoices & Readonly<{ mode: WriteMode; onChange: (change: UpsertChoices) => void }>;

/** The choices that a mode leaves open. */
export function UpsertFields({ mode, absent = 'keep', handEdits = 'merge', onChange }: UpsertFieldsProps): ReactNode {
  return (
    <>
      {mode === 'upsert' && (
        <SelectField
          label="Absent rows"
          value={absent}
          choices={absentChoices}
          onChange={(chosen) => onChange({ absent: chosen })}
        />
      )}
      {mode !== 'append' && (
        <SelectField
          label="Hand edits"
          value={handEdits}
          choices={handEditChoices}
          onChange={(chosen) => onChange({ handEdits: chosen })}
        />
      )}
    </>
  );
}

type KeyFieldProps = Readonly<{
  value: readonly string[];
  /** The key that the dataset has now, if it exists. */
  current: readonly string[] | undefined;
  attributes: readonly string[];
  onChange: (key: string[]) => void;
}>;

export function KeyField({ value, current = [], attributes, onChange }: KeyFieldProps): ReactNode {
  return (
    <>
      <Field label="Key">
        {(id) => (
          <AttributesPicker
            label="Key attributes"
            trigger={<PickerButton id={id} text={value.join(', ')} placeholder="None" />}
            attributes={[...new Set([...attributes, ...value])]}
            isChecked={(name) => value.includes(name)}
            onToggle={(name) => onChange(toggled(value, name))}
          />
        )}
      </Field>
      {current.length > 0 && JSON.stringify(value) !== JSON.stringify(current) && (
        <Note tone="warn">This changes the dataset’s key, which is {listNames(current)} now.</Note>
      )}
    </>
  );
}
