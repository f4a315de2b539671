import { useState, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { Badge } from '#renderer/ui/feedback.tsx';
import { TextInput } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import type { UploadIssue, UploadPlan } from '#shared/features/dataflows.ts';
import styles from '../card.module.css';
import { Card } from '../card.tsx';
import { issueRows, withCorrection, type Correction, type IssueRow } from '../request/corrections.ts';
import type { Import } from '../request/use-import.ts';

export function IssueList({ plan, draft }: { plan: UploadPlan; draft: Import }): ReactNode {
  const { corrections, skipInvalid } = draft.handling;
  const { count, first } = plan.issues;
  const own = corrections.filter(({ issue }) => draft.request.files[issue.file]?.dataset === plan.dataset);
  const rows = issueRows(first, own);
  if (rows.length === 0) return null;
  const stops = count > 0 && !skipInvalid;
  return (
    <Card
      label="Issues"
      tone={stops ? 'bad' : count > 0 ? 'warn' : 'good'}
      title={
        count === 0
          ? 'No issues left'
          : `${plural(count, 'issue')}${stops ? ` stop${count === 1 ? 's' : ''} the import` : ' will be skipped'}`
      }
      text={
        count > 0 ? 'Type the right value or skip the record. The counts above leave these records out.' : undefined
      }
      control={
        count > 0 && (
          <Button onClick={() => draft.handle({ skipInvalid: !skipInvalid })}>
            {skipInvalid ? 'Do not skip' : 'Skip all'}
          </Button>
        )
      }
    >
      <div className={styles.bounded}>
        <table className={styles.issues}>
          <thead>
            <tr>
              <th>Issue</th>
              <th>Value to write</th>
              <th>Action</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <Row
                key={row.id}
                row={row}
                keyAttributes={plan.key}
                skipsAll={skipInvalid}
                onChange={(change) => draft.handle({ corrections: withCorrection(corrections, { ...row, ...change }) })}
              />
            ))}
          </tbody>
        </table>
      </div>
      {count > first.length && (
        <p className={styles.more}>
          The first {first.length} of {formatCount(count)}. More are listed as you deal with these.
        </p>
      )}
    </Card>
  );
}

function placeOf({ line, record }: UploadIssue): string {
  return line === null ? `record ${record}` : `line ${line}`;
}

type RowProps = Readonly<{
  row: IssueRow;
  keyAttributes: readonly string[];
  skipsAll: boolean;
  onChange: (change: Partial<Correction>) => void;
}>;

function Row({ row: { issue, values, state }, keyAttributes, skipsAll, onChange }: RowProps): ReactNode {
  const place = placeOf(issue);
  const isAboutWholeKey = issue.kind === 'repeated-key' || issue.kind === 'existing-key';
  const attributes = isAboutWholeKey && keyAttributes.length > 1 ? keyAttributes : [issue.attribute];
  return (
    <tr data-state={state}>
      <td>{issue.message}</td>
      <td>
        {attributes.map((attribute) => (
          <FixInput
            key={attribute}
            label={`${attribute} on ${place}`}
            placeholder={values.has(attribute) ? 'null' : attribute}
            disabled={state === 'skipped'}
            value={values.get(attribute) ?? (attributes.length === 1 ? issue.value : null) ?? ''}
            onCommit={(text) => onChange({ values: new Map(values).set(attribute, text) })}
          />
        ))}
      </td>
      <td>
        <span>
          {state === 'fixed' && <Badge tone="good">Fixed</Badge>}
          {(state === 'skipped' || (state === 'open' && skipsAll)) && <Badge tone="warn">Skipped</Badge>}
          {state === 'open' ? (
            !skipsAll && (
              <Button aria-label={`Skip ${place}`} onClick={() => onChange({ skipped: true })}>
                Skip
              </Button>
            )
          ) : (
            <Button
              variant="ghost"
              aria-label={`Undo for ${place}`}
              onClick={() => onChange({ skipped: false, values: new Map() })}
            >
              Undo
            </Button>
          )}
        </span>
      </td>
    </tr>
  );
}

type FixInputProps = Readonly<{
  label: string;
  placeholder: string;
  disabled: boolean;
  value: string;
  onCommit: (text: string) => void;
}>;

/** Unlike `InlineEdit`, it looks like a field at all times and keeps the focus after Enter. */
function FixInput({ label, value, onCommit, ...props }: FixInputProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  function commit(): void {
    if (typed !== null && typed !== value) onCommit(typed);
    setTyped(null);
  }
  return (
    <TextInput
      {...props}
      aria-label={label}
      data-own-escape
      value={typed ?? value}
      onChange={setTyped}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === 'Enter') commit();
        if (key === 'Escape') setTyped(null);
      }}
    />
  );
}
