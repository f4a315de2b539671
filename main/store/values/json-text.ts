import { randomUUID } from 'node:crypto';
import { sql, type Sql } from '#shared/sql.ts';
import { jsonPointer } from '#shared/text-of.ts';

// The engine's JSON functions read a fraction as a double, which loses digits, so numbers pass through them as strings.

const STRING_OR_NUMBER = '("(?:[^"\\\\]|\\\\.)*")|(-?\\d[-+.\\deE]*)';
/** Control characters, which JSON text never holds. */
const [OPEN, CLOSE] = ['\u0001', '\u0002'];

/** JSON text with each number as a string, which starts with `prefix`. */
export function quoteNumbers(json: Sql, prefix = ''): Sql {
  const marked = sql`regexp_replace(${json}, ${STRING_OR_NUMBER}, ${`\\1${OPEN}\\2${CLOSE}`}, 'g')`;
  return sql`replace(replace(replace(${marked}, ${OPEN + CLOSE}, ''), ${OPEN}, ${`"${prefix}`}), ${CLOSE}, '"')`;
}

export function memberOf(json: Sql, name: string): Sql {
  return sql`json_extract(${json}, ${jsonPointer([name])})`;
}

/** The text of a JSON object without these members. The others keep their spelling. */
export function withoutMembers(json: Sql, names: readonly string[]): Sql {
  const prefix = randomUUID();
  const patch = JSON.stringify(Object.fromEntries(names.map((name) => [name, null])));
  const patched = sql`CAST(json_merge_patch(${quoteNumbers(json, prefix)}, ${patch}) AS VARCHAR)`;
  return sql`regexp_replace(${patched}, ${`"${prefix}([^"]*)"`}, '\\1', 'g')`;
}
