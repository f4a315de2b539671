import { elementOf, type RecordField } from '../../data-type.ts';
import { didYouMean, freeName } from '../../names.ts';
import { sql } from '../../sql.ts';
import { compute, read, unary, type Column, type Definition, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, StatementOf } from '../syntax.ts';
import { aValueOf, type Operand } from './coerce.ts';
import { chooseColumn } from './columns.ts';
import type { Context } from './context.ts';
import type { Table } from './table.ts';

function fieldsOf({ value: { type }, span }: Operand): readonly RecordField[] {
  if (type.kind === 'record') return type.fields;
  const forArray = elementOf(type).kind === 'record' ? 'EXPLODE it first, or take one element with get.' : undefined;
  const hint = type.kind === 'string' ? 'For JSON text, use json_get.' : forArray;
  throw new ScriptError(span, `This is ${aValueOf(type)}, not a record, so it has no fields.`, hint);
}

function fieldAt(record: Value, { type }: RecordField, place: number): Value {
  return unary(record, type, (value) => sql`struct_extract_at(${value}, ${place + 1})`);
}

/** `record.name`. */
export function checkField(record: Operand, { text, span }: Name): Value {
  const fields = fieldsOf(record);
  const names = fields.map(({ name }) => name);
  const field = fields[names.indexOf(text)];
  if (field === undefined) throw new ScriptError(span, `The record has no field "${text}".`, didYouMean(text, names));
  return fieldAt(record.value, field, names.indexOf(text));
}

export function checkFlatten({ columns }: StatementOf<'flatten'>, input: Table, context: Context): Table {
  return columns.reduce((table, reference) => {
    const { text: name, column: record, span } = chooseColumn(table, reference);
    const definitions: Definition[] = [];
    const fields = new Map<string, Column>();
    const made = new Map<string, Column>();
    const isTaken = (one: string): boolean => made.has(one) || (one !== name && table.columns.has(one));
    fieldsOf({ value: read(record), span }).forEach((field, place) => {
      const value = fieldAt(read(record), field, place);
      const column = { ...context.columnOf(value, definitions), standsFor: record.standsFor };
      const isUsable = field.name.trim() !== '' && !isTaken(field.name) && !table.hidden.has(field.name);
      made.set(isUsable ? field.name : freeName(`${name}.${field.name}`, isTaken), column);
      fields.set(field.name, column);
    });
    // As after a join, `address.city` still reads the column.
    const aliases = new Map([[name, { columns: fields, hiddenNames: new Set<string>() }], ...table.aliases]);
    const all = [...table.columns].flatMap((entry) => (entry[0] === name ? [...made] : [entry]));
    return { ...table, columns: new Map(all), aliases, relation: compute(table.relation, definitions) };
  }, input);
}
