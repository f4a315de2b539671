import type { ReactNode } from 'react';
import { Note } from '#renderer/ui/feedback.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import type { UploadPlan } from '#shared/features/dataflows.ts';
import styles from '../card.module.css';
import { Card, Examples } from '../card.tsx';
import type { Import } from '../request/use-import.ts';
import { absentChoices, handEditChoices } from '../write-choices.tsx';
import { IssueList } from './issue-list.tsx';

const MAX_NOTES = 20;

type ReviewProps = Readonly<{ plans: readonly UploadPlan[]; draft: Import }>;

/** What an import would do, with the choices that it leaves open. */
export function Review({ plans, draft }: ReviewProps): ReactNode {
  const { request, handling } = draft;
  const corrected = new Set(handling.corrections.map(({ issue }) => request.files[issue.file]?.dataset));
  const isRoutine = (plan: UploadPlan): boolean =>
    plans.length > 1 && !plan.exists && plan.issues.count === 0 && !corrected.has(plan.dataset);
  const routine = plans.filter(isRoutine);
  return (
    <>
      {plans
        .filter((plan) => !isRoutine(plan))
        .map((plan) => (
          <div key={plan.dataset} className={styles.plan}>
            {plans.length > 1 && <h3>{plan.dataset}</h3>}
            <PlanReview plan={plan} draft={draft} />
          </div>
        ))}
      {routine.length > 0 && (
        <Note tone="neutral">
          {plural(routine.length, 'new dataset')} with{' '}
          {plural(
            routine.reduce((sum, { inserted }) => sum + inserted, 0),
            'row',
          )}{' '}
          will be made. No issues.
        </Note>
      )}
    </>
  );
}

function PlanReview({ plan, draft }: { plan: UploadPlan; draft: Import }): ReactNode {
  const { absent, handEdits, similarKeys } = plan;
  const absentChoice = plan.mode === 'replace' ? 'delete' : (draft.request.absent ?? plan.absentChoice);
  const kept = new Set(plan.attributes.map(({ name }) => name));
  const added = plan.exists ? plan.attributes.filter(({ isNew }) => isNew).length : 0;
  const removed = draft.detail?.attributes.filter(({ name }) => !kept.has(name)).length ?? 0;
  const counts = [
    { label: 'Inserted', count: plan.inserted, tone: 'good' },
    { label: 'Changed', count: plan.changed, tone: 'accent' },
    { label: 'The same', count: plan.same, tone: 'neutral' },
    { label: 'Deleted', count: absentChoice === 'delete' ? absent.count : 0, tone: 'bad' },
    ...(added > 0 ? [{ label: 'New attributes', count: added, tone: 'warn' }] : []),
    ...(removed > 0 ? [{ label: 'Attributes lost', count: removed, tone: 'bad' }] : []),
  ];
  return (
    <>
      <dl className={styles.counts}>
        {counts.map(({ label, count, tone }) => (
          <div key={label} data-tone={count > 0 ? tone : 'none'}>
            <dt>{label}</dt>
            <dd>{formatCount(count)}</dd>
          </div>
        ))}
      </dl>
      <IssueList plan={plan} draft={draft} />
      {similarKeys.count > 0 && (
        <Card
          label="Similar keys"
          tone="warn"
          title={`${plural(similarKeys.count, 'new key looks', 'new keys look')} like ${similarKeys.count === 1 ? 'an existing one' : 'existing ones'}`}
          text="Only case, spaces or leading zeros differ. They become new rows, unless a formula cleans the key."
        >
          <Examples
            head={['In the file', 'In the dataset']}
            count={similarKeys.count}
            rows={similarKeys.first.map(({ incoming, existing }) => [incoming, existing])}
          />
        </Card>
      )}
      {handEdits.count > 0 && (
        <Card
          label="Hand edits"
          tone={handEdits.overwritten > 0 ? 'warn' : 'neutral'}
          title={`${plural(handEdits.count, 'hand edit differs', 'hand edits differ')} from the file`}
          text={`${formatCount(handEdits.count - handEdits.overwritten)} will stand, and ${formatCount(handEdits.overwritten)} will be overwritten.`}
          control={
            <Select
              aria-label="Hand edits"
              value={draft.request.handEdits ?? plan.handEditChoice}
              choices={handEditChoices}
              onChange={(chosen) => draft.choose({ handEdits: chosen })}
            />
          }
        >
          <Examples
            head={[plan.key.length > 0 ? 'Key' : 'Row', 'Attribute', 'Edited by hand', 'In the file', 'Result']}
            count={handEdits.count}
            rows={handEdits.first.map(({ key, attribute, edited, incoming, stands }) => [
              key,
              attribute,
              edited,
              incoming,
              stands ? 'The edit stands' : 'The file wins',
            ])}
          />
        </Card>
      )}
      {absent.count > 0 && (
        <Card
          label="Absent rows"
          tone={absentChoice === 'delete' ? 'bad' : 'neutral'}
          title={`${plural(absent.count, 'row is', 'rows are')} not in the file`}
          text={absentText(plan)}
          control={
            plan.mode === 'upsert' && (
              <Select
                aria-label="Absent rows"
                value={absentChoice}
                choices={absentChoices}
                onChange={(chosen) => draft.choose({ absent: chosen })}
              />
            )
          }
        >
          {absent.first.length > 0 && (
            <ul className={styles.keys}>
              {absent.first.map((key, index) => (
                <li key={index}>{key}</li>
              ))}
              {absent.count > absent.first.length && (
                <li data-rest>and {formatCount(absent.count - absent.first.length)} more</li>
              )}
            </ul>
          )}
        </Card>
      )}
      {plan.notes.length > MAX_NOTES && (
        <Note tone="neutral">
          {plural(plan.notes.length - MAX_NOTES, 'earlier note is', 'earlier notes are')} not shown. Each file’s preview
          has its own.
        </Note>
      )}
      {plan.notes.slice(-MAX_NOTES).map((note, index) => (
        <Note key={index} tone="neutral">
          {note}
        </Note>
      ))}
    </>
  );
}

function absentText({ mode, key, absentEdits }: UploadPlan): string | undefined {
  const sentences = [
    mode === 'replace' && 'A replace deletes them. The dataset’s history keeps them.',
    key.length === 0 && 'Without a key, a record that has changed counts as a new row.',
    absentEdits > 0 && `They hold ${plural(absentEdits, 'hand edit')}.`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
