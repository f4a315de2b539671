import type { Recodings } from '../features/cleanup.ts';
import { isNested, type DataType, type TypeChoice } from '../data-type.ts';
import { scriptName, scriptString } from './tokens.ts';
import { freeName } from '../names.ts';
import { commonType } from '../widen.ts';

// The statements that menus and dialogs write for the user.

export type TypedColumn = Readonly<{ name: string; type: DataType }>;

export function writeRename(column: string, name: string): string {
  return `RENAME ${scriptName(column)} TO ${scriptName(name)};`;
}

export function writeDrop(column: string): string {
  return `DROP ${scriptName(column)};`;
}

export function writeTextChange(column: string, change: 'trim' | 'squish' | 'upper' | 'lower' | 'title_case'): string {
  return `APPLY ${change} TO ${scriptName(column)};`;
}

/** `pattern` says how dates and times are spelt, and `places` how many a decimal has. */
export type Conversion = Readonly<{ type: TypeChoice; pattern?: string; places?: number }>;

export function writeConversion(column: string, { type, pattern, places }: Conversion): string {
  const name = type === 'integer' ? 'to_int' : `to_${type}`;
  const option = pattern ? scriptString(pattern) : places;
  return `APPLY ${option === undefined ? name : `lambda x: ${name}(x, ${option})`} TO ${scriptName(column)};`;
}

export function writeSplit(column: string, separator: string, names: readonly string[]): string {
  return `SPLIT ${scriptName(column)} ON ${scriptString(separator)} INTO ${names.map(scriptName).join(', ')};`;
}

export function writeFillAlong(column: string, direction: 'DOWN' | 'UP'): string {
  return `FILL ${scriptName(column)} ${direction};`;
}

export function writeFill({ name, type }: TypedColumn, value: string): string {
  return `FILL ${scriptName(name)} WITH ${isBare(type, value) ? value : scriptString(value)};`;
}

export function writeReplace(column: string, piece: string, replacement: string): string {
  return `REPLACE ${scriptString(piece)} WITH ${scriptString(replacement)} IN ${scriptName(column)};`;
}

/** `value` is spelt as the grid shows it. Excluding a value keeps the nulls. */
export function writeFilter({ name, type }: TypedColumn, value: string | null, keep: boolean): string {
  const column = scriptName(name);
  if (value === null) return `FILTER ${column} IS ${keep ? '' : 'NOT '}NULL;`;
  const bare = isBare(type, value);
  const isDirect = bare || type.kind === 'string' || (type.kind === 'date' && /^\d{4}-\d\d-\d\d$/.test(value));
  const subject = isDirect ? column : `${isNested(type) ? 'to_json' : 'to_string'}(${column})`;
  const literal = bare ? value : scriptString(value);
  return keep ? `FILTER ${subject} == ${literal};` : `FILTER ${subject} != ${literal} OR ${column} IS NULL;`;
}

/** Whether a script can write the value without quotes, and exactly. */
function isBare({ kind }: DataType, value: string): boolean {
  if (kind === 'boolean') return value === 'true' || value === 'false';
  return ['integer', 'long', 'decimal'].includes(kind) && /^-?\d{1,18}(\.\d{1,18})?$/.test(value);
}

export function writeSort(column: string, descending: boolean): string {
  return `ORDER BY ${scriptName(column)}${descending ? ' DESC' : ''};`;
}

export function writeCount(column: string): string {
  return `GROUP count() AS ${freeName('count', (name) => name === column)} BY ${scriptName(column)};`;
}

export type Join = Readonly<{
  kind: 'LEFT JOIN' | 'JOIN' | 'SEMI JOIN' | 'ANTI JOIN';
  dataset: string;
  alias: string;
  own: TypedColumn;
  other: TypedColumn;
}>;

export function writeJoin({ kind, dataset, alias, own, other }: Join): string {
  const sides = [scriptName(own.name), `${scriptName(alias)}.${scriptName(other.name)}`];
  const compared = commonType(own.type, other.type) === null ? sides.map((side) => `to_string(${side})`) : sides;
  return `${kind} WITH ${scriptName(dataset)} AS ${scriptName(alias)} ON ${compared.join(' == ')};`;
}

/** Pairs with the same new value are listed together. */
export function writeRecode(column: string, recodings: Recodings): string {
  const literal = (value: string | null): string => (value === null ? 'null' : scriptString(value));
  const pairs = [...recodings]
    .sort(([, a], [, b]) => literal(a).localeCompare(literal(b), 'en'))
    .map(([from, to]) => `${literal(from)} TO ${literal(to)}`);
  const list = pairs.length === 1 ? pairs.join() : `\n  ${pairs.join(',\n  ')}\n`;
  return `RECODE ${scriptName(column)} (${list});`;
}
