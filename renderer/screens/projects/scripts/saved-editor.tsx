import { Save, Undo2 } from 'lucide-react';
import { Suspense, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { LazyEditor } from '#renderer/components/editor/lazy-editor.ts';
import type { Draft } from '#renderer/components/editor/use-draft.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Loaded, Loading } from '#renderer/ui/feedback.tsx';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import type { ProjectDetail } from '#shared/model.ts';
import type { ScriptSource } from '#shared/view.ts';

export async function saveScript(project: string, draft: Draft, id?: number): Promise<void> {
  if (!draft.dirty) return;
  await draft.flush();
  const { script } = draft;
  await (id === undefined
    ? call('project.saveScript', { project, script })
    : call('project.saveInputScript', { project, id, script }));
}

type SavedEditorProps = Readonly<{
  project: ProjectDetail;
  draft: Draft;
  saved: string;
  inputScript?: ScriptSource['inputScript'];
}>;

/** The editor for one of a project's scripts, which has a saved text to return to. */
export function SavedEditor({
  project: { name: project, inputs },
  draft,
  saved,
  inputScript,
}: SavedEditorProps): ReactNode {
  const save = (): void => attempt(saveScript(project, draft, inputScript?.id));
  useShortcuts({ s: save });

  function revert(): void {
    const { script } = draft;
    draft.edit(saved);
    offerUndo('Went back to the saved script', async () => {
      draft.edit(script);
      await call('draft.save', { project, inputScript: inputScript?.id, script });
    });
  }

  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={draft.stored}>
        {() => (
          <LazyEditor project={project} inputScript={inputScript} draft={draft} datasets={inputs}>
            {draft.dirty && (
              <>
                <IconButton icon={Undo2} label="Go back to the saved script" onClick={revert} />
                <Button
                  needs="curator"
                  variant="ghost"
                  icon={Save}
                  title={`Save (${shortcutLabel('S')})`}
                  onClick={save}
                >
                  <WideLabel>Save</WideLabel>
                </Button>
              </>
            )}
          </LazyEditor>
        )}
      </Loaded>
    </Suspense>
  );
}
