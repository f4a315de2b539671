import { Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { Drawer } from '#renderer/ui/layout.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import type { FolderConnection } from '#shared/features/read-components.ts';
import { ConnectionDialog } from './connection-dialog.tsx';
import styles from './read-components.module.css';

async function remove({ usedBy: _usedBy, ...connection }: FolderConnection): Promise<void> {
  await call('connection.remove', { connection: connection.name });
  offerUndo(`Removed ${connection.name}`, () => call('connection.add', { connection }));
}

export function ConnectionsDrawer({ onClose }: { onClose: () => void }): ReactNode {
  const [adding, setAdding] = useState(false);
  return (
    <Drawer title="Connections" onClose={onClose}>
      <Loaded query={useCommand('connection.list', {})}>
        {(all) => (
          <div className={styles.connections}>
            {all.length === 0 && <p className={styles.hint}>A connection is a name for a folder on this computer.</p>}
            {all.map((connection) => (
              <div key={connection.name} className={styles.line}>
                <div>
                  <strong>{connection.name}</strong>
                  <p className={styles.hint}>{connection.root}</p>
                  {connection.uriPrefix && <p className={styles.hint}>Stands for {connection.uriPrefix}</p>}
                  {connection.usedBy.length > 0 && (
                    <p className={styles.hint}>Used by {connection.usedBy.join(', ')}</p>
                  )}
                </div>
                <IconButton
                  needs="curator"
                  icon={Trash2}
                  label={`Remove ${connection.name}`}
                  onClick={() => attempt(remove(connection))}
                />
              </div>
            ))}
            <span>
              <Button needs="curator" icon={Plus} onClick={() => setAdding(true)}>
                Add a connection
              </Button>
            </span>
          </div>
        )}
      </Loaded>
      {adding && <ConnectionDialog onClose={() => setAdding(false)} />}
    </Drawer>
  );
}
