import { constants, copyFile } from 'node:fs/promises';
import type { Sql } from '#shared/sql.ts';
import { remove } from '#main/system/files.ts';
import type { Engine, QueryOptions } from '../engine.ts';
import { joinParquetColumns, rowGroupSizes } from './join-parquet.ts';
import { writeParquet } from './write-parquet.ts';

/** Each row group takes a query. Where they are smaller than this, it is quicker to write the whole file again. */
const MIN_GROUP_ROWS = 8_192;

export async function canAddColumns(path: string): Promise<boolean> {
  const sizes = await rowGroupSizes(path);
  const rowCount = sizes.reduce((sum, size) => sum + size, 0);
  return !sizes.includes(0) && sizes.length <= Math.ceil(rowCount / MIN_GROUP_ROWS);
}

/**
 * Copies a Parquet file with a few more columns, without decoding its own. `valuesOf` gives a query with a row, in
 * order, for each of the file's from `from` up to but not including `to`.
 */
export async function addColumns(
  engine: Engine,
  [source, target]: readonly [string, string],
  valuesOf: (from: number, to: number) => Sql,
  options: QueryOptions,
): Promise<void> {
  let end = 0;
  const pieces = (await rowGroupSizes(source)).map((size) => valuesOf(end, (end += size)));
  const added = `${target}.added`;
  await writeParquet(engine, pieces, added, { ...options, hasGroupPerPiece: true });
  await copyFile(source, target, constants.COPYFILE_FICLONE);
  await joinParquetColumns(target, added);
  await remove(added);
}
