import { basename, extname, join, resolve } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { describeHighest } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import { exportFormat, type Exported, type ExportFormat, type View } from '#shared/view.ts';
import { audit } from '#main/privacy/audit-log.ts';
import { openPipeline } from '#main/query/pipeline.ts';
import type { Handlers } from '#main/features/services.ts';
import { checkTarget } from './check-target.ts';
import { followFile } from './follow-file.ts';
import { writeRows } from './write-rows.ts';

export const exportHandlers: Pick<Handlers, 'export.plan' | 'export.run' | 'rows.print'> = {
  'export.plan': async ({ view, limit }, call) => (await openPipeline(view, call, limit)).privacy(),

  'export.run': ({ view, path, verbatim = false, limit }, call) =>
    call.jobs.run('export', `Export ${basename(path)}`, call, async ({ signal, report }) => {
      const format = formatOf(path);
      const target = await checkTarget(resolve(path), call.workspace);
      const onProgress = (fraction: number): void => report({ stage: 'Writing rows', fraction });
      const result = await call.workspace.scratch.replaceOutside(target, (temporary) =>
        writeRows(view, format, { ...call, path: temporary, verbatim, signal, onProgress }, limit),
      );
      await audit(call.workspace, call.actor, [
        { kind: 'export', summary: summaryOf(view, call.describeFile(target), result) },
      ]);
      return { result, rowCount: result.rowCount };
    }),

  // The engine writes a file many times faster than JavaScript formats rows, so its file is passed on as it grows.
  'rows.print': async ({ view, format, verbatim = false }, call) => {
    await using folder = await call.workspace.scratch.newFolder();
    const path = join(folder.path, 'rows');
    const write = (signal: AbortSignal): Promise<Exported> =>
      writeRows(view, format, { ...call, path, verbatim, signal, isFollowed: true });
    const file = followFile(path, write, call.signal);
    for (let step = await file.next(); ; step = await file.next()) {
      if (step.done) return step.value;
      await call.emit(step.value).catch((error: unknown) => file.throw(error));
    }
  },
};

function summaryOf({ source }: View, path: string, { rowCount, privacy }: Exported): string {
  const what =
    source.kind === 'dataset' ? `"${source.dataset}"` : source.project ? `a script of "${source.project}"` : 'a query';
  const withheld = [...privacy.withheld.map(({ name }) => name), ...privacy.withheldInputs];
  const without = withheld.length === 0 ? '' : `, without ${listNames(withheld)}`;
  return `Exported ${countOf(rowCount, 'row')} of ${what} to ${path}, up to ${describeHighest(privacy)}${without}`;
}

function formatOf(path: string): ExportFormat {
  const format = exportFormat.safeParse(extname(path).slice(1).toLowerCase());
  if (format.success) return format.data;
  const hint = `End the name in ${exportFormat.options.map((extension) => `.${extension}`).join(', ')}.`;
  throw new UserError('refused', `The name "${basename(path)}" does not say which format to write.`, { hint });
}
