import { Download, Ellipsis, FileInput, Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { navigate, type ProjectTab } from '#renderer/navigation/route.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Menu, MenuItem, MenuSeparator } from '#renderer/ui/menu.tsx';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import type { ProjectKind } from '#shared/features/project-kinds.ts';
import { ApplyDialog } from './apply-dialog.tsx';
import { useReviewFiles } from './review-files.tsx';

type ProjectMenuProps = Readonly<{
  project: string;
  kind: ProjectKind;
  tab: ProjectTab;
  /** Saves the scripts that have drafts. */
  save: () => Promise<void>;
  /** Stores what has been typed, as drafts. */
  flush: () => Promise<void>;
}>;

export function ProjectMenu({ project, kind, tab, save, flush }: ProjectMenuProps): ReactNode {
  const [dialog, setDialog] = useState<'rename' | 'apply' | null>(null);
  const close = (): void => setDialog(null);
  const reviewFiles = useReviewFiles(project, kind);

  async function exportDefinition(): Promise<void> {
    const target = await host().pickExportTarget(`${project}.yaml`);
    if (!target) return;
    await save();
    await call('project.export', { project, path: target.path });
    await target.deliver();
    showToast(`Exported the definition of ${project}`);
  }

  async function rename(name: string): Promise<void> {
    await flush();
    await call('project.rename', { project, name });
    navigate({ section: 'projects', name, tab });
  }

  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label="Project options" />}>
        <MenuItem needs="curator" icon={Pencil} onSelect={() => setDialog('rename')}>
          Rename…
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Download} detail=".yaml" onSelect={() => attempt(exportDefinition())}>
          Save and export definition
        </MenuItem>
        <MenuItem needs="curator" icon={FileInput} onSelect={() => setDialog('apply')}>
          Apply definition…
        </MenuItem>
        {reviewFiles.items}
      </Menu>
      {reviewFiles.dialog}
      {dialog === 'apply' && <ApplyDialog project={project} onClose={close} />}
      {dialog === 'rename' && <NameDialog title="Rename project" initial={project} onSubmit={rename} onClose={close} />}
    </>
  );
}
