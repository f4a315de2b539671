import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useTask } from '#renderer/api/use-task.ts';
import type { ImportTarget } from '#renderer/navigation/actions.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog, DialogFooter } from '#renderer/ui/dialog.tsx';
import { FailureNote, ProgressBar } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import { showFailure, showToast } from '#renderer/ui/toasts.ts';
import { useIsMounted } from '#renderer/ui/use-is-mounted.ts';
import { isCancellation, type Failure } from '#shared/errors.ts';
import type { UploadResult } from '#shared/features/dataflows.ts';
import { withRemembered, type FileRef, type ReadOptions } from '#shared/features/import.ts';
import { Destination } from './destination.tsx';
import { FileList } from './file-list.tsx';
import { FileSettings } from './file-settings.tsx';
import { ImportPanes, type Pane } from './import-panes.tsx';
import styles from './import.module.css';
import { useFiles } from './request/use-files.ts';
import { isInEveryFile, useImport } from './request/use-import.ts';
import { useUploadPlans } from './review/use-upload-plans.ts';
import { FilePreview } from './file-preview.tsx';
import { PartList } from './part-list.tsx';

/** An import does not wait for the previews of further files: it reads them all itself, and stops at a bad one. */
const AWAITED_PREVIEWS = 5;
const MAX_NOTES = 8;

function announce(results: readonly UploadResult[]): void {
  const rows = results.reduce((sum, { rowCount }) => sum + rowCount, 0);
  const only = results.length === 1 ? results[0]?.dataset : undefined;
  const notes = results.flatMap(({ dataset, notes: own }) => own.map((note) => (only ? note : `${dataset}: ${note}`)));
  const rest = notes.length > MAX_NOTES ? [`Jobs has ${plural(notes.length - MAX_NOTES, 'more note')}.`] : [];
  showToast(`Imported ${plural(rows, 'row')} into ${only ?? plural(results.length, 'dataset')}`, {
    details: [...notes.slice(0, MAX_NOTES), ...rest],
  });
}

type ImportDialogProps = Readonly<{ files: readonly FileRef[]; target?: ImportTarget; onClose: () => void }>;

export function ImportDialog({ files: chosen, target, onClose }: ImportDialogProps): ReactNode {
  const task = useTask();
  const files = useFiles(chosen, task.progress !== null);
  const { all, shown } = files;
  const draft = useImport(all, target);
  files.remember(withRemembered({}, draft.uploader?.answers ?? {}, draft.request.uploader !== undefined));
  const isMounted = useIsMounted();
  const [chosenPane, setPane] = useState<Pane>();
  const [failure, setFailure] = useState<Failure | null>(null);

  const { request, existing, handling } = draft;
  const blocker = all.find((file, index) => file.failure !== null || request.files[index]?.dataset === '');
  const decided = draft.known && !blocker && (existing.length === 0 || draft.mode !== undefined);
  const hasWork = request.mapping !== undefined || handling.corrections.length > 0;
  // Without any of these, nothing can be overwritten and no record can have an issue.
  const needsPlan = existing.length > 0 || request.key !== undefined || hasWork;
  const planning = decided && !task.progress && (needsPlan || (chosenPane ?? 'Preview') !== 'Preview');
  const plans = useUploadPlans(request, planning);
  if (!shown) return null;

  const issueCount = (needsPlan && plans.latest?.reduce((sum, { issues }) => sum + issues.count, 0)) || 0;
  const ready =
    decided &&
    !all.slice(0, AWAITED_PREVIEWS).some(({ loading }) => loading) &&
    (!needsPlan || (plans.current && (issueCount === 0 || handling.skipInvalid)));
  const needsReview =
    draft.mode !== undefined || issueCount > 0 || handling.corrections.length > 0 || plans.failure !== null;
  const possiblePane = chosenPane === 'Mapping' && draft.destinations.length > 1 ? undefined : chosenPane;
  const pane = possiblePane ?? (needsReview ? 'Review' : 'Preview');
  // Rows that exist are never written over unseen.
  const mustLook = pane !== 'Review' && needsReview && decided;

  const setOptions = (options: ReadOptions): void =>
    files.setOptions((file) => (file.id === shown.id ? options : null));

  async function run(): Promise<void> {
    setFailure(null);
    try {
      const input = { ...request, skipInvalid: handling.skipInvalid };
      announce(await task.run((options) => call('import.run', input, options)));
      if (isMounted() && !target) navigate({ section: 'datasets' });
      onClose();
    } catch (error) {
      if (!isMounted()) showFailure(error);
      else if (!isCancellation(error)) setFailure(failureOf(error));
    }
  }

  return (
    <Dialog
      title={`Import ${all.length === 1 ? shown.name : plural(all.length, 'file')}`}
      shape="wide"
      onClose={onClose}
    >
      <form
        className={styles.form}
        // One stray key must not throw away fixes or a mapping.
        data-own-escape={hasWork || undefined}
        onSubmit={(event) => {
          event.preventDefault();
          if (mustLook) setPane('Review');
          else if (ready && !task.progress) void run();
        }}
        // In these panes, Enter settles one field and must not start the import.
        onKeyDown={(event) => {
          if (
            event.key === 'Enter' &&
            event.target instanceof HTMLInputElement &&
            event.target.closest('[role=tabpanel]')
          )
            event.preventDefault();
        }}
      >
        <div className={styles.body} inert={task.progress !== null}>
          <div className={styles.side}>
            {all.length > 1 && <FileList files={files} />}
            <div className={styles.settings}>
              <Destination files={files} shown={shown} draft={draft} />
              <PartList files={files} shown={shown} />
              <FileSettings
                file={shown}
                remembered={files.remembered}
                keyChoice={
                  draft.detail
                    ? null
                    : {
                        columns: draft.key,
                        allows: (column) => isInEveryFile(column, all),
                        onChange: (key) => draft.choose({ key }),
                      }
                }
                onChange={setOptions}
                // Files of one dataset are written alike, so one answer does for all.
                onAnswer={(optionsFor) =>
                  files.setOptions((file) => (file.id === shown.id || draft.shared ? optionsFor(file) : null))
                }
              />
            </div>
          </div>
          <ImportPanes
            pane={pane}
            onPane={setPane}
            shown={shown}
            draft={draft}
            plans={plans}
            issueCount={issueCount}
            preview={<FilePreview key={shown.id} file={shown} remembered={files.remembered} onChange={setOptions} />}
          />
        </div>
        {failure && (
          <div className={styles.notes} role="group" aria-label="Failure" tabIndex={0}>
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
              {plans.progress && <ProgressBar progress={plans.progress} />}
              <Spacer />
              {blocker && blocker !== shown && (
                <button type="button" className={styles.blocker} onClick={() => files.show(blocker.id)}>
                  {blocker.name} needs your attention
                </button>
              )}
              <Button onClick={onClose}>Cancel</Button>
              <Button type="submit" variant="primary" title={shortcutLabel('Enter')} disabled={!ready && !mustLook}>
                {mustLook ? 'Review' : 'Import'}
              </Button>
            </>
          )}
        </DialogFooter>
      </form>
    </Dialog>
  );
}
