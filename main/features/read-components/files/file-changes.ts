import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { UploadResult } from '#shared/features/dataflows.ts';
import { joinedIn, sql } from '#shared/sql.ts';
import { cellName } from '#main/engine/part.ts';
import { tryHash } from '#main/ingest/source/source-file.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { allOrdinals, latestChanges, numbered } from '#main/store/tables/live-rows.ts';
import { writtenSegments } from '#main/store/tables/segments.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { liveSourceFiles } from '#main/features/uploads/plan/known-files.ts';
import type { ListedFile } from './list-files.ts';
import { groupBy } from '#shared/group-by.ts';

/** What a file gave when it was read. */
export type FileSchema = Readonly<{
  /** A digest of the settings that shaped its rows. */
  recipe: string;
  columns: readonly string[];
  /** Of those columns, with null for one that was blank. Format 1 did not record them. */
  types?: readonly (DataType | null)[];
}>;

/** One time that a file was read into the dataset. Its rows may be long gone. */
type FileRecord = Readonly<{
  id: number;
  uri: string;
  size: number;
  hash: string;
  rowCount: number;
  stamp: string;
  schema: FileSchema;
}>;

export type Changes = Readonly<{
  added: readonly ListedFile[];
  changed: readonly ListedFile[];
  /** Both of those, in the order of their paths. */
  toRead: readonly ListedFile[];
  /** URIs. */
  removed: readonly string[];
  unchanged: readonly FileSchema[];
  /** Unchanged files that have been written to or copied, with the stamp that saves hashing them next time. */
  touched: readonly Readonly<{ id: number; stamp: string }>[];
  /** The source files whose rows go. */
  outgoing: readonly FileRecord[];
  /** Whether any row of the dataset stays. */
  leavesRows: boolean;
  /** Whether the dataset's rows were read with other settings. */
  isNewRecipe: boolean;
}>;

/** Compares the files with what the dataset's rows say that they came from, which holds after any edit or restore. */
export async function findChanges(
  files: readonly ListedFile[],
  recipe: string,
  state: TableState | null,
  writer: Writer,
  hashOfFile = (file: ListedFile): Promise<string | undefined> => tryHash(file.path, writer.signal),
): Promise<Changes> {
  const live = state ? await liveSourceFiles(state, writer) : new Set<number | null>();
  const records = await writer.workspace.read((catalog) => recordsOf(catalog, state?.dataset.id ?? 0));
  const present = records.filter(({ id }) => live.has(id));
  const [inDataset, latest] = [present, records].map((some) => new Map(some.map((record) => [record.uri, record])));
  const byUri = groupBy(present, ({ uri }) => uri);
  let deletions: ReadonlyMap<number, number> | undefined;

  const [added, changed, toRead]: [ListedFile[], ListedFile[], ListedFile[]] = [[], [], []];
  const kept = new Map<number, FileSchema>();
  const touched: Changes['touched'][number][] = [];
  for (const file of files) {
    let record = inDataset?.get(file.uri);
    const last = latest?.get(file.uri);
    // A file has been read, yet has no rows, if it holds none or they were all deleted by hand.
    if (record === undefined && last && state) {
      const deleted = last.rowCount === 0 ? 0 : (deletions ??= await deletedByHand(state, writer)).get(last.id);
      if (deleted === last.rowCount) record = last;
    }
    if (
      record?.schema.recipe === recipe &&
      (file.stamp === record.stamp || (file.size === record.size && (await hashOfFile(file)) === record.hash))
    ) {
      // Each sheet of a workbook has a record of its own.
      for (const { id, schema } of [record, ...(byUri.get(file.uri) ?? [])]) kept.set(id, schema);
      if (record.stamp !== file.stamp) touched.push({ id: record.id, stamp: file.stamp });
    } else {
      (record ? changed : added).push(file);
      toRead.push(file);
    }
  }
  const listed = new Set(files.map(({ uri }) => uri));
  const outgoing = present.filter(({ id }) => !kept.has(id));
  return {
    added,
    changed,
    toRead,
    removed: [...new Set(outgoing.map(({ uri }) => uri))].filter((uri) => !listed.has(uri)),
    unchanged: [...kept.values()],
    touched,
    outgoing,
    leavesRows: live.size > outgoing.length || kept.size > 0,
    isNewRecipe: outgoing.some(({ schema }) => schema.recipe !== recipe),
  };
}

