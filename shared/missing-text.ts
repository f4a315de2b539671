import { sql, type Sql } from './sql.ts';
import { matches, padded, wholeMatch } from './text-pattern.ts';

/** What programs and statistics offices write for "no value". No type reads any of them, so each is null in a typed column. */
const MARKER = padded(
  [
    'NULL|[Nn]ull|[(<\\[](?:NULL|[Nn]ull|NA|N/A|[Bb]lank)[)>\\]]|None|NONE|[Nn]il|NIL|\\\\N|NaT|NAN|undefined',
    'NA|na|N/A|n/a|N/a|N\\.A\\.?|n\\. ?a\\.?|n\\.d\\.|n/d|N/D|k\\. ?A\\.|0000-00-00(?: 00:00:00)?',
    '\\.{1,3}|…|-{1,3}|[–—:?]|[$€£¥] *-|- *[$€£¥]|\\[[cuwxz]\\]|\\([DNSXZ]\\)|\\*{2,5}',
    // The errors of spreadsheets, in any language.
    '#(?:N/[ADB]|NV|I/T|Н/Д|[¡¿]?[A-ZÀ-ÞА-Я]{3,9}(?:/0)?[!?]|#{3,})|Err:\\d{3}',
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
