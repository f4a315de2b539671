import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { ReadOnlyNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { syntaxProblem } from '#renderer/screens/import/mapping/formula-syntax.ts';
import { ModeField, UpsertFields } from '#renderer/screens/import/write-choices.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Loaded, Note } from '#renderer/ui/feedback.tsx';
import { choicesOf, SelectField, TextField } from '#renderer/ui/fields.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { uploaderDefinition, type Uploader, type UploaderDefinition } from '#shared/features/dataflows.ts';
import { hasGaps } from '#shared/language/withheld.ts';
import { listNames } from '#shared/names.ts';
import { DataflowWrites } from '../dataflow-writes.tsx';
import { parentOf, SaveControls, showSaved } from '../dataflows.tsx';
import styles from '../sources.module.css';
import { useForm } from '../use-form.ts';
import { UploaderMapping } from './uploader-mapping.tsx';
import { uploadThrough, useUploaderDrop } from './use-uploader-drop.ts';

function lackingIn({ name, dataset, mapping = [] }: UploaderDefinition): string | undefined {
  if (name.trim() === '') return 'Give it a name';
  if (dataset === '') return 'Choose a dataset';
  const faulty = mapping.find((entry) =>
    'column' in entry ? entry.column.trim() === '' : syntaxProblem(entry.formula),
  );
  return faulty && `Complete the mapping of ${faulty.attribute}`;
}

export function UploaderPage({ saved }: { saved?: Uploader }): ReactNode {
  const datasets =
    useCommand('dataset.list', {})
      .data?.filter(({ derived }) => !derived)
      .map(({ name }) => name) ?? [];
  const form = useForm(
    `uploader ${saved?.id ?? 'new'}`,
    uploaderDefinition,
    saved ?? { name: '', dataset: datasets[0] ?? '', mode: 'append' },
  );
  const { value: uploader, change } = form;
  const described = useCommand('dataset.describe', { dataset: uploader.dataset });
  const key = described.data?.key;
  const readOnly = hasGaps(saved) || !hasRights('curator');

  async function save(): Promise<void> {
    await call('uploader.save', { uploader, previousName: saved?.name });
    await showSaved('uploader', uploader.name);
    form.settle();
  }

  return (
    <Page
      title={saved?.name ?? 'New uploader'}
      parent={parentOf('uploader')}
      actions={<SaveControls kind="uploader" isNew={!saved} form={form} lacking={lackingIn(uploader)} onSave={save} />}
    >
      {hasGaps(saved) && <ReadOnlyNotice />}
      <div className={styles.editor}>
        <fieldset className={styles.settings} disabled={readOnly}>
          <TextField label="Name" autoFocus={!saved} value={uploader.name} onChange={(name) => change({ name })} />
          <SelectField
            label="Dataset"
            // Rows name their uploader, which therefore stays with its dataset.
            disabled={saved !== undefined}
            value={uploader.dataset}
            placeholder="Choose"
            choices={choicesOf(datasets)}
            onChange={(dataset) => change({ dataset, mapping: [] })}
          />
          <ModeField mode={uploader.mode} onChange={(mode) => change({ mode })} />
          {uploader.mode === 'upsert' && key && (
            <Note tone={key.length > 0 ? 'neutral' : 'warn'}>
              {key.length > 0
                ? `Rows are matched by ${listNames(key)}.`
                : 'This dataset has no key yet. The first upload will ask for one.'}
            </Note>
          )}
          <UpsertFields {...uploader} onChange={change} />
          {saved && <DropZone uploader={saved} dirty={form.dirty} />}
        </fieldset>
        <div className={styles.sheet}>
          <h2>Mapping</h2>
          <Loaded query={described}>
            {(detail) => (
              <fieldset className={styles.mapping} disabled={readOnly}>
                <UploaderMapping detail={detail} uploader={uploader} onChange={change} />
              </fieldset>
            )}
          </Loaded>
          {saved && <DataflowWrites id={saved.id} dataset={saved.dataset} />}
        </div>
      </div>
    </Page>
  );
}

function DropZone({ uploader, dirty }: { uploader: Uploader; dirty: boolean }): ReactNode {
  return (
    <div className={styles.dropZone} {...useUploaderDrop(uploader)}>
      <p>{dirty ? 'Files go in as last saved, without your changes.' : 'Drop the next file here'}</p>
      <Button needs="curator" variant="primary" icon={Upload} onClick={() => uploadThrough(uploader)}>
        Upload
      </Button>
    </div>
  );
}
