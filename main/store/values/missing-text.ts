import { sql, type Sql } from '#shared/sql.ts';
import { matches, padded, wholeMatch } from '#shared/text-pattern.ts';

/** What programs and statistics offices write for "no value". No type reads any of them, so each is null in a typed column. */
const MARKER = padded(
  [
    'NULL|[Nn]ull|\\((?:NULL|null)\\)|None|[Nn]il|\\\\N|<NA>|NaT|undefined',
    'NA|na|N/A|n/a|N/a|N\\.A\\.|n\\.a\\.|n\\.d\\.|n/d|k\\.A\\.',
    '\\.{1,3}|…|-{1,3}|[–—:?]|[$€£¥] *-|- *[$€£¥]|\\[[cuwxz]\\]',
    '#(?:N/A|DIV/0!|VALUE!|REF!|NUM!|NULL!|NAME\\?|CALC!|SPILL!|NV|WERT!)',
  ].join('|'),
);
const WHOLE_MARKER = wholeMatch(MARKER);

export function isMissingMarker(text: string): boolean {
  return WHOLE_MARKER.test(text);
}

export function marksMissing(text: Sql): Sql {
  return matches(text, MARKER);
}

export function hasText(text: Sql): Sql {
  return sql`regexp_matches(${text}, '[^\\s\\x{A0}]')`;
}

/** Whether text from a file is neither blank nor a missing-value marker. */
export function hasValue(text: Sql): Sql {
  return sql`(${hasText(text)} AND NOT ${marksMissing(text)})`;
}
