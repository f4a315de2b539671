import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Sql } from '#shared/sql.ts';
import { remove } from '#main/system/files.ts';
import type { QueryOptions } from '../engine.ts';
import { inTurn } from '../in-turn.ts';

/** One query of a result, and the file that it is written to. */
export type Piece = QueryOptions & Readonly<{ rows: Sql; path: string }>;

/** Adds the rows of the later files, as they come, to those of the first. */
export type JoinFiles = (first: string, later: AsyncIterable<string>) => Promise<void>;

export type PieceWriter = Readonly<{
  /** Gives the number of rows. */
  write: (piece: Piece) => Promise<number>;
  joinFiles: JoinFiles;
  /** Where the later pieces are written. By default, beside the file. */
  folder?: string;
}>;

/** Writes the rows of the queries, one after the other, to one file, and gives their number. */
export async function writePieces(
  queries: readonly Sql[],
  path: string,
  { write, joinFiles, folder = dirname(path) }: PieceWriter,
  options: QueryOptions,
): Promise<number> {
  let rowCount = 0;
  const writeFile = async (rows: Sql, index: number, own: QueryOptions): Promise<string> => {
    const piece = { ...own, rows, path: index === 0 ? path : join(folder, `${basename(path)}.${index}`) };
    const written = await write(piece);
    rowCount += written;
    return piece.path;
  };
  const files = inTurn(queries, writeFile, options);
  async function* later(): AsyncGenerator<string> {
    for await (const file of files) {
      yield file;
      await remove(file);
    }
  }
  try {
    await files.next();
    await joinFiles(path, later());
    return rowCount;
  } finally {
    await files.return(undefined);
  }
}

const CHUNK_BYTES = 1 << 20;

/** Reuses one buffer. A stream would allocate one for each chunk, which takes longer than the copying. */
export async function append(target: string, path: string, from = 0, to = Infinity): Promise<void> {
  await using source = await open(path);
  await using file = await open(target, 'a');
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let at = from; at < to;) {
    const { bytesRead } = await source.read(buffer, 0, Math.min(CHUNK_BYTES, to - at), at);
    if (bytesRead === 0) return;
    await file.appendFile(buffer.subarray(0, bytesRead));
    at += bytesRead;
  }
}

export const joinLines: JoinFiles = async (first, later) => {
  for await (const path of later) await append(first, path);
};
