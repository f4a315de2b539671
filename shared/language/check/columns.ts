import { listNames } from '../../names.ts';
import { isSystemAttribute } from '../hidden-columns.ts';
import { columnsIn, compute, operandsOf, type Column, type Definition, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { ColumnChoice, ExpressionOf, Name, StatementOf } from '../syntax.ts';
import type { Context } from './context.ts';
import { columnsByProperty } from './properties.ts';
import { changeAliases, findColumn, unknownAlias, unknownColumn, type Columns, type Table } from './table.ts';

/** A column of the result, with the place in the script that chose it. */
export type Chosen = Name & Readonly<{ column: Column }>;

/** Whether the name is that of a system attribute, which only a project's rows have. */
export function isSystemColumn(context: Context, name: string): boolean {
  return context.project !== null && isSystemAttribute(name);
}

export function refuseBlank(name: Name): void {
  if (name.text.trim() === '') throw new ScriptError(name.span, 'The name of a column cannot be blank.');
}

export function refuseSystemColumn(context: Context, name: Name, verb: string): void {
  if (!isSystemColumn(context, name.text)) return;
  const hint = `To give it other values, write SELECT *, … AS ${name.text}.`;
  throw new ScriptError(name.span, `${name.text} is a system attribute, so it cannot be ${verb}.`, hint);
}

export function chooseColumn(table: Table, reference: ExpressionOf<'column'>): Chosen {
  const { qualifier, name, span } = reference;
  const column = findColumn(table, reference);
  if (column === undefined) throw unknownColumn(table, reference);
  const spellings = qualifier ? [`${qualifier.text}.${name.text}`, name.text] : [name.text];
  const text = spellings.find((spelling) => table.columns.get(spelling)?.id === column.id);
  if (text !== undefined) return { text, span, column };
  throw new ScriptError(
    span,
    `"${name.text}" can be read here, but is not a column of the result.`,
    'Bring it in first with SELECT.',
  );
}

/** The chosen columns, each once. `*` and COLUMNS(…) skip the system attributes. */
export function chooseColumns(context: Context, table: Table, choices: readonly ColumnChoice[]): Chosen[] {
  const several = (choice: Exclude<ColumnChoice, { kind: 'column' }>): Columns => {
    if (choice.kind === 'by-property') return columnsByProperty(context, table, choice, 'some');
    if (choice.qualifier === null) return table.columns;
    const joined = table.aliases.get(choice.qualifier.text);
    if (joined === undefined) throw unknownAlias(table, choice.qualifier);
    const ids = new Set(Array.from(joined.columns.values(), ({ id }) => id));
    return new Map([...table.columns].filter(([, { id }]) => ids.has(id)));
  };
  const chosen = choices.flatMap((choice) =>
    choice.kind === 'column'
      ? [chooseColumn(table, choice)]
      : Array.from(several(choice), ([text, column]) => ({ text, column, span: choice.span })).filter(
          ({ text }) => !isSystemColumn(context, text),
        ),
  );
  return [...new Map(chosen.map((one) => [one.text, one])).values()];
}

/** A column that takes the place of one that it was computed from keeps that one's properties. */
export function successor(column: Column, value: Value, before: Column | undefined): Column {
  if (before?.standsFor === undefined || value.kind === 'column') return column;
  const own = [before, ...(before.fraction ? operandsOf(before.fraction).flatMap(columnsIn) : [])];
  return columnsIn(value).some(({ id }) => own.some((one) => one.id === id))
    ? { ...column, standsFor: before.standsFor }
    : column;
}

/** Gives each chosen column a new value, in its place and under its alias. */
export function changeColumns(
  context: Context,
  table: Table,
  chosen: readonly Chosen[],
  change: (one: Chosen) => Value,
): Table {
  const columns = new Map(table.columns);
  const definitions: Definition[] = [];
  for (const one of chosen) {
    refuseSystemColumn(context, one, 'changed by this statement');
    columns.set(one.text, { ...context.columnOf(change(one), definitions), standsFor: one.column.standsFor });
  }
  const aliases = changeAliases(table, (joined, alias) => {
    const changed = (name: string, column: Column): Column => {
      const place = placeOfJoined(table.columns, alias, name, column);
      return (place === undefined ? undefined : columns.get(place)) ?? column;
    };
    return new Map(Array.from(joined, ([name, column]) => [name, changed(name, column)]));
  });
  return { ...table, columns, aliases, relation: compute(table.relation, definitions) };
}

/** The name under which a joined column is in the result, unless only a copy of it is. */
function placeOfJoined(columns: Columns, alias: string, name: string, { id }: Column): string | undefined {
  return [`${alias}.${name}`, name].find((one) => columns.get(one)?.id === id);
}

export function checkDrop(statement: StatementOf<'drop'>, table: Table, context: Context): Table {
  const columns = new Map(table.columns);
  const dropped = chooseColumns(context, table, statement.columns);
  for (const one of dropped) {
    refuseSystemColumn(context, one, 'dropped');
    columns.delete(one.text);
  }
  if (columns.size === 0) throw new ScriptError(statement.span, 'This would drop every column.');
  if (statement.columns.some(({ kind }) => kind === 'by-property')) {
    const attributes = new Set(dropped.flatMap(({ column }) => [...(column.standsFor ?? [])]));
    const derived = [...columns].filter(
      ([name, { sources }]) => !isSystemColumn(context, name) && [...sources].some((id) => attributes.has(id)),
    );
    const names = listNames(derived.map(([name]) => name));
    if (derived.length > 0) context.note(statement.span, `DROP leaves ${names}, computed from what it dropped.`);
  }
  return { ...table, columns, aliases: aliasesWithout(table, dropped, columns) };
}

/** Takes dropped columns out of their joined tables, where a bare name would still find them. Dropping a copy does not count. */
function aliasesWithout(table: Table, gone: readonly Chosen[], kept: Columns): Table['aliases'] {
  const ids = new Set(gone.map(({ column }) => column.id));
  return changeAliases(table, (columns, alias) => {
    const isKept = (name: string, column: Column): boolean => placeOfJoined(kept, alias, name, column) !== undefined;
    return new Map([...columns].filter(([name, column]) => !ids.has(column.id) || isKept(name, column)));
  });
}

export function checkRename({ pairs }: StatementOf<'rename'>, table: Table, context: Context): Table {
  const renamed = new Map<string, Name>();
  for (const { from, to } of pairs) {
    const chosen = chooseColumn(table, from);
    refuseSystemColumn(context, chosen, 'renamed');
    refuseBlank(to);
    if (renamed.has(chosen.text)) throw new ScriptError(from.span, `"${chosen.text}" is renamed twice.`);
    renamed.set(chosen.text, to);
  }
  const taken = new Set([...table.columns.keys()].filter((name) => !renamed.has(name)));
  for (const name of renamed.values()) {
    if (taken.has(name.text)) throw takenName(name);
    taken.add(name.text);
  }
  return {
    ...table,
    columns: new Map(Array.from(table.columns, ([name, column]) => [renamed.get(name)?.text ?? name, column])),
  };
}

export function takenName({ text, span }: Name): ScriptError {
  return new ScriptError(
    span,
    `There is already a column named "${text}".`,
    'Choose another name, or DROP that column first.',
  );
}
