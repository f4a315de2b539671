import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import type { DatasetSummary, Dependent } from '#shared/model.ts';
import styles from './datasets.module.css';
import { ShareDialog } from './sharing/share-dialog.tsx';
import { TagsDialog } from './tags.tsx';

type Callbacks = Readonly<{ onRenamed?: (name: string) => void; onDeleted?: () => void }>;

type DatasetActions = Readonly<{
  tag: (datasets: readonly DatasetSummary[]) => void;
  rename: (dataset: string) => void;
  share: (dataset: string) => void;
  /** Asks first only if something depends on them. */
  remove: (datasets: string[]) => void;
  dialog: ReactNode;
}>;

export function useDatasetActions({ onRenamed, onDeleted }: Callbacks = {}): DatasetActions {
  const [dialog, setDialog] = useState<ReactNode>(null);
  const onClose = (): void => setDialog(null);

  async function remove(datasets: string[]): Promise<void> {
    const what = datasets.length === 1 ? datasets.join() : plural(datasets.length, 'dataset');
    async function confirmed(): Promise<void> {
      const { ids } = await call('dataset.delete', { datasets });
      onDeleted?.();
      offerUndo(`Deleted ${what}`, () => call('dataset.undelete', { ids }));
    }
    const dependents = await call('dataset.dependents', { datasets });
    // Every import creates an uploader, so uploaders alone do not call for a confirmation.
    if (dependents.every(({ kind }) => kind === 'uploader')) return confirmed();
    const readers = dependents.filter(({ use }) => use === 'input');
    const blocked = readers.length > 0;
    setDialog(
      <FormDialog
        title={`Delete ${what}`}
        submitLabel="Delete"
        canSubmit={!blocked}
        isDangerous
        onSubmit={confirmed}
        onClose={onClose}
      >
        <Dependents dependents={blocked ? readers : dependents}>
          {blocked
            ? "A project's input cannot be deleted. Remove it from the project first."
            : 'These depend on what you are deleting:'}
        </Dependents>
      </FormDialog>,
    );
  }

  return {
    tag: (datasets) => setDialog(<TagsDialog datasets={datasets} onClose={onClose} />),
    rename: (dataset) => setDialog(<RenameDialog dataset={dataset} onRenamed={onRenamed} onClose={onClose} />),
    share: (dataset) => setDialog(<ShareDialog dataset={dataset} onClose={onClose} />),
    remove: (datasets) => attempt(remove(datasets)),
    dialog,
  };
}

const uses: Readonly<Record<Dependent['use'], string>> = {
  source: 'reads',
  input: 'reads',
  script: 'has a script that names',
  destination: 'writes to',
};

function Dependents({ dependents, children }: { dependents: readonly Dependent[]; children: string }): ReactNode {
  const groups = new Map<string, Dependent & { datasets: string[] }>();
  for (const dependent of dependents) {
    const key = `${dependent.kind} ${dependent.use} ${dependent.name}`;
    groups.set(key, { ...dependent, datasets: [...(groups.get(key)?.datasets ?? []), dependent.dataset] });
  }
  return (
    <Note tone="warn">
      {children}
      <ul className={styles.dependents} aria-label="Dependents">
        {Array.from(groups, ([key, { kind, name, use, datasets }]) => (
          <li key={key}>
            The {kind === 'rules' ? 'rule set of' : kind} <b>{name}</b> {uses[use]} {datasets.join(', ')}
          </li>
        ))}
      </ul>
    </Note>
  );
}

type RenameDialogProps = Pick<Callbacks, 'onRenamed'> & Readonly<{ dataset: string; onClose: () => void }>;

function RenameDialog({ dataset, onRenamed, onClose }: RenameDialogProps): ReactNode {
  const scripts = useCommand('dataset.dependents', { datasets: [dataset] }).data?.filter(({ use }) => use === 'script');
  return (
    <NameDialog
      title="Rename dataset"
      initial={dataset}
      onClose={onClose}
      onSubmit={async (name) => {
        await call('dataset.rename', { dataset, name });
        onRenamed?.(name);
      }}
    >
      {scripts && scripts.length > 0 && (
        <Dependents dependents={scripts}>
          These will read it by its new name. Change any that has the old name as text, in single quotes:
        </Dependents>
      )}
    </NameDialog>
  );
}
