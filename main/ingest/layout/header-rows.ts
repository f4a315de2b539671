import { looseName } from '#shared/names.ts';
import {
  columnKind,
  isAllWords,
  isAlwaysTyped,
  isTyped,
  isValue,
  isWords,
  isYear,
  kindOf,
  typedColumns,
} from '#main/ingest/grid/cell-kind.ts';
import { filledCells, isFilled, span, type Row } from '#main/ingest/grid/row.ts';
import { isPlaceholder } from './labels.ts';

const UNIT = new RegExp(
  '^(?:[([].{1,14}[)\\]]|(?:(?:(?:[kMGcmµμunhd]?(?:m|g|s|l|L|V|A|W|Wh|Pa|Hz|J|N|mol|bar|t|S))|°[CF]?|deg ?[CF]?|degrees?|K|%|‰|' +
    'pp[mb]|psi|rpm|dB|ft|in|lbs?|oz|mph|h|hrs?|min|sec|days?|yrs?|years|\\p{Sc}|USD|EUR|GBP)(?:\\^?-?[23²³]|\\^?-1)?[/ ·.*]?){1,3})$',
  'u',
);
const UNIT_IN_WORDS =
  /^(?:(?:kilo|centi|milli)?(?:met(?:er|re)|lit(?:er|re)|gram|volt|watt|second)s?(?:\/\w+)?|inch(?:es)?|feet|knots|miles|minutes|hours|tonnes|percent|celsius|deg(?:rees?)?[ _]?\w{0,5}|utc|[dmy]{2,4}(?:[-/.][dmy]{2,4}){2})$/i;
const UNITS_LABEL = /^[([]?(?:units?|einheit(?:en)?|unités?|unidade?s?)[)\]:]?$/i;
/** A column's type, or its width and type as in the RDB files of the US Geological Survey. */
const FORMAT =
  /^(?:\d+[sdn]|int(?:eger|\d\d)?|str(?:ing)?|text|float\d*|double|decimal|numeric|bool(?:ean)?|date(?:time)?)$/;

/** The names of a header of several rows, joined with a space. A blank upper cell takes the one to its left. */
export function joinedNames(header: readonly Row[]): string[] {
  const [only] = header;
  if (header.length <= 1) return only?.cells.map((cell) => cell ?? '') ?? [];
  const carried = header.map(() => '');
  return Array.from({ length: Math.max(...header.map(span)) }, (_, column) => {
    const own = header.map(({ cells }) => cells[column]?.trim() ?? '');
    const [highest, lowest] = [own.findIndex(Boolean), own.findLastIndex(Boolean)];
    // A new group ends those beneath it, and a column with no name of its own belongs to none.
    carried.fill('', highest < 0 ? 0 : highest);
    for (const [level, name] of own.entries()) carried[level] = name || (level < lowest ? (carried[level] ?? '') : '');
    // A cell that is merged down the header is in each of its rows.
    return carried.filter((name, level) => name !== '' && name !== carried[level - 1]).join(' ');
  });
}

/** Whether `upper` names groups of the columns that `lower` names, as months over Sales and Profit. */
export function isGroupRow(upper: Row, lower: Row, body: readonly Row[]): boolean {
  const isName = (cell: string): boolean => kindOf(cell) === 'text' || isYear(cell);
  if (!filledCells(lower).every(isName) || lower.line !== upper.line + 1 || upper.cells[0]?.startsWith('#'))
    return false;
  const typed = typedColumns(body);
  if (!typed.some((column) => isValue(lower.cells[column]))) return false;
  // Years beneath a name are more likely its values.
  if (typed.some((column) => isYear(lower.cells[column]) && isYear(body[0]?.cells[column]))) return false;
  const groups: number[][] = [];
  for (let column = 0; column < Math.max(span(upper), span(lower)); column++) {
    const cell = upper.cells[column];
    if (isFilled(cell) && cell !== upper.cells[column - 1]) groups.push([column]);
    else if (isFilled(lower.cells[column])) groups.at(-1)?.push(column);
  }
  const isWide = (group: number[]): boolean => group.length > 1 && group.every((one) => isFilled(lower.cells[one]));
  const isPlainName = ([column = 0, ...more]: number[]): boolean =>
    more.length === 0 && (!isFilled(lower.cells[column]) || lower.cells[column] === upper.cells[column]);
  const [lowerNames, names] = [filledCells(lower), joinedNames([upper, lower]).filter(Boolean)];
  if (!groups.some(isWide) || new Set(names).size < names.length) return false;
  // A title starts at the left edge and covers everything.
  if (groups.length === 1 && groups[0]?.[0] === lower.cells.findIndex(isFilled)) return false;
  // Names that need their group's, or columns that have none of their own, settle it.
  if (new Set(lowerNames).size < lowerNames.length || (groups.some(isPlainName) && span(upper) < span(lower)))
    return true;
  return (
    groups.every((group) => isWide(group) || isPlainName(group)) &&
    filledCells(upper).every((cell) => kindOf(cell) !== 'number' || isYear(cell))
  );
}

