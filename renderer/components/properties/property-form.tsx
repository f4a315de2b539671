import { Plus } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { editProperties } from '#renderer/components/privacy-levels/reason-dialog.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { FailureNote, Note } from '#renderer/ui/feedback.tsx';
import { Field } from '#renderer/ui/fields.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import type { Failure } from '#shared/errors.ts';
import { describeOverwrites, planBulk, type PropertyObject } from '#shared/features/bulk-properties.ts';
import type { Property } from '#shared/model.ts';
import { describeRule, knownKeys, suggestedValues, type KeyAndValue } from '#shared/features/property-keys.ts';
import type { AskAboutCase } from './case-question.tsx';
import { KeyRulesButton } from './key-rules.tsx';
import styles from './properties.module.css';
import { countObjects, setProperty } from './property-edits.ts';

type PropertyFormProps = Readonly<{
  objects: readonly PropertyObject[];
  /** At least all that the objects have. */
  existing: readonly Property[];
  ask: AskAboutCase;
  children?: ReactNode;
}>;

export function PropertyForm({ objects, existing, ask, children }: PropertyFormProps): ReactNode {
  const keys = useCommand('property.keys', {}).data ?? [];
  const keyInput = useRef<HTMLInputElement>(null);
  const [key, setKey] = useState('');
  const [value, setValue] = useState('');
  const [failure, setFailure] = useState<Failure | null>(null);
  const known = keys.find((one) => one.key === key.trim());
  const { additions, overwrites } = planBulk(objects, existing, { key, value });
  const isFilled = key.trim() !== '' && value.trim() !== '';
  const [only] = objects.length === 1 ? objects : [];

  function show(entry: KeyAndValue): void {
    setKey(entry.key);
    setValue(entry.value);
  }

  async function save(keepsExisting: boolean): Promise<void> {
    const typed = { key: key.trim(), value: value.trim() };
    const entry = await ask(typed);
    if (entry === null) return show(typed);
    if (only) return setProperty({ dataset: only.dataset, attribute: only.attribute, ...entry });
    const plan = planBulk(objects, existing, entry);
    // Another spelling of the key has other values, whose count the user has yet to see.
    if (entry.key !== typed.key && plan.overwrites.length > 0) return show(entry);
    const edits = keepsExisting ? plan.additions : [...plan.additions, ...plan.overwrites];
    await editProperties(edits, () => `Set ${entry.key} on ${countObjects(edits)}`, 'They all have that value already');
  }

  function add(keepsExisting = false): void {
    // Cleared at once, so that the next property can be typed while this one is saved.
    show({ key: '', value: '' });
    setFailure(null);
    keyInput.current?.focus();
    save(keepsExisting).catch((error: unknown) => {
      show({ key, value });
      setFailure(failureOf(error));
    });
  }

  return (
    <form
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        add();
      }}
    >
      {children}
      <Field label="Key">
        {(id) => (
          <SuggestInput
            id={id}
            ref={keyInput}
            value={key}
            onChange={setKey}
            suggestions={[...new Set([...keys.map((one) => one.key), ...knownKeys])]}
          />
        )}
      </Field>
      <Field label="Value">
        {(id) => (
          <SuggestInput id={id} value={value} onChange={setValue} suggestions={known ? suggestedValues(known) : []} />
        )}
      </Field>
      {known && known.rule.type !== 'text' && !failure && (
        <p className={styles.rule}>The value must be {describeRule(known.rule)}.</p>
      )}
      {failure && <FailureNote failure={failure} />}
      {overwrites.length > 0 && <Note tone="warn">{describeOverwrites(overwrites)}</Note>}
      <div className={styles.buttons}>
        <Button type="submit" variant="primary" icon={Plus} disabled={!isFilled}>
          {only ? 'Add property' : overwrites.length > 0 ? 'Set and overwrite' : `Set on ${countObjects(objects)}`}
        </Button>
        {overwrites.length > 0 && additions.length > 0 && (
          <Button disabled={!isFilled} onClick={() => add(true)}>
            Only on the {formatCount(additions.length)} without
          </Button>
        )}
        <KeyRulesButton firstKey={key.trim()} />
      </div>
    </form>
  );
}
