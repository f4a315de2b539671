import { createReadStream } from 'node:fs';
import { basename, join } from 'node:path';
import type { JoinFiles } from '#main/engine/files/pieces.ts';
import type { Handlers, HandlersOf } from '#main/features/services.ts';
import { deleteDataflow } from '#main/store/catalog/dataflows.ts';
import { auditPrinting, exportChart, exportFile } from './export-file.ts';
import { requireExport, requireWholeExport } from './export-store.ts';
import { describeSavedExports, saveExport } from './saved-exports.ts';
import { openTables, planOf, writeRows } from './write-rows.ts';

const CHUNK_BYTES = 1 << 20;

export const exportHandlers: Omit<HandlersOf<'export'>, 'export.runSaved'> & Pick<Handlers, 'rows.print'> = {
  'export.plan': async ({ view, limit }, call) => planOf(await openTables([view].flat(), call, limit)),

  'export.run': ({ view, ...request }, call) =>
    call.jobs.run('export', `Export ${basename(request.path)}`, call, async (job) => {
      const result = await exportFile({ ...request, tables: [view].flat() }, call, job, call);
      return { result, rowCount: result.rowCount };
    }),

  'export.chart': (request, call) =>
    call.jobs.run('export', `Export ${basename(request.path)}`, call, async ({ signal }) => {
      const { privacy, rowCount } = await exportChart(request, { ...call, signal }, call);
      return { result: privacy, rowCount };
    }),

  'export.list': (_, call) => describeSavedExports(call),
  'export.save': (input, call) => saveExport(input, call),
  'export.delete': ({ name }, { workspace, actor }) =>
    workspace.write((catalog) => {
      requireWholeExport(catalog, requireExport(catalog, name), actor);
      return deleteDataflow(catalog, 'saved export', name);
    }),

  // The engine writes a file many times faster than JavaScript formats rows, so each slice's file is passed on.
  'rows.print': async ({ view, format, verbatim }, call) => {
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
    const target = { ...call, path: join(folder.path, 'rows'), options: { verbatim }, sliceRows, joinLines: sendAll };
    const tables = await openTables([{ ...view, withSystem: true }], call);
    await auditPrinting(view, planOf(tables), call);
    return await writeRows(tables, format, target);
  },
};
