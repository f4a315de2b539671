import { FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { ReadOnlyNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { DatasetStatusNote } from '#renderer/components/status/status.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Note } from '#renderer/ui/feedback.tsx';
import { Checkbox, Field, SelectField, TextField, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { baseName, typedPath } from '#renderer/ui/format.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import { formatOfPath, withDate, type ExportDefinition, type SavedExport } from '#shared/features/export.ts';
import type { Clearance, PrivacyLimit } from '#shared/features/privacy.ts';
import { hasGaps } from '#shared/language/withheld.ts';
import styles from './export.module.css';
import { FormatFields } from './format-fields.tsx';
import { fileStem, withFormat, type Draft } from './formats.ts';
import { isSensitive, PlanSummary, sensitiveData } from './plan-summary.tsx';
import { TableFields } from './table-fields.tsx';

const limits: readonly Choice<Clearance | null>[] = [
  { value: null, label: 'No limit' },
  { value: 'P4', label: 'P4: withhold nothing' },
  { value: 'P3', label: 'P3 and lower' },
  { value: 'P2', label: 'P2 and lower' },
  { value: 'P1', label: 'P1 only' },
];

const ways: readonly Choice<PrivacyLimit['withhold']>[] = [
  { value: 'columns', label: 'Stricter columns' },
  { value: 'rows', label: 'The rows of stricter sources' },
];

type ExportDialogProps = Readonly<{
  first: Draft;
  /** The saved export that is being edited. */
  saved?: SavedExport;
  /** Without it, the export must be saved. */
  onExport?: (draft: Draft) => void;
  onSaved: (name: string) => void;
  onClose: () => void;
}>;

/** Sets up an export, to write it once or to save it. */
export function ExportDialog({ first, saved, onExport, onSaved, onClose }: ExportDialogProps): ReactNode {
  const [draft, setDraft] = useState(first);
  const [wantsSaving, setWantsSaving] = useState(!onExport);
  const change = (changed: Partial<Draft>): void => setDraft({ ...draft, ...changed });
  const { tables, limit } = draft;
  const canSave =
    hasRights('curator') && tables.every(({ source }) => source.kind === 'dataset' && source.writeIndex === undefined);
  const isSaving = wantsSaving && canSave;
  const isWithheld = hasGaps(saved?.definition);
  const enabled = !isWithheld && tables.length > 0 && tables.every(({ columns }) => columns?.length !== 0);
  const whole = useCommand('export.plan', { view: tables }, { enabled, live: true }).data;
  const { data, error, isFetching } = useCommand('export.plan', { view: tables, limit }, { enabled, live: true });
  const plan = enabled && !error ? data : undefined;
  const verb = isSaving ? 'Save and export' : 'Export';
  const exporting = plan && isSensitive(plan) ? `${verb} ${sensitiveData(plan)}` : verb;

  async function submit(): Promise<void> {
    if (!isSaving) return onExport?.(draft);
    const { format, ...rest } = draft;
    const path = typedPath(draft.path);
    const definition: ExportDefinition = { ...rest, path: formatOfPath(path) ? path : `${path}.${format}` };
    await call('export.save', { definition, previousName: saved?.definition.name, confirm: true });
    onSaved(draft.name);
  }

  return (
    <FormDialog
      title={saved ? `Edit ${saved.definition.name}` : onExport ? 'Export' : 'New saved export'}
      shape="columns"
      submitLabel={saved ? (saved.unconfirmed ? 'Confirm' : 'Save') : exporting}
      // An export can be saved before its project has run, when there is nothing to plan yet.
      canSubmit={
        enabled &&
        !isFetching &&
        (isSaving ? draft.name.trim() !== '' && draft.path.trim() !== '' : !!onExport && !!plan)
      }
      onSubmit={submit}
      onClose={onClose}
    >
      {isWithheld && <ReadOnlyNotice />}
      {saved?.unconfirmed && <Note tone="warn">{saved.unconfirmed}</Note>}
      {tables.map(
        ({ source }, index) =>
          source.kind === 'dataset' &&
          source.writeIndex === undefined && <DatasetStatusNote key={index} dataset={source.dataset} />,
      )}
      <div className={styles.sides}>
        <TableFields
          tables={tables}
          isSaved={isSaving}
          onChange={(changed) =>
            setDraft({ ...(changed.length > 1 ? withFormat(draft, 'xlsx') : draft), tables: changed })
          }
        />
        <div className={styles.stack}>
          <FormatFields draft={draft} onChange={setDraft} />
          <div className={styles.pair}>
            <SelectField
              label="Privacy limit"
              value={limit?.level ?? null}
              // Only for a saved export do the two differ: with no limit, it stops when its data grows stricter.
              choices={limits.filter(({ value }) => value !== 'P4' || isSaving || limit?.level === 'P4')}
              onChange={(level) =>
                change({ limit: level ? { level, withhold: limit?.withhold ?? 'columns' } : undefined })
              }
            />
            {limit && (whole?.canWithholdRows || limit.withhold === 'rows') && (
              <SelectField
                label="Withhold"
                value={limit.withhold}
                choices={ways}
                onChange={(withhold) => change({ limit: { ...limit, withhold } })}
              />
            )}
          </div>
          <div className={styles.plan} aria-live="polite">
            {enabled && error && <FailureNote failure={failureOf(error)} />}
            {plan && <PlanSummary plan={plan} advice="Choose a lower limit to withhold it." />}
            {plan && isSaving && !limit && <small>If the data grows stricter, the export stops.</small>}
          </div>
        </div>
      </div>
      {canSave && (
        <div className={styles.saving}>
          {onExport && (
            <Checkbox checked={wantsSaving} onChange={setWantsSaving}>
              Save this export, to run it again later
            </Checkbox>
          )}
          {isSaving && <SavingFields draft={draft} onChange={setDraft} />}
        </div>
      )}
    </FormDialog>
  );
}

function SavingFields({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }): ReactNode {
  const { name, path, format, dated = false } = draft;
  const setPath = (typed: string): void =>
    onChange({ ...withFormat(draft, formatOfPath(typedPath(typed)) ?? format), path: typed });
  const suggested = baseName(typedPath(path)) || `${fileStem(name) || 'export'}.${format}`;
  const choose = async (): Promise<void> => setPath((await host().pickExportTarget(suggested))?.path ?? path);
  return (
    <div className={styles.sides}>
      <TextField label="Name" value={name} onChange={(typed) => onChange({ ...draft, name: typed })} />
      <Field label="File">
        {(id) => (
          <>
            <div className={styles.line}>
              <TextInput id={id} value={path} title={path} onChange={setPath} placeholder="The file’s full path" />
              {/* A browser can only download, and never tells where to. */}
              {host().kind === 'electron' && (
                <Button icon={FolderOpen} onClick={() => attempt(choose())}>
                  Choose
                </Button>
              )}
            </div>
            <Checkbox checked={dated} onChange={(checked) => onChange({ ...draft, dated: checked })}>
              Add the date <small>{withDate(suggested)}</small>
            </Checkbox>
          </>
        )}
      </Field>
    </div>
  );
}
