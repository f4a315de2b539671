import { useState, type ReactNode } from 'react';
import { create } from 'zustand';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { TextField } from '#renderer/ui/fields.tsx';
import { offerUndo, showToast } from '#renderer/ui/toasts.ts';
import type { PropertyEdit } from '#shared/commands.ts';
import styles from './level.module.css';

type Question = Readonly<{ message: string; retry: (reason: string) => Promise<void>; close: () => void }>;

// Kept outside any screen, because an Undo can need a reason after its screen has gone.
const useQuestion = create<{ question: Question | null }>(() => ({ question: null }));

/** Makes a write, and again with the user's reason if it lowers a derived level. False if they back out. */
export async function withReason(write: (reason?: string) => Promise<unknown>): Promise<boolean> {
  try {
    await write();
    return true;
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code !== 'needs-reason') throw error;
    return askReason(message, write);
  }
}

/**
 * Edits properties in one write. `describe` gives the message of a toast that offers Undo, and `unchanged` the one for
 * a write that changed nothing. False if the user backs out.
 */
export async function editProperties(
  properties: PropertyEdit[],
  describe: (undo: readonly PropertyEdit[]) => string | undefined,
  unchanged?: string,
): Promise<boolean> {
  return withReason(async (reason) => {
    const undo = await call('property.setMany', { properties, reason });
    const message = undo.length > 0 ? describe(undo) : undefined;
    if (message !== undefined) offerUndo(message, () => editProperties(undo, () => undefined));
    if (undo.length === 0 && reason === undefined && unchanged !== undefined) showToast(unchanged);
  });
}

function askReason(message: string, write: (reason: string) => Promise<unknown>): Promise<boolean> {
  useQuestion.getState().question?.close();
  return new Promise((resolve) => {
    const retry = (reason: string): Promise<void> => write(reason).then(() => resolve(true));
    const close = (): void => {
      useQuestion.setState({ question: null });
      resolve(false);
    };
    useQuestion.setState({ question: { message, retry, close } });
  });
}

export function ReasonDialog(): ReactNode {
  const { question } = useQuestion();
  return question && <ReasonForm key={question.message} {...question} />;
}

function ReasonForm({ message, retry, close }: Question): ReactNode {
  const [reason, setReason] = useState('');
  const [summary, ...attributes] = message.split('\n');
  return (
    <FormDialog
      title="Lower the privacy level"
      submitLabel="Lower the level"
      canSubmit={reason.trim() !== ''}
      onSubmit={() => retry(reason.trim())}
      onClose={close}
    >
      <p>{summary}</p>
      {attributes.length > 0 && (
        <ul className={styles.lowered} aria-label="Attributes to lower" tabIndex={0}>
          {attributes.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      )}
      <TextField label="Reason" value={reason} onChange={setReason} placeholder="Such as: hashed, or aggregated" />
      <p>The reason is recorded with your name.</p>
    </FormDialog>
  );
}
