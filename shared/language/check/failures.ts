import { arrayOf, types } from '../../data-type.ts';
import { sql } from '../../sql.ts';
import { isEmpty } from '../functions/nulls.ts';
import { overElements } from '../functions/row-set.ts';
import { binary, unary, type Value } from '../plan.ts';
import { widen } from './coerce.ts';
import type { Conversion } from './context.ts';
import { infix, isNull } from './operators.ts';

/** The value that a conversion lost in this row, or null. A blank that becomes null has lost nothing. */
export function failedText({ input, result, reached }: Conversion): Value {
  const hasValue = unary(input, types.boolean, (value) => sql`(NOT ${isEmpty({ sql: value, type: input.type })})`);
  const failed = [...reached, hasValue].reduce((all, test) => infix('AND', all, test, types.boolean), isNull(result));
  const text = input.type.kind === 'array' ? input : widen(input, types.string);
  return binary(failed, text, text.type, (test, value) => sql`CASE WHEN ${test} THEN ${value} END`);
}

/** `failedText` as an array. A conversion inside a lambda can fail for several elements, and gives one already. */
export function failedTexts(conversion: Conversion): Value {
  const text = failedText(conversion);
  return text.type.kind === 'array' ? text : unary(text, arrayOf(types.string), (value) => sql`[${value}]`);
}

export function firstFailedText(conversion: Conversion): Value {
  const text = failedText(conversion);
  return text.type.kind === 'array' ? unary(text, types.string, (all) => overElements.end(all, false)) : text;
}
