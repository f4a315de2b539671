import { ListChecks } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, SelectField, type Choice } from '#renderer/ui/fields.tsx';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import { offerUndo } from '#renderer/ui/toasts.ts';
import {
  caseQuestion,
  describeQuestion,
  describeRule,
  type KeyRule,
  type PropertyKey,
} from '#shared/features/property-keys.ts';
import styles from './properties.module.css';

const ruleChoices: readonly Choice<KeyRule['type']>[] = [
  { value: 'text', label: 'Any text' },
  { value: 'number', label: 'A number' },
  { value: 'date', label: 'A date' },
  { value: 'boolean', label: 'True or false' },
  { value: 'list', label: 'One of a list' },
];

export function KeyRulesButton({ firstKey }: { firstKey: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const keys = useCommand('property.keys', {}).data;
  return (
    <>
      <Button variant="ghost" icon={ListChecks} onClick={() => setOpen(true)}>
        Rules
      </Button>
      {/* React passes a dialog's events up to the form that holds this button. */}
      <span hidden onSubmit={(event) => event.stopPropagation()}>
        {open && keys && <KeyRulesDialog keys={keys} firstKey={firstKey} onClose={() => setOpen(false)} />}
      </span>
    </>
  );
}

type DialogProps = Readonly<{ keys: readonly PropertyKey[]; firstKey: string; onClose: () => void }>;

function KeyRulesDialog({ keys, firstKey, onClose }: DialogProps): ReactNode {
  const [key, setKey] = useState(firstKey);
  const [edits, setEdits] = useState<Readonly<{ type?: KeyRule['type']; lines?: string }>>({});
  const known = keys.find((one) => one.key === key.trim());
  const saved = known?.rule ?? { type: 'text' };
  const type = edits.type ?? saved.type;
  const lines = edits.lines ?? (saved.type === 'list' ? saved.values : (known?.values ?? [])).join('\n');
  const values = lines.split('\n').filter((line) => line.trim() !== '');
  const question = caseQuestion(keys, { key, value: '' });
  const ruled = keys.filter(({ rule }) => rule.type !== 'text');

  async function save(): Promise<void> {
    const rule: KeyRule = type === 'list' ? { type, values } : { type };
    const expected = await call('property.setRule', { key, rule });
    offerUndo(`${key.trim()} now takes ${describeRule(rule)}`, () =>
      call('property.setRule', { key, rule: saved, expected }),
    );
  }

  return (
    <FormDialog
      title="Rules for property keys"
      submitLabel="Save rule"
      canSubmit={key.trim() !== '' && (type !== 'list' || values.length > 0)}
      onSubmit={save}
      onClose={onClose}
    >
      <div className={styles.pair}>
        <Field label="Key">
          {(id) => <SuggestInput id={id} value={key} onChange={setKey} suggestions={keys.map((one) => one.key)} />}
        </Field>
        <SelectField
          label="Takes"
          value={type}
          choices={ruleChoices}
          onChange={(next) => setEdits({ ...edits, type: next })}
        />
      </div>
      {question && <Note tone="warn">{describeQuestion(question)}</Note>}
      {type === 'list' && (
        <Field label="Allowed values, one a line">
          {(id) => (
            <textarea
              id={id}
              className={styles.lines}
              rows={5}
              spellCheck={false}
              value={lines}
              onChange={({ target }) => setEdits({ ...edits, lines: target.value })}
            />
          )}
        </Field>
      )}
      <p className={styles.rule}>
        A rule holds for every dataset and attribute in the workspace, and values that do not fit it are refused.
      </p>
      {ruled.length > 0 && (
        <ul className={styles.rules} aria-label="Rules">
          {ruled.map((one) => (
            <li key={one.key}>
              <button
                type="button"
                aria-pressed={one === known}
                onClick={() => {
                  setKey(one.key);
                  setEdits({});
                }}
              >
                <b>{one.key}</b> <span>{describeRule(one.rule)}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </FormDialog>
  );
}
