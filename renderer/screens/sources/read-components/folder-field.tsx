import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { host } from '#renderer/api/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Field, TextInput } from '#renderer/ui/fields.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import styles from './read-components.module.css';

type FolderFieldProps = Readonly<{ label: string; value: string; onChange: (typed: string) => void }>;

export function FolderField({ label, value, onChange }: FolderFieldProps): ReactNode {
  const { pickFolder } = host();
  return (
    <Field label={label}>
      {(id) => (
        <div className={styles.line}>
          <TextInput id={id} value={value} onChange={onChange} placeholder="The folder’s full path" />
          {pickFolder && (
            <Button icon={FolderOpen} onClick={() => attempt(pickFolder().then((path) => onChange(path ?? value)))}>
              Choose
            </Button>
          )}
        </div>
      )}
    </Field>
  );
}
