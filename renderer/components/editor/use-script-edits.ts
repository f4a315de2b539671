import { useMemo, useState, type RefObject } from 'react';
import { call } from '#renderer/api/connection.ts';
import { UserError } from '#shared/errors.ts';
import type { ScriptScope } from './assist/script-context.ts';
import type { AddStep } from './column-steps/step-dialog.tsx';
import type { EditorHandle } from './steps/editor-handle.ts';
import { insertStep, readSteps, stepAt, type Edited } from './steps/steps.ts';

type ScriptEdits = Readonly<{
  edit: EditorHandle['edit'];
  /** Also takes the focus, so that typing and Undo go on from there. */
  write: EditorHandle['edit'];
  /** Puts a statement after the last one that the preview runs. */
  addStep: AddStep;
  /** The script as the latest of these left it. */
  lastEdited: string | null;
}>;

/** The functions stay the same while the user types, so that what takes them is not drawn again. */
export function useScriptEdits(
  editor: RefObject<EditorHandle | null>,
  scope: ScriptScope,
  stopping: boolean,
): ScriptEdits {
  const [lastEdited, setLastEdited] = useState<string | null>(null);
  const edits = useMemo(() => {
    const edit: ScriptEdits['edit'] = (change) =>
      editor.current?.edit((now) => {
        const next = change(now);
        setLastEdited(next.script);
        return next;
      });
    const write: ScriptEdits['write'] = (change) => {
      edit(change);
      editor.current?.focus();
    };
    const addStep: AddStep = async (statement) => {
      if (!editor.current) return;
      const insert = ({ script, cursor }: Edited): Edited =>
        insertStep(script, statement, stopping ? Math.max(0, stepAt(readSteps(script), cursor)) + 1 : undefined);
      const tried = insert(editor.current.read());
      const script = tried.script.slice(0, tried.cursor);
      const { problems } = await call('script.check', { source: { kind: 'script', script, ...scope } });
      const error = problems.find(({ severity }) => severity === 'error');
      if (error) throw new UserError('bad-script', error.message, { hint: error.hint });
      write(insert);
    };
    return { edit, write, addStep };
  }, [editor, scope, stopping]);
  return { ...edits, lastEdited };
}
