import type { Column, Value } from '../plan.ts';
import type { ExpressionOf, Name } from '../syntax.ts';
import type { Context, Conversion } from './context.ts';
import { findColumn, unknownColumn, type Table } from './table.ts';

/** What an expression can read, and where it reports its aggregates and conversions. */
export type Scope = Readonly<{
  context: Context;
  column(reference: ExpressionOf<'column'>): Column;
  /** Whether `a.b` means a field of the column `a`, as no table that is joined as `a` has a column `b`. */
  readsField(reference: ExpressionOf<'column'>): boolean;
  /** The parameters of the lambdas around it. */
  variables: ReadonlyMap<string, Value>;
  source: Table['source'];
  /** Inside GROUP or WINDOW: the scope of an aggregate's arguments, and what makes the aggregate a column. */
  grouping?: Readonly<{
    statement: 'GROUP' | 'WINDOW';
    isSorted: boolean;
    inner: Scope;
    add(aggregate: Value): Column;
  }>;
  /** Collects the conversions that may fail. */
  conversions: Conversion[];
  /** What holds in the rows where the expression is evaluated at all. */
  reached: readonly Value[];
}>;

export function scopeOf(context: Context, table: Table): Scope {
  const column = (reference: ExpressionOf<'column'>): Column => {
    const found = findColumn(table, reference);
    if (found === undefined) throw unknownColumn(table, reference);
    return found;
  };
  const readsField: Scope['readsField'] = (reference) => {
    const owner = reference.qualifier?.text ?? '';
    const type = table.columns.get(owner)?.type;
    const isRecord = type !== undefined && (type.kind === 'record' || !table.aliases.has(owner));
    return isRecord && findColumn(table, reference) === undefined;
  };
  return { context, column, readsField, variables: new Map(), source: table.source, conversions: [], reached: [] };
}

export function withVariables(scope: Scope, names: readonly Name[], values: readonly Value[]): Scope {
  const variables = new Map(scope.variables);
  values.forEach((value, index) => variables.set(names[index]?.text ?? '', value));
  return { ...scope, variables };
}

/** The scope, and the names of the result's columns that have been read through it. */
export function recording(scope: Scope, table: Table): { scope: Scope; mentioned: Set<string> } {
  const mentioned = new Set<string>();
  const column = (reference: ExpressionOf<'column'>): Column => {
    const { qualifier, name } = reference;
    const found = scope.column(reference);
    for (const spelling of qualifier ? [`${qualifier.text}.${name.text}`, name.text] : [name.text]) {
      if (table.columns.get(spelling)?.id === found.id) mentioned.add(spelling);
    }
    return found;
  };
  return { scope: { ...scope, column }, mentioned };
}

/** A name that the scope lacks may mean a column made earlier in the same statement. */
export function alsoKnowing(scope: Scope, table: Table, earlier: ReadonlyMap<string, Column>): Scope {
  const column = (reference: ExpressionOf<'column'>): Column =>
    findColumn(table, reference) ??
    (reference.qualifier ? undefined : earlier.get(reference.name.text)) ??
    scope.column(reference);
  const readsField: Scope['readsField'] = (reference) =>
    scope.readsField(reference) ||
    (earlier.get(reference.qualifier?.text ?? '')?.type.kind === 'record' && !findColumn(table, reference));
  return { ...scope, column, readsField };
}
