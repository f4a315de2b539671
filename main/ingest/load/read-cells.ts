import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { EngineError } from '#main/engine/engine.ts';
import { allFinished } from '#main/ingest/all-finished.ts';
import type { CellFormat } from '#main/ingest/formats/cell-readers.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import { stageProgress, type ReadRequest, type ReadResult } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { cellsInWorker, runInWorker } from '#main/ingest/worker/run-task.ts';
import { holdsOnlyRecords } from './confirm-records.ts';
import { storeCells, typeCells, type StoredCells } from './load-table.ts';

/** Below this size, copying a delimited file costs too little to be worth avoiding. */
const DIRECT_BYTES = 256 * 1024;
/** The share of the job that writing the cells stands for. */
const WRITTEN_AT = 0.6;

/** For every format that is read as cells of text. */
export async function readCells(format: CellFormat, request: ReadRequest, context: IngestContext): Promise<ReadResult> {
  const task = { ...request, format, folder: context.folder };
  const reading = (): ReturnType<typeof stageProgress> => stageProgress(context, 'Reading the file', 0, WRITTEN_AT);
  const load = async (table: CellTable): Promise<ReadResult> =>
    typeCells(table, await storeCells(table, WRITTEN_AT, context), request.options, context);
  if (format === 'csv' && !request.preview && request.size > DIRECT_BYTES) {
    const { unconfirmed: layout, ...table } = await runInWorker('prepareCsv', task, reading());
    if (layout === undefined) return load(table);
    // The engine reads strictly. What it objects to, or would take for a record where we might not, is copied after all.
    const stored = await storeIfRegular(table, context);
    const read = stored && (await typeCells(table, stored, request.options, context));
    if (read && (await holdsOnlyRecords(read, table.source.width, layout, context))) return read;
  }
  return load(await cellsInWorker(task, reading()));
}

/** The bytes are searched while the engine reads them, since nearly every file passes. */
async function storeIfRegular(table: CellTable, context: IngestContext): Promise<StoredCells | undefined> {
  const irregular = new AbortController();
  const { path, delimiter } = table.source;
  const signal = AbortSignal.any([context.signal, irregular.signal]);
  // A query takes a moment to stop, and must not share a file with the one that follows it.
  const folder = await mkdtemp(join(context.folder, 'direct-'));
  const [stored] = await allFinished([
    storeCells(table, 0, { ...context, folder, signal }).catch((error: unknown) => {
      if (error instanceof EngineError || error === irregular.signal.reason) return undefined;
      throw error;
    }),
    runInWorker('hasRegularBytes', { path, delimiter }, context).then((isRegular) => isRegular || irregular.abort()),
  ]);
  return irregular.signal.aborted ? undefined : stored;
}
