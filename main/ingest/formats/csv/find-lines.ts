import { openText } from '#main/ingest/source/text-file.ts';
import type { RecordLines } from '#main/ingest/staged-file.ts';
import { readRecords } from './records.ts';

type LinesTask = Extract<RecordLines, { file: unknown }> & Readonly<{ records: readonly number[] }>;

/** For a file that the engine read by itself, which does not count lines. Gives pairs of record and line. */
export async function findCsvLines({ file, delimiter, skip, records }: LinesTask): Promise<[number, number][]> {
  const wanted = new Set(records);
  const found: [number, number][] = [];
  let record = -skip;
  for (const { line, cells } of readRecords((await openText(file)).chunks(), { delimiter })) {
    // The engine passes over empty lines.
    if (cells.length > 1 && wanted.has((record += 1))) found.push([record, line]);
    if (found.length === wanted.size) break;
  }
  return found;
}
