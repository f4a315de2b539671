import { isNumeric, types, type DataType } from '#shared/data-type.ts';
import { sql, type Sql } from '#shared/sql.ts';
import { keepsDigits, textOf } from '#shared/text-of.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readAs } from '#main/store/values/stored-column.ts';
import type { Upload } from '../upload.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import type { Target } from './map-columns.ts';
import { tellsType } from '#main/ingest/staged-file.ts';

/** `rows` gives a query with the one column `value`. That is slow for many segments, and seldom needed. */
type Values = Readonly<{ type: DataType; rows: () => Sql }>;

/**
 * By their types alone, one file's doubles and another's long decimals meet only as text.
 * They meet as doubles if every value keeps its digits, as they would within one file.
 */
export async function withMixedNumbers(
  upload: Upload,
  target: Target,
  { engine, signal }: Pick<Transaction, 'engine' | 'signal'>,
): Promise<Target> {
  const attributes: Attribute[] = [];
  for (const attribute of target.attributes) {
    const all = attribute.type.kind === 'string' && !attribute.typeChosen ? valuesOf(attribute, upload, target) : [];
    const exact = all.filter(({ type }) => type.kind !== 'double');
    const isMixed = exact.length > 0 && exact.length < all.length && exact.every(({ type }) => isNumeric(type));
    const lost = isMixed
      ? exact.map(({ type, rows }) => {
          const text = textOf(sql`value`, type);
          return sql`SELECT 1 FROM (${rows()}) WHERE NOT ${keepsDigits(text, sql`CAST(${text} AS DOUBLE)`)}`;
        })
      : [];
    const fits = isMixed && (await engine.rows(sql`FROM (${unionAll(lost)}) LIMIT 1`, { signal })).length === 0;
    attributes.push(fits ? { ...attribute, type: types.double } : attribute);
  }
  const key = target.key.flatMap(({ id }) => attributes.filter((attribute) => attribute.id === id));
  return { ...target, attributes, key };
}

function valuesOf({ id }: Attribute, { incoming, state, mode }: Upload, { feeds }: Target): Values[] {
  const old = state?.dataset.attributes.find((attribute) => attribute.id === id && !attribute.untyped);
  const given = incoming.flatMap(({ path }, index): Values[] => {
    const feed = feeds[index]?.get(id);
    if (feed === undefined || ('column' in feed && !tellsType(feed.column))) return [];
    const { type, value } =
      'formula' in feed ? feed.formula : { ...feed.column, value: readAs(feed.column, feed.column.type) };
    return [{ type, rows: () => sql`SELECT ${value} AS value FROM ${parquetScan(path)}` }];
  });
  if (!state || !old || mode === 'replace') return given;
  return [
    ...given,
    { type: old.type, rows: () => sql`FROM ${liveRows(state, { value: { attribute: id, type: old.type } })}` },
  ];
}
