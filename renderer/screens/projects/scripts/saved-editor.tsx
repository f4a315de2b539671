import { Save, Undo2 } from 'lucide-react';
import { Suspense, type ReactNode } from 'react';
import { LazyEditor } from '#renderer/components/editor/lazy-editor.ts';
import { replaceDraft, saveDraft, type Draft } from '#renderer/components/editor/use-draft.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Loaded, Loading } from '#renderer/ui/feedback.tsx';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import type { ProjectDetail } from '#shared/model.ts';
import type { ScriptSource } from '#shared/view.ts';

type SavedEditorProps = Readonly<{
  project: ProjectDetail;
  draft: Draft;
  inputScript?: ScriptSource['inputScript'];
}>;

/** The editor for one of a project's scripts, which has a saved text to return to. */
export function SavedEditor({ project, draft, inputScript }: SavedEditorProps): ReactNode {
  const address = { project, inputScript: inputScript?.id };
  const save = (): void => attempt(saveDraft(address));
  const revert = (): void => attempt(replaceDraft(address, null, 'Went back to the saved script'));
  useShortcuts({ s: save });

  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={draft.stored}>
        {() => (
          <LazyEditor project={project.name} inputScript={inputScript} draft={draft} datasets={project.inputs}>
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
