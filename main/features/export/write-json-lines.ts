import { sql } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import { asLines, copyStatement, writeOutput, type Output, type Written } from './output.ts';

export async function writeJsonLines(output: Output): Promise<Written> {
  const line = jsonObject(output.columns.map(({ name, type, value }) => ({ name, json: jsonOf(value, type) })));
  const rowCount = await writeOutput(output, output.pieces, output.joinLines, (piece) =>
    output.engine.count(copyStatement(sql`SELECT ${line} FROM ${piece.rows}`, piece.path, asLines), piece),
  );
  return { rowCount, guardedCells: 0 };
}
