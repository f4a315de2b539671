import type { DataType } from '../data-type.ts';
import type { Statement } from '../language/syntax.ts';

/** A column that a step can read. `term` is how a script names it. */
export type StepColumn = Readonly<{ term: string; name: string; type: DataType }>;

/** What a new step starts from. */
export type Start = Readonly<{
  /** The column whose menu it was chosen from. */
  column?: StepColumn;
  /** That name, or a similar one that no column has. */
  freeName: (wanted: string) => string;
}>;

/** One kind of step: the only place that knows how its form, its statement and its title correspond. */
export type StepKind<Values> = Readonly<{
  label: string;
  /** Other words that people know it by. */
  summary: string;
  start: (start: Start) => Values;
  /** It may overlook parts of a statement: the values count only if they write the same statement again. */
  read: (statement: Statement, source: string) => Values | null;
  /** Without the semicolon. Throws `Incomplete`. */
  write: (values: Values) => string;
  title: (values: Values) => string;
}>;

/** The form's values make no statement yet. The message says what to do. */
export class Incomplete extends Error {}

export function required<Value extends Readonly<{ length: number }>>(value: Value, message: string): Value {
  if (value.length === 0) throw new Incomplete(message);
  return value;
}

/** Null where `make` finds something incomplete. */
export function ifComplete<Result>(make: () => Result): Result | null {
  try {
    return make();
  } catch (error) {
    if (error instanceof Incomplete) return null;
    throw error;
  }
}

/** The keys of a table of choices, in order. */
export function namesIn<Name extends string>(table: Readonly<Record<Name, unknown>>): Name[] {
  return Object.keys(table) as Name[];
}
