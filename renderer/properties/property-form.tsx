import { Plus } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FailureNote } from '#renderer/ui/feedback.tsx';
import { choicesOf, Field, Select } from '#renderer/ui/fields.tsx';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import type { Failure } from '#shared/errors.ts';
import type { DatasetDetail } from '#shared/model.ts';
import styles from './properties.module.css';
import { setProperty } from './property-edits.ts';

function distinct(texts: readonly string[]): string[] {
  return [...new Set(texts)].toSorted();
}

export function PropertyForm({ detail }: { detail: DatasetDetail }): ReactNode {
  const dataset = detail.summary.name;
  const inUse = useCommand('property.list', {}).data ?? [];
  const keyInput = useRef<HTMLInputElement>(null);
  const [attribute, setAttribute] = useState<string | null>(null);
  const [key, setKey] = useState('');
  const [value, setValue] = useState('');
  const [failure, setFailure] = useState<Failure | null>(null);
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
    setProperty({ dataset, attribute, key: key.trim(), value: value.trim() }, detail.properties).catch(
      (error: unknown) => {
        setKey(key);
        setValue(value);
        setFailure(failureOf(error));
      },
    );
  }

  return (
    <form
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        add();
      }}
    >
      <Field label="Object">
        {(id) => <Select id={id} value={attribute} choices={objects} onChange={setAttribute} />}
      </Field>
      <div className={styles.pair}>
        <Field label="Key">
          {(id) => (
            <SuggestInput
              id={id}
              ref={keyInput}
              value={key}
              onChange={setKey}
              suggestions={distinct(inUse.map((property) => property.key))}
            />
          )}
        </Field>
        <Field label="Value">
          {(id) => (
            <SuggestInput
              id={id}
              value={value}
              onChange={setValue}
              suggestions={distinct(
                inUse.filter((property) => property.key === key.trim()).map((property) => property.value),
              )}
            />
          )}
        </Field>
      </div>
      {failure && <FailureNote failure={failure} />}
      <div>
        <Button type="submit" variant="primary" icon={Plus} disabled={key.trim() === '' || value.trim() === ''}>
          Add property
        </Button>
      </div>
    </form>
  );
}
