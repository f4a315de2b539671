import { sql, type Sql } from './sql.ts';

// The patterns mean the same in JavaScript and in the engine, so copying and exporting follow one rule.
const FORMULA_START = '^(?:[\\t\\r]|[ \\n]*[=+@-])';
const CURRENCY = '[$¢£¤¥\u20a0-\u20bf]';
const SPACE = '[ \u00a0\u202f]';
const DIGITS = "[0-9][0-9 \u00a0\u202f.,'’]*";
/** `$3.15`, `R$ 3,15`, `USD 3.15`, `3,15 €` and `3.15 kr`. Letters touch no digit after them, as that is a cell's address. */
const AMOUNT = `${SPACE}?(?:${CURRENCY}${SPACE}?|[A-Z]{1,3}\\$?${SPACE})${DIGITS}|[A-Z]{1,2}\\$[0-9,]+\\.[0-9]+|${DIGITS}(?:${CURRENCY}|[A-Z]{3}|kr\\.?|zł|Kč)`;
/** Numbers, amounts, phone numbers and a dash alone: signed, but with nothing in them to call or refer to. */
const HARMLESS = `^ *[+-](?:[0-9 ().,%-]*|[0-9.,]+[eE][+-]?[0-9]+|${AMOUNT})$`;

const formulaStart = new RegExp(FORMULA_START);
const harmless = new RegExp(HARMLESS);

/** Puts an apostrophe before text that a spreadsheet would run as a formula. */
export function guardFormula(text: string): string {
  return formulaStart.test(text) && !harmless.test(text) ? `'${text}` : text;
}

/** Takes back what `guardFormula` did. */
export function unguardFormula(text: string): string {
  return guardFormula(text.slice(1)) === text && text.startsWith("'") ? text.slice(1) : text;
}

/** Whether `guardFormula` would change the text. */
export function looksLikeFormula(text: Sql): Sql {
  // Every dangerous first character sorts before "A" and is no digit, which spares most values the patterns.
  return sql`CASE WHEN ${text} < '0' OR (${text} >= '=' AND ${text} < 'A')
    THEN regexp_matches(${text}, ${FORMULA_START}) AND NOT regexp_matches(${text}, ${HARMLESS}) ELSE FALSE END`;
}
