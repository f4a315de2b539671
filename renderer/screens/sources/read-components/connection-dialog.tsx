import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import type { Folder } from '#renderer/navigation/dropped-folder.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { TextField } from '#renderer/ui/fields.tsx';
import { baseName } from '#renderer/ui/format.ts';
import { typedPath } from '#renderer/ui/format.ts';
import { FolderField } from './folder-field.tsx';

type ConnectionDialogProps = Readonly<{
  folder?: Folder | null;
  onAdded?: (name: string) => void;
  onClose: () => void;
}>;

export function ConnectionDialog({ folder, onAdded, onClose }: ConnectionDialogProps): ReactNode {
  const [typed, setTyped] = useState(folder?.path ?? '');
  const [ownName, setName] = useState(folder?.name);
  const [uriPrefix, setUriPrefix] = useState('');
  const root = typedPath(typed);
  const name = ownName ?? baseName(root);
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
      <FolderField label="Folder" value={typed} onChange={setTyped} />
      <TextField label="Connection name" value={name} onChange={setName} />
      <TextField
        label="URI prefix, if the folder is a copy of a bucket"
        value={uriPrefix}
        onChange={setUriPrefix}
        placeholder="gs://bucket/"
      />
    </FormDialog>
  );
}
