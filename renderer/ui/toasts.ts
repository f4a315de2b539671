import { create } from 'zustand';
import { failureOf } from '#renderer/api/failure.ts';
import { isCancellation } from '#shared/errors.ts';

export type Toast = Readonly<{
  id: number;
  shownAt: number;
  tone: 'good' | 'warn' | 'bad';
  message: string;
  details?: readonly string[];
  action?: Readonly<{ label: string; run: () => void }>;
}>;

const MAX_TOASTS = 3;
const READING_TIME = 5000;

export const useToasts = create<{ toasts: readonly Toast[] }>(() => ({ toasts: [] }));

let lastId = 0;
/** Outlives the toasts, so that the shortcut still works after one has gone. */
const undoable = new Map<number, () => void>();

/** A success that comes with details is shown as a warning, and stays until the user moves on. */
export function showToast(message: string, extras: Partial<Pick<Toast, 'tone' | 'details' | 'action'>> = {}): number {
  const toast: Toast = {
    id: ++lastId,
    shownAt: Date.now(),
    tone: extras.details?.length ? 'warn' : 'good',
    message,
    ...extras,
  };
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ tone }) => tone !== 'good'), toast].slice(-MAX_TOASTS),
  }));
  return toast.id;
}

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

/** Warnings that have been seen are dismissed on navigation. Errors stay. */
export function dismissReadWarnings(): void {
  for (const { id, tone, shownAt } of useToasts.getState().toasts)
    if (tone === 'warn' && Date.now() - shownAt > READING_TIME) dismissToast(id);
}

export function showFailure(error: unknown): void {
  if (isCancellation(error)) return;
  const { message, hint } = failureOf(error);
  showToast(message, { tone: 'bad', details: hint === undefined ? [] : [hint] });
}

/** Starts work that nobody waits for, and reports its failure. */
export function attempt(work: Promise<unknown>): void {
  work.catch(showFailure);
}

/** `undo` gives false if the user backed out of it. The offer stands until it has succeeded. */
export function offerUndo(message: string, undo: () => Promise<unknown>): void {
  const id = showToast(message, { action: { label: 'Undo', run } });
  let shown = id;
  undoable.set(id, run);

  function run(): void {
    if (!undoable.delete(id)) return;
    dismissToast(shown);
    undo().then(
      (done) => (done === false ? undoable.set(id, run) : showToast(`Undone: ${message}`)),
      (error: unknown) => {
        undoable.set(id, run);
        const failure = failureOf(error);
        shown = showToast(`Not undone: ${failure.message}`, {
          tone: 'bad',
          details: failure.hint === undefined ? [] : [failure.hint],
          action: { label: 'Try again', run },
        });
      },
    );
  }
}

export function undoLast(): void {
  undoable.get(Math.max(...undoable.keys()))?.();
}
