import { isNumeric, types, type DataType } from '../../data-type.ts';
import type { RuleTest } from '../../features/rules.ts';
import { didYouMean } from '../../names.ts';
import { sql } from '../../sql.ts';
import { isEmpty } from '../functions/nulls.ts';
import { hiddenNameIn } from '../hidden-columns.ts';
import { Cursor } from '../parse/cursor.ts';
import { parseExpression } from '../parse/parse-expression.ts';
import { binary, call, mergeSources, noSources, read, sourcesOf, unary } from '../plan.ts';
import type { Column, Relation, Sources, Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression } from '../syntax.ts';
import { checkCondition, checkExpression } from './check-expression.ts';
import type { Context } from './context.ts';
import { datasetTable } from './dataset-table.ts';
import { newFrame, NOWHERE } from './frame.ts';
import { aggregateScope, Grouping } from './group.ts';
import { refuseKey } from './check-call.ts';
import { anyOf, checkBinary, infix, isNotTrue, isNull } from './operators.ts';
import { filterTable } from './row-steps.ts';
import { scopeOf, type Scope } from './scope.ts';
import type { Table } from './table.ts';

export type RuleSubject = Readonly<{
  test: RuleTest;
  /** For a rule that is tied to a property: the attributes that have it. */
  values?: readonly string[];
  /** The types that the attributes which it names had when it was written. */
  writtenFor?: ReadonlyMap<string, DataType>;
}>;

export type CheckedRule = Readonly<{
  /** What its outcome reveals. */
  sources: Sources;
  /** The rows that fail, unless it is about the table as a whole. */
  failing?: Relation;
  /** Whether a row fails, where the row alone decides that. Such rules share a scan. */
  fails?: Value;
  /** Whether the table passes, over the aggregates that were added to the grouping. */
  holds?: Value;
  /** What `holds` compares, such as a mean, for the message. */
  measures?: readonly Value[];
  /** It cannot be checked, as these attributes have become text. `failing` has the rows that made them so. */
  retyped?: readonly string[];
}>;

export function parseRule(source: string): Expression {
  const cursor = new Cursor(source);
  const expression = parseExpression(cursor);
  if (cursor.peek() !== undefined) throw cursor.unexpected('the end of the expression');
  return expression;
}

/** Throws a `ScriptError` if the rule does not fit the table, which is a dataset's. */
export function checkRule(
  context: Context,
  table: Table,
  subject: RuleSubject,
  totals: Grouping = new Grouping(context, table),
): CheckedRule {
  try {
    const checked = checkTest(context, table, subject, totals);
    refuseKey(context, 'A rule');
    return checked;
  } catch (error) {
    const retyped = [...(subject.writtenFor ?? [])].filter(
      ([name, type]) => type.kind !== 'string' && table.columns.get(name)?.type.kind === 'string',
    );
    if (!(error instanceof ScriptError) || retyped.length === 0) throw error;
    return misfitRows(context, table, retyped);
  }
}

/** One stray word in a file makes a column of numbers text, and that word's row is the one to show. */
function misfitRows(context: Context, table: Table, retyped: readonly (readonly [string, DataType])[]): CheckedRule {
  const { relation: scan, columns, hidden } = table;
  if (scan.op !== 'scan') throw new Error('A dataset is a scan.');
  const fields = new Map(scan.fields);
  const misfits = retyped.map(([name, before]) => {
    const text = columnNamed(table, name);
    const typed = context.newColumn(isNumeric(before) ? types.double : before, text.sources);
    const [attribute = 0] = text.sources;
    fields.set(typed.id, { attribute, type: typed.type });
    return binary(
      read(typed),
      read(text),
      types.boolean,
      (value, written) => sql`(${value} IS NULL AND NOT ${isEmpty({ sql: written, type: types.string })})`,
    );
  });
  return {
    // There is no telling what else the rule reads.
    sources: mergeSources([...columns.values(), ...hidden.values()].map(({ sources }) => sources)),
    failing: { op: 'filter', input: { ...scan, fields }, condition: anyOf(misfits), order: scan.order },
    retyped: retyped.map(([name]) => name),
  };
}

