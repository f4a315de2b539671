import type { DataType } from '../data-type.ts';
import { sql, sqlName, type Sql } from '../sql.ts';
import type { Implementation } from './functions/define.ts';
import type { HiddenName } from './hidden-columns.ts';
import type { BinaryOperator, JoinKind, WindowFrame } from './syntax.ts';

// A checked script. Names are gone: a column is defined once, and every later step can read it by its ID.

/** Attribute IDs. A dataset's ID, negated, stands for its raw source records, which may hold more than its attributes. */
export type Sources = ReadonlySet<number>;

/** The source of every pseudonym, beside its value. Whoever can compute one can test a guess at any, so this is P4. */
export const PSEUDONYM_KEY = -(2 ** 31);

export type Column = Readonly<{
  id: number;
  type: DataType;
  sources: Sources;
  /** The attributes whose properties it inherits, being a renamed or cleaned copy of them. */
  standsFor?: Sources;
  /** The attributes whose values it has, unchanged. It has none if any of its values are computed. */
  copyOf?: Sources;
  /** For a group's key: the ID of the column whose values it has, unchanged. */
  original?: number;
  /** Its exact value, over columns that are defined beside it. */
  fraction?: Fraction;
}>;

/** A whole number, computed from exact values. */
export type Term = Readonly<
  /** The value without its point: 12.50 is 1250. */
  | { kind: 'unscaled'; value: Value }
  /** A power of ten. */
  | { kind: 'power'; exponent: number }
  /** `nonzero` makes a zero null. */
  | { kind: 'nonzero' | 'negative' | 'absolute'; term: Term }
  | { kind: '+' | '-' | '*'; left: Term; right: Term }
  /** The term at `index`, from 0, or null. */
  | { kind: 'choice'; index: Value; terms: readonly Term[] }
>;

/** The exact value of a double: numerator / denominator / 10 to the power of `scale`. */
export type Fraction = Readonly<{ numerator: Term; denominator: Term; scale: number }>;

export type Operation = Pick<
  Implementation,
  'toSql' | 'streams' | 'takesFrom' | 'ifEmpty' | 'collects' | 'series' | 'usesKey'
> &
  Readonly<{
    /** An aggregate or window function that depends on the order of the rows. */
    ordered?: boolean;
    /** An aggregate that gives its one column's value in every row, nulls too, in order. */
    gathers?: boolean;
    /** Derives a row ID. It may be written twice, so that it is evaluated only for the rows that a preview shows. */
    deferred?: boolean;
    /** The operator that it applies to its two arguments. */
    operator?: BinaryOperator;
    /** The result, from arguments that are known without the engine. */
    fold?: (known: readonly (string | null)[]) => string | null;
  }>;

/** The properties that a script can see. A part that is left out stands for any. */
export type PropertyRead = { readonly datasets: readonly string[]; attribute?: string | null; key?: string | null };

/** `property` is set on the result of the function of that name, for lineage. */
export type Value = Readonly<{ type: DataType; fraction?: Fraction; property?: PropertyRead }> &
  Readonly<
    | { kind: 'column'; column: Column }
    | { kind: 'literal'; text: string | null }
    | { kind: 'call'; operation: Operation; args: readonly Value[] }
  >;

/** A join's condition can hold only where a text of the left side and one of the right are within `most` edits. */
export type TypoLimit = Readonly<{ texts: readonly [Value, Value]; most: number }>;

export type Definition = Readonly<{ column: Column; value: Value }>;

/** What a dataset knows of a row besides its hidden columns. Scripts cannot name these. */
type RowFact =
  /** Its place in source order. */
  | 'ordinal'
  /** The index of the write that inserted it. */
  | 'createdBy'
  /** Its ordinal when it was inserted. With `createdBy`, this is its identity wherever it has moved since. */
  | 'serial'
  /** The ID of the file that it was last read from. */
  | 'sourceFile'
  /** Text that is never shared with another row of the dataset, and never changes. */
  | 'identity';

export type ScanField = Readonly<{ attribute: number; type: DataType }> | HiddenName | RowFact;

export type SortKey = Readonly<{ column: Column; descending: boolean; nullsFirst: boolean }>;

type Step = Readonly<
  | { op: 'scan'; dataset: number; fields: ReadonlyMap<number, ScanField> }
  /** With `property`, the rows are those of `metadata`. */
  | {
      op: 'values';
      columns: readonly Column[];
      rows: readonly (readonly (string | null | Value)[])[];
      property?: PropertyRead;
    }
  /** A definition may read the ones before it. */
  | { op: 'compute'; input: Relation; definitions: readonly Definition[] }
  | { op: 'filter'; input: Relation; condition: Value }
  | {
      op: 'join';
      kind: JoinKind;
      left: Relation;
      right: Relation;
      condition: Value;
      /** No left row can match more than one right row. */
      single: boolean;
      /** For MATCH: each row has one partner at most, and pairs are taken in this order. */
      closeness?: readonly (Definition & SortKey)[];
      /** Where the condition allows a tolerance: whole numbers that differ by at most 1 in any pair that meets it. */
      buckets?: readonly (readonly [Value, Value])[];
      typoLimits?: readonly TypoLimit[];
    }
  /** The first row for each value of the keys. */
  | { op: 'distinct'; input: Relation; keys: readonly Column[] }
  /** One row for each value of the keys. A cell holds `from` of the one input row whose subject is its `value`. */
  | {
      op: 'pivot';
      input: Relation;
      keys: readonly Column[];
      subject: Column;
      cells: readonly Readonly<{ value: string; from: Column; column: Column }>[];
    }
  | { op: 'group'; input: Relation; keys: readonly Definition[]; aggregates: readonly Definition[] }
  /** Each value is a call of an aggregate or window function. */
  | {
      op: 'window';
      input: Relation;
      keys: readonly Column[];
      within: readonly SortKey[];
      frame: WindowFrame | null;
      definitions: readonly Definition[];
    }
  /** One row for each place in arrays of one length. Each column holds an element; the last, the place. */
  | { op: 'unnest'; input: Relation; arrays: readonly Definition[] }
  | { op: 'sort'; input: Relation }
  | { op: 'limit'; input: Relation; count: number }
  /** Each branch defines the same columns. */
  | { op: 'union'; branches: readonly Readonly<{ input: Relation; definitions: readonly Definition[] }>[] }
