import type { QueryOptions } from '#main/engine/engine.ts';
import type { RecordLines } from './staged-file.ts';
import { runInWorker } from './worker/run-task.ts';

/** The line, or sheet row, on which each of the records starts. Records count from 1. */
export async function linesOf(
  lines: RecordLines | undefined,
  records: readonly number[],
  options: QueryOptions,
): Promise<Map<number, number>> {
  if (lines === undefined) return new Map();
  if ('file' in lines) return new Map(await runInWorker('findCsvLines', { ...lines, records }, options));
  return new Map(
    records.map((record) => {
      const [from = 1, line = 1] = lines.jumps.findLast(([start]) => start <= record) ?? [];
      return [record, line + record - from];
    }),
  );
}
