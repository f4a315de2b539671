import { randomUUID } from 'node:crypto';
import { guardFormula, looksLikeFormula } from '#shared/formula-guard.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { EngineError } from '#main/engine/engine.ts';
import { copyTo, refuseCaseTwins, type Output, type Written } from './output.ts';

const FORMULA_FOUND = 'A cell needs the formula guard';

export async function writeDelimited(output: Output, delimiter: string): Promise<Written> {
  const { columns, engine, verbatim } = output;
  const names = columns.map(({ name }) => (verbatim ? name : guardFormula(name)));
  refuseCaseTwins(names);
  const guardedNames = columns.filter(({ name }, index) => name !== names[index]).length;
  const write = (onFormula: (text: Sql) => Sql): Promise<number> => {
    const selected = columns.map(({ name, type, value }, index) => {
      const text = textOf(value, type);
      const guarded = sql`CASE WHEN ${looksLikeFormula(text)} THEN ${onFormula(text)} ELSE ${text} END`;
      return sql`${type.kind === 'string' && !verbatim ? guarded : text} AS ${sqlName(names[index] ?? name)}`;
    });
    const options = sql`FORMAT csv, HEADER true, DELIMITER ${delimiter}, COMPRESSION none`;
    return copyTo(output, sql`SELECT ${sqlList(selected)} FROM ${output.rows}`, options);
  };

  // A sequence counts guarded cells as they are written, but holds the engine to one thread. Most data has none.
  try {
    if (!output.isFollowed)
      return { rowCount: await write(() => sql`error(${FORMULA_FOUND})`), guardedCells: guardedNames };
  } catch (error) {
    if (!(error instanceof EngineError && error.message.includes(FORMULA_FOUND))) throw error;
  }
  const counter = `guarded_${randomUUID().replaceAll('-', '')}`;
  await engine.rows(sql`CREATE SEQUENCE ${sqlName(counter)}`);
  try {
    const rowCount = await write((text) => sql`CASE WHEN nextval(${counter}) > 0 THEN '''' || ${text} END`);
    return { rowCount, guardedCells: guardedNames + (await engine.count(sql`SELECT nextval(${counter}) - 1`)) };
  } finally {
    await engine.rows(sql`DROP SEQUENCE ${sqlName(counter)}`);
  }
}
