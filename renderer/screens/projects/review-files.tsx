import { useQuery } from '@tanstack/react-query';
import { Download, FileInput } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { ConfirmExport, isSensitive } from '#renderer/components/export/plan-summary.tsx';
import { showExported } from '#renderer/components/export/show-exported.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Loading, Note } from '#renderer/ui/feedback.tsx';
import { MenuItem, MenuSeparator } from '#renderer/ui/menu.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { ExportPlan } from '#shared/features/privacy.ts';
import type { ProjectKind } from '#shared/features/project-kinds.ts';
import { describeImported } from '#shared/features/review-files.ts';

type Subject = Readonly<{ feature: 'categories' | 'mastering'; noun: string }>;

const subjects: Readonly<Partial<Record<ProjectKind, Subject>>> = {
  categorization: { feature: 'categories', noun: 'label' },
  mastering: { feature: 'mastering', noun: 'decision' },
};

/** The menu items that export and import a project's hand labels or decisions, and the dialog that one has opened. */
export function useReviewFiles(project: string, kind: ProjectKind): Record<'items' | 'dialog', ReactNode> {
  const [plan, setPlan] = useState<ExportPlan>();
  const [file, setFile] = useState<FileRef>();
  const subject = subjects[kind];
  if (subject === undefined) return { items: null, dialog: null };
  const { feature, noun } = subject;

  async function write(): Promise<void> {
    const target = await host().pickExportTarget(`${project}-${noun}s.csv`);
    if (!target) return;
    const exported = await call(`${feature}.export`, { project, path: target.path });
    await target.deliver();
    showExported(exported);
  }

  async function startExport(): Promise<void> {
    const { privacy } = await call(`${feature}.export`, { project });
    if (isSensitive(privacy)) setPlan(privacy);
    else await write();
  }

  const pickFile = async (): Promise<void> => setFile((await host().pickFiles())[0]);
  return {
    items: (
      <>
        <MenuSeparator />
        <MenuItem icon={Download} detail=".csv" onSelect={() => attempt(startExport())}>
          Export {noun}s
        </MenuItem>
        <MenuItem needs="curator" icon={FileInput} onSelect={() => attempt(pickFile())}>
          Import {noun}s…
        </MenuItem>
      </>
    ),
    dialog: (
      <>
        {plan && <ConfirmExport plan={plan} onExport={() => attempt(write())} onClose={() => setPlan(undefined)} />}
        {file && <ImportDialog {...subject} project={project} file={file} onClose={() => setFile(undefined)} />}
      </>
    ),
  };
}

type ImportDialogProps = Subject & Readonly<{ project: string; file: FileRef; onClose: () => void }>;

function ImportDialog({ feature, noun, project, file, onClose }: ImportDialogProps): ReactNode {
  // Not a command's usual query, which would be kept after the file has changed.
  const { data, error } = useQuery({
    queryKey: ['review file', project, file],
    queryFn: ({ signal }) => call(`${feature}.import`, { project, file, dryRun: true }, { signal }),
    gcTime: 0,
  });
  return (
    <FormDialog
      title={`Import ${noun}s`}
      submitLabel="Import"
      canSubmit={data !== undefined && data.added + data.replaced > 0}
      onClose={onClose}
      onSubmit={async () => {
        const imported = await call(`${feature}.import`, { project, file });
        showToast(`Imported ${describeImported(imported, noun)}. They apply at the next run.`);
      }}
    >
      {error ? <FailureNote failure={failureOf(error)} /> : !data && <Loading />}
      {data && <p role="status">{describeImported(data, noun)}.</p>}
      {data && data.notes.length > 0 && (
        <Note tone={data.leftOut > 0 ? 'warn' : 'neutral'}>{data.notes.join(' ')}</Note>
      )}
    </FormDialog>
  );
}
