import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import type { ImportTarget } from '#renderer/shell/actions.ts';
import { navigate } from '#renderer/shell/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog, DialogFooter } from '#renderer/ui/dialog.tsx';
import { FailureNote, ProgressBar } from '#renderer/ui/feedback.tsx';
import { Select, type Choice } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import { showFailure, showToast } from '#renderer/ui/toasts.ts';
import { useIsMounted } from '#renderer/ui/use-is-mounted.ts';
import { isCancellation, type Failure } from '#shared/errors.ts';
import type { UploadResult } from '#shared/dataflows.ts';
import type { FileRef, WriteMode } from '#shared/import.ts';
import { FileList } from './file-list.tsx';
import { FilePreview } from './file-preview.tsx';
import { FileSettings } from './file-settings.tsx';
import { useImportPlan } from './import-plan.ts';
import styles from './import.module.css';

const modes: readonly Choice<WriteMode>[] = [
  { value: 'append', label: 'Append: add the rows' },
  { value: 'upsert', label: 'Upsert: update rows by key' },
  { value: 'replace', label: 'Replace all rows' },
];

function announce(results: readonly UploadResult[]): void {
  const rows = results.reduce((sum, { rowCount }) => sum + rowCount, 0);
  const only = results.length === 1 ? results[0]?.dataset : undefined;
  showToast(`Imported ${plural(rows, 'row')} into ${only ?? plural(results.length, 'dataset')}`, {
    details: results.flatMap(({ dataset, notes }) => notes.map((note) => (only ? note : `${dataset}: ${note}`))),
  });
}

export function ImportDialog({
  files: chosen,
  target,
  onClose,
}: {
  files: readonly FileRef[];
  target?: ImportTarget;
  onClose: () => void;
}): ReactNode {
  const plan = useImportPlan(chosen, target?.dataset);
  const { files } = plan;
  const task = useTask();
  const isMounted = useIsMounted();
  const [shownId, setShownId] = useState(0);
  const [chosenKey, setKey] = useState<readonly string[]>([]);
  const [mode, setMode] = useState<WriteMode>();
  const [failure, setFailure] = useState<Failure | null>(null);
  const datasets = new Set(useCommand('dataset.list', {}).data?.map(({ name }) => name));

  const shown = files.find(({ id }) => id === shownId) ?? files[0];
  if (!shown) return null;
  // One key applies to the whole import.
  const inEveryFile = (column: string): boolean =>
    files.every(({ preview }) => preview?.columns.some(({ name }) => name === column) ?? true);
  const key = chosenKey.filter(inEveryFile);
  const existing = [...new Set(files.map(({ dataset }) => dataset.trim()))].filter((name) => datasets.has(name));
  const blocker = files.find((file) => file.failure !== null || file.dataset.trim() === '');
  const ready = !blocker && files.every(({ loading }) => !loading) && (existing.length === 0 || mode !== undefined);

  async function run(): Promise<void> {
    setFailure(null);
    const input = {
      files: files.map(({ file, dataset, options }) => ({ file, dataset: dataset.trim(), options })),
      uploader: target?.uploader,
      key: key.length > 0 ? key : undefined,
      mode: existing.length > 0 ? mode : undefined,
    };
    try {
      announce(await task.run((options) => call('import.run', input, options)));
      if (isMounted()) navigate({ section: 'datasets' });
      onClose();
    } catch (error) {
      if (!isMounted()) showFailure(error);
      else if (!isCancellation(error)) setFailure(failureOf(error));
    }
  }

  return (
    <Dialog
      title={`Import ${files.length === 1 ? shown.name : plural(files.length, 'file')}`}
      shape="wide"
      onClose={onClose}
    >
      <form
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          if (ready && !task.progress) void run();
        }}
      >
        <div className={styles.body} inert={task.progress !== null}>
          <div className={styles.side}>
            {files.length > 1 && (
              <FileList files={files} shownId={shown.id} onShow={setShownId} onRemove={plan.remove} />
            )}
            <FileSettings
              file={shown}
              keyColumns={key}
              canBeKey={inEveryFile}
              onKeyChange={setKey}
              onChange={(change) => plan.change(shown.id, change)}
            />
          </div>
          <FilePreview key={shown.id} file={shown} />
        </div>
        {failure && (
          <div className={styles.notes}>
            <FailureNote failure={failure} />
          </div>
        )}
        <DialogFooter>
          {task.progress ? (
            <>
              <Button variant="ghost" onClick={onClose}>
                Continue in the background
              </Button>
              <Spacer />
              <ProgressBar progress={task.progress} onCancel={task.cancel} />
            </>
          ) : (
            <>
              {existing.length > 0 && (
                <label className={styles.mode}>
                  <span>
                    {existing.length === 1 ? `${existing.join()} exists` : `${existing.length} of these datasets exist`}
                  </span>
                  <Select
                    aria-label="Write mode"
                    placeholder="Choose what to do"
                    value={mode}
                    choices={modes}
                    onChange={setMode}
                  />
                </label>
              )}
              <Spacer />
              {blocker && blocker !== shown && (
                <button type="button" className={styles.blocker} onClick={() => setShownId(blocker.id)}>
                  {blocker.name} needs your attention
                </button>
              )}
              <Button onClick={onClose}>Cancel</Button>
              <Button type="submit" variant="primary" disabled={!ready}>
                Import
              </Button>
            </>
          )}
        </DialogFooter>
      </form>
    </Dialog>
  );
}
