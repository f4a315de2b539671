import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { exportFormat, type ExportFormat } from '#shared/view.ts';
import type { Handlers } from '#main/services.ts';
import { nullIfMissing, replaceFile } from '#main/workspace/files.ts';
import type { Workspace } from '#main/workspace/workspace.ts';
import { followFile } from './follow-file.ts';
import { writeRows } from './write-rows.ts';

export const exportHandlers: Pick<Handlers, 'export.run' | 'rows.print'> = {
  'export.run': ({ view, path, verbatim = false }, call) =>
    call.jobs.run('export', `Export ${basename(path)}`, call, async ({ signal, report }) => {
      const format = formatOf(path);
      const target = await checkTarget(resolve(path), call.workspace);
      const onProgress = (fraction: number): void => report({ stage: 'Writing rows', fraction });
      const result = await replaceFile(target, (temporary) =>
        writeRows(view, format, { ...call, path: temporary, verbatim, signal, onProgress }),
      );
      return { result, rowCount: result.rowCount };
    }),

  // The engine writes a file many times faster than JavaScript formats rows, so its file is passed on as it grows.
  'rows.print': async ({ view, format, verbatim = false }, call) => {
    await using folder = await call.workspace.scratch.newFolder();
    const path = join(folder.path, 'rows');
    const controller = new AbortController();
    const signal = AbortSignal.any([call.signal, controller.signal]);
    const writing = writeRows(view, format, { ...call, path, verbatim, signal });
    try {
      for await (const bytes of followFile(path, writing)) {
        signal.throwIfAborted();
        await call.emit(bytes);
      }
      return await writing;
    } finally {
      controller.abort();
      await Promise.allSettled([writing]);
    }
  },
};

function formatOf(path: string): ExportFormat {
  const format = exportFormat.safeParse(extname(path).slice(1).toLowerCase());
  if (format.success) return format.data;
  const hint = `End the name in ${exportFormat.options.map((extension) => `.${extension}`).join(', ')}.`;
  throw new UserError('refused', `The name "${basename(path)}" does not say which format to write.`, { hint });
}

/** The file to replace: a link is followed, not overwritten. */
export async function checkTarget(path: string, workspace: Workspace): Promise<string> {
  const folder = await realpath(dirname(path)).catch(nullIfMissing);
  if (folder === null) throw new UserError('not-found', `The folder ${dirname(path)} does not exist.`);
  const target = (await realpath(path).catch(nullIfMissing)) ?? join(folder, basename(path));
  if ((await stat(target).catch(nullIfMissing))?.isFile() === false)
    throw new UserError('refused', `${path} is not a file.`);
  const segments = await realpath(workspace.path('segments')).catch(nullIfMissing);
  if (segments !== null && relative(segments, target).split(sep).length === 1) {
    throw new UserError('refused', "An export cannot be saved among the workspace's own data files.");
  }
  return target;
}
