import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { levelMeanings } from '#renderer/components/privacy-levels/level-badge.tsx';
import { navigate } from '#renderer/navigation/route.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Loaded, Note, ProgressBar } from '#renderer/ui/feedback.tsx';
import { Checkbox, Field, SelectField, TextField } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import { clearance } from '#shared/features/privacy.ts';
import { copyName, DEFAULT_K, MAX_REASON_LENGTH, sharingChoices } from '#shared/features/sharing.ts';
import type { SharingChoices, SharingPlan } from '#shared/features/sharing.ts';
import { NumberInput, SharedColumns } from './shared-columns.tsx';
import styles from './sharing.module.css';

const TYPING_PAUSE = 200;
const levels = clearance.options.slice(0, -1).map((value) => ({ value, label: `${value}: ${levelMeanings[value]}` }));

/** Proposes what to do with each column, shows who would still stand out, and makes the project. */
export function ShareDialog({ dataset, onClose }: { dataset: string; onClose: () => void }): ReactNode {
  const [choices, setChoices] = useState<SharingChoices>({ dataset, level: 'P1', k: DEFAULT_K, suppress: true });
  const [typedName, setName] = useState<string | null>(null);
  const [reason, setReason] = useState('');
  const [accepted, setAccepted] = useState('');
  const task = useTask();
  const change = (changed: Partial<SharingChoices>): void => setChoices({ ...choices, ...changed });
  const name = typedName ?? copyName(dataset, choices.level);

  const settled = useDebounced(choices, TYPING_PAUSE);
  const isValid = (given: SharingChoices): boolean => sharingChoices.safeParse(given).success;
  const query = useCommand('share.plan', settled, { live: true, enabled: isValid(settled) });
  // A choice that is refused must leave the columns in sight, so that it can be changed back.
  const [plan, setPlan] = useState(query.data);
  if (query.data && query.data !== plan) setPlan(query.data);
  const isCurrent = settled === choices && isValid(choices) && query.isSuccess && !query.isFetching;
  const cautions = plan?.cautions.join('\n') ?? '';
  const released = plan?.columns.filter(({ treatment }) => treatment !== 'drop') ?? [];
  const isEmpty = plan && choices.suppress && plan.rowCount > 0 && plan.groups?.underK === plan.rowCount;

  async function submit(): Promise<void> {
    const request = { ...choices, name, reason, acceptCautions: cautions !== '' };
    const made = await task.run((options) => call('share.create', request, options));
    navigate({ section: 'datasets', name: made.dataset });
    showToast(
      `Made a ${choices.level} copy with ${plural(made.rowCount, 'row')}. The project ${made.project} refreshes it.`,
    );
  }

  return (
    <FormDialog
      title={`Make a shareable copy of ${dataset}`}
      shape="columns"
      submitLabel="Make the copy"
      canSubmit={
        isCurrent && name.trim() !== '' && released.length > 0 && !isEmpty && [accepted, ''].includes(cautions)
      }
      onSubmit={submit}
      onClose={() => {
        task.cancel();
        onClose();
      }}
    >
      <div className={styles.fields}>
        <SelectField label="Level" value={choices.level} choices={levels} onChange={(level) => change({ level })} />
        <TextField label="Project name" value={name} onChange={setName} />
        <TextField
          label="Reason"
          placeholder="Who it is for (optional)"
          maxLength={MAX_REASON_LENGTH}
          value={reason}
          onChange={setReason}
        />
      </div>
      {plan === undefined ? (
        <Loaded query={query}>{() => null}</Loaded>
      ) : (
        <>
          <SharedColumns columns={plan.columns} choices={choices} onChange={change} />
          <div className={styles.fields}>
            <Field label="Smallest group (k)">
              {(id) => <NumberInput id={id} min={2} value={choices.k} onChange={(k) => change({ k })} />}
            </Field>
            <SelectField
              label="Measure groups in"
              value={choices.person ?? null}
              choices={[
                { value: null, label: 'Rows' },
                ...plan.columns
                  .filter(({ treatments }) => treatments.length > 1)
                  .map(({ attribute }) => ({ value: attribute, label: `Different values of ${attribute}` })),
              ]}
              onChange={(person) => change({ person: person ?? undefined })}
            />
            {released.some(({ treatment }) => treatment === 'pseudonym') && (
              <TextField
                label="Purpose of the pseudonyms"
                placeholder="None: they join with other copies"
                value={choices.purpose ?? ''}
                onChange={(purpose) => change({ purpose })}
              />
            )}
          </div>
          {query.isError ? (
            <FailureNote failure={failureOf(query.error)} />
          ) : (
            <Groups plan={plan} choices={choices} isCurrent={isCurrent} onChange={change} />
          )}
          {cautions !== '' && (
            <Note tone="warn">
              {cautions}
              <Checkbox checked={accepted === cautions} onChange={(checked) => setAccepted(checked ? cautions : '')}>
                I accept this
              </Checkbox>
            </Note>
          )}
          {task.progress && <ProgressBar progress={task.progress} />}
        </>
      )}
    </FormDialog>
  );
}

type GroupsProps = Readonly<{
  plan: SharingPlan;
  choices: SharingChoices;
  isCurrent: boolean;
  onChange: (changed: Partial<SharingChoices>) => void;
}>;

function Groups({ plan: { groups, rowCount }, choices, isCurrent, onChange }: GroupsProps): ReactNode {
  if (groups === null)
    return (
      <Note tone="neutral">
        Tick the columns that could single someone out together, such as age, sex and district, to see who stands out.
      </Note>
    );
  const { k = DEFAULT_K, suppress = true } = choices;
  const left = rowCount - (suppress ? groups.underK : 0);
  return (
    <div className={styles.groups} aria-busy={!isCurrent}>
      <p role="status">
        <span>
          <b>{formatCount(groups.unique)}</b> unique
        </span>
        <span data-warn={!suppress && groups.underK > 0}>
          <b>{formatCount(groups.underK)}</b> in groups under {k >= 2 ? k : 'k'}
        </span>
        <span data-warn={left === 0}>
          <b>{formatCount(left)}</b> of {plural(rowCount, 'row')} in the copy
        </span>
      </p>
      <Checkbox checked={suppress} onChange={(checked) => onChange({ suppress: checked })}>
        Suppress small groups, at every refresh
      </Checkbox>
    </div>
  );
}
