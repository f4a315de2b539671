import { Redo2, Undo2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { isDialogOpen, isTextField } from '#renderer/ui/shortcut.ts';

export type Step = 'undo' | 'redo';

/** The step that a key asks for. Text fields and dialogs keep these keys for themselves. */
export function stepOfKey(event: KeyboardEvent): Step | null {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || isTextField(event.target)) return null;
  if (isDialogOpen()) return null;
  const key = event.key.toLowerCase();
  if (key === 'z') return event.shiftKey ? 'redo' : 'undo';
  return key === 'y' ? 'redo' : null;
}

export function UndoButtons({ dataset, onStep }: { dataset: string; onStep: (step: Step) => void }): ReactNode {
  const history = useCommand('history.list', { dataset, limit: 0 }).data;
  const button = (step: Step, label: string, icon: typeof Undo2): ReactNode => (
    <IconButton
      icon={icon}
      label={`${label} the last change`}
      title={history?.[step] ? `${label}: ${history[step]}` : `Nothing to ${step}`}
      disabled={!history?.[step]}
      onClick={() => onStep(step)}
    />
  );
  return (
    <>
      {button('undo', 'Undo', Undo2)}
      {button('redo', 'Redo', Redo2)}
    </>
  );
}
