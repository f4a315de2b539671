import { types } from '../../data-type.ts';
import { sql, type Sql } from '../../sql.ts';
import { isEmpty } from '../functions/nulls.ts';
import { binary, compute, read, unary, type Column, type Definition, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { StatementOf } from '../syntax.ts';
import { checkExpression, operandOf } from './check-expression.ts';
import { coerce, unifyResults } from './coerce.ts';
import { changeColumns, chooseColumn, chooseColumns, refuseBlank, takenName, type Chosen } from './columns.ts';
import type { Context, Conversion } from './context.ts';
import { withChosenFraction } from './fractions.ts';
import { asLambda } from './lambdas.ts';
import { scopeOf, withVariables } from './scope.ts';
import type { Table } from './table.ts';

/** Puts the column's name in front of any error, as a statement may change many columns. */
function naming(change: (one: Chosen) => Value): typeof change {
  return (one) => {
    try {
      return change(one);
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      const { span, message, hint } = error.problem;
      throw new ScriptError(span, `In "${one.text}": ${message}`, hint);
    }
  };
}

export function checkApply({ change, columns }: StatementOf<'apply'>, table: Table, context: Context): Table {
  const lambda = asLambda(change, 1, 'APPLY');
  const scope = scopeOf(context, table);
  const apply = ({ column, text }: Chosen): Value => {
    const conversions: Conversion[] = [];
    const value = checkExpression(lambda.body, {
      ...withVariables(scope, lambda.parameters, [read(column)]),
      conversions,
    });
    scope.conversions.push(...conversions.map((one) => ({ ...one, name: `${one.name} of "${text}"` })));
    return value;
  };
  const result = changeColumns(context, table, chooseColumns(context, table, columns), naming(apply));
  context.watchConversions(table.relation, scope.conversions);
  return result;
}

export function checkFill({ columns, value }: StatementOf<'fill'>, table: Table, context: Context): Table {
  const scope = scopeOf(context, table);
  const filler = operandOf(value, scope);
  context.watchConversions(table.relation, scope.conversions);
  const fill = ({ column, span }: Chosen): Value => {
    const isNull = unary(read(column), types.boolean, (own) => sql`(${own} IS NULL)`);
    const filled = unifyResults([{ value: read(column), span }, filler]).reduce((own, other) =>
      binary(
        own,
        other,
        own.type,
        (a, b) => sql`CASE WHEN ${isEmpty({ sql: a, type: own.type })} THEN ${b} ELSE ${a} END`,
      ),
    );
    return withChosenFraction(filled, [isNull], [filler.value, read(column)]);
  };
  return changeColumns(context, table, chooseColumns(context, table, columns), naming(fill));
}

export function checkReplace(
  { piece, replacement, columns }: StatementOf<'replace'>,
  table: Table,
  context: Context,
): Table {
  if (piece.text === '')
    throw new ScriptError(
      piece.span,
      'The text to replace is empty.',
      "To fill empty values, write FILL column WITH 'value'.",
    );
  const named = new Set(
    columns.flatMap((choice) => (choice.kind === 'column' ? chooseColumn(table, choice).text : [])),
  );
  // A number or date becomes text only if the script names it.
  const chosen = chooseColumns(context, table, columns).filter(
    ({ text, column }) => named.has(text) || column.type.kind === 'string',
  );
  return changeColumns(context, table, chosen, ({ column, span }) =>
    unary(
      coerce({ value: read(column), span }, 'string', 'REPLACE'),
      types.string,
      (text) => sql`replace(${text}, ${piece.text}, ${replacement.text})`,
    ),
  );
}

export function checkSplit(
  { column: reference, separator, names }: StatementOf<'split'>,
  table: Table,
  context: Context,
): Table {
  const chosen = chooseColumn(table, reference);
  if (separator.text === '') throw new ScriptError(separator.span, 'The separator is empty.');
  const definitions: Definition[] = [];
  const define = (value: Value, toSql: (text: Sql) => Sql): Column =>
    context.columnOf(unary(value, types.string, toSql), definitions);
  let rest = read(
    context.columnOf(coerce({ value: read(chosen.column), span: chosen.span }, 'string', 'SPLIT'), definitions),
  );
  const made = new Map<string, Column>();
  for (const name of names) {
    refuseBlank(name);
    if (made.has(name.text) || (table.columns.has(name.text) && name.text !== chosen.text)) throw takenName(name);
    // The last column takes the rest, so that nothing is lost.
    made.set(
      name.text,
      define(rest, (text) => (name === names.at(-1) ? text : sql`string_split(${text}, ${separator.text})[1]`)),
    );
    rest = read(
      define(
        rest,
        (text) => sql`substring(${text}, nullif(instr(${text}, ${separator.text}), 0) + length(${separator.text}))`,
      ),
    );
  }
  const columns = [...table.columns].flatMap((entry) => (entry[0] === chosen.text ? [entry, ...made] : [entry]));
  if (made.has('tamr_id')) context.assignedId = reference.span;
  return { ...table, columns: new Map(columns), relation: compute(table.relation, definitions) };
}
