import { basename } from 'node:path';
import { countOf } from '#shared/names.ts';
import { previewFile } from '#main/ingest/read-file.ts';
import { checkWritten } from '#main/features/rules/status.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { deleteDataflow, undeleteDataflow } from '#main/store/catalog/dataflows.ts';
import { requireWholeUploader, saveUploader, uploadersAt } from './uploaders.ts';
import { importFiles, planImport } from './import-files.ts';
import { sheetsToRead } from '#main/ingest/list-sheets.ts';

export const uploadHandlers: HandlersOf<'import' | 'uploader' | 'dataflow'> = {
  'import.preview': async ({ file, options = {} }, { workspace, engine, signal }) => {
    await using folder = await workspace.scratch.newFolder();
    return await previewFile(file, options, { engine, folder: folder.path, signal, report: () => undefined });
  },

  'import.sheets': async ({ file, options }, { workspace, engine, signal }) => {
    await using folder = await workspace.scratch.newFolder();
    const sheets = await sheetsToRead(file, options, { engine, folder: folder.path, signal, report: () => undefined });
    return sheets.map((sheet) => sheet ?? null);
  },

  'import.paste': ({ text }, { staged }) => staged.keepPasted(text),

  'import.plan': (request, call) =>
    planImport(request, call, call.signal, (progress) => void call.emit(progress).catch(() => undefined)),

  'import.run': (request, call) => {
    const [only, ...others] = request.files;
    const what = only && others.length === 0 ? basename(only.file.path) : countOf(request.files.length, 'file');
    return call.jobs.run('import', `Import ${what}`, call, async (job) => {
      const result = [];
      for (const one of await importFiles(request, call, job))
        result.push({ ...one, notes: [...one.notes, ...(await checkWritten(one.dataset, call, job))] });
      return {
        result,
        rowCount: result.reduce((sum, { rowCount }) => sum + rowCount, 0),
        warnings: result.flatMap(({ dataset, notes }) =>
          result.length > 1 ? notes.map((note) => `${dataset}: ${note}`) : notes,
        ),
      };
    });
  },

  'uploader.list': (_, { workspace, actor }) => workspace.read((catalog) => uploadersAt(catalog, actor)),
  'uploader.save': ({ uploader, previousName }, { workspace, actor }) =>
    workspace.write((catalog) => {
      if (previousName !== undefined) requireWholeUploader(catalog, previousName, actor);
      saveUploader(catalog, uploader, previousName);
    }),
  'uploader.delete': ({ uploader }, { workspace, actor }) =>
    workspace.write((catalog) => {
      requireWholeUploader(catalog, uploader, actor);
      return deleteDataflow(catalog, 'uploader', uploader);
    }),

  'dataflow.undelete': ({ id, name }, { workspace }) =>
    workspace.write((catalog) => undeleteDataflow(catalog, id, name)),
};
