import { useState, type ReactNode } from 'react';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { choicesOf, Field, Select, TextInput } from '#renderer/ui/fields.tsx';
import { typeChoice, type TypeChoice } from '#shared/data-type.ts';
import type { SchemaChange } from '#shared/features/history.ts';
import type { DatasetDetail } from '#shared/model.ts';
import styles from './attributes.module.css';

export type AlterProps = Readonly<{ onAlter: (change: SchemaChange) => Promise<void>; onClose: () => void }>;

export function TypeField(props: { value: TypeChoice | undefined; onChange: (type: TypeChoice) => void }): ReactNode {
  return (
    <Field label="Type">
      {(id) => <Select id={id} placeholder="Choose a type" choices={choicesOf(typeChoice.options)} {...props} />}
    </Field>
  );
}

export function AddAttributeDialog({ onAlter, onClose }: AlterProps): ReactNode {
  const [name, setName] = useState('');
  const [type, setType] = useState<TypeChoice>('string');
  return (
    <FormDialog
      title="Add attribute"
      submitLabel="Add"
      canSubmit={name.trim() !== ''}
      onSubmit={() => onAlter({ kind: 'add', name, type })}
      onClose={onClose}
    >
      <Field label="Name">{(id) => <TextInput id={id} value={name} onChange={setName} />}</Field>
      <TypeField value={type} onChange={setType} />
    </FormDialog>
  );
}

export function RenameAttributeDialog({ attribute, onAlter, onClose }: AlterProps & { attribute: string }): ReactNode {
  const [name, setName] = useState(attribute);
  return (
    <FormDialog
      title="Rename attribute"
      submitLabel="Rename"
      canSubmit={name.trim() !== '' && name !== attribute}
      onSubmit={() => onAlter({ kind: 'rename', attribute, name })}
      onClose={onClose}
    >
      <Field label="Name">{(id) => <TextInput id={id} value={name} onChange={setName} />}</Field>
      <p className={styles.about}>It keeps its values and properties. Scripts that name it are not changed.</p>
    </FormDialog>
  );
}

type KeyDialogProps = AlterProps & Readonly<{ detail: DatasetDetail; proposed: string | undefined }>;

export function KeyDialog({ detail, proposed, onAlter, onClose }: KeyDialogProps): ReactNode {
  const [key, setKey] = useState(detail.key.length === 0 && proposed ? [proposed] : [...detail.key]);
  return (
    <FormDialog
      title="Choose key"
      submitLabel={key.length === 0 && detail.key.length > 0 ? 'Remove key' : 'Set key'}
      canSubmit={JSON.stringify(key) !== JSON.stringify(detail.key)}
      onSubmit={() => onAlter({ kind: 'key', attributes: key })}
      onClose={onClose}
    >
      <p className={styles.about}>
        The key identifies a row, so that an upload can update it. Together, its attributes must be filled and unique.
      </p>
      <fieldset className={styles.checklist} aria-label="Key attributes">
        {detail.attributes.map(({ id, name }) => (
          <label key={id}>
            <input
              type="checkbox"
              checked={key.includes(name)}
              onChange={({ target }) => setKey(target.checked ? [...key, name] : key.filter((other) => other !== name))}
            />
            {name}
          </label>
        ))}
      </fieldset>
    </FormDialog>
  );
}
