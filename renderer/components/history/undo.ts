import { call } from '#renderer/api/connection.ts';
import { offerUndo, showToast } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import type { WriteResult } from '#shared/features/history.ts';

export async function stepHistory(dataset: string, step: 'undo' | 'redo'): Promise<void> {
  const summary = (await call('history.list', { dataset, limit: 0 }))[step];
  if (summary === null) {
    showToast(`There is nothing to ${step}.`);
    return;
  }
  await call(`history.${step}`, { dataset });
  showToast(`${step === 'undo' ? 'Undone' : 'Redone'}: ${summary}`);
}

/** The offer is for this write alone, and must not undo a later one in its place. */
export function offerUndoOf(dataset: string, { writeIndex }: WriteResult, message: string): void {
  offerUndo(message, async () => {
    const { writes } = await call('history.list', { dataset, limit: 1 });
    if (writes[0]?.writeIndex === writeIndex) return call('history.undo', { dataset });
    throw new UserError('conflict', `Not undone: "${dataset}" has changed since.`, {
      hint: 'Use its Undo button or its history.',
    });
  });
}
