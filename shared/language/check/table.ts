import { closestName, didYouMean } from '../../names.ts';
import type { Column, Relation, Sources, Value } from '../plan.ts';
import type { DatasetSchema } from '../schema.ts';
import { ScriptError } from '../script-error.ts';
import type { ExpressionOf } from '../syntax.ts';
import { scriptName } from '../tokens.ts';

export type Columns = ReadonlyMap<string, Column>;

/** Where a row was read from, for as long as it stands for one row of a dataset. */
export type RowOrigin = Readonly<Record<'ordinal' | 'createdBy' | 'serial' | 'sourceFile' | 'sourceRow', Column>>;

/** All the columns of a joined table, and the names of those that `alias.*` leaves out. */
export type Joined = Readonly<{ columns: Columns; hiddenNames: ReadonlySet<string> }>;

/** The rows between two statements, and the names by which the next one can read them. */
export type Table = Readonly<{
  relation: Relation;
  /** What `*` means, in order. */
  columns: Columns;
  hidden: Columns;
  aliases: ReadonlyMap<string, Joined>;
  /** Text that tells this row from the others, and is the same in every run. */
  identity: Column;
  origin: RowOrigin | null;
  /** The datasets that its rows come from, and the ID of each row's own. Rows that a script made have none. */
  source?: Readonly<{ datasets: readonly DatasetSchema[]; id: Value }>;
  /** No two rows agree on all these columns. */
  key: readonly Column[] | null;
  /** Some of its columns were named after values in the data, and may not be there next time. */
  hasFoundColumns?: boolean;
  /** The attributes that decided which rows exist. */
  rowSources: Sources;
  /** The attributes that decided their order. */
  orderSources: Sources;
}>;

export function asJoined({ columns, hidden }: Table): Joined {
  return { columns: new Map([...columns, ...hidden]), hiddenNames: new Set(hidden.keys()) };
}

export function changeAliases(
  { aliases }: Table,
  change: (columns: Columns, alias: string) => Columns,
): Table['aliases'] {
  return new Map(
    Array.from(aliases, ([alias, joined]) => [alias, { ...joined, columns: change(joined.columns, alias) }]),
  );
}

export function findColumn(table: Table, { qualifier, name, span }: ExpressionOf<'column'>): Column | undefined {
  if (qualifier !== null) {
    return (
      table.aliases.get(qualifier.text)?.columns.get(name.text) ?? table.columns.get(`${qualifier.text}.${name.text}`)
    );
  }
  const own = table.columns.get(name.text) ?? table.hidden.get(name.text);
  if (own !== undefined) return own;
  const holders = [...table.aliases].filter(([, { columns }]) => columns.has(name.text));
  if (holders.length > 1) {
    const choices = holders.map(([alias]) => `${scriptName(alias)}.${scriptName(name.text)}`);
    throw new ScriptError(
      span,
      `More than one joined table has a column "${name.text}".`,
      `Write ${choices.join(' or ')}.`,
    );
  }
  return holders[0]?.[1].columns.get(name.text);
}

export function unknownColumn(table: Table, { qualifier, name }: ExpressionOf<'column'>): ScriptError {
  if (qualifier !== null) {
    const columns = table.aliases.get(qualifier.text)?.columns;
    if (columns === undefined) return unknownAlias(table, qualifier);
    const message = `"${qualifier.text}" has no column named "${name.text}".`;
    return new ScriptError(name.span, message, didYouMean(name.text, columns.keys()));
  }
  if (table.hasFoundColumns) {
    const closest = closestName(name.text, table.columns.keys());
    const hint = `PIVOT makes a column only for a value that is in the data${closest ? `, such as "${closest}"` : ''}. To have it always, list it: FOR … IN (…).`;
    return new ScriptError(name.span, `There is no column named "${name.text}" at this step.`, hint);
  }
  const isQuoted = name.span.to - name.span.from > name.text.length;
  const hint =
    didYouMean(name.text, [...table.columns.keys(), ...table.hidden.keys()]) ??
    (isQuoted ? `Double quotes name a column. For text, write '${name.text}'.` : undefined);
  return new ScriptError(name.span, `There is no column named "${name.text}" at this step.`, hint);
}

export function unknownAlias(table: Table, alias: ExpressionOf<'column'>['name']): ScriptError {
  if (table.columns.get(alias.text)?.type.kind === 'record') {
    const hint = `Write FLATTEN ${scriptName(alias.text)}; first.`;
    return new ScriptError(alias.span, `"${alias.text}" is a record, and its fields are not columns yet.`, hint);
  }
  const hint =
    didYouMean(alias.text, table.aliases.keys()) ??
    'An alias comes from a JOIN, and lasts until a SELECT without * or a GROUP.';
  return new ScriptError(alias.span, `There is no joined table named "${alias.text}" at this step.`, hint);
}
