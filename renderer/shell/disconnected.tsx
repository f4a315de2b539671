import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import styles from './shell.module.css';

export function Disconnected(): ReactNode {
  return (
    <div className={styles.cover}>
      <EmptyState
        icon={Unplug}
        tone="bad"
        title="This window is not connected to Colophon"
        text="Your datasets and projects are safe. If Colophon has stopped, start it again and use the window or address that it gives you."
      >
        <Button onClick={() => location.reload()}>Reconnect</Button>
      </EmptyState>
    </div>
  );
}
