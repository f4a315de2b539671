import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { MAX_EDITED_CELLS, type CellValue, type WriteCounts, type WriteResult } from '#shared/features/history.ts';
import { countOf } from '#shared/names.ts';
import { joinedIn, sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { Change, Transaction } from '#main/commit/transaction.ts';
import { baseline, withBaselines } from '#main/store/tables/baselines.ts';
import { isMissing, keyText, sameKey, valueIn } from '#main/store/tables/keys.ts';
import { liveRows, type NamedFields } from '#main/store/tables/live-rows.ts';
import { identifyRows, noSuchRow } from '#main/store/tables/row-address.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import {
  factFields,
  spellingField,
  valueField,
  valueFields,
  wholeRowFacts,
  wholeRows,
} from '#main/store/tables/whole-rows.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { keyAttributes, requireAttribute, type Attribute, type TableSchema } from '#main/store/catalog/datasets.ts';
import { isWrongType, typedValue, widenedFor, wrongTypeError } from '#main/store/values/typed-cells.ts';

/** `createdBy` is null for a new row. `texts` is by attribute ID. */
type RowEdit = {
  ordinal: number;
  serial: number;
  createdBy: number | null;
  deleted: boolean;
  texts: Map<number, string | null>;
};

const textField = ({ id }: Attribute): string => `t${id}`;
const typedField = ({ id }: Attribute): Sql => sqlName(`typed${id}`);

/** Stores the edited rows whole, in one small segment of changes. */
export async function editRows(
  request: Input<'rows.edit'>,
  state: TableState,
  transaction: Transaction,
): Promise<Change<WriteResult>> {
  const { dataset } = state;
  const edits = await collectEdits(request, state, transaction);
  const typedInto = (attribute: Attribute): string[] => edits.flatMap(({ texts }) => texts.get(attribute.id) ?? []);
  const attributes = dataset.attributes.map((attribute) => {
    const texts = typedInto(attribute);
    return texts.length === 0 ? attribute : { ...widenedFor(attribute, texts), untyped: false };
  });
  const schema = { attributes, key: dataset.key };
  const edited = attributes.filter(({ id }) => edits.some(({ texts }) => texts.has(id)));

  const ordinals = edits.map(({ ordinal }) => ordinal);
  const [firstOrdinal = 0, lastOrdinal = 0] = [ordinals[0], ordinals.at(-1)];
  const range = { from: firstOrdinal, to: lastOrdinal + 1 };
  // The checks read these.
  const typed = attributes.filter((one) => edited.includes(one) || one.required || schema.key.includes(one.id));
  const { fields, layout } = wholeRows({ ...state, dataset: { ...dataset, attributes } }, { typed, range });
  const path = transaction.newPath();
  const rowCount = await writeParquet(
    transaction.engine,
    editedRows(edits, fields, edited, (wanted) => liveRows(state, wanted, range)),
    path,
    { signal: transaction.signal, columns: Object.keys(fields).length, isPlain: true },
  );
  if (rowCount !== edits.length) throw noSuchRow(state);
  await checkValues(path, schema, edited, edits, transaction);
  if (edited.some(({ id }) => schema.key.includes(id)))
    await checkKeys(path, state, keyAttributes(schema), transaction);

  const counts = countsOf(edits);
  return (commit) =>
    commit.write(dataset.id, {
      kind: 'edit',
      summary: summaryOf(edits, counts, edited),
      counts,
      after: { ...schema, nextOrdinal: dataset.nextOrdinal + counts.inserted },
      segments: [
        { path, role: 'changes', rowCount, firstOrdinal, lastOrdinal, layout, facts: wholeRowFacts('changes') },
      ],
    });
}

