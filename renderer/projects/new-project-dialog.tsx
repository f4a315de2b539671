import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { navigate } from '#renderer/shell/route.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Field, TextInput } from '#renderer/ui/fields.tsx';
import { DatasetChecklist } from './dataset-checklist.tsx';

export function NewProjectDialog({
  inputs: selected,
  onClose,
}: {
  inputs: readonly string[];
  onClose: () => void;
}): ReactNode {
  const [name, setName] = useState('');
  const [inputs, setInputs] = useState([...selected]);
  return (
    <FormDialog
      title="New project"
      submitLabel="Create project"
      canSubmit={name.trim() !== '' && inputs.length > 0}
      onClose={onClose}
      onSubmit={async () => {
        const project = await call('project.create', { name: name.trim(), kind: 'schema-mapping', inputs });
        navigate({ section: 'projects', name: project.name });
      }}
    >
      <Field label="Name">{(id) => <TextInput id={id} value={name} onChange={setName} />}</Field>
      <DatasetChecklist chosen={inputs} onChange={setInputs} />
    </FormDialog>
  );
}
