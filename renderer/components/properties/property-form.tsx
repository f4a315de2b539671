import { Plus } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FailureNote } from '#renderer/ui/feedback.tsx';
import { choicesOf, Field, SelectField } from '#renderer/ui/fields.tsx';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import type { Failure } from '#shared/errors.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { describeRule, suggestedValues } from '#shared/features/property-keys.ts';
import type { AskAboutCase } from './case-question.tsx';
import { KeyRulesButton } from './key-rules.tsx';
import styles from './properties.module.css';
import { setProperty } from './property-edits.ts';

export function PropertyForm({ detail, ask }: Readonly<{ detail: DatasetDetail; ask: AskAboutCase }>): ReactNode {
  const dataset = detail.summary.name;
  const keys = useCommand('property.keys', {}).data ?? [];
  const keyInput = useRef<HTMLInputElement>(null);
  const [attribute, setAttribute] = useState<string | null>(null);
  const [key, setKey] = useState('');
  const [value, setValue] = useState('');
  const [failure, setFailure] = useState<Failure | null>(null);
  const known = keys.find((one) => one.key === key.trim());
  const objects = [
    { value: null, label: `Dataset: ${dataset}` },
    ...choicesOf(detail.attributes.map(({ name }) => name)),
  ];

  function add(): void {
    // Cleared at once, so that the next property can be typed while this one is saved.
    setKey('');
    setValue('');
    setFailure(null);
    keyInput.current?.focus();
    const restore = (): void => {
      setKey(key);
      setValue(value);
    };
    ask({ key: key.trim(), value: value.trim() })
      .then((entry) => (entry ? setProperty({ dataset, attribute, ...entry }) : restore()))
      .catch((error: unknown) => {
        restore();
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
      <SelectField label="Object" value={attribute} choices={objects} onChange={setAttribute} />
      <div className={styles.pair}>
        <Field label="Key">
          {(id) => (
            <SuggestInput
              id={id}
              ref={keyInput}
              value={key}
              onChange={setKey}
              suggestions={keys.map((one) => one.key)}
            />
          )}
        </Field>
        <Field label="Value">
          {(id) => (
            <SuggestInput id={id} value={value} onChange={setValue} suggestions={known ? suggestedValues(known) : []} />
          )}
        </Field>
      </div>
      {known && known.rule.type !== 'text' && !failure && (
        <p className={styles.rule}>The value must be {describeRule(known.rule)}.</p>
      )}
      {failure && <FailureNote failure={failure} />}
      <div className={styles.buttons}>
        <Button type="submit" variant="primary" icon={Plus} disabled={key.trim() === '' || value.trim() === ''}>
          Add property
        </Button>
        <KeyRulesButton firstKey={key.trim()} />
      </div>
    </form>
  );
}
