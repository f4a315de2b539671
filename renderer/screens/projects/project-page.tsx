import { Play } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { saveDraft, useDraft, type Draft } from '#renderer/components/editor/use-draft.ts';
import { ReadOnlyNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { href, navigate, useRoute, type ProjectTab } from '#renderer/navigation/route.ts';
import { LineageView } from '#renderer/screens/lineage/lineage-view.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import { hasWithheldConstant } from '#shared/language/withheld.ts';
import type { ProjectDetail } from '#shared/model.ts';
import { hasWithheldValues } from './can-change.ts';
import { InputsTab } from './inputs-tab.tsx';
import { kindTabs, type KindTab } from './kind-tabs.ts';
import { MappingTab } from './mapping/mapping-tab.tsx';
import { OutputTab } from './output-tab.tsx';
import { ProjectMenu } from './project-menu.tsx';
import { StatusNotice } from './project-status.tsx';
import { TransformationsTab } from './scripts/transformations-tab.tsx';

function tabsOf({ kind }: ProjectDetail): Pick<KindTab, 'tab' | 'label'>[] {
  return [
    { tab: 'datasets', label: 'Datasets' },
    { tab: 'mapping', label: 'Schema mapping' },
    { tab: 'transformations', label: 'Transformations' },
    ...kindTabs[kind],
    { tab: 'output', label: 'Output' },
    { tab: 'lineage', label: 'Lineage' },
  ];
}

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
  const draft = useDraft({ project }, project.script);
  const inputDraft = useRef<Draft>(null);
  const task = useTask();
  const KindView = kindTabs[project.kind].find((each) => each.tab === tab)?.View;
  // A run needs the constants, but not the comments.
  const lacksValues = [project, ...project.inputScripts].some(({ script }) => hasWithheldConstant(script));
  const canRun = draft.stored.isSuccess && !task.progress && !lacksValues;

  async function flush(): Promise<void> {
    await Promise.all([draft.flush(), inputDraft.current?.flush()]);
  }

  /** In the order in which they run, as each is checked against those before it. */
  async function save(): Promise<void> {
    if (!hasRights('curator')) return;
    await flush();
    for (const [place, { id }] of project.inputScripts.entries()) {
      await saveDraft({ project, inputScript: id }).catch((error: unknown) => {
        const { code, message, hint } = failureOf(error);
        throw new UserError(code, `Input script ${place + 1}: ${message}`, { hint });
      });
    }
    await saveDraft({ project });
  }

  async function run(how: Readonly<{ upstream?: true; force?: true }> = {}): Promise<void> {
    if (!canRun) return;
    const own = await task.run(async (options) => {
      await save();
      return call('project.run', { project: name, ...how }, options);
    });
    const after = own.upstream.length > 0 ? `, after ${plural(own.upstream.length, 'upstream project')}` : '';
    const written = (own.outputs.length > 0 ? own.outputs : [own]).map(
      ({ rowCount, dataset }) => `${plural(rowCount, 'row')} to ${dataset}`,
    );
    showToast(`Wrote ${written.join(' and ')}${after}`, {
      details: [
        ...own.upstream.flatMap((other) => other.findings.map(({ message }) => `${other.project}: ${message}`)),
        ...own.findings.map(({ message }) => message),
      ],
      action:
        useRoute.getState().tab === 'output' || KindView
          ? undefined
          : { label: 'View', run: () => navigate({ section: 'projects', name, tab: 'output' }) },
    });
  }

  useShortcuts({
    enter: () => attempt(run()),
    ...(tab !== 'transformations' && { s: () => attempt(save()) }),
  });

  return (
    <Page
      title={name}
      parent={parent}
      actions={
        task.progress ? (
          <ProgressBar progress={task.progress} onCancel={task.cancel} />
        ) : (
          <>
            <StatusNotice project={project} onRun={(how) => attempt(run(how))} />
            <ProjectMenu project={name} kind={project.kind} tab={tab} save={save} flush={flush} />
            <Button
              needs="curator"
              variant="primary"
              icon={Play}
              title={`Save the scripts and write the output (${shortcutLabel('Enter')})`}
              disabled={!canRun}
              onClick={() => attempt(run())}
            >
              Run
            </Button>
          </>
        )
      }
      tabs={tabsOf(project).map(({ tab: each, label }) => (
        <a
          key={each}
          href={href({ section: 'projects', name, tab: each })}
          aria-current={each === tab ? 'page' : undefined}
        >
          {label}
        </a>
      ))}
    >
      {hasWithheldValues(project) && tab !== 'output' && tab !== 'lineage' && <ReadOnlyNotice />}
      {tab === 'datasets' && <InputsTab project={project} />}
      {tab === 'mapping' && <MappingTab project={project} />}
      {tab === 'transformations' && <TransformationsTab project={project} draft={draft} inputDraft={inputDraft} />}
      {tab === 'lineage' && <LineageView focus={{ project: name }} traced={output?.dataset} />}
      {tab === 'output' && <OutputTab project={project} />}
      {KindView && <KindView project={project} run={() => attempt(run())} isRunning={!canRun} />}
    </Page>
  );
}
