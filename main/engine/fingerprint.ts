import { ownNames } from '#shared/language/plan.ts';
import type { Sql } from '#shared/sql.ts';
import { digestOf } from '#main/system/digest.ts';

/**
 * Equal for queries that differ only in their generated column names. Segments never change and no function reads a clock,
 * so such queries give the same rows.
 */
export function fingerprintOf(query: Sql): string {
  const numbers = new Map<string, number>();
  const text = query.text.replace(ownNames, (name) => {
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return `\0${numbers.get(name)}`;
  });
  return digestOf(text);
}
