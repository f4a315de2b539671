import type { Value } from '#shared/language/plan.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { emitIn, readyFor } from './emit-value.ts';
import type { Engine } from './engine.ts';
import type { Part } from './part.ts';

/** A condition that reads only an input's name or properties is tried once, and keeps or drops the input whole. */
export async function emitFilter(
  condition: Value,
  parts: readonly Part[],
  engine: Engine,
  signal: AbortSignal,
): Promise<Part[]> {
  const filtered = parts.map((unready) => {
    const part = readyFor(unready, [condition]);
    return { part, test: emitIn(part, condition) };
  });
  const constants = [...new Set(filtered.filter(({ test }) => test.form === 'constant').map(({ test }) => test.sql))];
  const [answers = []] =
    parts.length > 1 && constants.length > 0
      ? await engine.rows(sql`SELECT ${sqlList(constants.map((test) => sql`${test} IS TRUE`))}`, { signal })
      : [];
  return filtered.map(({ part, test }) => {
    const answer = answers[constants.indexOf(test.sql)];
    if (answer === undefined) return { ...part, where: [...part.where, test.sql], rowCount: null };
    return answer === true ? part : { ...part, where: [sql`FALSE`], rowCount: 0 };
  });
}
