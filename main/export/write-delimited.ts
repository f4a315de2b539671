import { randomUUID } from 'node:crypto';
import { guardFormula, looksLikeFormula } from '#shared/formula-guard.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { copyTo, refuseCaseTwins, type Output, type Written } from './output.ts';

export async function writeDelimited(output: Output, delimiter: string): Promise<Written> {
  const { columns, engine, verbatim } = output;
  const names = columns.map(({ name }) => (verbatim ? name : guardFormula(name)));
  refuseCaseTwins(names);
  // Drawing from a sequence counts the guarded cells in the same pass that writes them.
  const counter = `guarded_${randomUUID().replaceAll('-', '')}`;
  const guarded = (text: Sql): Sql =>
    sql`CASE WHEN ${looksLikeFormula(text)} THEN CASE WHEN nextval(${counter}) > 0 THEN '''' || ${text} END ELSE ${text} END`;
  const selected = columns.map(({ name, type, value }, index) => {
    const text = textOf(value, type);
    return sql`${type.kind === 'string' && !verbatim ? guarded(text) : text} AS ${sqlName(names[index] ?? name)}`;
  });
  await engine.rows(sql`CREATE SEQUENCE ${sqlName(counter)}`);
  try {
    const options = sql`FORMAT csv, HEADER true, DELIMITER ${delimiter}, COMPRESSION none`;
    const rowCount = await copyTo(output, sql`SELECT ${sqlList(selected)} FROM ${output.rows}`, options);
    const guardedNames = columns.filter(({ name }, index) => name !== names[index]).length;
    return { rowCount, guardedCells: guardedNames + (await engine.count(sql`SELECT nextval(${counter}) - 1`)) };
  } finally {
    await engine.rows(sql`DROP SEQUENCE ${sqlName(counter)}`);
  }
}
