import { types } from '#shared/data-type.ts';
import { UserError, type Span } from '#shared/errors.ts';
import type { SourceRecords } from '#shared/features/lineage.ts';
import { ingredientsIn, type Ingredients } from '#shared/language/ingredients.ts';
import { columnsIn, compute, mergeSources, read, unary } from '#shared/language/plan.ts';
import type { Column, Relation, RelationOf, Sources } from '#shared/language/plan.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { CellAddress } from '#shared/view.ts';
import { cellName, idsOf, merge, selectCells, totalRows, type Part, type Use } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import { withholdConstants, type ShowScript } from '#main/privacy/private-constants.ts';
import type { Attribute, Dataset } from '#main/store/catalog/datasets.ts';
import { liveRows, type OrdinalRange } from '#main/store/tables/live-rows.ts';
import { identifyRows, noSuchRow } from '#main/store/tables/row-address.ts';
import { runInputsAt } from '#main/store/tables/run-inputs.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import type { Table } from '#shared/language/check/table.ts';
import { checkSource, type CheckedSource, type Reader } from './checked-source.ts';
import { emitContext } from './emit/emit-context.ts';
import { emitRelation } from './emit/emit-relation.ts';
import { checkPastRun, datasetVersion } from './past-run.ts';
import { keysOf, witnessColumns, withWitnesses, type Frames, type Witnessed } from './witnesses.ts';

// Follows a cell back through scripts and projects, a set of rows at a time. Each set is stored, so that the next step
// is one more join with it, however many rows a group has.

/** Rows of one dataset at which a trace ends. */
export type FoundRows = Readonly<{
  state: TableState;
  /** Queries for their `ordinal`s, perhaps with repeats. */
  ordinals: Sql[];
  /** The IDs of the attributes that the cell's value was made from. */
  attributes: Set<number>;
  stopped: string | null;
}>;

export type Trace = Readonly<{
  found: readonly FoundRows[];
  steps: SourceRecords['steps'];
  /** Which rows were found gives away something of these attributes, as they were in these datasets. */
  decidedBy: Readonly<{ sources: Sources; datasets: readonly Dataset[] }>;
}>;

/** Without `show`, its text is what the reader has typed or been given. */
type Script = Pick<CheckedSource, 'context' | 'states'> & Readonly<{ table: Table; show?: ShowScript }>;

/** A script, with the part of it that computes the cell. For a whole row that part is empty. */
type Focused = Script & Ingredients;

/** Columns of a relation, and a query that gives the values that they have in the wanted rows as `k0`, `k1` and so on. */
type Selection = Readonly<{ columns: readonly Column[]; values: Sql }>;

const NOT_RECORDED = 'Run its project again to see the records behind these rows.';
const NOT_CLEARED = 'The records behind these rows are withheld, as its project read data above your clearance.';

/** `script` is the cell's view, after the gate. */
export async function traceCell(
  script: Script,
  { view, row }: CellAddress,
  column: Column | undefined,
  reader: Reader,
): Promise<Trace> {
  const tracer = new Tracer(reader);
  const focused = tracer.focus(script, column ? [column] : []);
  const [state] = script.states.values();
  if ('offset' in row) await tracer.fromOffset(focused, row.offset);
  else if (view.source.kind === 'dataset' && state) {
    const [identity] = await identifyRows(state, [row], reader.engine, reader.signal);
    if (identity === undefined) throw noSuchRow(state);
    const { createdBy, ordinal, serial } = identity;
    const rows = liveRows(
      state,
      { ordinal: 'ordinal', created_by: 'createdBy', serial: 'serial' },
      { from: ordinal, to: ordinal + 1 },
    );
    const ordinals = sql`SELECT ordinal FROM ${rows} WHERE created_by = ${createdBy} AND serial = ${serial}`;
    if ((await reader.engine.rows(ordinals, reader)).length === 0) throw noSuchRow(state);
    await tracer.fromRows(
      state,
      sql`SELECT ${ordinal}::BIGINT AS ordinal`,
      { from: ordinal, to: ordinal + 1 },
      focused.attributes,
    );
  } else throw new UserError('bad-request', "A script's rows are named by their offset.");
  return { found: [...tracer.found.values()], steps: [...tracer.steps.values()], decidedBy: tracer.decidedBy };
}

