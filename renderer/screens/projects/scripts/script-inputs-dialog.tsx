import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { SelectField } from '#renderer/ui/fields.tsx';
import type { InputScriptInfo } from '#shared/features/projects.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { DatasetChecklist } from '../dataset-checklist.tsx';

const scopes = [
  { value: false, label: 'Chosen inputs' },
  { value: true, label: 'Every input, later ones included' },
];

type ScriptInputsDialogProps = Readonly<{
  project: ProjectDetail;
  /** Null for a new one. */
  script: InputScriptInfo | null;
  onSaved: (id: number) => void;
  onClose: () => void;
}>;

export function ScriptInputsDialog({ project, script, onSaved, onClose }: ScriptInputsDialogProps): ReactNode {
  const [isForAll, setForAll] = useState(script?.inputs === null);
  const [chosen, setChosen] = useState([...(script?.inputs ?? [])]);
  return (
    <FormDialog
      title={script ? 'Inputs of the script' : 'New input script'}
      submitLabel={script ? 'Save' : 'Add script'}
      canSubmit={isForAll || chosen.length > 0}
      onClose={onClose}
      onSubmit={async () => {
        const inputs = isForAll ? null : chosen;
        onSaved((await call('project.saveInputScript', { project: project.name, id: script?.id, inputs })).id);
      }}
    >
      <SelectField label="Before the union, it runs on" value={isForAll} choices={scopes} onChange={setForAll} />
      {!isForAll && (
        <DatasetChecklist chosen={chosen} onChange={setChosen} isOffered={(name) => project.inputs.includes(name)} />
      )}
    </FormDialog>
  );
}
