import { Play, Save, Table2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { DatasetRows } from '#renderer/datasets/dataset-rows.tsx';
import { LazyEditor } from '#renderer/editor/lazy-editor.ts';
import { useDraft } from '#renderer/editor/use-draft.ts';
import { href, navigate, projectTabs, type ProjectTab } from '#renderer/shell/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { formatTime, plural } from '#renderer/ui/format.ts';
import { Page, WideLabel } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { attempt, offerUndo, showToast } from '#renderer/ui/toasts.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { InputsTab } from './inputs-tab.tsx';
import { MappingTab } from './mapping-tab.tsx';

const tabLabels: Readonly<Record<ProjectTab, string>> = {
  datasets: 'Datasets',
  mapping: 'Schema mapping',
  transformations: 'Transformations',
  output: 'Output',
};

const parent = { label: 'Projects', href: href({ section: 'projects' }) };

export function ProjectPage({ name, tab }: { name: string; tab: ProjectTab }): ReactNode {
  const project = useCommand('project.describe', { project: name });
  if (project.isSuccess) return <OpenProject key={project.data.id} project={project.data} tab={tab} />;
  return (
    <Page title={name} parent={parent}>
      <Loaded query={project}>{() => null}</Loaded>
    </Page>
  );
}

function OpenProject({ project, tab }: { project: ProjectDetail; tab: ProjectTab }): ReactNode {
  const { name, output } = project;
  const draft = useDraft(name, project.script);
  const task = useTask();
  const canRun = draft.stored.isSuccess && !task.progress;

  async function save(): Promise<void> {
    if (!draft.dirty) return;
    await draft.flush();
    await call('project.saveScript', { project: name, script: draft.script });
  }

  async function run(): Promise<void> {
    if (!canRun) return;
    const { dataset, rowCount, findings } = await task.run(async (options) => {
      await save();
      return call('project.run', { project: name }, options);
    });
    showToast(`Wrote ${plural(rowCount, 'row')} to ${dataset}`, {
      details: findings.map(({ message }) => message),
      action:
        tab === 'output'
          ? undefined
          : { label: 'View', run: () => navigate({ section: 'projects', name, tab: 'output' }) },
    });
  }

  function revert(): void {
    const { script } = draft;
    draft.edit(project.script);
    offerUndo('Went back to the saved script', async () => {
      draft.edit(script);
      await call('draft.save', { project: name, script });
    });
  }

  useShortcuts({ s: () => attempt(save()), enter: () => attempt(run()) });

  return (
    <Page
      title={name}
      parent={parent}
      actions={
        task.progress ? (
          <ProgressBar progress={task.progress} onCancel={task.cancel} />
        ) : (
          <>
            {output && <small className={list.quiet}>Last run {formatTime(output.writtenAt)}</small>}
            <Button
              variant="primary"
              icon={Play}
              title={`Save the script and write the unified dataset (${shortcutLabel('Enter')})`}
              disabled={!canRun}
              onClick={() => attempt(run())}
            >
              Run
            </Button>
          </>
        )
      }
      tabs={projectTabs.map((each) => (
        <a
          key={each}
          href={href({ section: 'projects', name, tab: each })}
          aria-current={each === tab ? 'page' : undefined}
        >
          {tabLabels[each]}
        </a>
      ))}
    >
      {tab === 'datasets' && <InputsTab project={project} />}
      {tab === 'mapping' && <MappingTab project={project} />}
      {tab === 'transformations' && (
        <Loaded query={draft.stored}>
          {() => (
            <LazyEditor project={name} draft={draft} datasets={project.inputs}>
              {draft.dirty && (
                <>
                  <IconButton icon={Undo2} label="Go back to the saved script" onClick={revert} />
                  <Button
                    variant="ghost"
                    icon={Save}
                    title={`Save (${shortcutLabel('S')})`}
                    onClick={() => attempt(save())}
                  >
                    <WideLabel>Save</WideLabel>
                  </Button>
                </>
              )}
            </LazyEditor>
          )}
        </Loaded>
      )}
      {tab === 'output' &&
        (output ? (
          <Output dataset={output.dataset} />
        ) : (
          <EmptyState icon={Table2} title="No output yet" text="Run the project to write its unified dataset." />
        ))}
    </Page>
  );
}

function Output({ dataset }: { dataset: string }): ReactNode {
  return (
    <Loaded query={useCommand('dataset.describe', { dataset })}>{(detail) => <DatasetRows detail={detail} />}</Loaded>
  );
}
