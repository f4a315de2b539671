import {
  ArrowLeft,
  ArrowRight,
  ChevronRight,
  Ellipsis,
  History,
  ListChecks,
  Merge,
  Plus,
  Trash2,
  Unplug,
  Save,
} from 'lucide-react';
import { useImperativeHandle, useMemo, useState, Suspense, type ReactNode, type Ref } from 'react';
import type { InputScriptInfo } from '#shared/features/projects.ts';
import type { ProjectDetail } from '#shared/model.ts';
import type { ScriptSource } from '#shared/view.ts';
import { call } from '#renderer/api/connection.ts';
import { QueryChart } from '#renderer/components/chart/query-chart.ts';
import { useRememberedView } from '#renderer/components/grid/use-remembered-view.ts';
import {
  useDraft,
  useInputDrafts,
  replaceDraft,
  saveDraft,
  type Draft,
} from '#renderer/components/editor/use-draft.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, Loading } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Menu, MenuItem, MenuSeparator } from '#renderer/ui/menu.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { LazyEditor } from '#renderer/components/editor/lazy-editor.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { ScriptInputsDialog } from './script-inputs-dialog.tsx';
import list from '#renderer/ui/list.module.css';
import { hasWithheldValues } from '../can-change.ts';
import styles from '../projects.module.css';

type SavedEditorProps = Readonly<{
  project: ProjectDetail;
  draft: Draft;
  inputScript?: ScriptSource['inputScript'];
}>;

type TransformationsTabProps = Readonly<{
  project: ProjectDetail;
  /** Of the unified script. */
  draft: Draft;
  /** Gets the draft of the input script that is open. */
  inputDraft: Ref<Draft>;
}>;

function scopeLabel({ inputs }: InputScriptInfo): string {
  if (inputs === null) return 'Every input';
  return inputs.length === 1 ? inputs.join() : plural(inputs.length, 'input');
}

export function TransformationsTab({ project, draft, inputDraft }: TransformationsTabProps): ReactNode {
  const { inputScripts } = project;
  const [openId, setOpenId] = useState<number | null>(null);
  const [choosing, setChoosing] = useState<InputScriptInfo | 'new' | null>(null);
  const isReadOnly = hasWithheldValues(project);
  const open = inputScripts.find(({ id }) => id === openId);
  return (
    <>
      <div className={styles.scripts} role="group" aria-label="Scripts, in the order in which they run">
        {inputScripts.map((script, place) => (
          <span key={script.id}>
            <Button
              variant="ghost"
              aria-pressed={script === open}
              aria-label={`Input script ${place + 1}: ${scopeLabel(script)}`}
              title={`Input script ${place + 1} runs before the union, on ${script.inputs?.join(', ') ?? 'every input'}`}
              onClick={() => setOpenId(script.id)}
            >
              <small>{place + 1}</small>
              <span className={list.text}>{scopeLabel(script)}</span>
            </Button>
            {script === open && !isReadOnly && (
              <ScriptMenu project={project} script={script} onChoose={() => setChoosing(script)} />
            )}
          </span>
        ))}
        <Button
          needs="curator"
          variant="ghost"
          icon={Plus}
          title="Add a script that runs on chosen inputs, before the union"
          disabled={isReadOnly}
          onClick={() => setChoosing('new')}
        >
          Input script
        </Button>
        <ChevronRight />
        <Button
          variant="ghost"
          icon={Merge}
          title="The script that runs on all rows, after the union"
          aria-pressed={!open}
          onClick={() => setOpenId(null)}
        >
          Unified dataset
        </Button>
      </div>
      {open === undefined ? (
        <SavedEditor project={project} draft={draft} />
      ) : open.inputs?.length === 0 ? (
        <EmptyState icon={Unplug} title="This script runs on no input" text="Its inputs have left the project.">
          <Button needs="curator" onClick={() => setChoosing(open)}>
            Choose inputs
          </Button>
        </EmptyState>
      ) : (
        <InputScriptEditor key={open.id} ref={inputDraft} project={project} script={open} />
      )}
      {choosing && (
        <ScriptInputsDialog
          project={project}
          script={choosing === 'new' ? null : choosing}
          onSaved={setOpenId}
          onClose={() => setChoosing(null)}
        />
      )}
    </>
  );
}

type ScriptProps = Readonly<{ project: ProjectDetail; script: InputScriptInfo }>;

function InputScriptEditor({
  ref,
  project,
  script: { id, script, inputs },
}: ScriptProps & { ref: Ref<Draft> }): ReactNode {
  const draft = useDraft({ project, inputScript: id }, script);
  useImperativeHandle(ref, () => draft);
  const inputScript = useMemo(() => ({ id, inputs: [...(inputs ?? [])] }), [id, inputs]);
  return <SavedEditor project={project} draft={draft} inputScript={inputScript} />;
}

function ScriptMenu({
  project: { name: project, inputScripts },
  script,
  onChoose,
}: ScriptProps & { onChoose: () => void }): ReactNode {
  const { id } = script;
  const place = inputScripts.indexOf(script);
  const moveTo = (position: number): void => attempt(call('project.saveInputScript', { project, id, position }));
  async function remove(): Promise<void> {
    await call('project.deleteInputScript', { project, id });
    offerUndo(`Deleted input script ${place + 1}`, () => call('project.undeleteInputScript', { project, id }));
  }
  return (
    <Menu
      align="start"
      trigger={<IconButton needs="curator" icon={Ellipsis} label={`Options for input script ${place + 1}`} />}
    >
      <MenuItem icon={ListChecks} onSelect={onChoose}>
        Choose inputs…
      </MenuItem>
      <MenuItem icon={ArrowLeft} disabled={place === 0} onSelect={() => moveTo(place - 1)}>
        Run earlier
      </MenuItem>
      <MenuItem icon={ArrowRight} disabled={place === inputScripts.length - 1} onSelect={() => moveTo(place + 1)}>
        Run later
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Trash2} onSelect={() => attempt(remove())}>
        Delete
      </MenuItem>
    </Menu>
  );
}

/** The editor for one of a project's scripts, which has a saved text to return to. */
function SavedEditor({ project, draft, inputScript }: SavedEditorProps): ReactNode {
  const address = { project, inputScript: inputScript?.id };
  const save = (): void => attempt(saveDraft(address));
  const revert = (): void => attempt(replaceDraft(address, null, 'Went back to the saved script'));
  useShortcuts({ s: save });
  // Run saves every draft first, so the preview goes by the drafts of the scripts before this one.
  const ids = project.inputScripts.map(({ id }) => id);
  const inputDrafts = useInputDrafts(
    project,
    inputScript?.id === undefined ? ids : ids.slice(0, ids.indexOf(inputScript.id)),
  );
  const [{ chart }, arrange] = useRememberedView(
    useMemo(() => ({ project: project.id, inputScript: inputScript?.id }), [project.id, inputScript?.id]),
  );
  const keptChart = useMemo(
    () => ({ chart, setChart: (next: typeof chart) => arrange((now) => ({ ...now, chart: next })) }),
    [chart, arrange],
  );
  if (!inputDrafts) return <Loading />;

  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={draft.stored}>
        {() => (
          <QueryChart value={keptChart}>
            <LazyEditor
              project={project.name}
              inputScript={inputScript}
              inputDrafts={inputDrafts}
              draft={draft}
              datasets={project.inputs}
              hasGaps={hasWithheldValues(project)}
            >
              {draft.dirty && (
                <>
                  <IconButton icon={History} label="Go back to the saved script" onClick={revert} />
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
          </QueryChart>
        )}
      </Loaded>
    </Suspense>
  );
}