/** One edit a row, in the order of their ordinals. */
async function collectEdits(
  request: Input<'rows.edit'>,
  state: TableState,
  { engine, signal }: Transaction,
): Promise<RowEdit[]> {
  const { updates = [], inserts = [], deletes = [] } = request;
  const size = [...updates.map(({ values }) => values), ...inserts].reduce(
    (sum, values) => sum + Math.max(1, values.length),
    deletes.length,
  );
  if (size === 0) throw new UserError('refused', 'There is nothing to change.');
  if (size > MAX_EDITED_CELLS) {
    throw new UserError('refused', `One edit can change at most ${countOf(MAX_EDITED_CELLS, 'cell')}.`, {
      hint: 'Upload a file instead.',
    });
  }
  const textsOf = (values: readonly CellValue[] = []): [number, string | null][] =>
    values.map(({ attribute, text }) => [requireAttribute(state.dataset, attribute).id, text]);

  const edits = new Map<string, RowEdit>();
  const rows = await identifyRows(state, [...updates.map(({ row }) => row), ...deletes], engine, signal);
  rows.forEach((row, index) => {
    const key = `${row.createdBy}:${row.ordinal}:${row.serial}`;
    const deleted = index >= updates.length;
    edits.set(key, {
      ...row,
      deleted,
      texts: new Map(deleted ? [] : [...(edits.get(key)?.texts ?? []), ...textsOf(updates[index]?.values)]),
    });
  });
  const added = inserts.map((values, index) => ({
    ordinal: state.dataset.nextOrdinal + index,
    serial: state.dataset.nextOrdinal + index,
    createdBy: null,
    deleted: false,
    texts: new Map(textsOf(values)),
  }));
  return [...edits.values(), ...added].sort((a, b) => a.ordinal - b.ordinal);
}

function editedRows(
  edits: readonly RowEdit[],
  wholeRow: NamedFields,
  edited: readonly Attribute[],
  rowsWith: (fields: NamedFields) => Sql,
): Sql {
  // One list a column is far quicker for the engine to parse than one tuple a row.
  const column = (type: Sql, name: string, valueOf: (edit: RowEdit) => Sql | string | number | null): Sql =>
    sql`unnest(CAST([${sqlList(edits.map(valueOf))}] AS ${type}[])) AS ${sqlName(name)}`;
  const columns = [
    column(sql`BIGINT`, 'ordinal', ({ ordinal }) => ordinal),
    column(sql`BIGINT`, 'created_by', ({ createdBy }) => createdBy),
    column(sql`BIGINT`, 'serial', ({ serial }) => serial),
    column(sql`BIGINT`, 'deleted', ({ deleted }) => Number(deleted)),
    column(sql`INTEGER[]`, 'edited', ({ texts }) => sql`[${sqlList([...texts.keys()])}]`),
    ...edited.map((attribute) =>
      column(sql`VARCHAR`, textField(attribute), ({ texts }) => texts.get(attribute.id) ?? null),
    ),
  ];
  const values = edited.flatMap((attribute) => {
    const choose = (name: string, typed: Sql): Sql =>
      sql`CASE WHEN list_contains(edit.edited, ${attribute.id}) THEN ${typed} ELSE kept.${sqlName(name)} END AS ${sqlName(name)}`;
    const value = typedField(attribute);
    if (attribute.type.kind === 'string') return [choose(valueField(attribute), value)];
    // Text that does not fit is kept here, where the check finds it.
    const text = sqlName(textField(attribute));
    const misfit = sql`CASE WHEN ${isWrongType(text, value, attribute.type)} THEN ${text} END`;
    return [choose(valueField(attribute), value), choose(spellingField(attribute), misfit)];
  });
  const typed = edited.map(
    (attribute) => sql`${typedValue(textField(attribute), attribute.type)} AS ${typedField(attribute)}`,
  );
  // A cell's first edit takes its value as the baseline, which later edits leave alone.
  const baselines = edited.map((attribute) => {
    const spelling = attribute.type.kind === 'string' ? null : sql`kept.${sqlName(spellingField(attribute))}`;
    return sql`CASE WHEN list_contains(edit.edited, ${attribute.id}) AND list_contains(kept.edited, ${attribute.id}) IS NOT TRUE
      THEN ${baseline(attribute, valueIn(attribute, sql`kept`), spelling)} END`;
  });
  const earlier = sql`list_filter(kept.baselines, lambda one: list_contains(kept.edited, one.attribute))`;
  const kept = rowsWith(wholeRow);
  // A deleted row joins its facts, but no values. A condition on each column instead takes quadratic time to plan.
  const hasDeletions = edits.some(({ deleted }) => deleted);
  const old = hasDeletions ? sql`old` : sql`kept`;
  const facts = hasDeletions ? sql`LEFT JOIN ${rowsWith(factFields)} AS old ON old.ordinal = edit.ordinal` : sql``;
  // Even for one row, a sort takes a fifth of the time.
  const inOrder = edits.length > 1 ? sql`ORDER BY edit.ordinal` : sql``;
  const replaced = values.length === 0 ? sql`` : sql`REPLACE (${sqlList(values)})`;
  return sql`SELECT edit.ordinal, edit.created_by, edit.serial, CAST(NULL AS BIGINT) AS modified_by,
      coalesce(${old}.uploaded_by, 0) AS uploaded_by, ${old}.source_file, ${old}.source_row, deleted,
      CASE WHEN len(edit.edited) = 0 THEN ${old}.edited ELSE list_sort(list_distinct(list_concat(${old}.edited, edit.edited))) END AS edited,
      ${withBaselines(earlier, baselines)} AS baselines,
      coalesce(raw, '') AS raw, kept.* EXCLUDE (${sqlList(Object.keys(factFields).map(sqlName))}, raw) ${replaced}
    FROM (SELECT ${sqlList([sql`*`, ...typed])} FROM (SELECT ${sqlList(columns)})) AS edit ${facts}
      LEFT JOIN ${kept} AS kept ON kept.ordinal = CASE WHEN deleted = 0 THEN edit.ordinal END
    WHERE edit.created_by IS NOT DISTINCT FROM ${old}.created_by AND edit.serial = coalesce(${old}.serial, edit.ordinal) ${inOrder}`;
}

