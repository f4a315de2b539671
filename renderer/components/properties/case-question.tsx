import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import type { Property } from '#shared/model.ts';
import { caseQuestion, describeQuestion, type CaseQuestion, type KeyAndValue } from '#shared/features/property-keys.ts';
import styles from './properties.module.css';

/** Gives the key and value to save, or null if the user backs out. `edited` is the property that they replace. */
export type AskAboutCase = (entry: KeyAndValue, edited?: Property) => Promise<KeyAndValue | null>;

type Answer = 'existing' | 'mine' | 'cancel';

export function useCaseQuestion(): Readonly<{ ask: AskAboutCase; question: ReactNode }> {
  // A queue, because the next property can be typed while a question is open.
  const [waiting, setWaiting] = useState<readonly (CaseQuestion & { resolve: (answer: Answer) => void })[]>([]);

  const ask: AskAboutCase = async (entry, edited) => {
    const question = caseQuestion(await call('property.keys', {}), entry);
    if (question === undefined || (edited && (await isOnlyUse(edited, question)))) return entry;
    const answer = await new Promise<Answer>((resolve) => setWaiting((all) => [...all, { ...question, resolve }]));
    if (answer === 'existing') return ask({ ...entry, [question.part]: question.existing }, edited);
    return answer === 'mine' ? entry : null;
  };

  const [open] = waiting;
  function answer(given: Answer): void {
    open?.resolve(given);
    setWaiting((all) => all.slice(1));
  }

  const question = open && (
    <div
      key={describeQuestion(open)}
      role="alertdialog"
      aria-label={describeQuestion(open)}
      className={styles.question}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.preventDefault();
        answer('cancel');
      }}
    >
      <Note tone="warn">{describeQuestion(open)} Scripts treat the two as different.</Note>
      <div className={styles.buttons}>
        <Button variant="primary" autoFocus onClick={() => answer('existing')}>
          <span>Use “{open.existing}”</span>
        </Button>
        <Button onClick={() => answer('mine')}>Keep mine</Button>
      </div>
    </div>
  );
  return { ask, question };
}

/** Correcting the case of the only use leaves one spelling. */
async function isOnlyUse(edited: Property, { part, existing }: CaseQuestion): Promise<boolean> {
  if (edited[part] !== existing) return false;
  const all = await call('property.list', {});
  return all.filter((other) => other.key === edited.key && other[part] === existing).length === 1;
}
