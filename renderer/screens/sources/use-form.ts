import type { z } from 'zod';
import { offerUndo } from '#renderer/ui/toasts.ts';
import { useUnsaved } from '#renderer/ui/use-unsaved.ts';

export type Form<Value> = Readonly<{
  value: Value;
  dirty: boolean;
  change: (change: Partial<Value>) => void;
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
    change: (change) => setUnsaved((now) => JSON.stringify({ ...changesIn(now), ...change })),
    settle,
    revert() {
      setUnsaved(undefined);
      offerUndo('Dropped the changes', () => Promise.resolve(setUnsaved(unsaved)));
    },
  };
}
