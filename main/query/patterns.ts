import type { Problem, Span } from '#shared/errors.ts';
import { locate, type Frame } from '#shared/language/check/frame.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { EngineError, type Engine } from '#main/engine/engine.ts';

/** Asks the engine to compile each regular expression, so that the one it cannot run is the one underlined. */
export async function patternProblems(
  patterns: readonly Readonly<{ text: string; span: Span; frame: Frame }>[],
  engine: Engine,
  signal: AbortSignal,
): Promise<Problem[]> {
  const compiles = (texts: readonly string[]): Promise<unknown> =>
    engine.rows(
      sql`SELECT regexp_matches('', pattern) FROM (VALUES ${sqlList(texts.map((text) => sql`(${text})`))}) AS t(pattern)`,
      { signal },
    );
  const faultIn = (texts: readonly string[]): Promise<string | null> =>
    compiles(texts).then(
      () => null,
      (error: unknown) => {
        if (error instanceof EngineError) return error.message;
        throw error;
      },
    );
  if (patterns.length === 0 || (await faultIn([...new Set(patterns.map(({ text }) => text))])) === null) return [];

  const problems: Problem[] = [];
  // An input script's patterns come once for each input.
  const distinct = new Map(patterns.map((pattern) => [`${pattern.frame.number} ${pattern.span.from}`, pattern]));
  for (const { text, span, frame } of distinct.values()) {
    const fault = await faultIn([text]);
    if (fault !== null)
      problems.push(
        locate(
          { ...frame, namesInput: false },
          { severity: 'error', span, message: `This pattern cannot be used: ${explain(text, fault)}.` },
        ),
      );
  }
  return problems;
}

function explain(pattern: string, fault: string): string {
  if (/\(\?<?[=!]/.test(pattern)) return 'look-ahead and look-behind are not supported';
  if (/invalid escape sequence: \\[1-9k]/.test(fault)) return 'back-references are not supported';
  if (/missing (closing )?\)/.test(fault)) return 'a "(" is never closed';
  if (/missing (closing )?\]/.test(fault)) return 'a "[" is never closed';
  if (/unexpected \)/.test(fault)) return 'a ")" closes nothing';
  if (/too large/.test(fault)) return 'it is too large. Write + or * in place of a long count such as {1,1000}';
  if (/repetition/.test(fault)) return 'a *, +, ? or {…} has nothing to repeat, is possessive, or counts past 1,000';
  if (/escape|trailing \\/.test(fault)) return 'a backslash starts no known escape';
  return 'it is not a regular expression that RE2 can run';
}
