import type { ReadSettings } from '#shared/features/import.ts';
import { groupBy } from '#shared/group-by.ts';
import { sql } from '#shared/sql.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import type { Target } from '../mapping/map-columns.ts';
import { filesOf, someFiles, type IncomingFile, type Upload } from '../upload.ts';

type KnownFile = Readonly<{ id: number; uri: string; hash: string; settings: string; at: string }>;

/** The source files that the dataset's rows came from. Null stands for rows that were typed in. */
export async function liveSourceFiles(state: TableState, { engine, signal }: Writer): Promise<Set<number | null>> {
  const rows = await engine.rows(
    sql`SELECT DISTINCT CAST(file AS INTEGER) FROM ${liveRows(state, { file: 'sourceFile' })}`,
    { signal },
  );
  return new Set(rows.flat() as (number | null)[]);
}

/** One file may hold several tables. */
function tableOf(hash: string, { sheet, records }: ReadSettings): string {
  return JSON.stringify([hash, sheet, records]);
}

/** Tells of files whose rows would be there twice, whatever they are called. With a key, that is an issue. */
export async function repeatedFileNotes(upload: Upload, { key }: Target, writer: Writer): Promise<string[]> {
  if (key.length > 0 || upload.rerunOf !== undefined) return [];
  const { state, mode, incoming, refresh } = upload;
  const files = incoming.flatMap(filesOf).filter(({ source }) => source.rowCount > 0);
  // Where a column is made from the path, equal files say different things.
  if (refresh && incoming.some(({ columns }) => columns.some(({ formula }) => formula?.reads.length === 0))) return [];
  const keepsRows = state && (mode === 'append' || refresh);
  return [...(keepsRows ? await presentNotes(files, state, refresh?.outgoing ?? [], writer) : []), ...twinNotes(files)];
}

function twinNotes(files: readonly IncomingFile[]): string[] {
  const groups = [...groupBy(files, ({ source, settings }) => tableOf(source.hash, settings)).values()];
  const [first] = groups.find((group) => group.length > 1) ?? [];
  if (first === undefined) return [];
  const copies = groups.flatMap((group) => group.slice(1)).map(({ label }) => label);
  return [
    `${someFiles(copies)}: The same as ${copies.length > 1 ? 'other files, such as ' : ''}${first.label}. Reading both doubles its rows.`,
  ];
}

async function presentNotes(
  files: readonly IncomingFile[],
  state: TableState,
  outgoing: readonly number[],
  writer: Writer,
): Promise<string[]> {
  const hashes = JSON.stringify(files.map(({ source }) => source.hash));
  const query = `SELECT f.id, uri, hash, settings, written_at AS at FROM source_files f CROSS JOIN writes USING (write_index)
    WHERE hash IN (SELECT value FROM json_each(?)) AND dataset_id = ? AND write_index <= ?`;
  const going = new Set(outgoing);
  const { id, writeIndex, name } = state.dataset;
  const earlier = state.catalog.all<KnownFile>(query, hashes, id, writeIndex).filter((file) => !going.has(file.id));
  const live = earlier.length > 0 ? await liveSourceFiles(state, writer) : new Set();
  const byHash = new Map(
    earlier
      .filter((file) => live.has(file.id))
      .map((file) => [tableOf(file.hash, JSON.parse(file.settings) as ReadSettings), file]),
  );
  const earlierOf = ({ source, settings }: IncomingFile): KnownFile | undefined =>
    byHash.get(tableOf(source.hash, settings));
  const repeated = files.filter(earlierOf);
  const first = repeated[0] && earlierOf(repeated[0]);
  if (first === undefined) return [];
  const earlierName = decodeURIComponent(first.uri.split('/').at(-1) ?? '');
  return [
    `${someFiles(repeated.map(({ label }) => label))}: Already in "${name}", read from ${earlierName} on ${first.at.slice(0, 10)}. Reading it again doubles its rows.`,
  ];
}
