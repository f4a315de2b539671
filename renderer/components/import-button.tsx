import { FolderSync, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { actions } from '#renderer/navigation/actions.ts';
import { Button } from '#renderer/ui/button.tsx';

export function ImportButton(): ReactNode {
  return (
    <Button variant="primary" icon={Upload} needs="curator" onClick={actions['import-files']}>
      Import files
    </Button>
  );
}

export function ReadFolderButton({ variant }: Readonly<{ variant?: 'primary' }>): ReactNode {
  return (
    <Button variant={variant} icon={FolderSync} needs="curator" onClick={actions['read-folder']}>
      Read a folder
    </Button>
  );
}