function checkTest(context: Context, table: Table, { test, values }: RuleSubject, totals: Grouping): CheckedRule {
  const scope = scopeOf(context, table);
  const condition = (source: string, within: Scope): Value =>
    context.within(newFrame(source), () => checkCondition(parseRule(source), within, 'A rule'));
  switch (test.kind) {
    case 'require': {
      const scopes = values?.map((name) => valueScope(scope, columnNamed(table, name))) ?? [scope];
      const fails = anyOf(scopes.map((one) => isFalse(condition(test.expression, one))));
      return { sources: sourcesOf(fails), fails, failing: filterTable(table, fails).relation };
    }
    case 'overall': {
      const overall = aggregateScope(scope, totals, new Map());
      const holds = condition(test.expression, overall);
      const compared = comparedIn(parseRule(test.expression));
      const distinct = new Map(compared.map((one) => [test.expression.slice(one.span.from, one.span.to), one]));
      const measures = Array.from(distinct.values(), (one) => checkExpression(one, overall));
      return { sources: sourcesOf(holds), holds, measures: measures.filter(({ kind }) => kind !== 'literal') };
    }
    case 'unique':
      return repeatedRows(context, table, test.attributes);
    case 'found-in':
      return rowsNotFound(context, table, test);
    case 'row-count':
    case 'row-change':
      return { sources: noSources };
  }
}

/** The failing rows, each after the file and record that it came from. */
export function failingTable(table: Table, failing: Relation, sources: Sources): Table {
  const places = ['_source_uri', '_source_row'].flatMap((place): [string, Column][] => {
    const name = hiddenNameIn(place, (taken) => table.columns.has(taken));
    const column = table.hidden.get(name);
    return column ? [[name, column]] : [];
  });
  return { ...table, relation: failing, columns: new Map([...places, ...table.columns]), rowSources: sources };
}

/** The left sides of a condition's comparisons. */
function comparedIn(condition: Expression): Expression[] {
  if (condition.kind !== 'binary') return [];
  const { operator, left, right } = condition;
  return operator === 'AND' || operator === 'OR' ? [left, right].flatMap(comparedIn) : [left];
}

function isFalse(condition: Value): Value {
  return unary(condition, types.boolean, (holds) => sql`(NOT ${holds})`);
}

function columnNamed({ columns }: Table, name: string, owner = ''): Column {
  const column = columns.get(name);
  if (column !== undefined) return column;
  throw new ScriptError(NOWHERE, `There is no attribute named "${name}"${owner}.`, didYouMean(name, columns.keys()));
}

function valueScope(scope: Scope, value: Column): Scope {
  return {
    ...scope,
    readsField: ({ qualifier }) => qualifier?.text === 'value',
    column({ name, span }) {
      if (name.text === 'value') return value;
      throw new ScriptError(span, 'A rule that is tied to a property calls its attribute value, and reads no other.');
    },
  };
}

function repeatedRows(context: Context, table: Table, names: readonly string[]): CheckedRule {
  const [dataset] = table.source?.datasets ?? [];
  if (dataset === undefined) throw new Error('A rule is about a dataset.');
  const own = names.map((name) => columnNamed(table, name));
  const copy = datasetTable(context, dataset);
  const grouping = new Grouping(context, copy);
  const keys = names.map((name) => grouping.addKey(read(columnNamed(copy, name))));
  const count = grouping.add(call(() => sql`count(*)`, [], types.long));
  const input = grouping.relation();
  const isRepeated = unary(read(count), types.boolean, (times) => sql`(${times} > 1)`);
  const right: Relation = { op: 'filter', input, condition: isRepeated, order: input.order };
  const condition = own
    .map((column, index) => infix('==', read(column), read(keys[index] ?? column), types.boolean))
    .reduce((all, one) => infix('AND', all, one, types.boolean));
  const { relation: left } = table;
  return {
    sources: mergeSources(own.map(({ sources }) => sources)),
    failing: { op: 'join', kind: 'semi', left, right, condition, single: false, order: left.order },
  };
}

function rowsNotFound(context: Context, table: Table, test: Extract<RuleTest, { kind: 'found-in' }>): CheckedRule {
  const dataset = context.schemas.dataset(test.dataset);
  if (dataset === undefined) {
    const hint = didYouMean(test.dataset, context.schemas.datasetNames());
    throw new ScriptError(NOWHERE, `There is no dataset named "${test.dataset}".`, hint);
  }
  const other = datasetTable(context, dataset);
  const value = read(columnNamed(table, test.attribute));
  const known = read(columnNamed(other, test.as, ` in "${dataset.name}"`));
  const condition = checkBinary('==', { value, span: NOWHERE }, { value: known, span: NOWHERE });
  const left = filterTable(table, isNotTrue(isNull(value))).relation;
  return {
    sources: sourcesOf(value, known),
    failing: { op: 'join', kind: 'anti', left, right: other.relation, condition, single: false, order: left.order },
  };
}
