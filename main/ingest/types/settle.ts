import { isNumeric, types } from '#shared/data-type.ts';
import type { OpenQuestion } from '#shared/errors.ts';
import type { ReadOptions, ReadSettings } from '#shared/features/import.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { ReadColumn } from '#main/ingest/reader.ts';
import { kindOf } from '#main/ingest/grid/cell-kind.ts';
import { propose } from './propose.ts';
import type { Reading } from './reading.ts';
import { unitOf } from '#shared/units.ts';
import type { ColumnPlan, ValueFamily } from '#main/ingest/grid/cell-table.ts';

/** With fewer numbers or dates than this among its values, nobody expects a column to be anything but text. */
const NEAR_SHARE = 0.5;
/** A number with a statistician's or a bank's flag, as in 131 p and 5 DR, or a bound, as in <5. */
const FLAGGED = /^\s*(?:[<>~≤≥] ?-?[\d.,]+|(?:-?[\d.,]+|:)(?: [a-z]{1,2}| ?[CD][Rr]| ?[*†]+| ?[([][a-z][)\]]))\s*$/;
/** Nobody writes these with three places after a decimal comma. */
const POINT_CURRENCY = /^(?:[$£¥￥₹₩円元원]|USD|GBP|JPY|CNY|INR|KRW)$/;
/** Two-digit years reach this far past the year of the import. */
const YEARS_AHEAD = 10;

export type TypeHints = Pick<ReadOptions, 'dateOrder' | 'decimalMark' | 'yearsFrom'> &
  Readonly<{
    /** Absent for formats whose own numbers always have a decimal point. */
    separator?: string;
    /** The user has chosen the type, so values that fit none of its readings do not close the question. */
    isRetyping?: boolean;
  }>;

export function hintsFor(options: ReadOptions, { format, delimiter = '' }: ReadSettings): TypeHints {
  return format === 'csv' ? { ...options, separator: delimiter } : options;
}

export type Evidence = {
  readonly families: readonly ValueFamily[];
  /** In a format with numbers of its own: any mark in this column was typed by a person, as in a text file. */
  readonly typedMarks?: boolean;
  readonly decimalMark?: ColumnPlan['decimalMark'];
  /** Some of the column's values, none blank or a missing-value marker. */
  readonly values: string[];
  /** Those that hold for the whole column: none for text, two when it reads either way. */
  readings: readonly Reading[];
  lastMisfit?: string;
};

/** The note follows the column's name. */
export type Inferred = Pick<ReadColumn, 'type' | 'spelling' | 'empty' | 'onlyMarkers' | 'question' | 'note'>;

export const HOW_TO_ANSWER: Readonly<Record<OpenQuestion, string>> = {
  dateOrder: 'Choose the date order (--date-order dmy or mdy).',
  decimalMark: 'Choose the decimal mark (--decimal-mark "." or ",").',
};

/** Picks among the readings of some values, unless only the user can. */
type Choose = (readings: readonly Reading[], values: readonly string[]) => Chosen | undefined;

/** `remark` tells the user of a guess. */
type Chosen = Reading & Readonly<{ remark?: string }>;

/** Makes the function that turns the evidence on one column of a file into its type. */
export function settle(columns: readonly Evidence[], hints: TypeHints): (column: Evidence) => Inferred {
  const typed = settler(
    columns.filter(({ typedMarks }) => typedMarks),
    { ...hints, separator: '' },
  );
  const others = settler(columns, hints);
  return (column) => (column.typedMarks ? typed : others)(column);
}

function settler(columns: readonly Evidence[], hints: TypeHints): (column: Evidence) => Inferred {
  const marks = new Set(
    columns.flatMap(({ readings: [only, rival] }) =>
      only && !rival && isNumeric(only.type) ? (only.assumes ?? []) : [],
    ),
  );
  const choose: Choose = (readings, values) => {
    const [first, rival] = readings;
    if (first === undefined) return undefined;
    if (!isNumeric(first.type)) return withCentury(rival ? inDateOrder(readings, hints) : first, hints);
    if (rival === undefined) return first;
    const { mark, remark } = decimalMarkFor(values, marks, hints);
    const reading = readings.find(({ assumes }) => assumes === mark);
    return reading && { ...reading, remark };
  };

  return (column) => {
    const { values, readings } = column;
    const text = { type: types.string, empty: values.length === 0 };
    const [first] = readings;
    if (first === undefined) return { ...text, ...nearMiss(column, choose, hints) };
    const isSettled = ({ assumes }: Reading): boolean => assumes !== undefined && assumes === column.decimalMark;
    const reading: Chosen | undefined = readings.find(isSettled) ?? choose(readings, values);
    // Among text with decimal commas, a sheet's own number 1.234 would be read as thousands.
    const ownNumber =
      hints.separator === undefined && reading?.assumes === ',' && values.find((value) => /^-?\d+\.\d{3}$/.test(value));
    if (ownNumber) return { ...text, note: `stays text: it mixes decimal commas with ${quoted(ownNumber)}.` };
    if (reading)
      return { type: reading.type, spelling: reading.spelling, empty: false, note: remarkOn(reading, hints) };
    const question = isNumeric(first.type) ? 'decimalMark' : 'dateOrder';
    const doubt = question === 'dateOrder' ? 'which part is the day' : 'whether the mark parts thousands or decimals';
    const note = `stays text: no value shows ${doubt} in ${quoted(exampleOf(values))}. ${HOW_TO_ANSWER[question]}`;
    return { ...text, question, note };
  };
}

