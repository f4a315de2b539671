import { Download, Ellipsis, FileInput, Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isStricter, type Clearance } from '#shared/features/privacy.ts';
import { call, host } from '#renderer/api/connection.ts';
import { navigate, type ProjectTab } from '#renderer/navigation/route.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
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
  const [dialog, setDialog] = useState<'rename' | 'apply' | Clearance | null>(null);
  const close = (): void => setDialog(null);
  const reviewFiles = useReviewFiles(project, kind);

  async function exportDefinition(limit?: Clearance): Promise<void> {
    const target = await host().pickExportTarget(`${project}.yaml`);
    if (!target) return;
    await call('project.export', { project, path: target.path, limit });
    await target.deliver();
    showToast(`Exported the definition of ${project}`);
  }

  async function startExport(): Promise<void> {
    await save();
    const [level, { usesLevels }] = await Promise.all([call('project.level', { project }), call('workspace.info', {})]);
    if (usesLevels && isStricter(level, 'P2')) setDialog(level);
    else await exportDefinition();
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
        <MenuItem icon={Download} detail=".yaml" onSelect={() => attempt(startExport())}>
          Save and export definition
        </MenuItem>
        <MenuItem needs="curator" icon={FileInput} onSelect={() => setDialog('apply')}>
          Apply definition…
        </MenuItem>
        {reviewFiles.items}
      </Menu>
      {reviewFiles.dialog}
      {dialog === 'apply' && <ApplyDialog project={project} onClose={close} />}
      {(dialog === 'P3' || dialog === 'P4') && (
        <PrivateValuesDialog level={dialog} onExport={exportDefinition} onClose={close} />
      )}
      {dialog === 'rename' && <NameDialog title="Rename project" initial={project} onSubmit={rename} onClose={close} />}
    </>
  );
}

type PrivateValuesProps = Readonly<{
  level: Clearance;
  onExport: (limit?: Clearance) => Promise<void>;
  onClose: () => void;
}>;

function PrivateValuesDialog({ level, onExport, onClose }: PrivateValuesProps): ReactNode {
  const [withholds, setWithholds] = useState(true);
  return (
    <FormDialog
      title={`This definition holds ${level} values`}
      submitLabel="Export"
      canSubmit
      onSubmit={() => onExport(withholds ? 'P2' : undefined)}
      onClose={onClose}
    >
      <p>
        Its steps, rules or filters quote values of {level === 'P4' ? 'P4 or unclassified' : level} columns. Without
        them the file can be read, but not applied.
      </p>
      <Checkbox checked={withholds} onChange={setWithholds}>
        Withhold the values that are stricter than P2
      </Checkbox>
    </FormDialog>
  );
}
