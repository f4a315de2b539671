import { isNumeric, types } from '#shared/data-type.ts';
import type { OpenQuestion } from '#shared/errors.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import type { ReadColumn } from '#main/ingest/reader.ts';
import { kindOf } from '#main/ingest/grid/row.ts';
import { propose } from './propose.ts';
import type { Reading, ValueFamily } from './reading.ts';

/** With fewer numbers or dates than this among its values, nobody expects a column to be anything but text. */
const NEAR_SHARE = 0.75;
const WITH_UNIT = /^[-(\s]*(?:\p{Sc}[-\s]*\d[\d.,\s]*|\d[\d.,\s]*[\p{Sc}%])[)\s]*$/u;

export type TypeHints = Pick<ReadOptions, 'dateOrder' | 'decimalMark'> &
  Readonly<{
    /** Absent for formats whose own numbers always have a decimal point. */
    separator?: string;
    /** The user has chosen the type, so values that fit none of its readings do not close the question. */
    isRetyping?: boolean;
  }>;

export type Evidence = {
  readonly families: readonly ValueFamily[];
  /** In a format with numbers of its own: any mark in this column was typed by a person, as in a text file. */
  readonly typedMarks?: boolean;
  /** Some of the column's values, none blank. */
  readonly values: string[];
  /** Those that hold for the whole column: none for text, two when it reads either way. */
  readings: readonly Reading[];
  lastMisfit?: string;
};

/** The note follows the column's name. */
export type Inferred = Pick<ReadColumn, 'type' | 'spelling' | 'empty' | 'question' | 'note'>;

export const HOW_TO_ANSWER: Readonly<Record<OpenQuestion, string>> = {
  dateOrder: 'Choose the date order (--date-order dmy or mdy).',
  decimalMark: 'Choose the decimal mark (--decimal-mark "." or ",").',
};

/** Picks among the readings of some values, unless only the user can. */
type Choose = (readings: readonly Reading[], values: readonly string[]) => Reading | undefined;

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
    if (first === undefined || rival === undefined) return first;
    if (!isNumeric(first.type)) return readings.find(({ assumes }) => assumes === hints.dateOrder);
    const { mark, remark } = decimalMarkFor(values, marks, hints);
    const reading = readings.find(({ assumes }) => assumes === mark);
    return reading && { ...reading, remark };
  };

  return (column) => {
    const { values, readings } = column;
    const text = { type: types.string, empty: values.length === 0 };
    const [first] = readings;
    if (first === undefined) return { ...text, ...nearMiss(column, choose, hints) };
    const reading = choose(readings, values);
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

function exampleOf(values: readonly string[]): string {
  return values.find((value) => /[.,/]/.test(value)) ?? values[0] ?? '';
}

/** For a column in which every mark has three digits after it, as in 1,234. */
function decimalMarkFor(
  values: readonly string[],
  otherColumns: ReadonlySet<string>,
  { decimalMark, separator }: TypeHints,
): Readonly<{ mark?: string; remark?: string }> {
  const example = exampleOf(values);
  const hasPoint = example.includes('.');
  if (separator === undefined) return { mark: hasPoint ? '.' : decimalMark };
  if (decimalMark !== undefined) return { mark: decimalMark };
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

function remarkOn({ assumes, remark }: Reading, { dateOrder }: TypeHints): string | undefined {
  const overruled = dateOrder !== undefined && (assumes === 'dmy' || assumes === 'mdy') && assumes !== dateOrder;
  if (overruled) return `is read as ${assumes}, because some of its values are not dates in the order ${dateOrder}.`;
  return remark && `${remark}.`;
}

/** For text that is mostly numbers or dates: why it stays text, and how to read it should its type be changed. */
function nearMiss(
  { values, families, lastMisfit }: Evidence,
  choose: Choose,
  hints: TypeHints,
): Pick<Inferred, 'spelling' | 'note' | 'question'> {
  if (values.length > 0 && values.every((value) => WITH_UNIT.test(value))) {
    return { note: `stays text: as a number, ${quoted(values[0] ?? '')} would lose its unit.` };
  }
  for (const family of families) {
    const alike = values.filter((value) => kindOf(value) === family);
    if (alike.length === 0 || alike.length * 2 < values.length) continue;
    // Leading zeros and plus signs keep a column as text, but say nothing about its marks.
    const bare = family === 'number' ? alike.map((value) => value.replace(/^\+?0*(?=\d)/, '')) : alike;
    const readings = propose(bare, [family]).flatMap((ladder) => ladder.slice(0, 1));
    const reading = choose(readings, alike);
    if (hints.isRetyping && !reading && readings.length > 1)
      return { question: family === 'number' ? 'decimalMark' : 'dateOrder' };
    const { plainType: _, ...spelling } = reading?.spelling ?? {};
    if (alike.length < values.length * NEAR_SHARE) return { spelling };
    const odd = values.find((value) => kindOf(value) !== family) ?? (family === 'moment' ? lastMisfit : undefined);
    const kind = family === 'moment' ? 'date or time' : family;
    if (odd !== undefined)
      return { spelling, note: `stays text: ${quoted(odd)} is not a ${kind} like the other values.` };
    const mixed = family === 'moment' || readings.length === 0;
    return { spelling, note: mixed ? `stays text: no one way to read a ${kind} fits all its values.` : undefined };
  }
  return {};
}
