import { X } from 'lucide-react';
import { Dialog as Primitive, VisuallyHidden } from 'radix-ui';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import type { Failure } from '#shared/errors.ts';
import { Button, IconButton } from './button.tsx';
import { FailureNote } from './feedback.tsx';
import styles from './overlay.module.css';
import { isShortcut, shortcutLabel } from './shortcut.ts';
import { showFailure } from './toasts.ts';
import { useIsMounted } from './use-is-mounted.ts';

type DialogProps = Readonly<{
  title: string;
  /** A palette has no title bar, and a click outside closes it. */
  shape?: 'form' | 'columns' | 'wide' | 'palette';
  onClose: () => void;
  children: ReactNode;
}>;

/** Ctrl+Enter submits, because the submit button can be dozens of fields away. */
function submitOnShortcut(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || !isShortcut(event.nativeEvent)) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLButtonElement>('button[type=submit]')?.click();
}

/** Between a menu's closing and its button's taking the focus back, nothing has it. */
let lastFocused: Element | null = null;
document.addEventListener('focusin', ({ target }) => (lastFocused = target instanceof Element ? target : null));

/** A menu is gone when the dialog that it opened closes, so its button stands in for it. */
function openerOf(focused: Element | null): Element | null {
  const trigger = focused?.closest('[role=menu]')?.getAttribute('aria-labelledby');
  return trigger ? openerOf(document.getElementById(trigger)) : focused;
}

export function Dialog({ title, shape = 'form', onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() =>
    openerOf(document.activeElement === document.body ? lastFocused : document.activeElement),
  );
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className={styles.scrim} />
        <Primitive.Content
          className={styles.dialog}
          data-modal={shape}
          aria-describedby={undefined}
          onKeyDown={submitOnShortcut}
          onEscapeKeyDown={(event) =>
            event.target instanceof Element && event.target.closest('[data-own-escape]') && event.preventDefault()
          }
          onCloseAutoFocus={() => {
            // Radix restores the focus only to its own trigger component.
            if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
          }}
          onInteractOutside={(event) => shape !== 'palette' && event.preventDefault()}
        >
          {shape === 'palette' ? (
            <VisuallyHidden.Root asChild>
              <Primitive.Title>{title}</Primitive.Title>
            </VisuallyHidden.Root>
          ) : (
            <Primitive.Title className={styles.title}>{title}</Primitive.Title>
          )}
          {children}
          {shape !== 'palette' && (
            <span className={styles.close}>
              <IconButton icon={X} label="Close" onClick={onClose} />
            </span>
          )}
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DialogFooter({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.footer}>{children}</div>;
}

type FormDialogProps = Omit<DialogProps, 'shape'> &
  Readonly<{
    /** `columns` has room for two. */
    shape?: 'form' | 'columns';
    submitLabel: string;
    cancelLabel?: string;
    canSubmit: boolean;
    /** For what destroys data. */
    isDangerous?: boolean;
    /** Keeps the dialog open after a successful submit, to show the result. */
    staysOpen?: boolean;
    onSubmit: () => Promise<unknown>;
  }>;

/** Closes once `onSubmit` succeeds, and otherwise shows why it did not. */
export function FormDialog({
  submitLabel,
  cancelLabel = 'Cancel',
  canSubmit,
  isDangerous = false,
  staysOpen = false,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);
  const isMounted = useIsMounted();
  return (
    <Dialog {...dialog}>
      <form
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault();
          setBusy(true);
          onSubmit().then(staysOpen ? null : dialog.onClose, (error: unknown) => {
            if (!isMounted()) return showFailure(error);
            setFailure(failureOf(error));
            setBusy(false);
          });
        }}
      >
        <div className={styles.fields}>{children}</div>
        {failure && (
          <div className={styles.failure}>
            <FailureNote failure={failure} />
          </div>
        )}
        <DialogFooter>
          <Button onClick={dialog.onClose}>{cancelLabel}</Button>
          <Button
            type="submit"
            variant={isDangerous ? 'danger' : 'primary'}
            title={shortcutLabel('Enter')}
            disabled={busy || !canSubmit}
          >
            {submitLabel}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
