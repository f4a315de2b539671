import { ListChecks } from 'lucide-react';
import { Tabs } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Badge, EmptyState, FailureNote, FailureState, Loading } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import styles from './import.module.css';
import { FileMapping } from './mapping/file-mapping.tsx';
import type { PlannedFile } from './request/use-files.ts';
import type { Import } from './request/use-import.ts';
import { Review } from './review/review.tsx';
import type { UploadPlans } from './review/use-upload-plans.ts';

const panes = ['Preview', 'Mapping', 'Review'] as const;
export type Pane = (typeof panes)[number];

type ImportPanesProps = Readonly<{
  pane: Pane;
  onPane: (pane: Pane) => void;
  shown: PlannedFile;
  draft: Import;
  plans: UploadPlans;
  issueCount: number;
  preview: ReactNode;
}>;

export function ImportPanes({ pane, onPane, shown, draft, plans, issueCount, preview }: ImportPanesProps): ReactNode {
  const { latest, failure } = plans;
  // One mapping applies to the whole import.
  const canMap = draft.destinations.length === 1;
  const waiting = shown.failure ? (
    <FailureState failure={shown.failure} />
  ) : (
    draft.existing.length > 0 &&
    draft.mode === undefined && (
      <EmptyState
        icon={ListChecks}
        title="Choose a write mode"
        text="You will see what it would do before anything is written."
      />
    )
  );
  const isAtFormula = draft.mapping.mapping.some(
    (entry) => 'formula' in entry && entry.formula === failure?.script?.source,
  );
  return (
    <Tabs.Root
      className={styles.preview}
      value={pane}
      onValueChange={(value) => onPane(panes.find((one) => one === value) ?? pane)}
    >
      <Tabs.List className={styles.tabs} aria-label="Views of the import">
        {panes
          .filter((one) => one !== 'Mapping' || canMap)
          .map((one) => (
            <Tabs.Trigger key={one} value={one}>
              {one}
              {one === 'Review' && issueCount > 0 && (
                <Badge tone={draft.handling.skipInvalid ? 'warn' : 'bad'}>{formatCount(issueCount)}</Badge>
              )}
            </Tabs.Trigger>
          ))}
      </Tabs.List>
      <Tabs.Content value="Preview" className={styles.pane} tabIndex={-1}>
        {preview}
      </Tabs.Content>
      <Tabs.Content value="Mapping" className={styles.sheet}>
        {waiting ||
          (shown.preview && (latest || failure) ? (
            <>
              {failure && !isAtFormula && <FailureNote failure={failure} />}
              <FileMapping draft={draft} plan={latest?.[0]} failure={failure} preview={shown.preview} />
            </>
          ) : (
            <Loading />
          ))}
      </Tabs.Content>
      <Tabs.Content value="Review" className={styles.sheet} aria-busy={plans.progress !== null}>
        {waiting ||
          (failure ? (
            <FailureState failure={failure}>
              {canMap && <Button onClick={() => onPane('Mapping')}>Open the mapping</Button>}
              {draft.handling.corrections.length > 0 && (
                <Button onClick={() => draft.handle({ corrections: [] })}>Clear fixes and skips</Button>
              )}
            </FailureState>
          ) : latest ? (
            <Review plans={latest} draft={draft} />
          ) : (
            <Loading />
          ))}
      </Tabs.Content>
    </Tabs.Root>
  );
}
