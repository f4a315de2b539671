import { isNumeric, type DataType } from '#shared/data-type.ts';
import type { InheritedProperty, Property } from '#shared/model.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { inTurn } from '#main/engine/in-turn.ts';
import { resultColumns } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { shownProperties } from '#main/store/tables/inherited-properties.ts';
import { writtenSegments } from '#main/store/tables/segments.ts';
import { columnProperties } from '../column-properties.ts';
import type { OpenTable, Rows, Target } from '../output.ts';

/** Widths are in characters. */
const [MIN_WIDTH, MAX_WIDTH] = [8, 60];
const MARGIN = 2;
/** A heading is bold, and has a filter's button beside it. */
const HEADING_MARGIN = 5;
/** The general format rounds a double to fit its column, which shows this many characters at the most. */
const DOUBLE_WIDTH = 11;
/** A decimal with more places than this, that drops its trailing zeros, would be mostly zeros if it were padded. */
const MAX_PADDED_PLACES = 4;
/** Longer text is a description, and too wide to repeat in every cell. */
const MAX_UNIT_LENGTH = 12;

/** The `unit` property of each column, where a cell can show it. */
export function unitsOf(catalog: Catalog, { checked }: OpenTable): (string | undefined)[] {
  const units = [...checked.context.datasets.keys()]
    .flatMap((id) => shownProperties(catalog, id))
    .filter(({ key, value }) => key === 'unit' && value.length <= MAX_UNIT_LENGTH && !/["\\\p{C}]/u.test(value));
  return resultColumns(checked).map((column) => {
    const [unit] = columnProperties(column, units);
    return unit?.value !== '%' || holdsFractions(catalog, unit) ? unit?.value : undefined;
  });
}

/** `45%` in a file is read as 0.45. Under a heading that says %, the same share may be written 45 or 0.45. */
function holdsFractions(catalog: Catalog, unit: Property | InheritedProperty): boolean {
  const property = 'from' in unit ? unit.from : unit;
  const dataset = findDataset(catalog, property.dataset);
  const attribute = dataset?.attributes.find(({ name }) => name === property.attribute);
  if (dataset === undefined || attribute === undefined) return false;
  return writtenSegments(catalog, dataset.id, dataset.writeIndex).some(({ layout }) => {
    const values = layout.attributes[attribute.id];
    return values?.kind === 'stored' && values.column.spelling?.unit === '%';
  });
}

/** The number format for a column, or null for the general one. */
export function numberFormatOf(type: DataType, unit: string | undefined): string | null {
  if (type.kind === 'date') return 'yyyy\\-mm\\-dd';
  if (type.kind === 'time') return 'hh:mm:ss';
  if (type.kind === 'timestamp') return 'yyyy\\-mm\\-dd\\ hh:mm:ss';
  if (!isNumeric(type)) return null;
  const scale = type.kind === 'decimal' ? type.scale : 0;
  const isFixed = type.kind !== 'double' && (type.kind !== 'decimal' || type.padded || scale <= MAX_PADDED_PLACES);
  const places = (count: number): string => (count > 0 ? `.${'0'.repeat(count)}` : '');
  if (unit === '%') return `0${places(isFixed ? scale - 2 : 2)}%`;
  // A whole number with no unit may be a year or an ID. The general format would show a long one as 1.23E+11.
  const digits = isFixed ? `${scale > 0 || unit ? '#,##0' : '0'}${places(scale)}` : 'General';
  if (unit === undefined) return isFixed ? digits : null;
  return /\p{Sc}$/u.test(unit) ? `"${unit}"${digits}` : `${digits}" ${unit}"`;
}

/** Widths that fit the heading and every value, since a number that does not fit is shown as ####. */
export async function fittingWidths(
  { columns, pieces }: Rows,
  units: readonly (string | undefined)[],
  { engine, signal }: Target,
): Promise<number[]> {
  const widths = columns.map(({ name }) => widthOf(name) + HEADING_MARGIN);
  const longest = sqlList(columns.map(({ value, type }) => longestText(value, type)));
  const measured = inTurn(pieces, (rows, _, options) => engine.rows(sql`SELECT ${longest} FROM ${rows}`, options), {
    signal,
  });
  for await (const [texts = []] of measured) {
    columns.forEach(({ type }, index) => {
      const text = texts[index];
      const width = typeof text === 'string' ? shownWidth(text, type, units[index]) + MARGIN : 0;
      widths[index] = Math.max(widths[index] ?? 0, width);
    });
  }
  return widths.map((width) => Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, width)));
}

function longestText(value: Sql, type: DataType): Sql {
  if (isNumeric(type) && type.kind !== 'double') {
    const [least, most] = [sql`CAST(min(${value}) AS VARCHAR)`, sql`CAST(max(${value}) AS VARCHAR)`];
    return sql`CASE WHEN length(${least}) > length(${most}) THEN ${least} ELSE ${most} END`;
  }
  if (type.kind === 'date') return textOf(sql`max(${value})`, type);
  const text = textOf(value, type);
  return sql`left(arg_max(${text}, strlen(${text})), ${MAX_WIDTH})`;
}

/** A column is measured in digits. A capital is a third wider than one, and an East Asian character twice as wide. */
function widthOf(text: string): number {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const wide = count(/[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]/gu);
  return text.length + wide + Math.floor(count(/\p{Lu}/gu) / 3);
}

function shownWidth(text: string, type: DataType, unit: string | undefined): number {
  if (!isNumeric(type)) return widthOf(text);
  const groupMarks = Math.floor((/\d+/.exec(text)?.[0].length ?? 0) / 3);
  const digits = type.kind === 'double' ? Math.min(text.length, DOUBLE_WIDTH) : text.length + groupMarks;
  return digits + (unit ? widthOf(unit) + 1 : 0);
}
