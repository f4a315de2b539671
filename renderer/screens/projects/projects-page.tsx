import { BookOpen, FileInput, Plus, Trash2, Workflow } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { actions } from '#renderer/navigation/actions.ts';
import { href } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime, plural } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { projectKinds } from '#shared/features/project-kinds.ts';
import type { ProjectSummary } from '#shared/model.ts';
import { ApplyDialog } from './apply-dialog.tsx';
import { StatusCell } from './project-status.tsx';

const NAMED_INPUTS = 3;

async function deleteProject(project: string): Promise<void> {
  const { id } = await call('project.delete', { project });
  offerUndo(`Deleted ${project}`, () => call('project.undelete', { id }));
}

export function ProjectsPage(): ReactNode {
  const projects = useCommand('project.list', {});
  const [applying, setApplying] = useState(false);
  const apply = (
    <Button
      needs="curator"
      icon={FileInput}
      title="Create or change a project from a YAML file"
      onClick={() => setApplying(true)}
    >
      Apply definition
    </Button>
  );
  const create = (
    <Button needs="curator" variant="primary" icon={Plus} onClick={actions['new-project']}>
      New project
    </Button>
  );
  return (
    <Page
      title="Projects"
      actions={
        <>
          {apply}
          {projects.data?.length ? create : null}
        </>
      }
    >
      <Loaded query={projects}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState
              icon={Workflow}
              title="No projects yet"
              text="A project maps datasets to one schema, transforms them with a script and writes a unified dataset. It can then find duplicates, or categorize the rows."
            >
              {create}
              <Button needs="curator" icon={BookOpen} onClick={actions['open-example']}>
                Open the example
              </Button>
            </EmptyState>
          ) : (
            <List
              label="Projects"
              columns="minmax(0, 2.5fr) 112px minmax(0, 2.5fr) minmax(96px, 1.8fr) 84px 156px 26px"
              head={
                <>
                  <Heading>Name</Heading>
                  <Heading>Kind</Heading>
                  <Heading>Inputs</Heading>
                  <Heading>Status</Heading>
                  <Heading numeric>Output rows</Heading>
                  <Heading>Last run</Heading>
                  <div role="cell" />
                </>
              }
            >
              {all.map((project) => (
                <ProjectRow key={project.id} project={project} />
              ))}
            </List>
          )
        }
      </Loaded>
      {applying && <ApplyDialog onClose={() => setApplying(false)} />}
    </Page>
  );
}

function ProjectRow({ project }: { project: ProjectSummary }): ReactNode {
  const { name, kind, inputs, output, lastRunAt } = project;
  return (
    <div role="row" className={list.row}>
      <div role="cell" className={list.inline}>
        <Workflow />
        <a className={list.link} title={name} href={href({ section: 'projects', name })}>
          {name}
        </a>
      </div>
      <div role="cell" className={list.quiet}>
        {projectKinds[kind].label}
      </div>
      <div role="cell" className={list.quiet} title={inputs.join('\n')}>
        {inputs.length > NAMED_INPUTS ? plural(inputs.length, 'dataset') : inputs.join(', ')}
      </div>
      <StatusCell project={project} />
      <div role="cell" className={list.number}>
        {output && formatCount(output.rowCount)}
      </div>
      <div role="cell" className={list.quiet}>
        {lastRunAt ? formatTime(lastRunAt) : 'Never'}
      </div>
      <div role="cell">
        <IconButton
          needs="curator"
          icon={Trash2}
          label={`Delete ${name}`}
          onClick={() => attempt(deleteProject(name))}
        />
      </div>
    </div>
  );
}
