import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { offerUndo, showToast } from '#renderer/ui/toasts.ts';
import type { WriteResult } from '#shared/features/history.ts';

export async function stepHistory(dataset: string, step: 'undo' | 'redo'): Promise<void> {
  try {
    const { subject } = await call(`history.${step}`, { dataset });
    showToast(`${step === 'undo' ? 'Undone' : 'Redone'}: ${subject}`);
  } catch (error) {
    // Having nothing left to undo is not shown as an error.
    const { code, message } = failureOf(error);
    if (code !== 'refused') throw error;
    showToast(message, { tone: 'warn' });
  }
}

/** The offer is for this write alone, and must not undo a later one in its place. */
export function offerUndoOf(dataset: string, { writeIndex }: WriteResult, message: string): void {
  offerUndo(message, () => call('history.undo', { dataset, expected: writeIndex }));
}
