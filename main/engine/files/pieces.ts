import { basename, dirname, join } from 'node:path';
import type { Sql } from '#shared/sql.ts';
import { remove } from '#main/system/files.ts';
import type { QueryOptions } from '../engine.ts';
import { inTurn } from '../in-turn.ts';

/** One query of a result, and the file that it is written to. */
export type Piece = QueryOptions & Readonly<{ rows: Sql; path: string; isFirst: boolean }>;

/** Adds the rows of the later files, as they come, to those of the first. */
export type JoinFiles = (first: string, later: AsyncIterable<string>) => Promise<void>;

export type PieceWriter = Readonly<{
  /** Gives the number of rows. */
  write: (piece: Piece) => Promise<number>;
  joinFiles: JoinFiles;
  /** Where later pieces wait, if not beside the file. */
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
    const isFirst = index === 0;
    const piece = { ...own, rows, isFirst, path: isFirst ? path : join(folder, `${basename(path)}.${index}`) };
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
