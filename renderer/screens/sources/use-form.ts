import type { z } from 'zod';
import { useUnsaved } from '#renderer/ui/use-unsaved.ts';

export type Form<Value> = Readonly<{
  value: Value;
  dirty: boolean;
  /** With a message, a toast offers to undo the change. */
  change: (change: Partial<Value>, undoMessage?: string) => void;
  /** Call once the value has been saved. */
  settle: () => void;
  revert: () => void;
}>;

function changesIn(text = '{}'): object {
  return JSON.parse(text) as object;
}

/** A definition as it is being edited. Only the members that were changed are held, so the others follow `stored`. */
export function useForm<Value extends object>(what: string, schema: z.ZodType<Value>, stored: Value): Form<Value> {
  const [unsaved, setUnsaved, settle] = useUnsaved(what);
  const saved = schema.parse(stored);
  const value = schema.safeParse({ ...saved, ...changesIn(unsaved) }).data ?? saved;
  return {
    value,
    dirty: JSON.stringify(value) !== JSON.stringify(saved),
    change: (change, undoMessage) => setUnsaved((now) => JSON.stringify({ ...changesIn(now), ...change }), undoMessage),
    settle,
    revert: () => setUnsaved(undefined, 'Dropped the changes'),
  };
}
