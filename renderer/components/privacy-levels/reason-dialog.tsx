import { useState, type ReactNode } from 'react';
import { create } from 'zustand';
import { failureOf } from '#renderer/api/failure.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { TextField } from '#renderer/ui/fields.tsx';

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

export function askReason(message: string, write: (reason: string) => Promise<unknown>): Promise<boolean> {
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
  return (
    <FormDialog
      title="Lower the privacy level"
      submitLabel="Lower the level"
      canSubmit={reason.trim() !== ''}
      onSubmit={() => retry(reason.trim())}
      onClose={close}
    >
      <p>{message} The reason is recorded with your name.</p>
      <TextField label="Reason" value={reason} onChange={setReason} placeholder="Such as: hashed, or aggregated" />
    </FormDialog>
  );
}
