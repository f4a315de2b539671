import { randomUUID } from 'node:crypto';
import { guardFormula, looksLikeFormula } from '#shared/formula-guard.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { EngineError } from '#main/engine/engine.ts';
import { joinLines } from '#main/engine/files/join-files.ts';
import type { Piece } from '#main/engine/files/pieces.ts';
import { copyTo, refuseCaseTwins, writeOutput, type Output, type Written } from './output.ts';

const FORMULA_FOUND = 'A cell needs the formula guard';

export async function writeDelimited(output: Output, delimiter: string): Promise<Written> {
  const { columns, engine, verbatim } = output;
  const names = columns.map(({ name }) => (verbatim ? name : guardFormula(name)));
  refuseCaseTwins(names);
  let guardedCells = columns.filter(({ name }, index) => name !== names[index]).length;
  const write = (piece: Piece, onFormula: (text: Sql) => Sql): Promise<number> => {
    const selected = columns.map(({ name, type, value }, index) => {
      const text = textOf(value, type);
      const guarded = sql`CASE WHEN ${looksLikeFormula(text)} THEN ${onFormula(text)} ELSE ${text} END`;
      return sql`${type.kind === 'string' && !verbatim ? guarded : text} AS ${sqlName(names[index] ?? name)}`;
    });
    const options = sql`FORMAT csv, HEADER ${piece.isFirst}, DELIMITER ${delimiter}, COMPRESSION none`;
    return copyTo(output, sql`SELECT ${sqlList(selected)} FROM ${piece.rows}`, options, piece);
  };

  const rowCount = await writeOutput(output, joinLines, async (piece) => {
    // A sequence counts guarded cells as they are written, but holds the engine to one thread. Most data has none.
    try {
      if (!piece.isFollowed) return await write(piece, () => sql`error(${FORMULA_FOUND})`);
    } catch (error) {
      if (!(error instanceof EngineError && error.message.includes(FORMULA_FOUND))) throw error;
    }
    const counter = `guarded_${randomUUID().replaceAll('-', '')}`;
    await engine.rows(sql`CREATE SEQUENCE ${sqlName(counter)}`);
    try {
      const written = await write(piece, (text) => sql`CASE WHEN nextval(${counter}) > 0 THEN '''' || ${text} END`);
      const counted = await engine.count(sql`SELECT nextval(${counter}) - 1`);
      guardedCells += counted;
      return written;
    } finally {
      await engine.rows(sql`DROP SEQUENCE ${sqlName(counter)}`);
    }
  });
  return { rowCount, guardedCells };
}
