import { useState, type ReactNode } from 'react';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, choicesOf, SelectField, TextField } from '#renderer/ui/fields.tsx';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import { typeChoice, type TypeChoice } from '#shared/data-type.ts';
import type { SchemaChange } from '#shared/features/history.ts';
import type { DatasetDetail } from '#shared/model.ts';
import styles from './attributes.module.css';

export type AlterProps = Readonly<{ onAlter: (change: SchemaChange) => Promise<void>; onClose: () => void }>;

export function TypeField(props: { value: TypeChoice | undefined; onChange: (type: TypeChoice) => void }): ReactNode {
  return <SelectField label="Type" placeholder="Choose a type" choices={choicesOf(typeChoice.options)} {...props} />;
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
      <TextField label="Name" value={name} onChange={setName} />
      <TypeField value={type} onChange={setType} />
    </FormDialog>
  );
}

export function RenameAttributeDialog({ attribute, onAlter, onClose }: AlterProps & { attribute: string }): ReactNode {
  return (
    <NameDialog
      title="Rename attribute"
      initial={attribute}
      onSubmit={(name) => onAlter({ kind: 'rename', attribute, name })}
      onClose={onClose}
    >
      <p className={styles.about}>It keeps its values and properties. Scripts that name it are not changed.</p>
    </NameDialog>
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
          <Checkbox key={id} checked={key.includes(name)} onChange={() => setKey(toggled(key, name))}>
            {name}
          </Checkbox>
        ))}
      </fieldset>
    </FormDialog>
  );
}
