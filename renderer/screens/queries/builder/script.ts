import { types } from '#shared/data-type.ts';
import { scriptName } from '#shared/language/tokens.ts';
import { freeName } from '#shared/names.ts';
import { builderColumns, columnLabel, type BuilderColumns, type Schemas } from './columns.ts';
import { conditionOf, filterProblem, isComplete } from './filters.ts';
import { columnsUsed, isGrouped, termId, type BuilderModel, type ColumnRef, type Term } from './model.ts';

const LINE_WIDTH = 72;

export type BuiltQuery = Readonly<{
  script: string;
  /** The datasets and columns that the model names but the workspace no longer has. */
  gone: readonly string[];
  /** Why the script must not be run as it is. */
  problem: string | undefined;
}>;

/** The script that does what a model says. */
export function buildQuery(model: BuilderModel, schemas: Schemas): BuiltQuery {
  const columns = builderColumns(model, schemas);
  const joins = model.joins.map(({ kind, dataset, alias, on }) => {
    const pairs = on.map(({ left, right }) => `${pathOf(left, columns)} == ${pathOf(right, columns)}`);
    const head = `${kind === 'left' ? 'LEFT ' : ''}JOIN WITH ${scriptName(dataset)} AS ${scriptName(alias)}`;
    return followed(head, listed('ON', pairs, 'AND'));
  });
  const conditions = model.filters
    .filter(isComplete)
    .map((filter) =>
      conditionOf(filter, pathOf(filter.column, columns), columns.get(termId(filter.column))?.type ?? types.string),
    );
  const statements = [
    `USE ${scriptName(model.dataset)}`,
    ...joins,
    listed('FILTER', conditions, model.match === 'all' ? 'AND' : 'OR'),
    ...(isGrouped(model) ? grouped(model, columns) : selected(model, columns)),
    model.limit === null ? '' : `LIMIT ${model.limit}`,
  ];
  const script = statements.flatMap((statement) => (statement === '' ? [] : `${statement};\n`)).join('');
  return { script, gone: goneFrom(model, schemas, columns), problem: problemOf(model, columns) };
}

function goneFrom(model: BuilderModel, schemas: Schemas, columns: BuilderColumns): string[] {
  const datasetOf = ({ table }: ColumnRef): string =>
    model.joins.find(({ alias }) => alias === table)?.dataset ?? model.dataset;
  const lost = columnsUsed(model)
    .filter((ref) => !columns.has(termId(ref)))
    .map((ref) => (schemas.has(datasetOf(ref)) ? columnLabel(ref, columns) : datasetOf(ref)));
  return schemas.has(model.dataset) ? [...new Set(lost)] : [model.dataset];
}

function problemOf(model: BuilderModel, columns: BuilderColumns): string | undefined {
  if (!isGrouped(model) && !model.allAttributes && model.columns.length === 0) return 'Choose at least one column.';
  const faulty = model.filters.find((filter) => {
    const type = columns.get(termId(filter.column))?.type;
    return type && filterProblem(filter, type);
  });
  return faulty && `Correct the filter on ${columnLabel(faulty.column, columns)}.`;
}

/** A keyword and its items, on one line if they fit. Without items there is no statement. */
function listed(keyword: string, items: readonly string[], operator?: 'AND' | 'OR'): string {
  if (items.length === 0) return '';
  const line = `${keyword} ${items.join(operator ? ` ${operator} ` : ', ')}`;
  if (line.length <= LINE_WIDTH || items.length === 1) return line;
  return operator ? `${keyword} ${items.join(`\n  ${operator} `)}` : `${keyword}\n  ${items.join(',\n  ')}`;
}

function followed(head: string, clause: string): string {
  return `${head}${head.length + clause.length < LINE_WIDTH ? ' ' : '\n  '}${clause}`;
}

function spellingOf(ref: ColumnRef, columns: BuilderColumns): string {
  return columns.get(termId(ref))?.spelling ?? ref.name;
}

function pathOf(ref: ColumnRef, columns: BuilderColumns): string {
  const name = scriptName(spellingOf(ref, columns));
  return ref.table === null ? name : `${scriptName(ref.table)}.${name}`;
}

function ordered({ order }: BuilderModel, textOf: (term: Term) => string): string {
  return listed(
    'ORDER BY',
    order.map(({ by, descending }) => `${textOf(by)}${descending ? ' DESC' : ''}`),
  );
}

type Output = Readonly<{ id: string; name: string; item: string }>;

/** Gives each term a unique name. Only joined columns and aggregates are ever renamed. */
function outputsOf(terms: readonly Term[], columns: BuilderColumns, reserved: readonly string[]): Output[] {
  const own = terms.flatMap((term) => ('function' in term || term.table !== null ? [] : spellingOf(term, columns)));
  const taken = new Set([...reserved, ...own]);
  const claim = (wanted: string): string => {
    const name = freeName(wanted, (candidate) => taken.has(candidate));
    taken.add(name);
    return name;
  };
  return [...new Map(terms.map((term) => [termId(term), term]))].map(([id, term]) => {
    if ('function' in term) {
      const { column } = term;
      const name = claim(column ? `${term.function}_${spellingOf(column, columns).replace(/^_+/, '')}` : 'row_count');
      return { id, name, item: `${term.function}(${column ? pathOf(column, columns) : ''}) AS ${scriptName(name)}` };
    }
    const [plain, path] = [spellingOf(term, columns), pathOf(term, columns)];
    if (term.table === null) return { id, name: plain, item: path };
    const name = claim(term.metadata || taken.has(plain) ? `${term.table}.${plain}` : plain);
    return { id, name, item: name === plain ? path : `${path} AS ${scriptName(name)}` };
  });
}

function grouped(model: BuilderModel, columns: BuilderColumns): string[] {
  const outputs = outputsOf([...model.groupBy, ...model.aggregates], columns, []);
  const keyIds = new Set(model.groupBy.map(termId));
  const items = (ofKeys: boolean): string[] =>
    outputs.filter(({ id }) => keyIds.has(id) === ofKeys).map(({ item }) => item);
  const [head, by] = [listed('GROUP', items(false)) || 'GROUP', listed('BY', items(true))];
  return [
    by === '' ? head : followed(head, by),
    ordered(model, (term) => scriptName(outputs.find(({ id }) => id === termId(term))?.name ?? '')),
  ];
}

/** Sorting comes first, so that it can use a column that is not shown. */
function selected(model: BuilderModel, columns: BuilderColumns): string[] {
  const { allAttributes } = model;
  const chosen = model.columns.filter(({ metadata }) => metadata || !allAttributes);
  const starred = [...(allAttributes ? columns.values() : [])]
    .filter(({ ref }) => !ref.metadata)
    .flatMap(({ ref: { table, name } }) => (table === null ? [name] : [name, `${table}.${name}`]));
  const items = outputsOf(chosen, columns, starred).map(({ item }) => item);
  return [
    ordered(model, (term) => ('function' in term ? '' : pathOf(term, columns))),
    listed('SELECT', allAttributes && items.length > 0 ? ['*', ...items] : items),
  ];
}
