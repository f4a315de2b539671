import { z } from 'zod';

export const MAX_DECIMAL_DIGITS = 38;
/** The engine computes with decimals of this length in 64 bits, and with longer ones far more slowly. */
export const FAST_DECIMAL_DIGITS = 18;

export type DecimalType = Readonly<{
  kind: 'decimal';
  precision: number;
  scale: number;
  /** Whether trailing zeros are shown (12.50), as they were in the source, or dropped (12.5). */
  padded: boolean;
}>;

type TimestampType = Readonly<{
  kind: 'timestamp';
  /** An instant is held and shown in UTC. Otherwise the value is a wall-clock time with no zone. */
  instant: boolean;
  nanoseconds?: true;
}>;

export type RecordField = Readonly<{ name: string; type: DataType }>;

export type DataType =
  | Readonly<{ kind: 'null' | 'string' | 'integer' | 'long' | 'double' | 'boolean' | 'date' | 'time' }>
  | DecimalType
  | TimestampType
  | Readonly<{ kind: 'array'; element: DataType }>
  | Readonly<{ kind: 'record'; fields: readonly RecordField[] }>;

export const types = {
  /** The type of the literal `null`, which fits anywhere. No attribute has it. */
  null: { kind: 'null' },
  string: { kind: 'string' },
  integer: { kind: 'integer' },
  long: { kind: 'long' },
  double: { kind: 'double' },
  boolean: { kind: 'boolean' },
  date: { kind: 'date' },
  time: { kind: 'time' },
  timestamp: { kind: 'timestamp', instant: false },
  instant: { kind: 'timestamp', instant: true },
} as const satisfies Record<string, DataType>;

/** The types that a user can ask for by name. */
export const typeChoice = z.enum([
  'string',
  'integer',
  'long',
  'decimal',
  'double',
  'boolean',
  'date',
  'time',
  'timestamp',
]);
export type TypeChoice = z.infer<typeof typeChoice>;

export function isNumeric({ kind }: DataType): boolean {
  return kind === 'integer' || kind === 'long' || kind === 'decimal' || kind === 'double';
}

export function isNested({ kind }: DataType): boolean {
  return kind === 'array' || kind === 'record';
}

export function arrayOf(element: DataType): DataType {
  return { kind: 'array', element };
}

/** A single value counts as an array of one. */
export function elementOf(type: DataType): DataType {
  return type.kind === 'array' ? type.element : type;
}

export function sameType(a: DataType, b: DataType): boolean {
  return a === b || typeKey(a) === typeKey(b);
}

function typeKey(type: DataType): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale},${type.padded})`;
    case 'timestamp':
      return `timestamp(${type.instant},${type.nanoseconds ?? false})`;
    case 'array':
      return `[${typeKey(type.element)}]`;
    case 'record':
      // Quoting an inner key again would double its length at each level.
      return `{${type.fields.map((field) => `${JSON.stringify(field.name)}:${typeKey(field.type)}`).join()}}`;
    default:
      return type.kind;
  }
}

/** The type as users read it. */
export function typeName(type: DataType): string {
  return type.kind === 'array' ? `array[${typeName(type.element)}]` : type.kind;
}
