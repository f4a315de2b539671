import { useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Note } from '#renderer/ui/feedback.tsx';
import { SelectField, type Choice } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import {
  isStricter,
  type Clearance,
  type ExportPlan,
  type Level,
  type PrivacyLimit,
} from '#shared/features/privacy.ts';
import { exportFormat, type ExportFormat, type View } from '#shared/view.ts';
import styles from './export.module.css';
import { formatLabels } from './formats.ts';

const formats = exportFormat.options.map((value) => ({ value, label: formatLabels[value] }));

const limits: readonly Choice<Clearance>[] = [
  { value: 'P4', label: 'P4: withhold nothing' },
  { value: 'P3', label: 'P3 and lower' },
  { value: 'P2', label: 'P2 and lower' },
  { value: 'P1', label: 'P1 only' },
];

const ways: readonly Choice<PrivacyLimit['withhold']>[] = [
  { value: 'columns', label: 'Stricter columns' },
  { value: 'rows', label: 'The rows of stricter sources' },
];

export function isSensitive({ highestTagged }: ExportPlan): boolean {
  return isStricter(highestTagged, 'P2');
}

type ExportDialogProps = Readonly<{
  view: View;
  firstFormat: ExportFormat;
  onExport: (format: ExportFormat, limit: PrivacyLimit | undefined) => void;
  onClose: () => void;
}>;

export function ExportDialog({ view, firstFormat, onExport, onClose }: ExportDialogProps): ReactNode {
  const [format, setFormat] = useState(firstFormat);
  const [level, setLevel] = useState<Clearance>('P4');
  const [withhold, setWithhold] = useState<PrivacyLimit['withhold']>('columns');
  const limit = level === 'P4' ? undefined : { level, withhold };
  const whole = useCommand('export.plan', { view }).data;
  const { data: plan, error, isFetching } = useCommand('export.plan', { view, limit }, { live: true });
  return (
    <FormDialog
      title="Export"
      submitLabel={plan && !error && isSensitive(plan) ? `Export ${plan.highestTagged} data` : 'Export'}
      canSubmit={plan !== undefined && !error && !isFetching}
      onSubmit={async () => onExport(format, limit)}
      onClose={onClose}
    >
      <div className={styles.pair}>
        <SelectField label="Privacy limit" value={level} choices={limits} onChange={setLevel} />
        <SelectField label="Format" value={format} choices={formats} onChange={setFormat} />
      </div>
      {limit && whole?.canWithholdRows && (
        <SelectField label="Withhold" value={withhold} choices={ways} onChange={setWithhold} />
      )}
      <div className={styles.plan} aria-live="polite">
        {error ? (
          <FailureNote failure={failureOf(error)} />
        ) : (
          plan && <PlanSummary plan={plan} advice="Choose a lower limit to withhold it." />
        )}
      </div>
    </FormDialog>
  );
}

type ConfirmExportProps = Readonly<{ plan: ExportPlan; onExport: () => void; onClose: () => void }>;

/** The same question for a file from which nothing can be withheld, such as a picture. */
export function ConfirmExport({ plan, onExport, onClose }: ConfirmExportProps): ReactNode {
  return (
    <FormDialog
      title="Export"
      submitLabel={`Export ${plan.highestTagged} data`}
      canSubmit
      onSubmit={async () => onExport()}
      onClose={onClose}
    >
      <div className={styles.plan}>
        <PlanSummary plan={plan} />
      </div>
    </FormDialog>
  );
}

function PlanSummary({ plan, advice }: { plan: ExportPlan; advice?: string }): ReactNode {
  const { withheld, withheldInputs, level, highestTagged } = plan;
  return (
    <>
      <Withheld title={`${plural(withheld.length, 'column is', 'columns are')} withheld`} items={withheld} />
      <Withheld
        title={`The rows of ${plural(withheldInputs.length, 'source')} are withheld`}
        items={withheldInputs.map((name) => ({ name }))}
      />
      <p>
        Highest level in the file: <LevelBadge level={level} />
        {level !== highestTagged && highestTagged !== 'P1' && (
          <>
            , with <LevelBadge level={highestTagged} /> among what is tagged
          </>
        )}
      </p>
      {isSensitive(plan) && (
        <Note tone="warn">
          {highestTagged} data is about to leave the workspace. Whoever has the file can read it. {advice}
        </Note>
      )}
    </>
  );
}

type WithheldProps = Readonly<{ title: string; items: readonly Readonly<{ name: string; level?: Level }>[] }>;

function Withheld({ title, items }: WithheldProps): ReactNode {
  if (items.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul tabIndex={0}>
        {items.map(({ name, level }) => (
          <li key={name}>
            <span>{name}</span>
            {level && <LevelBadge level={level} />}
          </li>
        ))}
      </ul>
    </section>
  );
}
