import { isNested, isNumeric, types, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { aValueOf } from '#shared/language/check/coerce.ts';
import { literalAs } from '#shared/language/check/literals.ts';
import { literal } from '#shared/language/plan.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { losslessType } from '#shared/widen.ts';
import { hasText } from '#shared/missing-text.ts';
import { castsSafely, readAs } from './stored-column.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { typedJson } from './typed-json.ts';

/** Text that a user typed, held in a field, as a value of the type; null where it does not fit. */
export function typedValue(field: string, type: DataType): Sql {
  return isNested(type) ? typedJson(sqlName(field), type) : readAs({ field, storedType: types.string }, type);
}

/** Digits after a leading zero or a plus are a code, which a number would lose. */
function looksLikeCode(text: Sql, type: DataType): Sql {
  return isNumeric(type) ? sql`regexp_matches(${text}, '^\\s*(-?0\\d|\\+\\d{7})')` : sql`FALSE`;
}

export function isWrongType(text: Sql, value: Sql, type: DataType): Sql {
  return type.kind === 'string'
    ? sql`FALSE`
    : sql`coalesce(${hasText(text)} AND (${value} IS NULL OR ${looksLikeCode(text, type)}), FALSE)`;
}

export function wrongType({ name, type }: Pick<Attribute, 'name' | 'type'>, text: string): string {
  const reason =
    isNumeric(type) && /^\s*-?0\d+\s*$/.test(text)
      ? 'would lose its leading zero in'
      : `is not ${aValueOf(type)}, so it does not fit`;
  return `${JSON.stringify(text)} ${reason} "${name}"`;
}

function exampleOf(type: DataType): string | null {
  if (type.kind === 'date') return 'a date as 2025-05-04';
  if (type.kind !== 'timestamp') return null;
  return type.instant ? 'it with its time zone, as 2025-05-04T13:30:00Z' : 'a timestamp as 2025-05-04T13:30:00';
}

export function wrongTypeError(attribute: Attribute, text: string): UserError {
  const example = exampleOf(attribute.type);
  const hint = example ? `Write ${example}.` : "Type another value, or change the attribute's type.";
  return new UserError('refused', `${wrongType(attribute, text)}.`, { hint });
}

/** The attribute with room for the typed numbers: more digits or places, but never another kind of number. */
export function widenedFor(attribute: Attribute, texts: readonly string[]): Attribute {
  let { type } = attribute;
  if (type.kind !== 'integer' && type.kind !== 'decimal') return attribute;
  for (const text of texts) {
    // Zeros at the end of a fraction need no room.
    const needed: DataType | undefined = literalAs(
      literal(
        text
          .trim()
          .replace(/(\.\d*?)0+$/, '$1')
          .replace(/\.$/, ''),
        types.string,
      ),
      type,
    )?.type;
    if (needed === undefined || needed.kind === 'double' || (needed.kind === 'decimal' && type.kind !== 'decimal'))
      continue;
    if (!castsSafely(needed, type)) type = losslessType(type, needed) ?? type;
  }
  return { ...attribute, type };
}
