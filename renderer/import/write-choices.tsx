import type { ReactNode } from 'react';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, Select, type Choice } from '#renderer/ui/fields.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { PickerButton, Popover, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import type { UploaderDefinition } from '#shared/features/dataflows.ts';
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

export const handEditChoices: readonly Choice<'overwrite' | 'keep'>[] = [
  { value: 'overwrite', label: 'Overwrite them' },
  { value: 'keep', label: 'Keep them' },
];

type ModeFieldProps = Readonly<{ mode: WriteMode | undefined; onChange: (mode: WriteMode) => void }>;

export function ModeField({ mode, onChange }: ModeFieldProps): ReactNode {
  return (
    <Field label="Write mode">
      {(id) => <Select id={id} placeholder="Choose what to do" value={mode} choices={modes} onChange={onChange} />}
    </Field>
  );
}

type UpsertFieldsProps = UpsertChoices & Readonly<{ mode: WriteMode; onChange: (change: UpsertChoices) => void }>;

/** The choices that a mode leaves open. */
export function UpsertFields({
  mode,
  absent = 'keep',
  handEdits = 'overwrite',
  onChange,
}: UpsertFieldsProps): ReactNode {
  return (
    <>
      {mode === 'upsert' && (
        <Field label="Absent rows">
          {(id) => (
            <Select
              id={id}
              value={absent}
              choices={absentChoices}
              onChange={(chosen) => onChange({ absent: chosen })}
            />
          )}
        </Field>
      )}
      {mode !== 'append' && (
        <Field label="Hand edits">
          {(id) => (
            <Select
              id={id}
              value={handEdits}
              choices={handEditChoices}
              onChange={(chosen) => onChange({ handEdits: chosen })}
            />
          )}
        </Field>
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
  const toggled = (name: string): string[] =>
    value.includes(name) ? value.filter((other) => other !== name) : [...value, name];
  return (
    <>
      <Field label="Key">
        {(id) => (
          <Popover label="Key attributes" trigger={<PickerButton id={id} text={value.join(', ')} placeholder="None" />}>
            {() => (
              <SearchList label="Find an attribute">
                {(search) =>
                  [...new Set([...attributes, ...value])]
                    .filter((name) => containsText(name, search))
                    .map((name) => (
                      <SearchItem
                        key={name}
                        id={JSON.stringify(name)}
                        checked={value.includes(name)}
                        onSelect={() => onChange(toggled(name))}
                      >
                        {name}
                      </SearchItem>
                    ))
                }
              </SearchList>
            )}
          </Popover>
        )}
      </Field>
      {current.length > 0 && JSON.stringify(value) !== JSON.stringify(current) && (
        <Note tone="warn">This changes the dataset’s key, which is {listNames(current)} now.</Note>
      )}
    </>
  );
}
