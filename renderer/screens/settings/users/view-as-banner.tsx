import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { describeRights } from './rights-text.ts';
import styles from './users.module.css';

export function ViewAsBanner(): ReactNode {
  const workspace = useCommand('workspace.info', {}).data;
  if (!workspace || workspace.user === workspace.account) return null;
  return (
    <div className={styles.viewingAs}>
      <Banner
        tone="warn"
        icon={Eye}
        label="Viewing as another user"
        actions={
          <Button onClick={() => attempt(call('user.actAs', { user: null }))}>Back to {workspace.account}</Button>
        }
      >
        <b>Viewing as {workspace.user}.</b> {describeRights(workspace)}. You see and can do only what they can.
      </Banner>
    </div>
  );
}
