import { Inbox, Plus, Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Checkbox, Field, TextInput } from '#renderer/ui/fields.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { Picker, type Option } from '#renderer/ui/picker.tsx';
import { listNames } from '#shared/names.ts';
import styles from './import.module.css';
import type { Files, PlannedFile } from './request/use-files.ts';
import type { Import, Shared } from './request/use-import.ts';
import { KeyField, ModeField } from './write-choices.tsx';

type DestinationProps = Readonly<{ files: Files; shown: PlannedFile; draft: Import }>;

export function Destination({ files, shown, draft }: DestinationProps): ReactNode {
  const { shared, existing, detail, uploader, mode, key } = draft;
  const name = shared?.dataset ?? shown.dataset;
  const namesakes = shared ? 0 : files.all.filter(({ dataset }) => dataset.trim() === name.trim()).length;
  const attributes = [
    ...(detail?.attributes.map((one) => one.name) ?? []),
    ...draft.mapping.mapping.map(({ attribute }) => attribute),
  ];
  return (
    <>
      <Field label="Dataset name">
        {(id) => (
          <div className={styles.destination}>
            <TextInput
              id={id}
              value={name}
              onChange={(dataset) =>
                shared ? draft.setShared({ dataset, picked: false }) : files.rename(shown.id, dataset)
              }
            />
            <DestinationPicker shared={shared} onPick={draft.setShared} />
          </div>
        )}
      </Field>
      {files.all.length > 1 && (
        <Checkbox
          checked={shared !== null}
          onChange={(isShared) => draft.setShared(isShared ? { dataset: name, picked: false } : null)}
        >
          Put {files.all.length === 2 ? 'both' : `all ${formatCount(files.all.length)}`} files into this dataset
        </Checkbox>
      )}
      {namesakes > 1 && (
        <Note tone="warn">{formatCount(namesakes)} of the files have this name, and so go into one dataset.</Note>
      )}
      {uploader && (
        <p className={styles.through}>
          <Inbox /> <span>Through {uploader.name}</span>
        </p>
      )}
      {existing.length > 0 && mode === undefined && draft.known && (
        <Note tone="warn">
          {listNames(existing)} {existing.length === 1 ? 'exists' : 'exist'}. Choose a write mode, or another name.
        </Note>
      )}
      {existing.length > 0 && <ModeField mode={mode} onChange={(chosen) => draft.choose({ mode: chosen })} />}
      {detail && (
        <KeyField
          value={key}
          current={detail.key}
          attributes={attributes}
          onChange={(chosen) => draft.choose({ key: chosen })}
        />
      )}
      {uploader && (
        <Checkbox
          checked={draft.request.updateUploader ?? false}
          onChange={(updateUploader) => draft.choose({ updateUploader })}
        >
          Save these settings in the uploader
        </Checkbox>
      )}
      {files.all.every(({ file }) => file.uri === undefined) && (
        <Checkbox checked={draft.request.follow ?? false} onChange={(follow) => draft.choose({ follow })}>
          Read it again on a refresh, when it has changed
        </Checkbox>
      )}
    </>
  );
}

function DestinationPicker({ shared, onPick }: { shared: Shared | null; onPick: Import['setShared'] }): ReactNode {
  const datasets = useCommand('dataset.list', {}).data?.filter(({ derived }) => !derived) ?? [];
  const uploaders = useCommand('uploader.list', {}).data ?? [];
  if (datasets.length === 0) return null;
  const options: Option<Shared | null>[] = [
    ...(shared ? [{ id: 'new', label: 'A new dataset', icon: Plus, value: null }] : []),
    ...datasets.map(({ id, name }) => ({
      id: `dataset ${id}`,
      label: name,
      icon: Table2,
      detail: 'Dataset',
      value: { dataset: name, picked: true },
    })),
    ...uploaders.map(({ id, name, dataset }) => ({
      id: `uploader ${id}`,
      label: name,
      icon: Inbox,
      detail: 'Uploader',
      value: { dataset, uploader: name, picked: true },
    })),
  ];
  const trigger = <Button title="Choose a dataset that exists, or an uploader">Existing…</Button>;
  return <Picker label="Find a dataset or uploader" trigger={trigger} options={options} onPick={onPick} />;
}