function inDateOrder(readings: readonly Reading[], { dateOrder }: TypeHints): Chosen | undefined {
  const reading = readings.find(({ assumes }) => assumes === (dateOrder ?? 'dmy'));
  if (dateOrder !== undefined) return reading;
  // No country that parts a date with dots puts the month first.
  if (!reading || reading.spelling.dateFormats?.some((format) => /^%d[-/]%m/.test(format))) return undefined;
  return { ...reading, remark: 'is read with the day first, as dates with dots are (--date-order)' };
}

function withCentury(reading: Chosen | undefined, hints: TypeHints): Chosen | undefined {
  if (!reading?.spelling.dateFormats?.some((format) => format.includes('%y'))) return reading;
  const { yearsFrom = new Date().getUTCFullYear() + YEARS_AHEAD - 99 } = hints;
  const century = `has two-digit years, which are read as ${yearsFrom} to ${yearsFrom + 99} (--years-from)`;
  const remark = reading.remark ? `${reading.remark}, and ${century}` : century;
  return { ...reading, spelling: { ...reading.spelling, yearsFrom }, remark };
}

function exampleOf(values: readonly string[]): string {
  return values.find((value) => /\d[-.,/]\d/.test(value)) ?? values[0] ?? '';
}

/** For a column in which every mark has three digits after it, as in 1,234. */
function decimalMarkFor(
  values: readonly string[],
  otherColumns: ReadonlySet<string>,
  { decimalMark, separator }: TypeHints,
): Readonly<{ mark?: string; remark?: string }> {
  const example = exampleOf(values);
  const hasPoint = /\d\.\d/.test(example);
  if (separator === undefined) return { mark: hasPoint ? '.' : decimalMark };
  if (decimalMark !== undefined) return { mark: decimalMark };
  if (!hasPoint && POINT_CURRENCY.test(unitOf(example) ?? '') && separator !== ';') return { mark: '.' };
  if (otherColumns.size > 0) return otherColumns.size === 1 ? { mark: [...otherColumns][0] } : {};
  // Whoever writes 7 without decimals does not write 1.500 for one and a half.
  const likeThousands =
    hasPoint && values.some((value) => !value.includes('.')) && values.some((value) => /\.\d\d0/.test(value));
  // Where the decimal mark is a comma, programs separate cells with semicolons.
  if (likeThousands || separator === ';' || (!hasPoint && separator !== ',')) return {};
  if (hasPoint && separator === ',') return { mark: '.' };
  const role = hasPoint ? 'a decimal point' : 'parting thousands';
  return {
    mark: '.',
    remark: `is read with the mark in ${quoted(example)} as ${role}. If that is wrong, choose the decimal mark (--decimal-mark ",")`,
  };
}

function remarkOn({ assumes, remark, spelling: { unit } }: Chosen, { dateOrder }: TypeHints): string | undefined {
  const overruled = dateOrder !== undefined && (assumes === 'dmy' || assumes === 'mdy') && assumes !== dateOrder;
  if (overruled) return `is read as ${assumes}, because some of its values are not dates in the order ${dateOrder}.`;
  const amounts = unit === '%' ? 'is read as fractions: 45% is 0.45' : unit && `is read as amounts in ${unit}`;
  return remark || amounts ? `${[amounts, remark].filter(Boolean).join(', and ')}.` : undefined;
}

/** For text that is mostly numbers or dates: why it stays text, and how to read it should its type be changed. */
function nearMiss(
  { values, families, lastMisfit }: Evidence,
  choose: Choose,
  hints: TypeHints,
): Pick<Inferred, 'spelling' | 'note' | 'question'> {
  const flagged = families.includes('number') ? values.filter((value) => FLAGGED.test(value)) : [];
  const units = new Map(values.map((value) => [unitOf(value), value]));
  if (families.includes('number') && units.size > 1 && values.every((value) => kindOf(value) === 'number')) {
    return { note: `stays text: it mixes units, as in ${[...units.values()].slice(0, 2).map(quoted).join(' and ')}.` };
  }
  for (const family of families) {
    const alike = values.filter((value) => kindOf(value) === family);
    const near = alike.length + (family === 'number' ? flagged.length : 0);
    // A misfit far down is rare among the rows, even if it is not among the distinct values.
    if (near === 0 || (near < values.length * NEAR_SHARE && lastMisfit === undefined)) continue;
    // Leading zeros and plus signs keep a column as text, but say nothing about its marks.
    const bare = family === 'number' ? alike.map((value) => value.replace(/^\+?0*(?=\d)/, '')) : alike;
    const readings = (bare.length === 0 ? [] : propose(bare, [family])).flatMap((candidates) => candidates.slice(0, 1));
    const reading = choose(readings, alike);
    if (hints.isRetyping && !reading && readings.length > 1)
      return { question: family === 'number' ? 'decimalMark' : 'dateOrder' };
    const { plainType: _, ...spelling } = reading?.spelling ?? {};
    const odd = values.find((value) => kindOf(value) !== family) ?? (family === 'moment' ? lastMisfit : undefined);
    const kind = family === 'moment' ? 'date or time' : family;
    if (odd !== undefined)
      return { spelling, note: `stays text: ${quoted(odd)} is not a ${kind} like the other values.` };
    const mixed = family === 'moment' || readings.length === 0;
    return { spelling, note: mixed ? `stays text: no one way to read a ${kind} fits all its values.` : undefined };
  }
  return {};
}
