import { Minus, Plus } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { DatasetBrowser } from '#renderer/screens/datasets/dataset-browser.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { canChange } from './can-change.ts';
import { DatasetChecklist } from './dataset-checklist.tsx';

async function removeInputs({ name: project, inputs }: ProjectDetail, removed: readonly string[]): Promise<void> {
  const kept = inputs.filter((input) => !removed.includes(input));
  if (kept.length === 0)
    throw new UserError('refused', 'A project needs at least one dataset.', { hint: 'Add another one first.' });
  await call('project.setInputs', { project, inputs: kept });
  offerUndo(`Removed ${plural(removed.length, 'dataset')} from ${project}`, async () => {
    const since = (await call('project.describe', { project })).inputs;
    const restored = inputs.filter((input) => removed.includes(input) || since.includes(input));
    await call('project.setInputs', { project, inputs: [...new Set([...restored, ...since])], expected: [...since] });
  });
}

export function InputsTab({ project }: { project: ProjectDetail }): ReactNode {
  const all = useCommand('dataset.list', {});
  const inputs = useMemo(
    () => all.data?.filter(({ name }) => project.inputs.includes(name)) ?? [],
    [all.data, project.inputs],
  );
  const [adding, setAdding] = useState(false);
  const remove = (selected: string[]): void => attempt(removeInputs(project, selected));
  const controls = (selected: string[]): ReactNode => (
    <>
      {selected.length > 0 && (
        <Button
          variant="ghost"
          icon={Minus}
          title="Remove from the project"
          disabled={!canChange(project)}
          onClick={() => remove(selected)}
        >
          <WideLabel>Remove</WideLabel>
        </Button>
      )}
      <Button
        variant="ghost"
        icon={Plus}
        title="Add datasets"
        disabled={!canChange(project)}
        onClick={() => setAdding(true)}
      >
        <WideLabel>Add datasets</WideLabel>
      </Button>
    </>
  );
  return (
    <>
      <Loaded query={all}>{() => <DatasetBrowser datasets={inputs} controls={controls} onRemove={remove} />}</Loaded>
      {adding && <AddInputsDialog project={project} onClose={() => setAdding(false)} />}
    </>
  );
}

function AddInputsDialog({ project, onClose }: { project: ProjectDetail; onClose: () => void }): ReactNode {
  const [added, setAdded] = useState<string[]>([]);
  return (
    <FormDialog
      title="Add datasets"
      submitLabel="Add"
      canSubmit={added.length > 0}
      onClose={onClose}
      onSubmit={async () => {
        await call('project.setInputs', { project: project.name, inputs: [...project.inputs, ...added] });
      }}
    >
      <DatasetChecklist
        chosen={added}
        onChange={setAdded}
        isOffered={(name) =>
          !project.inputs.includes(name) &&
          ![project.output, ...project.outputs].some((output) => output?.dataset === name)
        }
      />
    </FormDialog>
  );
}