class Tracer {
  /** By the write that the rows are read as of. */
  readonly found = new Map<number, FoundRows>();
  readonly steps = new Map<string, SourceRecords['steps'][number]>();
  readonly decidedBy = { sources: new Set<number>(), datasets: [] as Dataset[] };
  readonly #reader: Reader;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  focus(script: Script, columns: readonly Column[]): Focused {
    const { context, table, states } = script;
    const named = context.references.map(({ column }) => column.sources);
    this.#noteDeciding([table.rowSources, table.orderSources, ...named]);
    this.decidedBy.datasets.push(...Array.from(states.values(), ({ dataset }) => dataset));
    const ingredients = ingredientsIn(table.relation)(columns);
    for (const text of computingSteps(script, ingredients.columns)) {
      const step = { project: context.project?.name ?? null, text };
      this.steps.set(JSON.stringify(step), step);
    }
    return { ...script, ...ingredients };
  }

  async fromOffset(script: Focused, offset: number): Promise<void> {
    const witnessed = withWitnesses(script, script.table.relation);
    const columns = witnessColumns(witnessed);
    if (columns.length === 0) return;
    const { relation } = witnessed;
    const head: Relation = { op: 'limit', input: relation, count: offset + 1, order: relation.order };
    const parts = await this.#emit(script, head, columns, 'ordered');
    const last = parts.pop();
    if (last === undefined) return;
    const window = { offset: offset - (totalRows(parts) ?? 0), limit: 1 };
    await this.#fromWitnesses(script, witnessed, rowsOf(last, idsOf(columns), relation.order, window));
  }

  /** Goes on through the run that wrote the rows, or ends the trace with them. */
  async fromRows(
    state: TableState,
    ordinals: Sql,
    range: OrdinalRange,
    attributes: ReadonlySet<number>,
  ): Promise<void> {
    const { dataset } = state;
    const own = dataset.attributes.filter(({ id }) => attributes.has(id));
    const run = dataset.derived ? await this.#runBehind(state) : null;
    if (run === null || typeof run === 'string') {
      const found = this.found.get(dataset.writeIndex) ?? { state, ordinals: [], attributes: new Set(), stopped: run };
      found.ordinals.push(ordinals);
      for (const { id } of own) found.attributes.add(id);
      this.found.set(dataset.writeIndex, found);
      return;
    }
    const { script, key, link } = run;
    this.#noteDeciding([key.sources]);
    const rows = liveRows(
      state,
      { ordinal: 'ordinal', k0: { attribute: link.id, type: link.type }, record: '_source_row' },
      range,
    );
    const values = await this.#store(sql`SELECT k0, record FROM ${rows} SEMI JOIN (${ordinals}) USING (ordinal)`);
    const focused = this.focus(
      script,
      own.flatMap(({ name }) => script.table.columns.get(name) ?? []),
    );
    await this.#fromSelection(focused, await this.#nearRecords(script.table, values), { columns: [key], values });
  }

  /** What an output's rows were made from, with the column there that has the value of its `link`; or why that is not known. */
  async #runBehind({ catalog, dataset }: TableState): Promise<Run | string> {
    const reader = this.#reader;
    const inputs = runInputsAt(catalog, dataset.writeIndex);
    if (inputs === undefined) return NOT_RECORDED;
    try {
      const { result, problems, gate, ...checked } = await (inputs.kind === 'script'
        ? checkPastRun(inputs, reader)
        : checkSource(
            { kind: 'dataset', dataset: datasetVersion(catalog, inputs.from).name, writeIndex: inputs.from.writeIndex },
            reader,
          ));
      const name = inputs.kind === 'script' ? 'tamr_id' : inputs.by;
      const [key, link] = [result?.columns.get(name), dataset.attributes.find((one) => one.name === name)];
      if (gate.problems().length > 0) return NOT_CLEARED;
      if (!result || !key || !link || problems.some(({ severity }) => severity === 'error')) return NOT_RECORDED;
      // Which records made a row gives away whatever decided that, even where the output's own level was lowered.
      gate.admit(result, { columns: [name] });
      const show = withholdConstants(catalog, { ...checked, result, problems }, reader.actor.clearance, {
        output: dataset,
      });
      return { script: { ...checked, table: result, show }, key, link };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return error.failure.code === 'forbidden' ? NOT_CLEARED : `${error.message} ${NOT_RECORDED}`;
    }
  }

  /** A `tamr_id` is a hash, and slow to work out for every row. Rows that still name a source record narrow the search. */
  async #nearRecords({ relation, origin }: Table, values: Sql): Promise<Relation> {
    const query = sql`SELECT min(record), max(record) FROM ${values} HAVING count(record) = count(*)`;
    const [[first, last] = []] = await this.#reader.engine.rows(query, this.#reader);
    if (origin === null || first === undefined || first === null) return relation;
    const isNear = (record: Sql): Sql => sql`(${record} BETWEEN ${Number(first)} AND ${Number(last)})`;
    const condition = unary(read(origin.sourceRow), types.boolean, isNear);
    return { op: 'filter', input: relation, condition, order: relation.order };
  }

  async #fromSelection(script: Focused, relation: Relation, { columns, values }: Selection): Promise<void> {
    const witnessed = withWitnesses(script, relation);
    const witnesses = witnessColumns(witnessed);
    if (witnesses.length === 0) return;
    const all = [...columns, ...witnesses];
    const rows = selectCells(merge(await this.#emit(script, witnessed.relation, all, 'unordered')), idsOf(all));
    const tests = columns.map(({ id }, place) => sql`${cellName(id)} IS NOT DISTINCT FROM ${keyName(place)}`);
    const chosen = tests.length === 0 ? sql`` : sql`SEMI JOIN ${values} ON ${sqlList(tests, sql` AND `)}`;
    await this.#fromWitnesses(
      script,
      witnessed,
      sql`SELECT ${sqlList(idsOf(witnesses).map(cellName))} FROM (${rows}) ${chosen}`,
    );
  }

  async #fromWitnesses(script: Focused, { rows, groups }: Witnessed, query: Sql): Promise<void> {
    const { engine } = this.#reader;
    const stored = await this.#store(query);
    for (const witness of rows) {
      const [dataset, ordinal] = [cellName(witness.dataset.id), cellName(witness.ordinal.id)];
      const ranges = await engine.rows(
        sql`SELECT ${dataset}, min(${ordinal}), max(${ordinal}) + 1 FROM ${stored} WHERE ${ordinal} IS NOT NULL GROUP BY 1 ORDER BY 1`,
        this.#reader,
      );
      for (const [id = 0, from = 0, to = 0] of ranges.map((range) => range.map(Number))) {
        const state = script.states.get(id);
        const ordinals = sql`SELECT ${ordinal} AS ordinal FROM ${stored} WHERE ${dataset} = ${id}`;
        if (state) await this.fromRows(state, ordinals, { from, to }, script.attributes);
      }
    }
    for (const { of, present, keys } of groups) {
      const named = keys.map(({ id }, place) => sql`${cellName(id)} AS ${keyName(place)}`);
      const values = sql`(SELECT DISTINCT ${sqlList([1, ...named])} FROM ${stored} WHERE ${cellName(present.id)} = 1)`;
      if ((await engine.rows(sql`SELECT 1 FROM ${values} LIMIT 1`, this.#reader)).length === 0) continue;
      if (of.op === 'frames') await this.#fromFrames(script, of, values);
      else await this.#fromSelection(script, membersOf(of, script.columns), { columns: keysOf(of), values });
    }
  }

  /** Frames overlap, so each gives only the positions past the ends of those before it. */
  async #fromFrames(script: Focused, { rows, position, definition }: Frames, ends: Sql): Promise<void> {
    this.#noteDeciding([definition.column.sources]);
    const reached = sql`max(k1) OVER (ORDER BY k0, k1 ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
    const values = sql`(SELECT unnest(range(start, k1 + 1)) AS k0
      FROM (SELECT greatest(k0, ${reached} + 1) AS start, k1 FROM ${ends} WHERE k0 IS NOT NULL))`;
    const focused = { ...script, ...ingredientsIn(rows)(columnsIn(definition.value)) };
    await this.#fromSelection(focused, rows, { columns: [position], values });
  }

  #noteDeciding(all: readonly Sources[]): void {
    for (const source of mergeSources(all)) this.decidedBy.sources.add(source);
  }

  #emit({ states }: Script, relation: Relation, columns: readonly Column[], use: Use): Promise<Part[]> {
    return emitRelation(
      relation,
      idsOf(columns),
      use,
      emitContext((id) => states.get(id), this.#reader),
    );
  }

  async #store(query: Sql): Promise<Sql> {
    return parquetScan((await this.#reader.results.file(query, this.#reader.signal)).path);
  }
}

type Run = Readonly<{ script: Script; key: Column; link: Attribute }>;

function keyName(place: number): Sql {
  return sqlName(`k${place}`);
}

/** The rows that were grouped, with their keys. A pivot's cell has only those with its own value of the subject. */
function membersOf(group: RelationOf<'group' | 'pivot'>, used: ReadonlySet<number>): Relation {
  if (group.op === 'group') return compute(group.input, group.keys);
  const { input, subject, cells } = group;
  const values = new Set(cells.filter(({ column }) => used.has(column.id)).map(({ value }) => value));
  if (values.size === 0) return input;
  const condition = unary(read(subject), types.boolean, (value) => sql`(${value} IN (${sqlList([...values])}))`);
  return { op: 'filter', input, condition, order: input.order };
}

/** The text of each statement that defined one of the columns, the last one first. Of a SELECT, only that item. */
function computingSteps({ context, show }: Script, used: ReadonlySet<number>): string[] {
  return context.steps.toReversed().flatMap(({ statement, frame, before, after }) => {
    if (used.size === 0 || ['use', 'block', 'union'].includes(statement.kind)) return [];
    const earlier = new Set(Array.from(before?.columns.values() ?? [], ({ id }) => id));
    const made = [...after.columns].filter(([, { id }]) => used.has(id) && !earlier.has(id)).map(([name]) => name);
    const written = ({ from, to }: Span): string => frame.source.slice(from, to);
    const textOf = (span: Span): string => (show?.(frame.number, span) ?? written(span)).replace(/;$/, '');
    if (statement.kind !== 'select') return made.length > 0 ? textOf(statement.span) : [];
    return statement.items.flatMap((item) => {
      if (item.kind !== 'expression' || item.expression.kind === 'column') return [];
      const name = item.alias?.text ?? written(item.expression.span).replace(/\s+/g, ' ');
      return made.includes(name)
        ? textOf({ from: item.expression.span.from, to: (item.alias ?? item.expression).span.to })
        : [];
    });
  });
}
