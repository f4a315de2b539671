import { useState, type ReactNode } from 'react';
import { FormDialog } from './dialog.tsx';
import { TextField } from './fields.tsx';

type NameDialogProps = Readonly<{
  title: string;
  /** The name that it has now, if this is a renaming. */
  initial?: string;
  /** Offered for something that has no name yet. */
  suggestion?: string;
  submitLabel?: string;
  onSubmit: (name: string) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}>;

export function NameDialog({ initial, suggestion, onSubmit, children, ...dialog }: NameDialogProps): ReactNode {
  const [typed, setTyped] = useState(initial ?? suggestion ?? '');
  const name = typed.trim().normalize();
  return (
    <FormDialog
      submitLabel={initial === undefined ? 'Save' : 'Rename'}
      {...dialog}
      canSubmit={name !== '' && name !== initial}
      onSubmit={() => onSubmit(name)}
    >
      <TextField label="Name" value={typed} onChange={setTyped} />
      {children}
    </FormDialog>
  );
}
