import { writeFile } from 'node:fs/promises';
import { isNumeric } from '#shared/data-type.ts';
import { guardFormula, looksLikeFormula } from '#shared/formula-guard.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { jsonObject, jsonOf, textOf } from '#shared/text-of.ts';
import {
  asLines,
  copyStatement,
  refuseCaseTwins,
  writeOutput,
  type Output,
  type Rows,
  type Target,
  type Written,
} from './output.ts';

/** Stands for a byte-order mark among the pieces, as the engine cannot write one. */
const BOM_PIECE = sql``;

export async function writeDelimited(output: Rows & Target, usualDelimiter: string): Promise<Written> {
  const { columns, engine, pieces } = output;
  const { verbatim, bom, delimiter = usualDelimiter, decimalMark } = output.options;
  const names = columns.map(({ name }) => (verbatim ? name : guardFormula(name)));
  refuseCaseTwins(names);
  let guardedCells = columns.filter(({ name }, index) => name !== names[index]).length;
  const cells = (counter: Sql): Sql[] =>
    columns.map(({ name, type, value }, index) => {
      const spelt = textOf(value, type);
      const text = decimalMark === ',' && isNumeric(type) ? sql`replace(${spelt}, '.', ',')` : spelt;
      const guarded = sql`CASE WHEN ${looksLikeFormula(text)} THEN CASE WHEN ${counter} THEN '''' || ${text} END ELSE ${text} END`;
      return sql`${type.kind === 'string' && !verbatim ? guarded : text} AS ${sqlName(names[index] ?? name)}`;
    });
  const rowCount = await writeOutput(output, bom ? [BOM_PIECE, ...pieces] : pieces, output.joinLines, async (piece) => {
    if (piece.rows === BOM_PIECE) return writeFile(piece.path, '\ufeff').then(() => 0);
    const format = sql`FORMAT csv, HEADER ${piece.rows === pieces[0]}, DELIMITER ${delimiter}, COMPRESSION none`;
    const { count, counted } = await engine.countWithCounter(
      (counter) => copyStatement(sql`SELECT ${sqlList(cells(counter))} FROM ${piece.rows}`, piece.path, format),
      piece,
    );
    guardedCells += counted;
    return count;
  });
  return { rowCount, guardedCells };
}

export async function writeJsonLines(output: Output): Promise<Written> {
  const line = jsonObject(output.columns.map(({ name, type, value }) => ({ name, json: jsonOf(value, type) })));
  const rowCount = await writeOutput(output, output.pieces, output.joinLines, (piece) =>
    output.engine.count(copyStatement(sql`SELECT ${line} FROM ${piece.rows}`, piece.path, asLines), piece),
  );
  return { rowCount, guardedCells: 0 };
}
