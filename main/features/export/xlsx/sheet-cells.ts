import type { DataType } from '#shared/data-type.ts';
import { countOf } from '#shared/names.ts';
import { refusal, sql, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';

// A value becomes a number only where a spreadsheet holds it exactly. Any other is text, which never runs as a formula.

const MAX_CELL_LENGTH = 32_767;

const SHEET_DIGITS = 15;
/** Serial 0, for dates after the 29 February 1900 that Excel wrongly counts. */
const EPOCH = sql`DATE '1899-12-30'`;
const MICROSECONDS_A_DAY = 86_400_000_000;

/** `name` is the cell's column. `start` is its opening tag without the last closing quote, as arguments to `concat`. */
export type CellPlace = Readonly<{ start: Sql; name: string }>;

/** Null for a null. One `concat` a cell is much quicker than a chain of `||`, which copies the text at every step. */
export function cellXml(value: Sql, type: DataType, style: number, place: CellPlace): Sql {
  return sql`CASE WHEN ${value} IS NOT NULL THEN ${filledCellXml(value, type, style, place)} END`;
}

function filledCellXml(value: Sql, type: DataType, style: number, place: CellPlace): Sql {
  const { start } = place;
  const text = textOf(value, type);
  const plainText = sql`concat(${start}, '" t="inlineStr"><is><t>', ${text}, '</t></is></c>')`;
  const numberIf = (isExact: Sql, number: Sql): Sql =>
    sql`CASE WHEN ${isExact} THEN concat(${start}, ${`" s="${style}"><v>`}, ${number}, '</v></c>') ELSE ${plainText} END`;
  const isSheetDate = sql`${value} >= DATE '1900-03-01' AND ${value} < DATE '9999-12-31' + 1`;
  const wholeMilliseconds = sql`microsecond(${value}) % 1000 = 0`;
  switch (type.kind) {
    case 'boolean':
      return sql`concat(${start}, '" t="b"><v>', CAST(${value} AS INTEGER), '</v></c>')`;
    case 'integer':
    case 'long':
    case 'decimal': {
      const digits =
        type.kind === 'decimal' && type.scale > 0 ? sql`rtrim(rtrim(CAST(${value} AS VARCHAR), '0'), '.')` : text;
      const limit = 10 ** (SHEET_DIGITS - (type.kind === 'decimal' ? type.scale : 0));
      const isSmall = limit >= 1 ? sql`${value} > ${-limit} AND ${value} < ${limit}` : false;
      const isShort = sql`length(ltrim(replace(${digits}, '.', ''), '-0')) <= ${SHEET_DIGITS}`;
      return numberIf(sql`CASE WHEN ${isSmall} THEN TRUE ELSE ${isShort} END`, digits);
    }
    case 'double':
      return numberIf(sql`isfinite(${value})`, value);
    case 'date':
      return numberIf(isSheetDate, sql`${value} - ${EPOCH}`);
    case 'time':
      return numberIf(wholeMilliseconds, sql`epoch_us(${value}) / ${MICROSECONDS_A_DAY}`);
    case 'timestamp':
      // A sheet has no time zones.
      if (type.instant || type.nanoseconds) return plainText;
      return numberIf(
        sql`${isSheetDate} AND ${wholeMilliseconds}`,
        sql`(epoch_us(${value}) - epoch_us(${EPOCH})) / ${MICROSECONDS_A_DAY}`,
      );
    default:
      return textCellXml(text, place);
  }
}

export function textCellXml(text: Sql, { start, name }: CellPlace): Sql {
  const tooLong = `"${name.replace(/\s/g, ' ')}" has a value longer than the ${countOf(MAX_CELL_LENGTH, 'character')} that a cell holds. Export it as CSV or Parquet.`;
  const units = sql`length(${text}) + length(regexp_replace(${text}, '[\\x{0}-\\x{FFFF}]', '', 'g'))`;
  const checked = sql`CASE WHEN strlen(${text}) <= ${MAX_CELL_LENGTH} THEN ${text}
    WHEN ${units} > ${MAX_CELL_LENGTH} THEN ${refusal(tooLong)} ELSE ${text} END`;
  const marked = sql`replace(replace(replace(${checked}, '&', '&amp;'), '<', '&lt;'), '>', '&gt;')`;
  // XML cannot hold control characters. A workbook spells them _x000D_, so text that looks like that is escaped too.
  // LibreOffice takes fewer than four digits as well.
  const control = '[\\x{0}-\\x{8}\\x{B}-\\x{1F}\\x{FFFE}\\x{FFFF}]';
  const spelt = sql`array_to_string(list_transform(string_split(${marked}, ''), lambda mark:
    CASE WHEN mark = '_' OR regexp_matches(mark, ${control}) THEN printf('_x%04X_', unicode(mark)) ELSE mark END), '')`;
  const needsSpelling = `${control}|_x[0-9A-Fa-f]{1,4}_`;
  return sql`concat(${start}, '" t="inlineStr"><is><t xml:space="preserve">', CASE
    WHEN strlen(${text}) <= ${MAX_CELL_LENGTH} AND NOT regexp_matches(${text}, ${`[&<>]|${needsSpelling}`}) THEN ${text}
    WHEN regexp_matches(${text}, ${needsSpelling}) THEN ${spelt} ELSE ${marked} END, '</t></is></c>')`;
}
