import { isSystemAttribute, systemAttributes } from '../hidden-columns.ts';
import { compute, type Column, type Definition, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, NamedExpression, StatementOf } from '../syntax.ts';
import { isConstant, tokenize } from '../tokens.ts';
import { checkExpression } from './check-expression.ts';
import { coerce } from './coerce.ts';
import type { Context } from './context.ts';
import { refuseBlank, successor } from './columns.ts';
import { columnsByProperty } from './properties.ts';
import { alsoKnowing, scopeOf } from './scope.ts';
import { unknownAlias, type Table } from './table.ts';

/** Without AS, a column keeps its name and anything else is named by its text. */
export function outputName(context: Context, { expression, alias }: NamedExpression): Name {
  const name = alias ?? (expression.kind === 'column' || expression.kind === 'field' ? expression.name : null);
  if (name !== null) refuseBlank(name);
  if (name !== null) return name;
  const text = context.textAt(expression.span).replace(/\s+/g, ' ');
  if (tokenize(text).some(isConstant)) context.foundNames.add(text);
  return { text, span: expression.span };
}

export function repeatedName(name: Name): ScriptError {
  return new ScriptError(
    name.span,
    `This statement already has a column named "${name.text}".`,
    'Give it another name with AS.',
  );
}

/** In a project, the system attributes are text. Those that MERGE makes arrays may stay so until the script ends. */
export function outputValue(context: Context, name: Name, value: Value): Value {
  if (context.project === null || !isSystemAttribute(name.text)) return value;
  return name.text === 'tamr_id' || value.type.kind !== 'array'
    ? coerce({ value, span: name.span }, 'string', name.text)
    : value;
}

export function checkSelect({ items, span }: StatementOf<'select'>, table: Table, context: Context): Table {
  const columns = new Map<string, Column>();
  const listed = new Map<string, Column>();
  const definitions: Definition[] = [];
  const scope = alsoKnowing(scopeOf(context, table), table, listed);

  for (const item of items) {
    if (item.kind === 'by-property') {
      for (const [name, column] of columnsByProperty(context, table, item, 'every'))
        if (!columns.has(name)) columns.set(name, column);
      continue;
    }
    if (item.kind === 'star') {
      const { qualifier } = item;
      const joined = qualifier && table.aliases.get(qualifier.text);
      if (qualifier && !joined) throw unknownAlias(table, qualifier);
      for (const [name, column] of (joined ?? table).columns) {
        if (joined?.hiddenNames.has(name)) continue;
        const holder = columns.get(name);
        if (holder === undefined) columns.set(name, column);
        else if (qualifier && holder.id !== column.id) columns.set(`${qualifier.text}.${name}`, column);
      }
      continue;
    }
    let name = outputName(context, item);
    const value = outputValue(context, name, checkExpression(item.expression, scope));
    const column = successor(context.columnOf(value, definitions), value, table.columns.get(name.text));
    const { expression, alias } = item;
    // Only AS replaces a column.
    if (!alias && (columns.get(name.text) ?? column).id !== column.id) {
      const owner =
        expression.kind === 'column'
          ? expression.qualifier?.text
          : expression.kind === 'field' && context.textAt(expression.record.span);
      if (owner) name = { text: `${owner}.${name.text}`, span: expression.span };
    }
    if (listed.has(name.text)) throw repeatedName(name);
    listed.set(name.text, column);
    columns.set(name.text, column);
    if (name.text === 'tamr_id' && column.id !== table.columns.get('tamr_id')?.id) context.assignedId = name.span;
  }

  for (const name of context.project ? systemAttributes : []) {
    const column = table.columns.get(name);
    if (column !== undefined && !columns.has(name)) columns.set(name, column);
  }
  if (columns.size === 0) throw new ScriptError(span, 'This would keep no column.');
  const relation = compute(table.relation, definitions);
  context.watchConversions(relation, scope.conversions);
  const keepsAll = items.some((item) => item.kind === 'star' && item.qualifier === null);
  return { ...table, relation, columns, aliases: keepsAll ? table.aliases : new Map() };
}