/** A line of dashes. */
export function isRule({ cells }: Row): boolean {
  return (
    cells.every((cell) => !isFilled(cell) || /^[-=:+ ]+$/.test(cell)) &&
    cells.some((cell) => /---|===/.test(cell ?? ''))
  );
}

/** A line of dashes, the columns' formats, or the column IDs that Qualtrics writes. */
export function isDecoration(row: Row, names: readonly string[], body: readonly Row[]): boolean {
  const cells = filledCells(row);
  const underlines = names.length > 1 && names.every((name, column) => row.cells[column] === '-'.repeat(name.length));
  const isFormats = cells.length > 1 && cells.every((cell) => FORMAT.test(cell)) && !body.some(isAllWords);
  return (
    isRule(row) ||
    underlines ||
    (isFormats && body.length > 0) ||
    cells.every((cell) => cell.startsWith('{"ImportId":'))
  );
}

/** A first record may have a word among its numbers too, so this takes known units, or several with no label beside them. */
export function isUnitsRow(row: Row, body: readonly Row[]): boolean {
  if (filledCells(row).some((cell) => cell.length > 20)) return false;
  const typed = typedColumns(body);
  const units = typed
    .map((column) => row.cells[column])
    .filter(isValue)
    .map((cell) => cell.trim());
  if (units.length === 0) return false;
  const others = row.cells.filter((cell, column): cell is string => isValue(cell) && !typed.includes(column));
  const known = units.filter((unit) => UNIT.test(unit) || UNIT_IN_WORDS.test(unit)).length;
  const isUnlabelled = !isFilled(row.cells[0]) && body.every(({ cells }) => isFilled(cells[0]));
  if (others.length === 0)
    return row.cells.length > 1 && (known * 3 >= units.length || (isUnlabelled && new Set(units).size > 1));
  return others.every((cell) => UNITS_LABEL.test(cell)) || (known > 1 && known * 2 > units.length);
}

/**
 * Whether the row has words where every record starts with a date or a number, and in `fewest` such columns in all.
 * Codes such as 12b may stand among numbers.
 */
export function isUnlikeRecords(row: Row, records: readonly Row[], fewest: number): boolean {
  const cells = row.cells.filter((cell, column): cell is string => isValue(cell) && isAlwaysTyped(records, column));
  const isProse = (cell: string): boolean =>
    isWords(cell) && !isPlaceholder(cell) && !/^\S*\d\S*(?: \S{1,3})?$/.test(cell);
  return isValue(row.cells[0]) && isAlwaysTyped(records, 0) && cells.length >= fewest && cells.every(isProse);
}

/** The questions or labels that survey tools and statistics offices write beneath the names. */
export function isDescriptionsRow(row: Row, names: readonly string[], body: readonly Row[]): boolean {
  const typed = typedColumns(body);
  if (typed.length < 2 || !typed.every((column) => isWords(row.cells[column]))) return false;
  const repeated = names.filter(
    (name, column) => name !== '' && looseName(row.cells[column] ?? '') === looseName(name),
  );
  if (repeated.length === names.filter(Boolean).length) return false;
  const labels = typed.map((column) => row.cells[column] ?? '');
  // A record may have remarks in place of its numbers, but they are short or alike.
  const areLabels =
    new Set(labels).size === labels.length && labels.every((label) => label.length > 12 && !isPlaceholder(label));
  return repeated.length > 0 || areLabels || filledCells(row).some((cell) => cell.endsWith('?'));
}

/** R leaves the column of row names out of the header, so that each record has one cell more. */
export function lacksFirstName(header: Row, body: readonly Row[]): boolean {
  const width = header.cells.length + 1;
  if (body.length === 0 || span(header) < header.cells.length || !body.every(({ cells }) => cells.length === width))
    return false;
  const labels = body.map(({ cells }) => cells[0]);
  if (
    !labels.every(isFilled) ||
    new Set(labels).size < labels.length ||
    !body.every((row) => span(row) === width || row.cells.at(-1) === '')
  )
    return false;
  if (/^(?:\w*id|no|nr|n|#|index|key|row)$/i.test(header.cells[0] ?? '') && columnKind(body, 1) !== 'number')
    return false;
  const isCounted = labels.every((label, index) => label === String(index + 1));
  const isQuoted = header.startsQuoted === true && body.every(({ startsQuoted }) => startsQuoted);
  const isMatrix =
    columnKind(body, 0) === 'text' && header.cells.every((_, column) => isTyped(columnKind(body, column + 1)));
  // With nothing else to go by, a first name such as these belongs to the first column.
  const mayShift =
    body.length > 2 &&
    !/name|item|code|label|title|date|year/i.test(header.cells[0] ?? '') &&
    isTyped(columnKind(body, 0)) !== isTyped(columnKind(body, 1)) &&
    columnKind(body, 0) !== 'moment' &&
    body.every((row) => span(row) === width);
  // Under one name, the separator may be a decimal comma.
  return isQuoted || (width > 2 && (mayShift || (body.length > 1 && (isCounted || isMatrix))));
}
