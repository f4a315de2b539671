import { types, type DataType } from '#shared/data-type.ts';
import { INGESTED_COLUMN, SOURCE_COLUMN } from '#shared/features/read-components.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { sql, type Sql } from '#shared/sql.ts';
import { compileFormula, type Formula } from '#main/features/uploads/formula.ts';
import { castTo, typeNamed } from './bigquery.ts';
import { INPUT_NAME, parseLoadExpression } from './load-expression.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';

/** One listed column. */
export type ListedColumn = Readonly<{
  input: string;
  /** Its new name. */
  as: string | undefined;
  cast: DataType | undefined;
  loadExpr: YamlValue | undefined;
  at: YamlValue;
}>;

export type ColumnItem = '*' | ListedColumn;

/** The inputs that are facts about a file, and no column of it. */
export const FILE_INPUTS: ReadonlyMap<string, DataType> = new Map<string, DataType>([
  [SOURCE_COLUMN, types.string],
  [INGESTED_COLUMN, types.instant],
]);

export function readColumns(list: YamlValue): ColumnItem[] {
  const items = list.items().flatMap((item): ColumnItem[] => {
    if (item.isMap) return item.entries().map(readListed);
    const input = item.text();
    return [input === '*' ? input : { input, as: undefined, cast: undefined, loadExpr: undefined, at: item }];
  });
  if (items.length === 0) throw list.error('No column is listed.', 'For all of them, list "*".');
  const names = new Set<string>();
  for (const item of items) {
    const name = item === '*' ? item : (item.as ?? item.input);
    if (names.has(name.toLowerCase()))
      throw (item === '*' ? list : item.at).error(
        `"${name}" is listed twice.`,
        'Give one of them another name with "as".',
      );
    names.add(name.toLowerCase());
  }
  return items;
}

function readListed(at: YamlValue): ListedColumn {
  if (['cast', 'as', 'load_expr'].includes(at.name) && !at.isMap && !at.isEmpty)
    throw new ScriptError(at.keySpan, `"${at.name}" must be indented further than the name of its column.`);
  const { cast, as, load_expr: loadExpr } = at.fields('cast', 'as', 'load_expr');
  if (as?.text().trim() === '') throw as.error('The name is empty.');
  const pick = { input: at.name, as: as?.text().trim(), cast: cast && typeNamed(cast.text(), cast.span), loadExpr, at };
  // What can be checked before any file is read.
  const type = FILE_INPUTS.get(pick.input);
  if (type) formulaOf(pick, type, sql`NULL`);
  else if (loadExpr) within(loadExpr, () => parseLoadExpression(loadExpr.text()));
  return pick;
}

/** The pick's `load_expr` and `cast`, applied to an input. */
export function formulaOf({ loadExpr, cast, at }: ListedColumn, type: DataType, input: Sql): Formula {
  const source = loadExpr?.text() ?? INPUT_NAME;
  const compile = (): Formula => {
    const { expression, lenient } = parseLoadExpression(source);
    const whole = cast ? castTo(expression, cast, { from: 0, to: source.length + 1 }) : expression;
    return compileFormula(whole, source, [{ name: INPUT_NAME, type, sql: input }], lenient);
  };
  return within(loadExpr ?? at, compile, loadExpr !== undefined);
}

function within<Result>(value: YamlValue, work: () => Result, isExpression = true): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    const { span, message, hint } = error.problem;
    throw new ScriptError(isExpression ? value.spanWithin(span) : value.span, message, hint);
  }
}
