import { isNested } from '#shared/data-type.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { baseline, baselineOf, baselineValue, withBaselines } from '#main/store/tables/baselines.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { liveRows, type NamedFields } from '#main/store/tables/live-rows.ts';
import { identityFields } from '#main/store/tables/row-address.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { memberOf, quoteNumbers } from '#main/store/values/json-text.ts';
import { parseText } from '#main/store/values/stored-column.ts';
import type { Target } from '../mapping/map-columns.ts';

export type EditedRows = Readonly<{
  /** The attributes that have a hand edit in any row. */
  edited: readonly Attribute[];
  /** Those in which the baseline of an edit may be unknown. */
  unknown: readonly Attribute[];
  /** The dataset's rows with these fields, and with their identity, `edited` and `baselines`. */
  rowsWith: (fields: NamedFields) => Sql;
}>;

/** The dataset's hand edits, for an upload to weigh against its files. An append changes no row, so it sees none. */
export async function editedRows(
  state: TableState,
  target: Target,
  isAppend: boolean,
  { engine, signal }: Transaction,
): Promise<EditedRows> {
  const facts = { ...identityFields, edited: 'edited', baselines: 'baselines' } as const;
  const cells = sql`SELECT unnest(edited) AS id, list_transform(baselines, lambda one: one.attribute) AS known
    FROM ${liveRows(state, facts)} WHERE len(edited) > 0`;
  const mayHaveEdits = !isAppend && state.segments.some(({ layout }) => layout.edited !== undefined);
  const query = sql`SELECT id, bool_and(list_contains(known, id) IS TRUE) FROM (${cells}) GROUP BY id`;
  const hasBaselines = new Map(mayHaveEdits ? ((await engine.rows(query, { signal })) as [number, boolean][]) : []);
  const edited = target.attributes.filter(({ id }) => hasBaselines.has(id));

  const unknown = edited.filter(({ id }) => !hasBaselines.get(id));
  const recovered = unknown.flatMap((attribute) => rawBaseline(attribute, target));
  if (recovered.length === 0)
    return { edited, unknown, rowsWith: (fields) => liveRows(state, { ...facts, ...fields }) };
  const baselines = sql`CASE WHEN len(edited) > 0 THEN ${withBaselines(sql`baselines`, recovered)} END AS baselines`;
  return {
    edited,
    unknown,
    rowsWith: (fields) =>
      sql`(SELECT * REPLACE (${baselines}) FROM ${liveRows(state, { ...facts, raw: '_raw_source_json', ...fields })})`,
  };
}

/** The row's value, or where that was typed by hand the one that its file gave. */
export function fileValue(attribute: Attribute, edited: readonly Attribute[]): Sql {
  if (!edited.some(({ id }) => id === attribute.id)) return valueIn(attribute);
  const entry = baselineOf(attribute, sql`baselines`);
  return sql`CASE WHEN list_contains(edited, ${attribute.id}) AND ${entry} IS NOT NULL
    THEN ${baselineValue(attribute, entry)} ELSE ${valueIn(attribute)} END`;
}

/** For an edit that has no baseline: what the row's raw record holds under the name of the column that now fills it. */
function rawBaseline(attribute: Attribute, { feeds }: Target): Sql[] {
  const feed = feeds.map((fed) => fed.get(attribute.id)).find((one) => one !== undefined);
  if (feed === undefined || 'formula' in feed || isNested(attribute.type)) return [];
  const { sourceName, spelling: { plainType: _plainType, ...spelling } = {} } = feed.column;
  const member = memberOf(quoteNumbers(sql`raw`), sourceName);
  const text = sql`json_extract_string(${member}, '$')`;
  const value = attribute.type.kind === 'string' ? text : parseText(text, attribute.type, spelling);
  return [sql`CASE WHEN ${member} IS NOT NULL THEN ${baseline(attribute, value, text)} END`];
}
