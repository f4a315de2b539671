import { sql } from '#shared/sql.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { filesOf, someFiles, type IncomingFile, type Upload } from '../upload.ts';

type KnownFile = Readonly<{ id: number; uri: string; hash: string; sheet: string | null; at: string }>;

/** The source files that the dataset's rows came from. Null stands for rows that were typed in. */
export async function liveSourceFiles(state: TableState, { engine, signal }: Writer): Promise<Set<number | null>> {
  const rows = await engine.rows(
    sql`SELECT DISTINCT CAST(file AS INTEGER) FROM ${liveRows(state, { file: 'sourceFile' })}`,
    { signal },
  );
  return new Set(rows.flat() as (number | null)[]);
}

/** Tells of files that an append would add a second time, whatever they are called. With a key, that is an issue. */
export async function repeatedFileNotes({ state, mode, incoming }: Upload, writer: Writer): Promise<string[]> {
  if (state === null || mode !== 'append' || state.dataset.key.length > 0) return [];
  const files = incoming.flatMap(filesOf);
  const hashes = new Set(files.map(({ source }) => source.hash));
  const query = `SELECT f.id, uri, hash, settings ->> 'sheet' AS sheet, written_at AS at FROM writes JOIN source_files f USING (write_index)
    WHERE dataset_id = ? AND write_index <= ?`;
  const { id, writeIndex, name } = state.dataset;
  const earlier = state.catalog.all<KnownFile>(query, id, writeIndex).filter(({ hash }) => hashes.has(hash));
  const live = earlier.length > 0 ? await liveSourceFiles(state, writer) : new Set();
  const byHash = new Map(
    earlier.filter((file) => live.has(file.id)).map((file) => [file.hash + (file.sheet ?? ''), file]),
  );
  const earlierOf = ({ source, settings }: IncomingFile): KnownFile | undefined =>
    byHash.get(source.hash + (settings.sheet ?? ''));
  const repeated = files.filter(earlierOf);
  const first = repeated[0] && earlierOf(repeated[0]);
  if (first === undefined) return [];
  const earlierName = decodeURIComponent(first.uri.split('/').at(-1) ?? '');
  return [
    `${someFiles(repeated.map(({ label }) => label))}: Already in "${name}", read from ${earlierName} on ${first.at.slice(0, 10)}. Appending it again doubles its rows.`,
  ];
}
