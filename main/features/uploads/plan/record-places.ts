import type { UploadIssue } from '#shared/features/dataflows.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { linesOf } from '#main/ingest/record-lines.ts';
import { filesOf, type Incoming, type IncomingFile } from '../upload.ts';
import { lineOrRow } from '#shared/features/import.ts';

/** A record as an upload's queries know it, which in a batch counts on from file to file. */
export type Address = readonly [incoming: number, record: number];

/** A record as the user knows it. */
export type Place = Pick<UploadIssue, 'file' | 'record' | 'line'> & Readonly<{ text: string }>;

/** Finds the lines of these records, and gives the function that tells where each of them is. */
export async function placesOf(
  incoming: readonly Incoming[],
  addresses: readonly Address[],
  options: QueryOptions,
): Promise<(address: Address) => Place> {
  const files = new Map(incoming.map((one) => [one.index, filesOf(one)]));
  const locate = ([index, counted]: Address): Readonly<{ file?: IncomingFile; record: number }> => {
    let record = counted;
    for (const file of files.get(index) ?? []) {
      if (record <= file.source.rowCount) return { file, record };
      record -= file.source.rowCount;
    }
    return { record };
  };
  const located = addresses.map(locate);
  const lines = new Map<IncomingFile | undefined, ReadonlyMap<number, number>>();
  for (const file of new Set(located.map((one) => one.file))) {
    const records = located.filter((one) => one.file === file).map(({ record }) => record);
    lines.set(file, await linesOf(file?.lines, records, options));
  }
  const namesFile = [...files.values()].flat().length > 1 || incoming.some(({ inFolder }) => inFolder);
  return (address) => {
    const { file, record } = locate(address);
    const line = lines.get(file)?.get(record) ?? null;
    const within = line === null ? `record ${record}` : `${lineOrRow(file?.settings.format ?? 'csv')} ${line}`;
    return {
      file: file?.index ?? address[0],
      record,
      line,
      text: file && namesFile ? `${within} of ${file.label}` : within,
    };
  };
}
