import { Play, Route } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import type { SavedPipeline } from '#shared/features/dataflows.ts';
import { DataflowCells, DataflowList, NewButton } from '../dataflow-list.tsx';
import { MissingDataflow } from '../dataflows.tsx';
import type { SourceTabProps } from '../source-tab.ts';
import { RunStatus, usePipelineRun } from './pipeline-run.tsx';

/** Loaded lazily, because it imports the script editor. */
const PipelinePage = lazy(async () => ({ default: (await import('./pipeline-page.tsx')).PipelinePage }));

export function PipelinesTab({ id, frame }: SourceTabProps): ReactNode {
  const pipelines = useCommand('pipeline.list', {});
  const hasDatasets = useCommand('dataset.list', {}).data?.length !== 0;
  if (id === 'new') return <PipelinePage />;
  if (id !== undefined) {
    const saved = pipelines.data?.find((pipeline) => pipeline.id === id);
    return saved ? <PipelinePage saved={saved} /> : <MissingDataflow kind="pipeline" query={pipelines} />;
  }
  const create = <NewButton kind="pipeline" />;
  return (
    <Page {...frame} actions={pipelines.data?.length ? create : null}>
      <Loaded query={pipelines}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState
              icon={Route}
              title="No pipelines yet"
              text="A pipeline reads a dataset or a query, runs a script on it and writes the rows to another dataset."
            >
              {hasDatasets ? create : <ImportButton />}
            </EmptyState>
          ) : (
            <DataflowList label="Pipelines">
              {all.map((pipeline) => (
                <PipelineRow key={pipeline.id} pipeline={pipeline} />
              ))}
            </DataflowList>
          )
        }
      </Loaded>
    </Page>
  );
}

function PipelineRow({ pipeline }: { pipeline: SavedPipeline }): ReactNode {
  const run = usePipelineRun(() => Promise.resolve(pipeline.name));
  const running = run.task.progress !== null;
  return (
    <>
      <div role="row" className={list.row}>
        <DataflowCells kind="pipeline" icon={Route} dataflow={pipeline}>
          <Button
            needs="curator"
            variant="ghost"
            icon={Play}
            aria-label={`Run ${pipeline.name}`}
            disabled={running}
            onClick={() => run.start()}
          >
            Run
          </Button>
        </DataflowCells>
      </div>
      {(running || run.outcome) && (
        <div role="row">
          <div role="cell">
            <RunStatus run={run} />
          </div>
        </div>
      )}
    </>
  );
}
