import { useMutation } from '@tanstack/react-query';
import { FolderOpen } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { editProperties } from '#renderer/components/privacy-levels/reason-dialog.tsx';
import { navigate } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Note, Spinner } from '#renderer/ui/feedback.tsx';
import list from '#renderer/ui/list.module.css';
import { offerUndo } from '#renderer/ui/toasts.ts';
import { UserError, type Failure } from '#shared/errors.ts';
import { describePropertyChange, MAX_DEFINITION_LENGTH, type AppliedDefinition } from '#shared/features/projects.ts';
import styles from './projects.module.css';

type Rehearsal = Readonly<{ text: string; result: AppliedDefinition }>;

const outcomes: Readonly<Record<AppliedDefinition['outcome'], (project: string) => string>> = {
  created: (project) => `This creates the project ${project}.`,
  changed: (project) => `This replaces the inputs, mappings and scripts of ${project} with those of the file.`,
  unchanged: (project) => `${project} is already as the file defines it.`,
};

async function rehearse(file: File, name: string | undefined): Promise<Rehearsal> {
  if (file.size > MAX_DEFINITION_LENGTH)
    throw new UserError('bad-file', `"${file.name}" is too large to be a project definition.`);
  const text = await file.text();
  // A garbled accent in a script would silently match nothing.
  if (text.includes('\ufffd'))
    throw new UserError('bad-file', `"${file.name}" is not UTF-8 text.`, { hint: 'Save it as UTF-8.' });
  return { text, result: await call('project.apply', { text, name, dryRun: true }) };
}

/** `expected` is the definition as it was just after applying. */
async function undo({ project, previous, properties }: AppliedDefinition, expected: string): Promise<void> {
  if (previous === null)
    await call('project.delete', { project, expected }).then(() => navigate({ section: 'projects' }));
  else await call('project.apply', { text: previous, expected });
  await editProperties(
    properties.map(({ before, value, ...address }) => ({ ...address, value: before, expected: value })),
    () => undefined,
  );
}

/** Without a project, it applies to the one that the file names. */
export function ApplyDialog({ project, onClose }: { project?: string; onClose: () => void }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const check = useMutation({ networkMode: 'always', mutationFn: (file: File) => rehearse(file, project) });
  const result = check.data?.result;
  return (
    <FormDialog
      title="Apply a project definition"
      submitLabel="Apply"
      canSubmit={result !== undefined && result.outcome !== 'unchanged'}
      onClose={onClose}
      onSubmit={async () => {
        const applied = await call('project.apply', { text: check.data?.text ?? '', name: project });
        const expected = await call('project.export', { project: applied.project });
        offerUndo(`Applied the definition of ${applied.project}`, () => undo(applied, expected));
        navigate({ section: 'projects', name: applied.project });
      }}
    >
      <input
        ref={picker}
        type="file"
        accept=".yaml,.yml"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) check.mutate(target.files[0]);
          // The same file can then be chosen again, once it has been corrected.
          target.value = '';
        }}
      />
      <div className={styles.chosenFile}>
        <Button icon={FolderOpen} onClick={() => picker.current?.click()}>
          Choose a file
        </Button>
        <span className={list.quiet}>{check.variables?.name ?? 'A YAML file exported from a project'}</span>
        {check.isPending && <Spinner />}
      </div>
      <div className={styles.outcome} aria-live="polite">
        {check.isError && <Problems failure={failureOf(check.error)} />}
        {result && <Note tone="neutral">{outcomes[result.outcome](result.project)}</Note>}
        {result && result.properties.length + result.notes.length > 0 && (
          <ul tabIndex={0} aria-label="What else to know">
            {[...result.properties.map(describePropertyChange), ...result.notes].map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        )}
      </div>
    </FormDialog>
  );
}

function Problems({ failure }: { failure: Failure }): ReactNode {
  if (failure.script === undefined) return <FailureNote failure={failure} />;
  const { source, problems } = failure.script;
  const lines = source.split('\n');
  return (
    <Note tone="bad">
      <ul tabIndex={0} aria-label="Problems">
        {problems.map(({ span, message, hint }, index) => {
          const line = source.slice(0, span.from).split('\n').length;
          return (
            <li key={index}>
              Line {line}: {message} {hint}
              <code className={list.text}>{lines[line - 1]?.trim()}</code>
            </li>
          );
        })}
      </ul>
    </Note>
  );
}
