import { FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, TextInput } from '#renderer/ui/fields.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { folderName, type Folder } from './dropped-folder.ts';
import styles from './read-components.module.css';

type ConnectionDialogProps = Readonly<{
  folder?: Folder | null;
  onAdded?: (name: string) => void;
  onClose: () => void;
}>;

export function ConnectionDialog({ folder, onAdded, onClose }: ConnectionDialogProps): ReactNode {
  const [typed, setTyped] = useState(folder?.path ?? '');
  const [ownName, setName] = useState(folder?.name);
  const [uriPrefix, setUriPrefix] = useState('');
  // Windows copies a path with quotes around it.
  const root = typed.trim().replace(/^"(.*)"$/, '$1');
  const name = ownName ?? folderName(root);
  const { pickFolder } = host();
  const add = async (): Promise<void> => {
    await call('connection.add', { connection: { name, root, uriPrefix } });
    onAdded?.(name.trim());
  };
  return (
    <FormDialog
      title="Add a connection"
      submitLabel="Add"
      canSubmit={root !== '' && name.trim() !== ''}
      onSubmit={add}
      onClose={onClose}
    >
      {folder?.path === '' && (
        <Note tone="neutral">A browser does not say where “{folder.name}” is. Type or paste its full path.</Note>
      )}
      <Field label="Folder">
        {(id) => (
          <div className={styles.line}>
            <TextInput id={id} value={typed} onChange={setTyped} placeholder="The folder’s full path" />
            {pickFolder && (
              <Button icon={FolderOpen} onClick={() => attempt(pickFolder().then((path) => setTyped(path ?? typed)))}>
                Choose
              </Button>
            )}
          </div>
        )}
      </Field>
      <Field label="Connection name">{(id) => <TextInput id={id} value={name} onChange={setName} />}</Field>
      <Field label="URI prefix, if the folder is a copy of a bucket">
        {(id) => <TextInput id={id} value={uriPrefix} onChange={setUriPrefix} placeholder="gs://bucket/" />}
      </Field>
    </FormDialog>
  );
}
