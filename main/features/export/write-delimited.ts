import { guardFormula, looksLikeFormula } from '#shared/formula-guard.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { copyStatement, refuseCaseTwins, writeOutput, type Output, type Written } from './output.ts';

export async function writeDelimited(output: Output, delimiter: string): Promise<Written> {
  const { columns, engine, verbatim } = output;
  const names = columns.map(({ name }) => (verbatim ? name : guardFormula(name)));
  refuseCaseTwins(names);
  let guardedCells = columns.filter(({ name }, index) => name !== names[index]).length;
  const cells = (tick: Sql): Sql[] =>
    columns.map(({ name, type, value }, index) => {
      const text = textOf(value, type);
      const guarded = sql`CASE WHEN ${looksLikeFormula(text)} THEN CASE WHEN ${tick} THEN '''' || ${text} END ELSE ${text} END`;
      return sql`${type.kind === 'string' && !verbatim ? guarded : text} AS ${sqlName(names[index] ?? name)}`;
    });
  const rowCount = await writeOutput(output, output.pieces, output.joinLines, async (piece) => {
    const format = sql`FORMAT csv, HEADER ${piece.isFirst}, DELIMITER ${delimiter}, COMPRESSION none`;
    const { count, ticks } = await engine.countWithTicks(
      (tick) => copyStatement(sql`SELECT ${sqlList(cells(tick))} FROM ${piece.rows}`, piece.path, format),
      piece,
    );
    guardedCells += ticks;
    return count;
  });
  return { rowCount, guardedCells };
}
