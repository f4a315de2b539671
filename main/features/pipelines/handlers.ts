import { checkWritten } from '#main/features/rules/status.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { keepingFailure } from '#main/features/jobs/failures.ts';
import { deleteDataflow, requireDataflow } from '#main/store/catalog/dataflows.ts';
import { pipelinesAt, requireWholePipeline, runPipeline, savePipeline } from './pipelines.ts';

export const pipelineHandlers: HandlersOf<'pipeline'> = {
  'pipeline.list': (_, { workspace, actor }) => workspace.read((catalog) => pipelinesAt(catalog, actor)),
  'pipeline.save': ({ pipeline, previousName }, call) => savePipeline(pipeline, previousName, call),
  'pipeline.delete': ({ pipeline }, { workspace, actor }) =>
    workspace.write((catalog) => {
      requireWholePipeline(catalog, pipeline, actor, 'change');
      return deleteDataflow(catalog, 'pipeline', pipeline);
    }),
  'pipeline.run': ({ pipeline, skipInvalid = false }, call) =>
    call.jobs.run('pipeline', `Run ${pipeline}`, call, async (job) => {
      const { id } = await call.workspace.read((catalog) => requireDataflow(catalog, 'pipeline', pipeline));
      const written = await keepingFailure({ kind: 'pipeline', id }, { ...call, signal: job.signal }, () =>
        runPipeline(pipeline, { skipInvalid }, call, job),
      );
      const result = { ...written, notes: [...written.notes, ...(await checkWritten(written.dataset, call, job))] };
      return { result, rowCount: result.rowCount, warnings: result.notes };
    }),
};
