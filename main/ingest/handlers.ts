import { basename } from 'node:path';
import { countOf } from '#shared/names.ts';
import type { HandlersOf } from '#main/services.ts';
import { importFiles } from './import-files.ts';
import { previewFile } from './read-file.ts';

export const importHandlers: HandlersOf<'import'> = {
  'import.preview': async ({ file, options = {} }, { workspace, engine, signal }) => {
    await using folder = await workspace.scratch.newFolder();
    return await previewFile(file, options, { engine, folder: folder.path, signal, report: () => undefined });
  },

  'import.run': (request, call) => {
    const [only, ...others] = request.files;
    const what = only && others.length === 0 ? basename(only.file.path) : countOf(request.files.length, 'file');
    return call.jobs.run('import', `Import ${what}`, call, async (job) => {
      const result = await importFiles(request, call, job);
      return {
        result,
        rowCount: result.reduce((sum, { rowCount }) => sum + rowCount, 0),
        warnings: result.flatMap(({ notes }) => notes),
      };
    });
  },
};
