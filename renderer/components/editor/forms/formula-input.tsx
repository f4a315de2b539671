import { useEffect, useRef, type ReactNode } from 'react';
import { ScriptEditor } from '../script-editor.tsx';
import type { EditorHandle } from '../steps/editor-handle.ts';
import styles from './forms.module.css';
import { useInput } from './step-input.ts';

type FormulaInputProps = Readonly<{
  label: string;
  value: string;
  example?: string;
  takesFocus?: boolean;
  onChange: (formula: string) => void;
}>;

export function FormulaInput({ label, value, example, takesFocus, onChange }: FormulaInputProps): ReactNode {
  const editor = useRef<EditorHandle>(null);
  const { readable } = useInput();
  useEffect(() => {
    if (takesFocus) editor.current?.select({ from: Infinity, to: Infinity });
  }, [takesFocus]);
  return (
    <div className={styles.formula}>
      <ScriptEditor
        ref={editor}
        script={value}
        problems={null}
        embedding={{ label, placeholder: example ?? 'Type a column or a function', formulaOver: readable }}
        onChange={onChange}
      />
    </div>
  );
}
