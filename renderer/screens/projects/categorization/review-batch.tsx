import { Check, CircleCheck } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Badge, EmptyState } from '#renderer/ui/feedback.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { KeyButton } from '#renderer/ui/key-button.tsx';
import { Spacer, StatusBar } from '#renderer/ui/layout.tsx';
import { isTextField, useKeys } from '#renderer/ui/shortcut.ts';
import { percent, type ReviewQueue, type ReviewRecord, type TaxonomyInfo } from '#shared/features/categorization.ts';
import type { ProjectSettings } from '#shared/features/project-kinds.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import styles from './categorization.module.css';
import { CategoryChooser } from './category-chooser.tsx';
import { useReview, type Review } from './use-review.ts';

type BatchProps = KindTabProps &
  Readonly<{
    taxonomy: TaxonomyInfo;
    queue: ReviewQueue;
    isOfLabels: boolean;
    onNext: (skipped: readonly string[]) => void;
  }>;

export function ReviewBatch({ project, run, isRunning, taxonomy, queue, isOfLabels, onNext }: BatchProps): ReactNode {
  const { records, attributes, count } = queue;
  const review = useReview(project.name, records);
  const [isChoosing, setChoosing] = useState(false);
  const panel = useRef<HTMLElement>(null);
  const { position } = review;
  const record = records[position];
  const fullest = fullestAttribute(queue, project.settings);
  const label = review.labelAt(position);
  const labelled = records.filter((_, at) => review.labelAt(at) !== null).length;
  const left = isOfLabels ? count - records.length + labelled : count - labelled;

  const accept = (place: number): void => {
    const suggestion = record?.suggestions[place];
    if (suggestion) review.label(suggestion.category);
  };
  const choose = (path: string, isNew: boolean): void => review.label(path, isNew && !taxonomy.isFromLabels);
  const next = (): void => {
    const passed = records.filter((_, at) => isOfLabels || review.labelAt(at) === null).map(({ id }) => id);
    void review.saved().then(() => onNext(passed));
  };

  useKeys({
    ArrowUp: () => review.goTo(Math.max(0, position - 1)),
    ...(record && { ArrowDown: () => review.goTo(position + 1) }),
    ...(record &&
      hasRights('curator') && {
        Enter: () => (record.suggestions.length > 0 ? accept(0) : setChoosing(true)),
        1: () => accept(0),
        2: () => accept(1),
        3: () => accept(2),
      }),
  });
  useEffect(() => {
    if (!isChoosing && !isTextField(document.activeElement)) panel.current?.focus();
  }, [position, isChoosing]);

  const undoButton = (
    <KeyButton letter="U" disabled={!review.undo} onClick={review.undo}>
      Undo
    </KeyButton>
  );
  const isShown = (at: number): boolean =>
    attributes[at] !== project.settings.labelAttribute || Boolean(record?.values[at]);
  return (
    <>
      <div className={styles.review}>
        <Queue records={records} review={review} fullest={fullest} />
        <section ref={panel} className={styles.panel} aria-label="Row to review" tabIndex={0}>
          {record ? (
            <>
              <dl className={styles.record} aria-live="polite">
                {attributes.map(
                  (name, at) =>
                    isShown(at) && (
                      <div key={name}>
                        <dt title={name}>{name}</dt>
                        <dd data-null={record.values[at] === null}>{record.values[at] ?? 'null'}</dd>
                      </div>
                    ),
                )}
              </dl>
              <div className={styles.decision}>
                <h2>
                  {record.suggestions.length > 0 ? 'Suggestions' : 'No suggestions until a run has learnt from labels'}
                  {label !== null && <Badge tone="good">Labelled {label}</Badge>}
                </h2>
                <Suggestions record={record} onAccept={accept} />
                <div className={styles.actions}>
                  <KeyButton letter="C" needs="curator" onClick={() => setChoosing(true)}>
                    Choose a category
                  </KeyButton>
                  <KeyButton letter="S" onClick={review.skip}>
                    Skip
                  </KeyButton>
                  {label !== null && (
                    <KeyButton letter="R" needs="curator" onClick={() => review.label(null)}>
                      Remove label
                    </KeyButton>
                  )}
                  <Spacer />
                  {undoButton}
                </div>
              </div>
            </>
          ) : (
            <EmptyState
              icon={CircleCheck}
              title={`${formatCount(labelled)} of ${plural(records.length, 'row')} labelled`}
              text="A run learns from the new labels, and brings up the rows that it is then least sure of."
            >
              <Button
                needs="curator"
                variant="primary"
                disabled={isRunning}
                onClick={() => void review.saved().then(run)}
              >
                Learn and categorize
              </Button>
              {left > 0 && <Button onClick={next}>More rows</Button>}
              {undoButton}
            </EmptyState>
          )}
        </section>
      </div>
      <StatusBar>
        <span role="status">
          {plural(left, 'row')} {isOfLabels ? 'labelled by hand' : 'without a label'}
        </span>
        <Spacer />
        Enter accepts the first suggestion. Labels are saved as you go.
      </StatusBar>
      {isChoosing && (
        <CategoryChooser
          subject={record?.values[fullest] ?? ''}
          paths={taxonomy.paths}
          onChoose={choose}
          onClose={() => setChoosing(false)}
        />
      )}
    </>
  );
}

function Suggestions({ record, onAccept }: { record: ReviewRecord; onAccept: (place: number) => void }): ReactNode {
  return record.suggestions.map(({ category, confidence }, place) => (
    <button
      key={place}
      type="button"
      className={styles.suggestion}
      disabled={!hasRights('curator')}
      onClick={() => onAccept(place)}
    >
      <kbd>{place + 1}</kbd>
      <span title={category}>{category}</span>
      <span className={styles.meter}>
        <span style={{ width: percent(confidence) }} />
      </span>
      <span>{percent(confidence)}</span>
    </button>
  ));
}

/** The attribute with the most text among those that are learnt from, by which a row is shown. */
function fullestAttribute({ records, attributes }: ReviewQueue, { ignore, labelAttribute }: ProjectSettings): number {
  const lengths = attributes.map((name, at) =>
    name === labelAttribute || ignore.includes(name)
      ? -1
      : records.reduce((sum, { values }) => sum + (values[at]?.length ?? 0), 0),
  );
  return lengths.indexOf(Math.max(...lengths));
}

type QueueProps = Readonly<{ records: readonly ReviewRecord[]; review: Review; fullest: number }>;

function Queue({ records, review, fullest }: QueueProps): ReactNode {
  const current = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    current.current?.scrollIntoView({ block: 'nearest' });
  }, [review.position]);
  return (
    <ul className={styles.queue} aria-label="Rows in this batch">
      {records.map(({ id, values, suggestions: [first] }, at) => {
        const label = review.labelAt(at);
        const isCurrent = at === review.position;
        return (
          <li key={id}>
            <button
              ref={isCurrent ? current : null}
              type="button"
              tabIndex={at === Math.min(review.position, records.length - 1) ? 0 : -1}
              aria-current={isCurrent}
              onClick={() => review.goTo(at)}
            >
              <span>{values[fullest] || '(blank)'}</span>
              {label === null ? (
                <small>{first ? `${percent(first.confidence)} ${first.category}` : 'No label'}</small>
              ) : (
                <small data-labelled>
                  <Check /> {label}
                </small>
              )}
            </button>
          </li>
        );
      })}
    </ul>
  );
}
