import { basename } from 'node:path';
import { countOf } from '#shared/names.ts';
import { previewFile } from '#main/ingest/read-file.ts';
import type { HandlersOf } from '#main/services.ts';
import { deleteDataflow, undeleteDataflow } from './dataflows/dataflow-store.ts';
import { runPipeline, savePipeline } from './dataflows/pipelines.ts';
import { listPipelines } from './dataflows/saved-pipelines.ts';
import { listUploaders, saveUploader } from './dataflows/uploaders.ts';
import { importFiles, planImport } from './import-files.ts';

export const uploadHandlers: HandlersOf<'import' | 'uploader' | 'pipeline' | 'dataflow'> = {
  'import.preview': async ({ file, options = {} }, { workspace, engine, signal }) => {
    await using folder = await workspace.scratch.newFolder();
    return await previewFile(file, options, { engine, folder: folder.path, signal, report: () => undefined });
  },

  'import.plan': (request, call) =>
    planImport(request, call, call.signal, (progress) => void call.emit(progress).catch(() => undefined)),

  'import.run': (request, call) => {
    const [only, ...others] = request.files;
    const what = only && others.length === 0 ? basename(only.file.path) : countOf(request.files.length, 'file');
    return call.jobs.run('import', `Import ${what}`, call, async (job) => {
      const result = await importFiles(request, call, job);
      return {
        result,
        rowCount: result.reduce((sum, { rowCount }) => sum + rowCount, 0),
        warnings: result.flatMap(({ dataset, notes }) =>
          result.length > 1 ? notes.map((note) => `${dataset}: ${note}`) : notes,
        ),
      };
    });
  },

  'uploader.list': (_, { workspace }) => workspace.read(listUploaders),
  'uploader.save': ({ uploader, previousName }, { workspace }) =>
    workspace.write((catalog) => saveUploader(catalog, uploader, previousName)).then(() => null),
  'uploader.delete': ({ uploader }, { workspace }) =>
    workspace.write((catalog) => deleteDataflow(catalog, 'uploader', uploader)),

  'pipeline.list': (_, { workspace }) => workspace.read(listPipelines),
  'pipeline.save': ({ pipeline, previousName }, call) => savePipeline(pipeline, previousName, call).then(() => null),
  'pipeline.delete': ({ pipeline }, { workspace }) =>
    workspace.write((catalog) => deleteDataflow(catalog, 'pipeline', pipeline)),
  'pipeline.run': ({ pipeline, skipInvalid = false }, call) =>
    call.jobs.run('pipeline', `Run ${pipeline}`, call, async (job) => {
      const { refreshComponent } = await import('#main/read-components/refresh/refresh.ts');
      const result = await runPipeline(pipeline, skipInvalid, call, job, refreshComponent);
      return { result, rowCount: result.rowCount, warnings: result.notes };
    }),

  'dataflow.undelete': ({ id }, { workspace }) =>
    workspace.write((catalog) => undeleteDataflow(catalog, id)).then(() => null),
};
