import { useMemo, useState, type RefObject } from 'react';
import { call } from '#renderer/api/connection.ts';
import { UserError } from '#shared/errors.ts';
import type { ScriptScope } from './script-scope.ts';
import type { EditorHandle } from './steps/editor-handle.ts';
import { insertStep, readSteps, statementsBefore, stepAt } from './steps/steps.ts';

export type ScriptEdits = Readonly<{
  read: () => string;
  edit: EditorHandle['edit'];
  /** Also takes the focus, so that typing and Undo go on from there. */
  write: EditorHandle['edit'];
  /** The place of a new step: after the last one that the preview runs. */
  nextIndex: () => number;
  /** Rejects with the script's first error. */
  verify: (script: string) => Promise<void>;
  /** Rejects, and leaves the script as it is, if the statement has an error there. */
  addStep: (statement: string) => Promise<void>;
}>;

/**
 * The functions stay the same while the user types, so that what takes them is not drawn again.
 * The second member is the script as the latest of them left it.
 */
export function useScriptEdits(
  editor: RefObject<EditorHandle | null>,
  scope: ScriptScope,
  stopping: boolean,
): [ScriptEdits, string | null] {
  const [lastEdited, setLastEdited] = useState<string | null>(null);
  const edits = useMemo((): ScriptEdits => {
    const read = (): string => editor.current?.read().script ?? '';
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
    function nextIndex(): number {
      const steps = readSteps(read());
      const stop = Math.max(0, stepAt(steps, editor.current?.read().cursor ?? 0));
      return stopping ? Math.min(stop + 1, steps.length) : steps.length;
    }
    async function verify(script: string): Promise<void> {
      const { problems } = await call('script.check', { source: { kind: 'script', script, ...scope } });
      const error = problems.find(({ severity }) => severity === 'error');
      if (error) throw new UserError('bad-script', error.message, { hint: error.hint });
    }
    async function addStep(statement: string): Promise<void> {
      await verify([...statementsBefore(readSteps(read()), nextIndex()), statement].join('\n'));
      write(({ script }) => insertStep(script, statement, nextIndex()));
    }
    return { read, edit, write, nextIndex, verify, addStep };
  }, [editor, scope, stopping]);
  return [edits, lastEdited];
}