/**
 * The changes without the files that turned out to be empty, as one is while a program writes it. The rows that they
 * gave before stay. The other files keep their places in `toRead`.
 */
export function withoutEmpty(changes: Changes, empty: readonly ListedFile[]): Changes {
  const uris = new Set(empty.map(({ uri }) => uri));
  const isFull = ({ uri }: Readonly<{ uri: string }>): boolean => !uris.has(uri);
  const staying = changes.outgoing.filter((record) => !isFull(record));
  const stale = changes.changed.find((file) => !isFull(file));
  if (stale && changes.isNewRecipe) {
    throw new UserError('bad-file', `${stale.label} is empty now, so its rows cannot be read with the new settings.`, {
      hint: 'Try again once it has been written, or remove it.',
    });
  }
  return {
    ...changes,
    added: changes.added.filter(isFull),
    changed: changes.changed.filter(isFull),
    unchanged: [...changes.unchanged, ...staying.map(({ schema }) => schema)],
    outgoing: changes.outgoing.filter(isFull),
    leavesRows: changes.leavesRows || staying.length > 0,
  };
}

function recordsOf(catalog: Catalog, dataset: number): FileRecord[] {
  const query = `SELECT id, uri, size, hash, f.row_count AS rowCount, stamp, reading_id AS document
    FROM writes JOIN source_files f USING (write_index) JOIN read_files ON source_file_id = id WHERE dataset_id = ? ORDER BY id`;
  return catalog
    .all<Omit<FileRecord, 'schema'> & { document: number }>(query, dataset)
    .map(({ document, ...record }) => ({ ...record, schema: catalog.document<FileSchema>(document) }));
}

/** By file, how many rows' latest change is their deletion in an edit. Compaction forgets those. */
async function deletedByHand(state: TableState, { workspace, engine, signal }: Writer): Promise<Map<number, number>> {
  const { id, writeIndex } = state.dataset;
  const { segments, edits } = await workspace.read((catalog) => ({
    segments: writtenSegments(catalog, id, writeIndex),
    edits: catalog.all<{ write: number }>(
      "SELECT write_index AS write FROM writes WHERE dataset_id = ? AND kind = 'edit'",
      id,
    ),
  }));
  const changes = latestChanges(
    { ...state, segments },
    numbered({ file: 'sourceFile', deleted: 'deleted', write: '_write_index' }),
    allOrdinals,
  );
  if (changes === null || edits.length === 0) return new Map();
  const query = sql`SELECT CAST(${cellName(0)} AS INTEGER), CAST(count(*) AS INTEGER) FROM (${changes}) WHERE ${cellName(1)} = 1
    AND ${joinedIn(
      cellName(2),
      edits.map(({ write }) => write),
    )} GROUP BY 1`;
  return new Map((await engine.rows(query, { signal })) as [number, number][]);
}

export function recordSchemas(
  catalog: Catalog,
  { writeIndex }: UploadResult,
  byUri: ReadonlyMap<string, Readonly<{ stamp: string; schema: FileSchema }>>,
): void {
  const documents = new Map<FileSchema, number>();
  for (const { id, uri } of catalog.all<FileRecord>(
    "SELECT id, uri || coalesce(settings ->> 'sheet', '') AS uri FROM source_files WHERE write_index = ?",
    writeIndex,
  )) {
    const read = byUri.get(uri);
    if (read === undefined) throw new Error('A refresh wrote a file that it had not listed.');
    const document = documents.get(read.schema) ?? catalog.saveDocument(read.schema);
    documents.set(read.schema, document);
    catalog.run('INSERT INTO read_files VALUES (?, ?, ?, NULL)', id, read.stamp, document);
  }
}

export function recordStamps(catalog: Catalog, { touched }: Changes): void {
  for (const { id, stamp } of touched)
    catalog.run('UPDATE read_files SET stamp = ? WHERE source_file_id = ?', stamp, id);
}
