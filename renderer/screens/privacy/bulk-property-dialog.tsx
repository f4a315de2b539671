import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { editProperties } from '#renderer/components/privacy-levels/reason-dialog.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import { isPrivacyKey } from '#shared/features/privacy.ts';
import { caseQuestion, describeQuestion, suggestedValues } from '#shared/features/property-keys.ts';
import type { Entry } from './entries.ts';

type Props = Readonly<{ kind: string; entries: readonly Entry[]; onClose: () => void }>;

export function BulkPropertyDialog({ kind, entries, onClose }: Props): ReactNode {
  const known = useCommand('property.keys', {}).data?.filter(({ key }) => !isPrivacyKey(key)) ?? [];
  const [typedKey, setKey] = useState('');
  const [value, setValue] = useState('');
  const key = typedKey.trim().normalize();
  const valueOf = ({ properties }: Entry): string | null => properties.find((own) => own.key === key)?.value ?? null;
  const holders = entries.filter((entry) => valueOf(entry) !== null);
  const removing = value === '' && holders.length > 0;
  const changed = removing ? holders : entries;
  const inUse = known.find((candidate) => candidate.key === key);
  const question = caseQuestion(known, { key, value });

  async function save(): Promise<void> {
    const count = plural(changed.length, kind);
    await editProperties(
      changed.map(({ dataset, attribute }) => ({ dataset, attribute, key, value: removing ? null : value })),
      () => (removing ? `Removed ${key} from ${count}` : `Set ${key} on ${count}`),
    );
  }

  return (
    <FormDialog
      title={`Set a property on ${plural(entries.length, kind)}`}
      submitLabel={removing ? 'Remove' : 'Set'}
      canSubmit={key !== '' && !isPrivacyKey(key) && (removing || value !== '')}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Key">
        {(id) => <SuggestInput id={id} value={typedKey} onChange={setKey} suggestions={known.map((one) => one.key)} />}
      </Field>
      <Field label="Value">
        {(id) => (
          <SuggestInput id={id} value={value} onChange={setValue} suggestions={inUse ? suggestedValues(inUse) : []} />
        )}
      </Field>
      {isPrivacyKey(key) && <Note tone="warn">To set a level, press 1 to 4 in the list.</Note>}
      {question && <Note tone="warn">{describeQuestion(question)}</Note>}
      {holders.length > 0 && (
        <Note tone="neutral">
          It is already set on {plural(holders.length, kind)}. A value replaces it, and no value removes it.
        </Note>
      )}
    </FormDialog>
  );
}
