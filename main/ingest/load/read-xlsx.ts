import { stageProgress, type ReadRequest, type ReadResult } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { loadTable } from './load-table.ts';
import { runInWorker } from '#main/ingest/worker/run-task.ts';

export async function readXlsx(request: ReadRequest, context: IngestContext): Promise<ReadResult> {
  const { table, sheet, sheets } = await runInWorker(
    'prepareXlsx',
    { ...request, folder: context.folder },
    stageProgress(context, 'Reading the sheet', 0, 0.75),
  );
  const columns = Array.from({ length: table.source.width }, (_, index) => ({
    typedMarks: !table.ownFractions.has(index),
  }));
  const loaded = await loadTable(table, { hints: request.options, columns, startsAt: 0.75 }, context);
  return { ...loaded, settings: { format: 'xlsx', headerRow: table.headerRow, sheet, sheets } };
}
