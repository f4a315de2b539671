import type { ReactNode } from 'react';
import { usesLevels } from '#renderer/api/rights.ts';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { isStricter, type ExportPlan, type Level } from '#shared/features/privacy.ts';
import styles from './export.module.css';

/** Where nothing has a level, Unclassified says nothing about the data. */
export function isSensitive({ level, highestTagged }: ExportPlan): boolean {
  return isStricter(usesLevels() ? level : highestTagged, 'P2');
}

/** As in "P3 data". */
export function sensitiveData(plan: ExportPlan): string {
  return `${isStricter(plan.highestTagged, 'P2') ? plan.highestTagged : plan.level} data`;
}

type ConfirmExportProps = Readonly<{ plan: ExportPlan; onExport: () => void; onClose: () => void }>;

/** The same question for a file from which nothing can be withheld, such as a picture. */
export function ConfirmExport({ plan, onExport, onClose }: ConfirmExportProps): ReactNode {
  return (
    <FormDialog
      title="Export"
      submitLabel={`Export ${sensitiveData(plan)}`}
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

export function PlanSummary({ plan, advice }: { plan: ExportPlan; advice?: string }): ReactNode {
  const { withheld, withheldInputs, level, highestTagged } = plan;
  return (
    <>
      <Withheld title={`${plural(withheld.length, 'column is', 'columns are')} withheld`} items={withheld} />
      <Withheld
        title={`The rows of ${plural(withheldInputs.length, 'source')} are withheld`}
        items={withheldInputs.map((name) => ({ name }))}
      />
      {plan.leftOut && <p>Left out, as they could undo a lowering: {plan.leftOut.join(', ')}.</p>}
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
          {sensitiveData(plan)} is about to leave the workspace. Whoever has the file can read it. {advice}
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
        {items.map(({ name, level }, index) => (
          <li key={index}>
            <span>{name}</span>
            {level && <LevelBadge level={level} />}
          </li>
        ))}
      </ul>
    </section>
  );
}
