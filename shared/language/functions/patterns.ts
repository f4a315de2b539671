import { arrayOf, types } from '../../data-type.ts';
import { sql, type Sql } from '../../sql.ts';
import { defineFunction, examples, wholeBetween, type Argument, type ArgumentShape } from './define.ts';
import { unlessHuge } from './growth.ts';
import { searching } from './word-boundaries.ts';

const GROUPS_NEED_WRITING = 'Only the groups of a written-out pattern can be used.';

/** How many groups a pattern captures. One that is not written out cannot be relied on for any. */
export function groupCount({ literal }: ArgumentShape): number {
  if (literal === undefined) return 0;
  const bare = literal.replace(/\\Q[^]*?(?:\\E|$)|\\[^]|\[\^?\]?(?:\[:\w+:\]|\\[^]|[^\]\\])*\]/g, '');
  return bare.match(/\((?!\?)|\(\?P?<\w/g)?.length ?? 0;
}

function groupFault({
  pattern,
  group,
}: {
  pattern: ArgumentShape;
  group: ArgumentShape | undefined;
}): string | undefined {
  if (pattern.literal === undefined && Number(group?.literal ?? 0) !== 0) return GROUPS_NEED_WRITING;
  return wholeBetween(group, 'For this pattern, the group', 0, Math.min(9, groupCount(pattern)));
}

/** A replacement is written as in Java: `$1` is a group, and a backslash makes the next character plain. */
const REPLACEMENT_PIECE = /\\([^])|\$(\d)|\\/g;

function engineReplacement(replacement: Argument): Sql {
  // Text from the data is taken as it is.
  if (replacement.literal === undefined) return sql`replace(${replacement.sql}, '\\', '\\\\')`;
  const translate = (_: string, escaped?: string, group?: string): string => {
    if (group !== undefined) return `\\${group}`;
    return escaped === undefined || escaped === '\\' ? '\\\\' : escaped;
  };
  return sql`${replacement.literal.replace(REPLACEMENT_PIECE, translate)}`;
}

export const patternFunctions = [
  defineFunction({
    name: 'matches',
    summary: 'Whether the whole text matches a regular expression.',
    params: { pattern: 'regex', text: 'string' },
    returns: types.boolean,
    toSql: ({ pattern, text }) =>
      searching(pattern, text, (one) => sql`regexp_full_match(${one.text}, ${one.wholePattern})`),
    examples: examples({
      "matches('\\\\d{5}', '00501')": true,
      "matches('\\\\d{5}', '123456')": false,
      "matches('.*', null)": null,
    }),
  }),
  defineFunction({
    name: 'regex_contains',
    summary: 'Whether some part of the text matches a regular expression.',
    params: { pattern: 'regex', text: 'string' },
    returns: types.boolean,
    toSql: ({ pattern, text }) => searching(pattern, text, (one) => sql`regexp_matches(${one.text}, ${one.pattern})`),
    examples: examples({ "regex_contains('(?i)ltd', 'Acme LTD.')": true, "regex_contains('a', null)": null }),
  }),
  defineFunction({
    name: 'regex_extract',
    summary: 'The first match, or one of its groups. Null if nothing matches.',
    params: { pattern: 'regex', text: 'string', group: 'constant?' },
    fault: groupFault,
    returns: types.string,
    // The engine gives '' when nothing matches.
    toSql: ({ pattern, text, group }) =>
      searching(pattern, text, (one) =>
        one.unmarked(
          sql`CASE WHEN regexp_matches(${one.text}, ${one.pattern}) THEN regexp_extract(${one.text}, ${one.pattern}, ${Number(group?.literal ?? 0)}) END`,
        ),
      ),
    examples: examples({
      "regex_extract('\\\\d+', 'No. 12b')": '12',
      "regex_extract('@(.+)', 'ann@example.org', 1)": 'example.org',
      "regex_extract('\\\\d', 'none')": null,
      "regex_extract('a', null)": null,
    }),
  }),
  defineFunction({
    name: 'regex_extract_all',
    summary: 'Every match, or one group of each.',
    params: { pattern: 'regex', text: 'string', group: 'constant?' },
    fault: groupFault,
    returns: arrayOf(types.string),
    toSql: ({ pattern, text, group }) =>
      searching(pattern, text, (one) =>
        one.eachUnmarked(sql`regexp_extract_all(${one.text}, ${one.pattern}, ${Number(group?.literal ?? 0)})`),
      ),
    examples: examples({ "regex_extract_all('\\\\d+', '3 by 40')": ['3', '40'], "regex_extract_all('a', null)": null }),
  }),
  defineFunction({
    name: 'regex_replace',
    summary: 'Text with every match replaced. In a written-out replacement, $1 is the first group.',
    params: { pattern: 'regex', text: 'string', replacement: 'string' },
    fault: ({ pattern, replacement }) => {
      const groups = Array.from(replacement.literal?.matchAll(REPLACEMENT_PIECE) ?? [], (piece) =>
        Number(piece[2] ?? 0),
      );
      const missing = groups.find((group) => group > groupCount(pattern));
      if (missing !== undefined && pattern.literal === undefined) return GROUPS_NEED_WRITING;
      return missing === undefined ? undefined : `The pattern has no group ${missing}. For a dollar sign, write \\$.`;
    },
    returns: types.string,
    toSql: ({ pattern, text, replacement }) =>
      unlessHuge(
        sql`strlen(${text.sql})`,
        replacement,
        searching(pattern, text, (one) =>
          one.unmarked(sql`regexp_replace(${one.text}, ${one.pattern}, ${engineReplacement(replacement)}, 'g')`),
        ),
      ),
    examples: examples({
      "regex_replace('\\\\D', '(555) 01-23', '')": '5550123',
      "regex_replace('(.+), (.+)', 'Lee, Ann', '$2 $1')": 'Ann Lee',
      "regex_replace('USD ', 'USD 5', '\\\\$')": '$5',
      "regex_replace('a', null, 'b')": null,
    }),
  }),
  defineFunction({
    name: 'regex_split',
    summary: 'The pieces of text between the matches.',
    params: { pattern: 'regex', text: 'string' },
    returns: arrayOf(types.string),
    toSql: ({ pattern, text }) =>
      searching(pattern, text, (one) =>
        one.eachUnmarked(
          sql`CASE WHEN ${pattern.sql} IS NOT NULL THEN string_split_regex(${one.text}, ${one.pattern}) END`,
        ),
      ),
    examples: examples({ "regex_split('[,;] *', 'a, b;c')": ['a', 'b', 'c'], "regex_split(null, 'a')": null }),
  }),
];
