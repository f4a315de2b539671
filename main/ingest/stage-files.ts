import { statSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ReadOptions } from '#shared/features/import.ts';
import { EngineError, type QueryOptions } from '#main/engine/engine.ts';
import { allFinished } from './all-finished.ts';
import { FileProblem } from './problems/file-problem.ts';
import { settleColumns, stageFile } from './read-file.ts';
import { stageProgress, type ReadResult } from './reader.ts';
import { nameOf, stampOf, uriOf, type LabelledFile } from './source/source-file.ts';
import type { IngestContext, StagedBatch, StagedFile } from './staged-file.ts';
import { runInWorker } from './worker/run-task.ts';
import type { FileGroup, GroupTask } from './batch/group-files.ts';

const FILES_PER_WORKER = 1000;
const MAX_WORKERS = 4;
const STATS_PER_TURN = 500;
/** The share of the job that grouping the files stands for. */
const GROUPED_AT = 0.5;

/** With `sheet`, it stands for that one sheet of the file. */
export type FileOrSheet = LabelledFile & Readonly<{ sheet?: string }>;

export type Staged = StagedBatch | (StagedFile & Readonly<{ index: number }>);

/** Null leaves the file out. */
type StageAlone = (file: LabelledFile, options: ReadOptions, context: IngestContext) => Promise<StagedFile | null>;

/**
 * Reads many files, each as `stageAlone` would, but small ones of a kind into one segment.
 * The results are in the order of their first files.
 */
export async function stageFiles(
  files: readonly FileOrSheet[],
  options: ReadOptions,
  context: IngestContext,
  stageAlone: StageAlone = stageFile,
): Promise<Staged[]> {
  const stage = 'Reading the files';
  context.engine.warmUp();
  const paths = files.map(({ path }) => resolve(path));
  const named = files.map((file, index) => ({
    index,
    path: paths[index] ?? '',
    name: nameOf(file),
    sheet: file.sheet,
  }));
  const groups =
    files.length < 2
      ? []
      : await groupInWorkers(
          { files: named, options, folder: context.folder },
          stageProgress(context, stage, 0, GROUPED_AT),
        );

  let done = 0;
  const contextFor = async (count: number): Promise<IngestContext> => ({
    ...context,
    folder: await mkdtemp(join(context.folder, 'part-')),
    report: ({ fraction }) =>
      context.report({
        stage,
        fraction: GROUPED_AT + ((1 - GROUPED_AT) * (done + count * (fraction ?? 0))) / files.length,
      }),
  });
  const byFirstFile: Staged[] = [];
  const batched = new Set<number>();
  const stageGroup = async (group: FileGroup): Promise<void> => {
    const { length } = group.files;
    try {
      const batch = await stageBatch(group, files, paths, options, await contextFor(length));
      if (!(await areUnchanged(group, paths))) return;
      byFirstFile[group.files[0]?.index ?? 0] = batch;
      for (const { index } of group.files) batched.add(index);
      done += length;
    } catch (error) {
      // Its files are read alone, which either copes or names the one at fault.
      if (!(error instanceof EngineError || error instanceof FileProblem)) throw error;
      if (group.table || length === 1 || error instanceof FileProblem) return;
      await stageGroup({ ...group, files: group.files.slice(0, length >> 1) });
      await stageGroup({ ...group, files: group.files.slice(length >> 1) });
    }
  };
  for (const group of groups) await stageGroup(group);
  for (const [index, file] of files.entries()) {
    if (batched.has(index)) continue;
    const alone = await stageAlone(file, { ...options, sheet: file.sheet ?? options.sheet }, await contextFor(1));
    if (alone) byFirstFile[index] = { ...alone, index };
    done += 1;
  }
  return Object.values(byFirstFile);
}

async function groupInWorkers(task: GroupTask, { signal, onProgress }: QueryOptions): Promise<FileGroup[]> {
  const count = Math.min(availableParallelism(), MAX_WORKERS, Math.ceil(task.files.length / FILES_PER_WORKER));
  const share = Math.ceil(task.files.length / count);
  const results = await allFinished(
    Array.from({ length: count }, (_, worker) => {
      const files = task.files.slice(worker * share, (worker + 1) * share);
      return runInWorker(
        'groupFiles',
        { ...task, files },
        { signal, onProgress: worker === 0 ? onProgress : undefined },
      );
    }),
  );
  return results.flat();
}

async function stageBatch(
  group: FileGroup,
  files: readonly LabelledFile[],
  paths: readonly string[],
  options: ReadOptions,
  context: IngestContext,
): Promise<StagedBatch> {
  const read = await readGroup(group, paths, options, context);
  const { segmentPath, columns, properties, notes } = await settleColumns(read, options, context);
  const members = group.files.map(({ index, size, hash, settings, notes: own, text }, member) => {
    const rowCount = text?.rowCount ?? read.rowCounts?.get(member) ?? 0;
    const source = { uri: uriOf(files[index] ?? { path: '' }), size, hash, rowCount };
    return { index, settings, notes: own, lines: text?.lines, source };
  });
  return { segmentPath, columns: columns.map(({ note: _note, ...column }) => column), properties, notes, members };
}

async function readGroup(
  { files, table }: FileGroup,
  paths: readonly string[],
  options: ReadOptions,
  context: IngestContext,
): Promise<ReadResult & Readonly<{ rowCounts?: ReadonlyMap<number, number> }>> {
  if (table === undefined) {
    const { mergeParquet } = await import('./load/merge-parquet.ts');
    return mergeParquet(
      files.map(({ index }) => paths[index] ?? ''),
      context,
    );
  }
  const { storeCells, typeCells } = await import('./load/load-table.ts');
  return typeCells(table, await storeCells(table, 0, context), options, context);
}

async function areUnchanged({ files }: FileGroup, paths: readonly string[]): Promise<boolean> {
  for (const [count, { index, stamp }] of files.entries()) {
    const stats = statSync(paths[index] ?? '', { bigint: true, throwIfNoEntry: false });
    if (stats === undefined || stampOf(stats) !== stamp) return false;
    if (count % STATS_PER_TURN === 0) await nextTurn();
  }
  return true;
}
