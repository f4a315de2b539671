import { closeCompletion } from '@codemirror/autocomplete';
import { EditorView } from '@codemirror/view';
import { useMemo, type KeyboardEvent, type ReactNode } from 'react';
import { ScriptEditor } from '#renderer/components/editor/script-editor.tsx';
import type { Problem } from '#shared/errors.ts';
import type { PreviewColumn } from '#shared/features/import.ts';
import styles from '../card.module.css';

export type FormulaInputProps = Readonly<{
  attribute: string;
  formula: string;
  columns: readonly Pick<PreviewColumn, 'name' | 'type'>[];
  problem: Problem | undefined;
  onChange: (formula: string) => void;
}>;

/** A dialog sees Escape first and marks it as handled, so the editor would leave its list open. */
function closeListOnEscape({ key, currentTarget }: KeyboardEvent<HTMLElement>): void {
  const view = key === 'Escape' && EditorView.findFromDOM(currentTarget);
  if (view) closeCompletion(view);
}

export function FormulaInput({ attribute, formula, columns, problem, onChange }: FormulaInputProps): ReactNode {
  const problems = useMemo(() => (problem ? [problem] : []), [problem]);
  return (
    <>
      <div
        className={styles.formula}
        data-invalid={problem !== undefined}
        data-own-escape
        onKeyDown={closeListOnEscape}
      >
        <ScriptEditor
          script={formula}
          problems={problems}
          embedding={{
            label: `Formula for ${attribute}`,
            placeholder: 'For example: upper(trim(name))',
            formulaOver: columns.map(({ name, type }) => ({ name, type, qualifier: null, hidden: false })),
          }}
          onChange={onChange}
        />
      </div>
      {problem && (
        <p className={styles.problem} role="alert">
          {problem.message} {problem.hint}
        </p>
      )}
    </>
  );
}
