import { types } from '../../data-type.ts';
import { countOf, freeName } from '../../names.ts';
import { sql, sqlList, type Sql } from '../../sql.ts';
import { MAX_COLUMNS } from '../limits.ts';
import { call, columnsIn, compute, mapOperands, mergeSources, read, unary } from '../plan.ts';
import type { Column, Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { NamedExpression, StatementOf } from '../syntax.ts';
import { checkExpression, operandOf } from './check-expression.ts';
import { coerce, widen, type Operand } from './coerce.ts';
import { isSystemColumn, refuseBlank } from './columns.ts';
import type { Context } from './context.ts';
import { aggregateScope, checkKeys, Grouping } from './group.ts';
import { checkBinary, isNull } from './operators.ts';
import { scopeOf, type Scope } from './scope.ts';
import { outputName, repeatedName } from './select.ts';
import { spread } from './spread.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';

/** The columns of a pivot. `key` is grouped by; `tagOf` gives the text by which its value is found among the `tags`. */
type Headings = Readonly<{ names: readonly string[]; tags: readonly string[]; key: Value; tagOf(key: Value): Value }>;

/** Stops the check until the engine has found the values of the last of `context.pivots`. */
export class PivotValuesNeeded extends Error {}

export function checkPivotFor(statement: StatementOf<'pivot-for'>, table: Table, context: Context): Table {
  const inner = scopeOf(context, table);
  const grouping = new Grouping(context, table);
  const keys = checkKeys(statement.keys, grouping, table, inner);
  const outer = aggregateScope(inner, grouping, keys);
  const aggregates = statement.aggregates.map((item) => {
    const value = checkExpression(item.expression, outer);
    if (columnsIn(value).some((column) => grouping.isAggregate(column)))
      return { name: outputName(context, item), value };
    throw new ScriptError(item.expression.span, 'PIVOT needs an aggregate here.', 'Write sum(…), count() or first(…).');
  });
  const written = operandOf(statement.subject, inner);
  const subject = { ...written, value: coerce(written, 'scalar', 'FOR') };
  const { names, tags, key, tagOf } = statement.values
    ? listedHeadings(statement.values, subject, inner)
    : foundHeadings(subject, table, context);
  if (keys.size + names.length * aggregates.length > MAX_COLUMNS) {
    const hint = 'FILTER the rows first, or list the values that you want with IN (…).';
    throw new ScriptError(subject.span, `This would make more than ${countOf(MAX_COLUMNS, 'column')}.`, hint);
  }
  context.spend(subject.span, names.length * aggregates.length);

  const tag = context.define(tagOf(read(grouping.addKey(key))));
  const { relation, cell } = spread(context, grouping, tag, tags);
  const columns = new Map(keys);
  const isTaken = (name: string): boolean => columns.has(name) || isSystemColumn(context, name);
  names.forEach((heading, place) => {
    for (const { name, value } of aggregates) {
      const own = withColumns(value, (column) => cell(place, column) ?? column);
      const text = freeName(aggregates.length === 1 ? heading : `${heading}_${name.text}`, isTaken);
      context.foundNames.add(text);
      columns.set(text, context.columnOf(own, grouping.afterwards));
    }
  });
  if (columns.size === 0)
    throw new ScriptError(subject.span, 'There are no rows, so PIVOT has no value to make a column of.');
  context.watchConversions(table.relation, inner.conversions);
  context.watchConversions(grouping.relation(), outer.conversions);
  const result = grouping.finish(columns, relation);
  return withSystemAttributes(context, { ...result, hasFoundColumns: statement.values === null }, null);
}

function withColumns(value: Value, change: (column: Column) => Column): Value {
  if (value.kind === 'literal') return value;
  if (value.kind === 'column') return read(change(value.column));
  const changed = (one: Value): Value => withColumns(one, change);
  return { ...value, args: value.args.map(changed), fraction: value.fraction && mapOperands(value.fraction, changed) };
}

function headingOf(text: string | null): string {
  return text === null ? 'null' : text.trim() === '' ? 'blank' : text;
}

function listedHeadings(items: readonly NamedExpression[], subject: Operand, scope: Scope): Headings {
  const names = new Set<string>();
  const tests = items.map(({ expression, alias }) => {
    const option = operandOf(expression, scope);
    if (option.value.kind !== 'literal')
      throw new ScriptError(option.span, 'IN needs its values written out.', "Write FOR month IN ('Jan', 'Feb').");
    const name = alias ?? { text: headingOf(option.value.text), span: option.span };
    refuseBlank(name);
    if (names.has(name.text)) throw repeatedName(name);
    names.add(name.text);
    return (key: Value): Value =>
      option.value.type.kind === 'null' ? isNull(key) : checkBinary('==', { ...subject, value: key }, option);
  });
  const placeAmong = (args: readonly { sql: Sql }[]): Sql =>
    sql`CASE ${sqlList(
      args.map((test, place) => sql`WHEN ${test.sql} THEN ${String(place)}`),
      sql` `,
    )} ELSE '' END`;
  return {
    names: [...names],
    tags: items.map((_, place) => String(place)),
    key: subject.value,
    tagOf: (key) =>
      call(
        placeAmong,
        tests.map((test) => test(key)),
        types.string,
      ),
  };
}

function foundHeadings({ value, span }: Operand, table: Table, context: Context): Headings {
  // -0.0 is in the group of 0.0, and must be spelt like it.
  const key = value.type.kind === 'double' ? unary(value, value.type, (one) => sql`(${one} + 0)`) : value;
  const grouping = new Grouping(context, table);
  const text = context.define(widen(read(grouping.addKey(key)), types.string));
  const { frame } = context;
  const site = [frame.input?.id, frame.number, span.from].join(' ');
  const values = context.pivotValues.get(site);
  const sources = mergeSources([text.column.sources, table.rowSources]);
  context.pivots.push({
    site,
    span,
    frame,
    relation: compute(grouping.relation(), [text]),
    column: text.column,
    sources,
  });
  if (values === undefined) throw new PivotValuesNeeded();
  return {
    names: values.map(headingOf),
    tags: values.map((one) => (one === null ? '' : `=${one}`)),
    key,
    tagOf: (one) => unary(widen(one, types.string), types.string, (own) => sql`coalesce('=' || ${own}, '')`),
  };
}