async function checkValues(
  path: string,
  schema: TableSchema,
  edited: readonly Attribute[],
  edits: readonly RowEdit[],
  { engine, signal }: Transaction,
): Promise<void> {
  const typed = edited.filter(({ type }) => type.kind !== 'string');
  const hasNewRows = edits.some(({ createdBy }) => createdBy === null);
  const needed = (hasNewRows ? schema.attributes : edited).filter(
    ({ id, required }) => required ?? schema.key.includes(id),
  );
  if (typed.length + needed.length === 0) return;
  const misfits = typed.map((attribute) => {
    const ordinals = edits.filter(({ texts }) => texts.has(attribute.id)).map(({ ordinal }) => ordinal);
    return sql`min(${sqlName(spellingField(attribute))}) FILTER (${joinedIn(sql`ordinal`, ordinals)})`;
  });
  const gaps = needed.map((attribute) => sql`bool_or(${isMissing(attribute)})`);
  const [row = []] = await engine.rows(
    sql`SELECT ${sqlList([...misfits, ...gaps])} FROM ${parquetScan(path)} WHERE deleted = 0`,
    { signal },
  );
  typed.forEach((attribute, index) => {
    const text = row[index];
    if (typeof text === 'string') throw wrongTypeError(attribute, text);
  });
  const lacking = needed.find((_, index) => row[typed.length + index] === true);
  if (lacking)
    throw new UserError(
      'refused',
      `"${lacking.name}" ${lacking.required ? 'is required' : 'is part of the key'}, so it needs a value.`,
    );
}

async function checkKeys(
  path: string,
  state: TableState,
  key: readonly Attribute[],
  { engine, signal }: Transaction,
): Promise<void> {
  const columns = sqlList(key.map((attribute) => valueIn(attribute)));
  const [[clash] = []] = await engine.rows(
    sql`WITH edit AS (FROM ${parquetScan(path)})
      SELECT ${keyText(key)} FROM (
        SELECT ${columns} FROM edit WHERE deleted = 0
        UNION ALL SELECT ${columns} FROM ${liveRows(state, { ordinal: 'ordinal', ...valueFields(key) })} AS old
          SEMI JOIN edit ON ${sameKey(key, sql`old`, sql`edit`)} WHERE ordinal NOT IN (SELECT ordinal FROM edit)
      ) GROUP BY ${columns} HAVING count(*) > 1 LIMIT 1`,
    { signal },
  );
  if (typeof clash === 'string')
    throw new UserError('conflict', `Another row already has the key ${JSON.stringify(clash)}.`);
}

function countsOf(edits: readonly RowEdit[]): WriteCounts {
  const inserted = edits.filter(({ createdBy }) => createdBy === null).length;
  const deleted = edits.filter((edit) => edit.deleted).length;
  return { inserted, deleted, updated: edits.length - inserted - deleted };
}

function summaryOf(
  edits: readonly RowEdit[],
  { inserted, deleted }: WriteCounts,
  edited: readonly Attribute[],
): string {
  const cells = edits.reduce((sum, { createdBy, texts }) => sum + (createdBy === null ? 0 : texts.size), 0);
  const where = edited.length === 1 ? ` of "${edited[0]?.name}"` : '';
  const summary = [
    ...(cells > 0 || inserted + deleted === 0 ? [`edited ${countOf(cells, 'cell')}${where}`] : []),
    ...(inserted > 0 ? [`inserted ${countOf(inserted, 'row')}`] : []),
    ...(deleted > 0 ? [`deleted ${countOf(deleted, 'row')}`] : []),
  ].join(', ');
  return summary.charAt(0).toUpperCase() + summary.slice(1);
}
