import { UserError } from '#shared/errors.ts';
import type { FileRef, ImportPreview, ReadOptions } from '#shared/features/import.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { EngineError } from '#main/engine/engine.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readAs } from '#main/store/values/stored-column.ts';
import { errorCode } from '#main/system/files.ts';
import { EmptyFile, FileProblem } from './problems/file-problem.ts';
import { quoted } from './problems/wording.ts';
import { readContent } from './read-content.ts';
import type { ReadResult } from './reader.ts';
import { checkUnchanged, hashOf, nameOf, openFile, uriOf, type OpenedFile } from './source/source-file.ts';
import type { IngestContext, StagedFile } from './staged-file.ts';
import { chooseTypes } from './types/choose-types.ts';

const PREVIEW_ROWS = 100;
const PREVIEW_CELLS = 10_000;
const PREVIEW_CELL_LENGTH = 1000;
const MAX_COLUMN_NOTES = 20;

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  ENAMETOOLONG: 'its path is too long',
  ELOOP: 'it is a link that leads back to itself',
  EACCES: 'permission to read it was denied',
  EPERM: 'permission to read it was denied',
  EBUSY: 'another program has locked it',
  EIO: 'the disk reported an error',
  ENOSPC: "the workspace's disk is full",
  ERR_WORKER_OUT_OF_MEMORY: 'there is not enough memory to read it',
};

/** The refusal of a file that holds nothing, which a reader of whole folders may pass over. */
export class EmptyFileError extends UserError {}

/** How a file would be imported, judged by its first records. */
export function previewFile(file: FileRef, options: ReadOptions, context: IngestContext): Promise<ImportPreview> {
  return explainingFailure(file, async () => {
    const opened = await openFile(file.path);
    const { segmentPath, columns, settings, notes, sourceRows, encodings } = await read(
      file,
      opened,
      options,
      true,
      context,
    );
    const texts = columns.map(
      (column) => sql`left(${textOf(readAs(column, column.type), column.type)}, ${PREVIEW_CELL_LENGTH})`,
    );
    const limit = Math.min(PREVIEW_ROWS, Math.ceil(PREVIEW_CELLS / columns.length));
    const rows = await context.engine.rows(
      sql`SELECT ${sqlList(texts)} FROM ${parquetScan(segmentPath)} LIMIT ${limit}`,
      {
        signal: context.signal,
      },
    );
    return {
      fileName: nameOf(file),
      size: opened.size,
      settings,
      columns: columns.map(({ name, type, question }) => {
        return { name, type, needsDateOrder: question === 'dateOrder', needsDecimalMark: question === 'decimalMark' };
      }),
      rows: rows.map((row) => row.map((cell) => (typeof cell === 'string' ? cell : null))),
      sourceRows,
      encodings,
      notes,
    };
  });
}

/** The first records of a file, staged as if they were all of it. They are for showing, never for writing. */
export function stageSample(file: FileRef, options: ReadOptions, context: IngestContext): Promise<StagedFile> {
  return explainingFailure(file, async () => {
    const opened = await openFile(file.path);
    const { rowCount, ...staged } = await read(file, opened, options, true, context);
    return { ...staged, source: { uri: uriOf(file), size: opened.size, hash: '', rowCount } };
  });
}

/** Reads a whole file into a segment in the context's folder. Nothing is still running when it settles. */
export function stageFile(file: FileRef, options: ReadOptions, context: IngestContext): Promise<StagedFile> {
  return explainingFailure(file, async () => {
    const opened = await openFile(file.path);
    const abandon = new AbortController();
    const [result, hash] = await Promise.allSettled([
      read(file, opened, options, false, context).catch((error: unknown) => {
        abandon.abort();
        throw error;
      }),
      hashOf(opened, AbortSignal.any([context.signal, abandon.signal])),
    ]);
    context.signal.throwIfAborted();
    // A file that is being written explains whatever else went wrong.
    await checkUnchanged(opened);
    if (result.status === 'rejected') throw result.reason;
    if (hash.status === 'rejected') throw hash.reason;
    const { rowCount, columns, ...staged } = result.value;
    return {
      ...staged,
      columns: columns.map(({ note: _note, ...column }) => column),
      source: { uri: uriOf(file), size: opened.size, hash: hash.value, rowCount },
    };
  });
}

async function read(
  file: FileRef,
  opened: OpenedFile,
  options: ReadOptions,
  preview: boolean,
  context: IngestContext,
): Promise<ReadResult> {
  return settleColumns(
    await readContent({ name: nameOf(file), file: opened, options, preview }, context),
    options,
    context,
  );
}

/** Applies the types that the user asked for, and adds the notes on columns to the file's. */
export async function settleColumns(
  result: ReadResult,
  options: ReadOptions,
  context: IngestContext,
): Promise<ReadResult> {
  if (result.columns.length === 0) throw new FileProblem('it has no columns');
  const columns = await chooseTypes(result, options, context);
  const notes = columns.flatMap((column) => (column.note ? [`${quoted(column.name)} ${column.note}`] : []));
  const more = notes.splice(MAX_COLUMN_NOTES).length;
  if (more > 0) notes.push(`There are notes like these on ${countOf(more, 'more column')}.`);
  return { ...result, columns, notes: [...result.notes, ...notes] };
}

async function explainingFailure<T>(file: FileRef, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const problem = asProblem(error);
    if (problem === undefined) throw error;
    const message = `Cannot import ${JSON.stringify(nameOf(file))}: ${problem.message}.`;
    if (problem instanceof EmptyFile) throw new EmptyFileError('bad-file', message);
    throw new UserError('bad-file', message, problem.hint === undefined ? {} : { hint: problem.hint });
  }
}

function asProblem(error: unknown): FileProblem | undefined {
  if (error instanceof FileProblem) return error;
  const cause = SYSTEM_CAUSES[(error instanceof EngineError ? engineCode(error) : errorCode(error)) ?? ''];
  return cause === undefined ? undefined : new FileProblem(cause);
}

function engineCode({ message }: EngineError): string | undefined {
  if (message.startsWith('Out of Memory')) return 'ERR_WORKER_OUT_OF_MEMORY';
  return /^IO Error.*(?:No space left|not enough space)/.test(message) ? 'ENOSPC' : undefined;
}
