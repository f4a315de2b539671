import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import type { WorkspaceInfo } from '#shared/model.ts';
import { describeRights } from './rights-text.ts';

/** Asks once each time that a moved workspace is opened. */
export function TakeoverOffer(): ReactNode {
  const workspace = useCommand('workspace.info', {}).data;
  const [declined, setDeclined] = useState(false);
  if (!workspace?.canTakeOver || declined) return null;
  return <TakeoverDialog workspace={workspace} onClose={() => setDeclined(true)} />;
}

export function TakeoverDialog({ workspace, onClose }: { workspace: WorkspaceInfo; onClose: () => void }): ReactNode {
  const [confirmed, setConfirmed] = useState(false);
  return (
    <FormDialog
      title="This workspace has been moved"
      submitLabel="Take over as admin"
      cancelLabel={`Continue as ${workspace.role === 'analyst' ? 'an analyst' : 'a curator'}`}
      canSubmit={confirmed}
      onClose={onClose}
      onSubmit={() => call('user.takeOver', {})}
    >
      <p>
        It comes from another folder or computer, and your account, <b>{workspace.account}</b>, is not its admin. Your
        rights here: {describeRights(workspace)}.
      </p>
      <Note tone="warn">
        Taking over makes you an admin, cleared for P4. The audit log records it with your name. The other users keep
        their rights.
      </Note>
      <Checkbox checked={confirmed} onChange={setConfirmed}>
        I am responsible for this workspace and its data
      </Checkbox>
    </FormDialog>
  );
}
