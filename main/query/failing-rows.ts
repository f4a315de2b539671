import { types } from '#shared/data-type.ts';
import { notFound, UserError } from '#shared/errors.ts';
import { checkRule, failingTable } from '#shared/language/check/check-rule.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import type { Table } from '#shared/language/check/table.ts';
import { unite } from '#shared/language/check/unite.ts';
import { hiddenNameIn } from '#shared/language/hidden-columns.ts';
import { compute, literal } from '#shared/language/plan.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import type { FailuresSource } from '#shared/view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { currentResult, findRefusedRows, refusedField, type RefusedRows } from '#main/store/catalog/rule-results.ts';
import { applicationsOf, listRules, rulesOn, type AppliedRule } from '#main/store/catalog/rules.ts';
import type { Segment } from '#main/store/tables/segments.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { checkWith, type CheckedSource, type Reader } from './checked-source.ts';

/** The rows that fail a rule, as a source like any other, so that a grid or an export reads them through the gate. */
export async function checkFailures(source: FailuresSource, reader: Reader): Promise<CheckedSource> {
  const kept = new Map<number, TableState>();
  const checked = await checkWith(reader, (catalog, schemas) => {
    const context = new Context(schemas, null, '');
    const rules = rulesNamed(catalog, source);
    const tables = rules.map((applied) => {
      if (!currentResult(catalog, applied)?.isRefused) return storedFailures(context, applied);
      const rows = findRefusedRows(catalog, applied);
      if (rows === undefined)
        throw new UserError('not-found', `No rows are kept of the refresh that "${applied.rule.name}" refused.`);
      const state = stateOf(rows, { ...reader, catalog, dataset: applied.dataset });
      kept.set(-state.dataset.id, state);
      return refusedFailures(context, applied, rows, state);
    });
    // The gate goes by what decided the rows, and has no script to point into.
    context.references.length = 0;
    const table = (tables.length === 1 && tables[0]) || unite(context, withDatasetNames(context, tables, rules));
    return {
      script: { context, problems: [], statements: [], start: table, result: table },
      datasets: Array.from(context.datasets.keys(), (id) => requireDataset(catalog, id)),
    };
  });
  return { ...checked, states: new Map([...checked.states, ...kept]) };
}

function rulesNamed(catalog: Catalog, { rule: name, dataset }: FailuresSource): AppliedRule[] {
  const isNamed = (rule: Readonly<{ name: string }>): boolean => rule.name === normalName(name);
  const all = listRules(catalog);
  if (!all.some(isNamed)) throw notFound('rule', name, all);
  const found =
    dataset === undefined
      ? all.filter(isNamed).flatMap((rule) => applicationsOf(catalog, rule))
      : rulesOn(catalog, requireDataset(catalog, dataset).id).filter(({ rule }) => isNamed(rule));
  if (found.length === 0) {
    const where = dataset === undefined ? 'any dataset yet' : `"${dataset}"`;
    throw new UserError('not-found', `The rule "${name}" does not apply to ${where}.`);
  }
  // A dataset that passes would only add empty columns.
  const failing = found.filter((applied) => !currentResult(catalog, applied)?.passes);
  return failing.length > 0 ? failing : found.slice(0, 1);
}

function storedFailures(context: Context, applied: AppliedRule): Table {
  const { rule, dataset } = applied;
  const table = datasetTable(context, dataset);
  try {
    const { failing, sources } = checkRule(context, table, applied);
    if (failing) return failingTable(table, failing, sources);
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    throw new UserError('refused', `The rule "${rule.name}" no longer fits the attributes of "${dataset.name}".`);
  }
  throw new UserError('refused', `The rule "${rule.name}" is about the dataset as a whole, so no row fails it.`);
}

/** The file as a dataset of one segment, whose attributes are numbered by their places. */
function stateOf(rows: RefusedRows, { workspace, catalog, dataset }: Omit<TableState, 'segments'>): TableState {
  const { file, rowCount } = rows;
  const attributes = rows.columns.map(({ name, type }, id) => ({ id, name, type, untyped: false }));
  const values = attributes.map(
    ({ id, type }) => [id, { kind: 'stored', column: { field: refusedField(id), storedType: type } }] as const,
  );
  const segment: Segment = {
    file,
    role: 'rows',
    rowCount,
    firstOrdinal: 0,
    lastOrdinal: rowCount - 1,
    layout: { attributes: Object.fromEntries(values), record: null },
    facts: { ordinal: { offset: 0 }, sourceFile: { value: null }, sourceRow: { value: null } },
    impliedWrite: dataset.writeIndex,
    addedBy: dataset.writeIndex,
  };
  const shape = { attributes, key: [], rowCount, nextOrdinal: rowCount };
  return { workspace, catalog, dataset: { ...dataset, ...shape }, segments: [segment] };
}

function refusedFailures(
  context: Context,
  { dataset, other }: AppliedRule,
  rows: RefusedRows,
  state: TableState,
): Table {
  const table = datasetTable(context, state.dataset);
  if (table.relation.op !== 'scan') throw new Error('A dataset is a scan.');
  for (const real of other ? [dataset, other] : [dataset]) context.datasets.set(real.id, real);
  const columns = Array.from(table.columns, ([name, { id, type }], place) => {
    const sources = new Set(rows.columns[place]?.sources);
    return [name, { id, type, sources, standsFor: sources }] as const;
  });
  return {
    ...table,
    relation: { ...table.relation, dataset: -dataset.id },
    columns: new Map(columns),
    hidden: new Map(),
    rowSources: new Set(rows.decidedBy),
  };
}

function withDatasetNames(context: Context, tables: readonly Table[], rules: readonly AppliedRule[]): Table[] {
  const heading = hiddenNameIn('dataset', (name) => tables.some(({ columns }) => columns.has(name)));
  return tables.map((table, index) => {
    const name = context.define(literal(rules[index]?.dataset.name ?? null, types.string));
    const columns = new Map([[heading, name.column], ...table.columns]);
    return { ...table, relation: compute(table.relation, [name]), columns, hidden: new Map() };
  });
}
