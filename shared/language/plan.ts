import type { DataType } from '../data-type.ts';
import { sql, type Sql } from '../sql.ts';
import type { FunctionDefinition } from './functions/define.ts';
import type { HiddenName } from './hidden-columns.ts';
import type { JoinKind } from './syntax.ts';

// A checked script. Names are gone: a column is defined once, and every later step can read it by its ID.

/** Attribute IDs. */
export type Sources = ReadonlySet<number>;

export type Column = Readonly<{
  id: number;
  type: DataType;
  sources: Sources;
  /** The attributes whose properties it has: it is them, though perhaps renamed or cleaned. */
  standsFor?: Sources;
}>;

export type Operation = Pick<FunctionDefinition, 'toSql'>;

export type Value = Readonly<{ type: DataType }> &
  Readonly<
    | { kind: 'column'; column: Column }
    | { kind: 'literal'; text: string | null }
    | { kind: 'call'; operation: Operation; args: readonly Value[] }
  >;

export type Definition = Readonly<{ column: Column; value: Value }>;

/** What a dataset knows of a row besides its hidden columns. Scripts cannot name these. */
export type RowFact =
  /** Its place in source order. */
  | 'ordinal'
  /** The index of the write that inserted it. */
  | 'createdBy'
  /** The ID of the file that it was last read from. */
  | 'sourceFile'
  /** Text that is never shared with another row of the dataset, and never changes. */
  | 'identity';

export type ScanField = Readonly<{ attribute: number; type: DataType }> | HiddenName | RowFact;

export type SortKey = Readonly<{ column: Column; descending: boolean; nullsFirst: boolean }>;

export type Step = Readonly<
  | { op: 'scan'; dataset: number; fields: ReadonlyMap<number, ScanField> }
  | { op: 'values'; columns: readonly Column[]; rows: readonly (readonly (string | null)[])[] }
  /** A definition may read the ones before it. */
  | { op: 'compute'; input: Relation; definitions: readonly Definition[] }
  | { op: 'filter'; input: Relation; condition: Value }
  /** `single`: no left row can match more than one right row. */
  | { op: 'join'; kind: JoinKind; left: Relation; right: Relation; condition: Value; single: boolean }
  | { op: 'group'; input: Relation; keys: readonly Definition[]; aggregates: readonly Definition[] }
  | { op: 'sort'; input: Relation }
  | { op: 'limit'; input: Relation; count: number }
  /** Each branch defines the same columns. */
  | { op: 'union'; branches: readonly Readonly<{ input: Relation; definitions: readonly Definition[] }>[] }
>;

/** Rows, with the keys that put them in one definite order. */
export type Relation = Step & Readonly<{ order: readonly SortKey[] }>;
export type RelationOf<Op extends Relation['op']> = Extract<Relation, { op: Op }>;

export function read(column: Column): Value {
  return { kind: 'column', column, type: column.type };
}

export function literal(text: string | null, type: DataType): Value {
  return { kind: 'literal', text, type };
}

export function call(toSql: Operation['toSql'], args: readonly Value[], type: DataType): Value {
  return { kind: 'call', operation: { toSql }, args, type };
}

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
  return mergeSources(values.flatMap(columnsIn).map((column) => column.sources));
}

export function unary(value: Value, type: DataType, toSql: (value: Sql) => Sql): Value {
  return call(([only]) => toSql(only?.sql ?? sql`NULL`), [value], type);
}

export function binary(left: Value, right: Value, type: DataType, toSql: (left: Sql, right: Sql) => Sql): Value {
  return call(([a, b]) => toSql(a?.sql ?? sql`NULL`, b?.sql ?? sql`NULL`), [left, right], type);
}