>;

/** Rows, with the keys that put them in one definite order. */
export type Relation = Step & Readonly<{ order: readonly SortKey[] }>;
export type RelationOf<Op extends Relation['op']> = Extract<Relation, { op: Op }>;

export function read(column: Column): Value {
  const { type, fraction, sources } = column;
  if (fraction === undefined) return { kind: 'column', column, type };
  // A join or a filter may have changed the column's lineage since its operands were defined.
  const traced = mapOperands(fraction, (one) => (one.kind === 'column' ? read({ ...one.column, sources }) : one));
  return { kind: 'column', column, type, fraction: traced };
}

/** The values that a fraction reads, with repeats. */
export function operandsOf({ numerator, denominator }: Fraction): Value[] {
  const within = (term: Term): Value[] => {
    if (term.kind === 'power') return [];
    if (term.kind === 'unscaled') return [term.value];
    if (term.kind === 'choice') return [term.index, ...term.terms.flatMap(within)];
    return 'term' in term ? within(term.term) : [...within(term.left), ...within(term.right)];
  };
  return [...within(numerator), ...within(denominator)];
}

export function mapOperands(fraction: Fraction, change: (operand: Value) => Value): Fraction {
  const changed = new Map(Array.from(new Set(operandsOf(fraction)), (operand) => [operand, change(operand)]));
  const map = (term: Term): Term => {
    if (term.kind === 'power') return term;
    if (term.kind === 'unscaled') return { ...term, value: changed.get(term.value) ?? term.value };
    if (term.kind === 'choice')
      return { ...term, index: changed.get(term.index) ?? term.index, terms: term.terms.map(map) };
    return 'term' in term
      ? { ...term, term: map(term.term) }
      : { ...term, left: map(term.left), right: map(term.right) };
  };
  return { ...fraction, numerator: map(fraction.numerator), denominator: map(fraction.denominator) };
}

export function literal(text: string | null, type: DataType): Value {
  return { kind: 'literal', text, type };
}

export function call(toSql: Operation['toSql'], args: readonly Value[], type: DataType): Value {
  return { kind: 'call', operation: { toSql }, args, type };
}

export function withOperation(value: Value, more: Omit<Operation, 'toSql'>): Value {
  return value.kind === 'call' ? { ...value, operation: { ...value.operation, ...more } } : value;
}

export function deferred(value: Value): Value {
  return withOperation(value, { deferred: true });
}

/** A random suffix keeps generated SQL names apart from a file's columns, which can have any name. */
const UNGUESSABLE = Math.random().toString(36).slice(2, 8);

export function ownName(name: string): Sql {
  return sqlName(`${name}_${UNGUESSABLE}`);
}

/** Finds every `ownName` in a query's text. */
export const ownNames = new RegExp(`"[\\w-]+_${UNGUESSABLE}"`, 'g');

export function ascending(column: Column): SortKey {
  return { column, descending: false, nullsFirst: false };
}

export function compute(input: Relation, definitions: readonly Definition[]): Relation {
  return definitions.length === 0 ? input : { op: 'compute', input, definitions, order: input.order };
}

export function columnsIn(value: Value): Column[] {
  if (value.kind === 'call') return value.args.flatMap(columnsIn);
  return value.kind === 'column' ? [value.column] : [];
}

export const noSources: Sources = new Set();

export function mergeSources(all: readonly Sources[]): Sources {
  const filled = all.filter((sources) => sources.size > 0);
  return filled.length > 1 ? new Set(filled.flatMap((sources) => [...sources])) : (filled[0] ?? noSources);
}

export function sourcesOf(...values: readonly Value[]): Sources {
  return mergeSources(values.flatMap(sourceSetsIn));
}

const keySource: Sources = new Set([PSEUDONYM_KEY]);

function sourceSetsIn(value: Value): Sources[] {
  if (value.kind !== 'call') return value.kind === 'column' ? [value.column.sources] : [];
  const read = value.args.flatMap(sourceSetsIn);
  return value.operation.usesKey ? [...read, keySource] : read;
}

export function unary(value: Value, type: DataType, toSql: (value: Sql) => Sql): Value {
  return call(([only]) => toSql(only?.sql ?? sql`NULL`), [value], type);
}

export function binary(left: Value, right: Value, type: DataType, toSql: (left: Sql, right: Sql) => Sql): Value {
  return call(([a, b]) => toSql(a?.sql ?? sql`NULL`, b?.sql ?? sql`NULL`), [left, right], type);
}

export function stepCount(relation: Relation): number {
  if (relation.op === 'join') return 1 + stepCount(relation.left) + stepCount(relation.right);
  if (relation.op === 'union') return relation.branches.reduce((sum, { input }) => sum + stepCount(input), 1);
  // A compute step is merged into the next one, so it does not count.
  return Number(relation.op !== 'compute') + ('input' in relation ? stepCount(relation.input) : 0);
}
