import { sql } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import { joinLines } from '#main/engine/files/join-files.ts';
import { asLines, copyTo, writeOutput, type Output, type Written } from './output.ts';

export async function writeJsonLines(output: Output): Promise<Written> {
  const line = jsonObject(output.columns.map(({ name, type, value }) => ({ name, json: jsonOf(value, type) })));
  const rowCount = await writeOutput(output, joinLines, (piece) =>
    copyTo(output, sql`SELECT ${line} FROM ${piece.rows}`, asLines, piece),
  );
  return { rowCount, guardedCells: 0 };
}
