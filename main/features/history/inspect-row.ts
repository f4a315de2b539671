import type { RowDetail, RowVersion } from '#shared/features/history.ts';
import { hiddenColumns, hiddenNames } from '#shared/language/hidden-columns.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { RowAddress } from '#shared/view.ts';
import { textOf } from '#shared/text-of.ts';
import type { Engine } from '#main/engine/engine.ts';
import { unionAll } from '#main/engine/part.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import {
  allOrdinals,
  liveRows,
  numbered,
  overlapping,
  partWithin,
  recencyAmong,
  selectNamed,
  type NamedFields,
} from '#main/store/tables/live-rows.ts';
import { identifyRows, identityFields, noSuchRow, ROW_KEY, type RowIdentity } from '#main/store/tables/row-address.ts';
import { groupSegments } from '#main/store/tables/segment-part.ts';
import { segmentsHolding, segmentsMovingRows } from '#main/store/tables/segments.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { factFields, textFields, valueFields } from '#main/store/tables/whole-rows.ts';
import { quoteNumbers } from '#main/store/values/json-text.ts';
import { cellOrigins, type StoredVersion } from './cell-origins.ts';
import { writeEntry } from './write-log.ts';

type Texts = readonly (string | null)[];

export async function inspectRow(
  state: TableState,
  address: RowAddress,
  engine: Engine,
  signal: AbortSignal,
): Promise<RowDetail> {
  const { catalog, dataset } = state;
  const [row] = await identifyRows(state, [address], engine, signal);
  if (row === undefined) throw noSuchRow(state);
  const values = textList(dataset.attributes.map((attribute) => textOf(valueIn(attribute), attribute.type)));

  const fields: NamedFields = {
    ...identityFields,
    ...valueFields(dataset.attributes),
    ...Object.fromEntries(hiddenNames.map((name) => [name, name])),
  };
  const metadata = textList(hiddenNames.map((name) => textOf(sqlName(name), hiddenColumns[name].type)));
  const current = liveRows(state, fields, { from: row.ordinal, to: row.ordinal + 1 });
  const [found] = (await engine.rows(
    sql`SELECT ${values}, ${metadata}, ${ROW_KEY} FROM ${current} WHERE ${isRow(row)}`,
    { signal },
  )) as [Texts, Texts, string][];
  if (found === undefined) throw noSuchRow(state);

  const stored = await storedVersions(state, row, values, engine, signal);
  const origins = cellOrigins(state, stored);
  let previous: Texts | null = null;
  const versions = stored.map((version): RowVersion => {
    const changed = dataset.attributes.filter(
      (_, index) => !version.deleted && previous?.[index] !== version.values[index],
    );
    previous = version.deleted ? null : version.values;
    return { write: writeEntry(catalog, version.write), values: previous, changed: changed.map(({ name }) => name) };
  });
  return {
    rowKey: found[2],
    cells: dataset.attributes.flatMap(({ name, type }, index) => {
      const origin = origins[index];
      return origin ? [{ attribute: name, type, value: found[0][index] ?? null, origin }] : [];
    }),
    metadata: Object.fromEntries(
      hiddenNames.map((name, index) => [name, found[1][index] ?? null]),
    ) as RowDetail['metadata'],
    versions: versions.reverse(),
  };
}

function isRow({ createdBy, serial }: RowIdentity): Sql {
  return sql`created_by = ${createdBy} AND serial = ${serial}`;
}

function textList(texts: readonly Sql[]): Sql {
  return sql`CAST([${sqlList(texts)}] AS VARCHAR[])`;
}

/** Oldest first. A version that several segments hold is read from the last, which has today's way of reading it. */
async function storedVersions(
  state: TableState,
  row: RowIdentity,
  values: Sql,
  engine: Engine,
  signal: AbortSignal,
): Promise<StoredVersion[]> {
  const { catalog, dataset } = state;
  const texts = textFields(dataset.attributes);
  const fields: NamedFields = {
    ...factFields,
    deleted: 'deleted',
    raw: '_raw_source_json',
    ...valueFields(dataset.attributes),
    ...texts,
  };
  const ordinals = await ordinalsOf(state, row, engine, signal);
  const segments = segmentsHolding(catalog, dataset.id, dataset.writeIndex, ordinals);
  const recencyOf = recencyAmong(segments);
  const queries = ordinals.flatMap((ordinal) => {
    const range = { from: ordinal, to: ordinal + 1 };
    return groupSegments(overlapping(segments, range)).map((group) =>
      selectNamed(partWithin(state, group, numbered(fields), range), fields, [recencyOf(group)]),
    );
  });
  // A write that moves a row also deletes its old place.
  const rows = await engine.rows(
    sql`SELECT DISTINCT ON (modified_by) {write: CAST(modified_by AS DOUBLE), deleted: deleted = 1,
        upload: CAST(uploaded_by AS DOUBLE), file: CAST(source_file AS DOUBLE), record: CAST(source_row AS DOUBLE),
        edited: edited, "values": ${values}, texts: ${textList(Object.keys(texts).map(sqlName))}, raw: ${quoteNumbers(sql`raw`)}}
      FROM (${unionAll(queries)}) WHERE ${isRow(row)} ORDER BY modified_by, deleted, recency DESC`,
    { signal },
  );
  return rows.flat() as unknown as StoredVersion[];
}

/** Every place that the row has had. */
async function ordinalsOf(state: TableState, row: RowIdentity, engine: Engine, signal: AbortSignal): Promise<number[]> {
  const queries = groupSegments(segmentsMovingRows(state.catalog, state.dataset.id, state.dataset.writeIndex)).map(
    (group) => selectNamed(partWithin(state, group, numbered(identityFields), allOrdinals), identityFields),
  );
  const found =
    queries.length === 0
      ? []
      : await engine.rows(sql`SELECT ordinal FROM (${unionAll(queries)}) WHERE ${isRow(row)}`, { signal });
  return [...new Set([row.serial, row.ordinal, ...found.flat().map(Number)])];
}
