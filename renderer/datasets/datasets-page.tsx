import { Pencil, Trash2, Workflow } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/import/import-button.tsx';
import { openOverlay } from '#renderer/shell/actions.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { Field, TextInput } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Page, WideLabel } from '#renderer/ui/layout.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { DatasetBrowser } from './dataset-browser.tsx';
import { FirstRun } from './first-run.tsx';

async function deleteDatasets(datasets: string[]): Promise<void> {
  const { ids } = await call('dataset.delete', { datasets });
  const what = datasets.length === 1 ? datasets.join() : plural(datasets.length, 'dataset');
  offerUndo(`Deleted ${what}`, () => call('dataset.undelete', { ids }));
}

export function DatasetsPage(): ReactNode {
  const datasets = useCommand('dataset.list', {});
  const [renaming, setRenaming] = useState<string>();
  const rename = (selected: string[]): void => setRenaming(selected.length === 1 ? selected[0] : undefined);
  const remove = (selected: string[]): void => attempt(deleteDatasets(selected));

  const controls = (selected: string[]): ReactNode =>
    selected.length > 0 && (
      <>
        <Button
          variant="ghost"
          icon={Workflow}
          title="New project from the selection"
          onClick={() => openOverlay({ kind: 'new-project', inputs: selected })}
        >
          <WideLabel>New project</WideLabel>
        </Button>
        <Button
          variant="ghost"
          icon={Pencil}
          title="Rename (F2)"
          disabled={selected.length > 1}
          onClick={() => rename(selected)}
        >
          <WideLabel>Rename</WideLabel>
        </Button>
        <Button variant="ghost" icon={Trash2} title="Delete" onClick={() => remove(selected)}>
          <WideLabel>Delete</WideLabel>
        </Button>
      </>
    );

  return (
    <Page title="Datasets" actions={datasets.data?.length ? <ImportButton /> : null}>
      <Loaded query={datasets}>
        {(all) =>
          all.length === 0 ? (
            <FirstRun />
          ) : (
            <DatasetBrowser datasets={all} controls={controls} onRemove={remove} onRename={rename} />
          )
        }
      </Loaded>
      {renaming !== undefined && <RenameDialog dataset={renaming} onClose={() => setRenaming(undefined)} />}
    </Page>
  );
}

function RenameDialog({ dataset, onClose }: { dataset: string; onClose: () => void }): ReactNode {
  const [name, setName] = useState(dataset);
  return (
    <FormDialog
      title="Rename dataset"
      submitLabel="Rename"
      canSubmit={name.trim() !== '' && name !== dataset}
      onClose={onClose}
      onSubmit={async () => {
        await call('dataset.rename', { dataset, name: name.trim() });
      }}
    >
      <Field label="Name">{(id) => <TextInput id={id} value={name} onChange={setName} />}</Field>
    </FormDialog>
  );
}
