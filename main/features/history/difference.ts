import { typeName, type DataType } from '#shared/data-type.ts';
import type { Difference, RowDifference } from '#shared/features/history.ts';
import { listNames } from '#shared/names.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Engine } from '#main/engine/engine.ts';
import { rowLabel, valueIn } from '#main/store/tables/keys.ts';
import { identityFields, ROW_KEY } from '#main/store/tables/row-address.ts';
import { castsSafely } from '#main/store/values/stored-column.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import { keyAttributes, type Attribute, type Dataset } from '#main/store/catalog/datasets.ts';
import { rowsAmong, rowsToCompare } from './compare-states.ts';

type Window = Readonly<{ offset: number; limit: number }>;
type Texts = (string | null)[];

/** Compares the attributes that both states have. Inserted and deleted rows show all of theirs. */
export async function differenceOf(
  from: TableState,
  to: TableState,
  window: Window,
  engine: Engine,
  signal: AbortSignal,
): Promise<Difference> {
  const { derived } = to.dataset;
  const shared = sharedTypes(from.dataset, to.dataset);
  // Read as another type, a row can differ though no write touched it.
  const candidates = [...shared.values()].includes(null) ? null : rowsToCompare(from, to);
  const side = (state: TableState): Sql => {
    const { attributes } = state.dataset;
    const key = keyAttributes(state.dataset);
    const fields = {
      ...identityFields,
      identity: derived ? 'identity' : 'createdBy',
      ...valueFields(attributes),
    } as const;
    const texts = attributes.map((attribute) => comparableText(attribute, shared.get(attribute.id)));
    return sql`(SELECT ordinal, serial, identity, ${ROW_KEY} AS row_key,
      ${rowLabel(derived ? [] : key)} AS label, CAST([${sqlList(texts)}] AS VARCHAR[]) AS texts
      FROM ${rowsAmong(state, fields, candidates)})`;
  };
  const [before, after] = [from.dataset.attributes, to.dataset.attributes];
  const pairs = after.map((attribute, index) => ({
    attribute,
    index,
    was: before.findIndex(({ id }) => id === attribute.id),
  }));
  // An index past the end gives null. A comparison for each column would take quadratic time to plan.
  const oldTexts = sql`list_select(old.texts, [${sqlList(pairs.map(({ was }) => (was < 0 ? before.length : was) + 1))}])`;
  const changes = sql`list_filter(list_zip(${oldTexts}, new.texts), lambda pair: pair[1] IS DISTINCT FROM pair[2])`;
  const [[inserted, changed, deleted, changedCells, page] = []] = await engine.rows(
    sql`WITH pairs AS MATERIALIZED (
        SELECT CASE WHEN old.ordinal IS NULL THEN 'inserted' WHEN new.ordinal IS NULL THEN 'deleted' ELSE 'changed' END AS kind,
          len(${changes}) AS cells, coalesce(new.ordinal, old.ordinal) AS place, coalesce(new.row_key, old.row_key) AS row_key,
          coalesce(new.label, old.label) AS label, old.texts AS before, new.texts AS after
        FROM ${side(from)} AS old FULL JOIN ${side(to)} AS new ON old.identity = new.identity AND ${derived ? true : sql`old.serial = new.serial`}
        WHERE kind != 'changed' OR cells > 0)
      SELECT count(*) FILTER (kind = 'inserted'), count(*) FILTER (kind = 'changed'), count(*) FILTER (kind = 'deleted'),
        coalesce(sum(cells) FILTER (kind = 'changed'), 0),
        (SELECT list(page ORDER BY place, kind) FROM (FROM pairs ORDER BY place, kind LIMIT ${window.limit} OFFSET ${window.offset}) AS page)
      FROM pairs`,
    { signal },
  );
  const found = (page ?? []) as {
    kind: RowDifference['kind'];
    row_key: string;
    label: string;
    before: Texts | null;
    after: Texts | null;
  }[];
  const rows = found.map(({ kind, label, ...row }): RowDifference => {
    const cells =
      kind === 'deleted'
        ? before.map(({ name }, index) => ({ attribute: name, before: row.before?.[index] ?? null, after: null }))
        : pairs.map(({ attribute, index, was }) => ({
            attribute: attribute.name,
            before: row.before?.[was] ?? null,
            after: row.after?.[index] ?? null,
          }));
    return { kind, label, rowKey: row.row_key, cells: cells.filter((cell) => cell.before !== cell.after) };
  });
  const counts = {
    inserted: Number(inserted),
    changed: Number(changed),
    deleted: Number(deleted),
    changedCells: Number(changedCells),
  };
  return { ...counts, schema: schemaDifferences(from.dataset, to.dataset), rows };
}

/** For each attribute of both states, whichever of its two types holds all values of the other; null if neither does. */
function sharedTypes(from: Dataset, to: Dataset): Map<number, DataType | null> {
  return new Map(
    to.attributes.flatMap(({ id, type }) => {
      const old = from.attributes.find((attribute) => attribute.id === id)?.type;
      return old ? [[id, castsSafely(old, type) ? type : castsSafely(type, old) ? old : null] as const] : [];
    }),
  );
}

/** A number that only gained or lost places has not changed, so both states print it alike. */
function comparableText(attribute: Attribute, type: DataType | null | undefined): Sql {
  return type
    ? textOf(sql`CAST(${valueIn(attribute)} AS ${sqlType(type)})`, type)
    : textOf(valueIn(attribute), attribute.type);
}

function schemaDifferences(from: Dataset, to: Dataset): string[] {
  const differences = to.attributes.flatMap(({ id, name, type, required }) => {
    const old = from.attributes.find((attribute) => attribute.id === id);
    if (old === undefined) return [`"${name}" was added.`];
    return [
      ...(old.name === name ? [] : [`"${old.name}" was renamed to "${name}".`]),
      ...(typeName(old.type) === typeName(type)
        ? []
        : [`"${name}" changed from ${typeName(old.type)} to ${typeName(type)}.`]),
      ...(old.required === required ? [] : [`"${name}" became ${required ? 'required' : 'optional'}.`]),
    ];
  });
  const removed = from.attributes.filter(({ id }) => !to.attributes.some((attribute) => attribute.id === id));
  const key = keyAttributes(to).map(({ name }) => name);
  const keyChange =
    from.key.join() === to.key.join()
      ? []
      : [key.length === 0 ? 'The key was removed.' : `The key became ${listNames(key)}.`];
  return [...differences, ...removed.map(({ name }) => `"${name}" was removed.`), ...keyChange];
}
