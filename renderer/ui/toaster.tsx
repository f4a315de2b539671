import { CircleAlert, CircleCheck, TriangleAlert, X } from 'lucide-react';
import { Toast } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button, IconButton } from './button.tsx';
import { Message } from './feedback.tsx';
import styles from './toaster.module.css';
import { dismissToast, useToasts } from './toasts.ts';

const icons = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Toaster(): ReactNode {
  const toasts = useToasts((state) => state.toasts);
  return (
    <Toast.Provider>
      {toasts.map(({ id, tone, message, details = [], action }) => {
        const Icon = icons[tone];
        return (
          <Toast.Root
            key={id}
            className={styles.toast}
            data-tone={tone}
            duration={tone === 'good' ? (action ? 8000 : 4000) : Infinity}
            onOpenChange={() => dismissToast(id)}
          >
            <Icon />
            <Toast.Title className={styles.text}>
              <Message>{message}</Message>
            </Toast.Title>
            {action && (
              <Toast.Action asChild altText={action.label}>
                <Button onClick={action.run}>{action.label}</Button>
              </Toast.Action>
            )}
            <Toast.Close asChild>
              <IconButton icon={X} label="Dismiss" />
            </Toast.Close>
            {details.length > 0 && (
              <div className={styles.details} role="group" aria-label="Details" tabIndex={0}>
                {details.map((detail, index) => (
                  <p key={index}>
                    <Message>{detail}</Message>
                  </p>
                ))}
              </div>
            )}
          </Toast.Root>
        );
      })}
      {/* The default, F8, goes to the next problem in the editor. */}
      <Toast.Viewport className={styles.viewport} hotkey={['F6']} />
    </Toast.Provider>
  );
}
