import type { Value } from '#shared/language/plan.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { emitIn, readyFor } from './emit-value.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Part } from '#main/engine/part.ts';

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
  const constants = filtered
    .map(({ test }) => test)
    .filter(({ form, known }) => form === 'constant' && known === undefined);
  const query = sql`SELECT ${sqlList(constants.map((test) => sql`${test.sql} IS TRUE`))}`;
  const [answers = []] = constants.length > 1 ? await engine.rows(query, { signal }) : [];
  return filtered.map(({ part, test }) => {
    const answer = test.known === undefined ? answers[constants.indexOf(test)] : test.known === 'true';
    if (answer === undefined) return { ...part, where: [...part.where, test.sql], rowCount: null };
    return answer === true ? part : { ...part, where: [sql`FALSE`], rowCount: 0 };
  });
}
