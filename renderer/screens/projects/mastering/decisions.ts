import { call } from '#renderer/api/connection.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import { describeOverruled, type NewDecision } from '#shared/features/mastering.ts';

export async function decideWithUndo(project: string, decision: NewDecision, message: string): Promise<void> {
  const decided = await call('mastering.decide', { project, decision });
  const said = decided.overruled.length > 0 ? `${message}. ${describeOverruled(decided)}` : message;
  offerUndo(said, () => call('mastering.undo', { project, id: decided.id }));
}
