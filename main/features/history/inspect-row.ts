import { types } from '#shared/data-type.ts';
import type { CellOrigin, RowAddress, RowDetail, RowVersion } from '#shared/features/history.ts';
import { hiddenColumns, hiddenNames } from '#shared/language/hidden-columns.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Engine } from '#main/engine/engine.ts';
import { unionAll } from '#main/engine/part.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import {
  liveRows,
  numbered,
  partWithin,
  recencyAmong,
  selectNamed,
  type NamedFields,
} from '#main/store/tables/live-rows.ts';
import { identifyRows, noSuchRow, type RowIdentity } from '#main/store/tables/row-address.ts';
import { groupSegments } from '#main/store/tables/segment-part.ts';
import { segmentsHolding } from '#main/store/tables/segments.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { factFields, spellingField, valueFields } from '#main/store/tables/whole-rows.ts';
import { membersUsedBy } from '#main/store/tables/writes.ts';
import { writeEntry } from './write-log.ts';

type Texts = (string | null)[];
type StoredVersion = {
  write: number;
  deleted: boolean;
  upload: number;
  file: number | null;
  record: number;
  edited: number[] | null;
  values: Texts;
  raw: Texts;
};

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
    created_by: 'createdBy',
    ...valueFields(dataset.attributes),
    ...Object.fromEntries(hiddenNames.map((name) => [name, name])),
  };
  const metadata = textList(hiddenNames.map((name) => textOf(sqlName(name), hiddenColumns[name].type)));
  const current = liveRows(state, fields, { from: row.ordinal, to: row.ordinal + 1 });
  const [found] = (await engine.rows(
    sql`SELECT ${values}, ${metadata} FROM ${current} WHERE created_by = ${row.createdBy}`,
    { signal },
  )) as [Texts, Texts][];
  if (found === undefined) throw noSuchRow(state);

  const stored = await storedVersions(state, row, values, engine, signal);
  const origins = new Map<number, CellOrigin>();
  let previous: Texts | null = null;
  const versions = stored.map((version): RowVersion => {
    const write = writeEntry(catalog, version.write);
    const uri = catalog.first<{ uri: string }>('SELECT uri FROM source_files WHERE id = ?', version.file)?.uri;
    const computed = membersUsedBy(catalog, version.upload)?.computed ?? {};
    const changed = dataset.attributes.filter(({ id }, index) => {
      if (version.deleted || (previous !== null && previous[index] === version.values[index])) return false;
      const isTyped = version.edited?.includes(id) ?? false;
      const isComputed = dataset.derived || (id in computed && !isTyped);
      const source = uri === undefined || isTyped ? null : { uri, record: version.record };
      origins.set(id, { write, source, raw: isComputed ? null : (version.raw[index] ?? null) });
      return true;
    });
    previous = version.deleted ? null : version.values;
    return { write, values: previous, changed: changed.map(({ name }) => name) };
  });
  return {
    rowKey: `${row.createdBy}:${row.ordinal}`,
    cells: dataset.attributes.flatMap(({ id, name, type }, index) => {
      const origin = origins.get(id);
      return origin ? [{ attribute: name, type, value: found[0][index] ?? null, origin }] : [];
    }),
    metadata: Object.fromEntries(
      hiddenNames.map((name, index) => [name, found[1][index] ?? null]),
    ) as RowDetail['metadata'],
    versions: versions.reverse(),
  };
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
  const rawFields: NamedFields = Object.fromEntries(
    dataset.attributes.map(({ id }) => [spellingField({ id }), { attribute: id, type: types.string }]),
  );
  const fields: NamedFields = { ...factFields, deleted: 'deleted', ...valueFields(dataset.attributes), ...rawFields };
  const segments = segmentsHolding(catalog, dataset.id, dataset.writeIndex, row.ordinal);
  const recencyOf = recencyAmong(segments);
  const queries = groupSegments(segments).map((group) => {
    const part = partWithin(state, group, numbered(fields), { from: row.ordinal, to: row.ordinal + 1 });
    return selectNamed(part, fields, [recencyOf(group)]);
  });
  const rows = await engine.rows(
    sql`SELECT DISTINCT ON (modified_by) {write: CAST(modified_by AS DOUBLE), deleted: deleted = 1,
        upload: CAST(uploaded_by AS DOUBLE), file: CAST(source_file AS DOUBLE),
        record: CAST(source_row AS DOUBLE), edited: edited, "values": ${values}, raw: ${textList(Object.keys(rawFields).map(sqlName))}}
      FROM (${unionAll(queries)}) WHERE created_by = ${row.createdBy} ORDER BY modified_by, recency DESC`,
    { signal },
  );
  return rows.flat() as StoredVersion[];
}
