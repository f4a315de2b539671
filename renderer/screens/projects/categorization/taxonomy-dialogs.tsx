import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { FailureNote, Loading, Note } from '#renderer/ui/feedback.tsx';
import { Checkbox, TextField } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import { tiersOf, type TaxonomyChange } from '#shared/features/categorization.ts';
import type { FileRef } from '#shared/features/import.ts';
import styles from './categorization.module.css';

const PREVIEWED = 100;

export async function changeTaxonomy(project: string, change: TaxonomyChange, done: string): Promise<void> {
  const { before, after } = await call('taxonomy.change', { project, change });
  offerUndo(done, () =>
    call('taxonomy.change', { project, change: { kind: 'restore', categories: before }, expected: after }),
  );
}

export const countCategories = (count: number): string => plural(count, 'category', 'categories');

type DialogProps = Readonly<{ project: string; onClose: () => void }>;

/** Adds a category whose path begins with `start`, or renames the one that has it. */
export function PathDialog({
  project,
  kind,
  start,
  onClose,
}: DialogProps & { kind: 'add' | 'rename'; start: string }): ReactNode {
  const [path, setPath] = useState(start);
  return (
    <FormDialog
      title={kind === 'add' ? 'Add a category' : 'Rename or move'}
      submitLabel={kind === 'add' ? 'Add' : 'Save'}
      canSubmit={path.trim() !== start.trim() && path.trim() !== ''}
      onClose={onClose}
      onSubmit={() =>
        kind === 'add'
          ? changeTaxonomy(project, { kind, paths: [path] }, `Added ${path}`)
          : changeTaxonomy(project, { kind, path: start, to: path }, `${start} is now ${path}`)
      }
    >
      <TextField label="Path" autoFocus value={path} onChange={setPath} />
      <Note tone="neutral">
        Write tiers as Office &gt; Paper.
        {kind === 'rename' && ' Its labels follow it. Give the path of another category to merge the two.'}
      </Note>
    </FormDialog>
  );
}

export function LoadDialog({ project, file, onClose }: DialogProps & { file: FileRef }): ReactNode {
  const [hasHeader, setHasHeader] = useState<boolean>();
  // Not a command's usual query, which would be kept after the file has changed.
  const { data, error } = useQuery({
    queryKey: ['taxonomy file', file, hasHeader],
    queryFn: ({ signal }) => call('taxonomy.read', { file, hasHeader }, { signal }),
    gcTime: 0,
  });
  const paths = [...(data?.paths ?? [])];
  return (
    <FormDialog
      title="Load a taxonomy"
      submitLabel={data ? `Load ${countCategories(paths.length)}` : 'Load'}
      canSubmit={data !== undefined}
      onClose={onClose}
      onSubmit={() => changeTaxonomy(project, { kind: 'replace', paths }, `Loaded ${countCategories(paths.length)}`)}
    >
      <Checkbox checked={hasHeader ?? data?.hasHeader ?? false} onChange={setHasHeader}>
        The first row names the columns
      </Checkbox>
      {error ? (
        <FailureNote failure={failureOf(error)} />
      ) : (
        <div className={styles.preview} role="group" aria-label="Categories in the file" tabIndex={0}>
          {!data && <Loading />}
          {paths.slice(0, PREVIEWED).map((path) => (
            <p key={path} style={{ paddingLeft: `${tiersOf(path).length - 1}lh` }}>
              {tiersOf(path).at(-1)}
            </p>
          ))}
          {paths.length > PREVIEWED && <p>…</p>}
        </div>
      )}
      {data && data.notes.length > 0 && <Note tone="neutral">{data.notes.join(' ')}</Note>}
    </FormDialog>
  );
}
