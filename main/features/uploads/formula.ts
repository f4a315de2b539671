import { types, type DataType } from '#shared/data-type.ts';
import { UserError, type Span } from '#shared/errors.ts';
import { refuseKey } from '#shared/language/check/check-call.ts';
import { checkExpression } from '#shared/language/check/check-expression.ts';
import { widen } from '#shared/language/check/coerce.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import { firstFailedText } from '#shared/language/check/failures.ts';
import { scopeOf } from '#shared/language/check/scope.ts';
import { MAX_SCRIPT_LENGTH } from '#shared/language/limits.ts';
import { Cursor } from '#shared/language/parse/cursor.ts';
import { parseExpression } from '#shared/language/parse/parse-expression.ts';
import type { Value } from '#shared/language/plan.ts';
import type { Schemas } from '#shared/language/schema.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import type { Expression } from '#shared/language/syntax.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { emitValue } from '#main/query/emit/emit-value.ts';
import type { StagedColumn } from '#main/ingest/staged-file.ts';
import { readAs } from '#main/store/values/stored-column.ts';

/** SQL over the file's segment. `unreadable` is the text that a conversion in the formula failed on, if any. */
export type Formula = Readonly<{
  type: DataType;
  value: Sql;
  unreadable: Sql | null;
  reads: readonly string[];
  text: string;
}>;

const noDatasets: Schemas = { datasetNames: () => [], dataset: () => undefined, properties: () => [] };

export type FormulaInput = Readonly<{ name: string; type: DataType; sql: Sql }>;

/** Throws a `ScriptError`. A conversion at one of the `lenient` spans gives null where it fails, and no issue. */
export function compileFormula(
  expression: Expression,
  source: string,
  inputs: readonly FormulaInput[],
  lenient: readonly Span[] = [],
): Formula {
  const context = new Context(noDatasets, null, source);
  const attributes = inputs.map(({ name, type }, id) => ({ id, name, type, untyped: false }));
  const table = datasetTable(context, { id: 0, name: '', attributes, key: [] });
  const scope = scopeOf(context, { ...table, hidden: new Map() });
  const fields = table.relation.op === 'scan' ? table.relation.fields : undefined;
  const reads = new Set<string>();
  const emit = (value: Value): Sql =>
    emitValue(value, (id) => {
      const field = fields?.get(id);
      const input = typeof field === 'object' ? inputs[field.attribute] : undefined;
      if (input === undefined) throw new ScriptError(expression.span, "A formula can read only the file's columns.");
      reads.add(input.name);
      return { sql: input.sql, form: 'plain' };
    }).sql;
  const checked = checkExpression(expression, scope);
  refuseKey(context, 'A formula');
  const value = checked.type.kind === 'null' ? widen(checked, types.string) : checked;
  const failures = scope.conversions
    .filter(({ span }) => !lenient.some(({ from, to }) => from === span.from && to === span.to))
    .map((one) => emit(firstFailedText(one)));
  const unreadable = failures.length === 0 ? null : sql`coalesce(${sqlList(failures)})`;
  return { type: value.type, value: emit(value), unreadable, reads: [...reads], text: source };
}

/** An expression of the script language over one file's columns. */
export function checkFormula(source: string, attribute: string, columns: readonly StagedColumn[]): Formula {
  try {
    if (source.length > MAX_SCRIPT_LENGTH) throw new ScriptError({ from: 0, to: 1 }, 'It is too long.');
    const cursor = new Cursor(source);
    const expression = parseExpression(cursor);
    if (cursor.peek() !== undefined) throw cursor.unexpected('the end of the formula');
    const inputs = columns.map((column) => ({ ...column, sql: readAs(column, column.type) }));
    return compileFormula(expression, source, inputs);
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    const { problem } = error;
    throw new UserError('bad-script', `The formula for "${attribute}" has an error. ${problem.message}`, {
      hint: problem.hint,
      script: { source, problems: [problem] },
    });
  }
}
