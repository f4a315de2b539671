import type { DataType } from './data-type.ts';
import { sql, sqlList, type Sql } from './sql.ts';

// Text is ordered by Unicode's default collation, in which case and accents only break ties. English adds no rule to
// it. Texts that it calls equal are ordered by code point, so that only equal texts tie.

const collator = new Intl.Collator('en');

/** As DuckDB compares plain text. Half a surrogate pair reaches it as U+FFFD. */
export function compareCodePoints(a: string, b: string): number {
  const [left, right] = [a, b].map((text) => text.replace(/\p{Cs}/gu, '\uFFFD')) as [string, string];
  let place = 0;
  while (place < left.length && left[place] === right[place]) place += 1;
  return (left.codePointAt(place) ?? -1) - (right.codePointAt(place) ?? -1);
}

export function compareTexts(a: string, b: string): number {
  return collator.compare(a, b) || compareCodePoints(a, b);
}

export function holdsText(type: DataType): boolean {
  if (type.kind === 'record') return type.fields.some((field) => holdsText(field.type));
  return type.kind === 'array' ? holdsText(type.element) : type.kind === 'string';
}

/** A value that DuckDB's own comparison puts in our order. */
export function collationKey(value: Sql, type: DataType): Sql {
  if (!holdsText(type)) return value;
  if (type.kind === 'array')
    return sql`list_transform(${value}, lambda item: ${collationKey(sql`item`, type.element)})`;
  // The key is hexadecimal, so a space ends it before any longer key.
  if (type.kind !== 'record') return sql`(icu_sort_key(${value}, 'en') || ' ' || ${value})`;
  const fields = type.fields.map((field, index) =>
    collationKey(sql`struct_extract_at(${value}, ${index + 1})`, field.type),
  );
  return sql`CASE WHEN ${value} IS NOT NULL THEN row(${sqlList(fields)}) END`;
}

/** Text that compares by the collation alone. */
export function collated(text: Sql): Sql {
  return sql`(${text}) COLLATE "en"`;
}

/** What ORDER BY sorts a value by. For text, this takes half the memory of its `collationKey`. */
export function sortExpressions(value: Sql, type: DataType): Sql[] {
  return type.kind === 'string' ? [collated(value), value] : [collationKey(value, type)];
}

/** In ascending order, nulls last. */
export function sortedArray(array: Sql, element: DataType): Sql {
  const sorted = (all: Sql): Sql => sql`list_sort(${all}, 'ASC', 'NULLS LAST')`;
  if (!holdsText(element)) return sorted(array);
  const keyed = sql`list_transform(${array}, lambda item: row(${collationKey(sql`item`, element)}, item))`;
  return sql`list_transform(${sorted(keyed)}, lambda item: struct_extract_at(item, 2))`;
}
