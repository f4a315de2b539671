import { createReadStream } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { describeHighest } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import { exportFormat, type Exported, type ExportFormat, type View } from '#shared/view.ts';
import { joinLines, type JoinFiles } from '#main/engine/files/pieces.ts';
import { audit } from '#main/privacy/audit-log.ts';
import { openView } from '#main/query/checked-view.ts';
import type { Handlers } from '#main/features/services.ts';
import { checkTarget } from './check-target.ts';
import { writeRows } from './write-rows.ts';

const CHUNK_BYTES = 1 << 20;

export const exportHandlers: Pick<Handlers, 'export.plan' | 'export.run' | 'rows.print'> = {
  'export.plan': async ({ view, limit }, call) => (await openView(view, call, limit)).privacy(),

  'export.run': ({ view, path, verbatim = false, limit }, call) =>
    call.jobs.run('export', `Export ${basename(path)}`, call, async ({ signal, report }) => {
      const format = formatOf(path);
      const target = await checkTarget(resolve(path), call.workspace);
      const onProgress = (fraction: number): void => report({ stage: 'Writing rows', fraction });
      const result = await call.workspace.scratch.replaceOutside(target, (temporary) =>
        writeRows(view, format, { ...call, path: temporary, verbatim, joinLines, signal, onProgress }, limit),
      );
      await audit(call.workspace, call.actor, [
        { kind: 'export', summary: summaryOf(view, call.describeFile(target), result) },
      ]);
      return { result, rowCount: result.rowCount };
    }),

  // The engine writes a file many times faster than JavaScript formats rows, so each slice's file is passed on.
  'rows.print': async ({ view, format, verbatim = false }, call) => {
    await using folder = await call.workspace.scratch.newFolder();
    const send = async (path: string): Promise<void> => {
      for await (const bytes of createReadStream(path, { signal: call.signal, highWaterMark: CHUNK_BYTES }))
        await call.emit(bytes as Buffer);
    };
    const sendAll: JoinFiles = async (first, later) => {
      await send(first);
      for await (const path of later) await send(path);
    };
    const { sliceRows } = call.engine.settings;
    const path = join(folder.path, 'rows');
    return await writeRows(view, format, { ...call, path, verbatim, sliceRows, joinLines: sendAll });
  },
};

function summaryOf({ source }: View, path: string, { rowCount, privacy }: Exported): string {
  const withheld = [...privacy.withheld.map(({ name }) => name), ...privacy.withheldInputs];
  const without = withheld.length === 0 ? '' : `, without ${listNames(withheld)}`;
  return `Exported ${countOf(rowCount, 'row')} of ${describeSource(source)} to ${path}, up to ${describeHighest(privacy)}${without}`;
}

function formatOf(path: string): ExportFormat {
  const format = exportFormat.safeParse(extname(path).slice(1).toLowerCase());
  if (format.success) return format.data;
  const hint = `End the name in ${exportFormat.options.map((extension) => `.${extension}`).join(', ')}.`;
  throw new UserError('refused', `The name "${basename(path)}" does not say which format to write.`, { hint });
}

function describeSource(source: View['source']): string {
  if (source.kind === 'failing rows') return `the rows that fail the rule "${source.rule}"`;
  if (source.kind === 'source records')
    return `the source records behind a row of ${describeSource(source.of.view.source)}`;
  return source.kind === 'dataset'
    ? `"${source.dataset}"`
    : source.project
      ? `a script of "${source.project}"`
      : 'a query';
}
