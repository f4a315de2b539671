import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { WriteEntry } from '#shared/features/history.ts';
import { offerUndoOf } from './undo.ts';

export function RestoreButton({ write, onRestored }: { write: WriteEntry; onRestored: () => void }): ReactNode {
  const { dataset, writeIndex } = write;
  const [busy, setBusy] = useState(false);
  async function restore(): Promise<void> {
    setBusy(true);
    const result = await call('history.restore', { dataset, writeIndex }).finally(() => setBusy(false));
    onRestored();
    offerUndoOf(dataset, result, `Restored write ${writeIndex}`);
  }
  return (
    <Button
      needs="curator"
      title="Go back to this state, as a new write"
      disabled={busy}
      onClick={() => attempt(restore())}
    >
      {busy ? 'Restoring…' : 'Restore'}
    </Button>
  );
}
