import { basename, dirname, join } from 'node:path';
import type { SortKey } from '#shared/language/plan.ts';
import type { Sql } from '#shared/sql.ts';
import { remove } from '#main/system/files.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { VECTOR_ROWS } from '../settings.ts';
import type { JoinFiles } from './join-files.ts';
import { allRows, POSITION, slice, totalExtent, type Part } from '#main/engine/part.ts';

// The engine holds nearly all of an ordered UNION ALL in memory before it has written it, and spills what does not fit.
// So a large result is written by several queries, whose files are then joined.

/** One query's planning and last rows leave cores idle, which a second one fills. */
export const PIECES_AT_ONCE = 2;

/** The same rows in slices, where the part is large and can be cut. */
export function inSlices(part: Part, sliceRows: number): Part[] {
  if (!part.cells.has(POSITION) || part.extent < 2 * sliceRows) return [part];
  return Array.from({ length: Math.ceil(part.extent / sliceRows) }, (_, index) =>
    slice(part, index * sliceRows, (index + 1) * sliceRows),
  );
}

/** Neighbouring parts that are small enough for one query to read. */
export function groupParts(parts: readonly Part[], sliceRows = 491_520): Part[][] {
  const groups: Part[][] = [];
  for (const part of parts) {
    const last = groups.at(-1);
    if (last && totalExtent(last) + part.extent <= sliceRows) last.push(part);
    else groups.push([part]);
  }
  return groups;
}

/** Queries whose rows, one after the other, are the parts' rows in order. */
export function inPieces(parts: readonly Part[], ids: readonly number[], order: readonly SortKey[]): Sql[] {
  return groupParts(parts, 30 * VECTOR_ROWS).map((group) => allRows(group, ids, order));
}

export type Piece = QueryOptions & Readonly<{ rows: Sql; path: string; isFirst: boolean }>;

export type PieceWriter = Readonly<{
  /** Gives the number of rows. */
  write: (piece: Piece) => Promise<number>;
  joinFiles: JoinFiles;
  /** Where later pieces wait, if not beside the file. */
  folder?: string;
}>;

/** Writes the pieces' rows to one file, and gives their number. */
export async function writePieces(
  pieces: readonly Sql[],
  path: string,
  { write, joinFiles, folder = dirname(path) }: PieceWriter,
  options: QueryOptions,
): Promise<number> {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, ...(options.signal ? [options.signal] : [])]);
  const pathOf = (index: number): string => (index === 0 ? path : join(folder, `${basename(path)}.${index}`));
  const fractions = pieces.map(() => 0);
  const started: Promise<number>[] = [];
  const startNext = (): void => {
    const index = started.length;
    const rows = pieces[index];
    if (rows === undefined) return;
    const onProgress = (fraction: number): void => {
      fractions[index] = fraction;
      options.onProgress?.(fractions.reduce((sum, one) => sum + one, 0) / pieces.length);
    };
    const piece = {
      rows,
      path: pathOf(index),
      isFirst: index === 0,
      signal,
      ...(index === 0 && { isFollowed: options.isFollowed }),
    };
    const writing = write(options.onProgress ? { ...piece, onProgress } : piece);
    // Its failure is met when its turn comes.
    writing.catch(() => {});
    started.push(writing);
  };
  let rowCount = 0;
  const finish = async (index: number): Promise<void> => {
    rowCount += (await started[index]) ?? 0;
    fractions[index] = 1;
    startNext();
  };
  async function* later(): AsyncGenerator<string> {
    for (let index = 1; index < pieces.length; index += 1) {
      await finish(index);
      yield pathOf(index);
      await remove(pathOf(index));
    }
  }

  try {
    for (let count = 0; count < PIECES_AT_ONCE; count += 1) startNext();
    await finish(0);
    if (pieces.length > 1) await joinFiles(path, later());
    return rowCount;
  } finally {
    controller.abort();
    await Promise.allSettled(started);
  }
}
