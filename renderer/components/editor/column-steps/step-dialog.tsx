import type { ReactNode } from 'react';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import type { ResultColumn, ScriptSource } from '#shared/view.ts';
import styles from '../transform-editor.module.css';

/** Rejects, and leaves the script as it is, if the statement has an error there. */
export type AddStep = (statement: string) => Promise<void>;

export type ColumnDialogProps = Readonly<{
  column: ResultColumn;
  /** All the preview's columns, and what it shows. */
  columns: readonly ResultColumn[];
  source: ScriptSource;
  onAdd: AddStep;
  onClose: () => void;
}>;

type StepDialogProps = Pick<ColumnDialogProps, 'onAdd' | 'onClose'> &
  Readonly<{
    title: string;
    statement: string;
    /** Whether the fields say enough. */
    complete?: boolean;
    children: ReactNode;
  }>;

/** A dialog with form fields, and below them the statement that they generate. */
export function StepDialog({
  title,
  statement,
  complete = true,
  onAdd,
  onClose,
  children,
}: StepDialogProps): ReactNode {
  return (
    <FormDialog
      title={title}
      submitLabel="Add step"
      canSubmit={complete}
      onSubmit={() => onAdd(statement)}
      onClose={onClose}
    >
      {children}
      <code className={styles.statement}>{complete ? statement : '// The step appears here as you type.'}</code>
    </FormDialog>
  );
}
