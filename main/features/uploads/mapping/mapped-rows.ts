import { isNested, sameType, types } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { isWrongType, typedValue } from '#main/store/values/typed-cells.ts';
import type { StagedColumn } from '#main/ingest/staged-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { RecordMember } from '#main/store/tables/segments.ts';
import { castsSafely, readAs, type StoredColumn } from '#main/store/values/stored-column.ts';
import { readValue, type StoredValue } from '#main/store/values/stored-value.ts';
import type { Incoming, Upload } from '../upload.ts';
import { requireAttribute, type Attribute } from '#main/store/catalog/datasets.ts';
import type { Feed, Target } from './map-columns.ts';
import { marksMissing } from '#shared/missing-text.ts';

/** One incoming file as a query, with a `record` number and fields of our own naming. */
export type MappedRows = Readonly<{
  incoming: Incoming;
  /** Given attributes, it has only the fields behind those, which in a wide file is much quicker to plan. */
  query: (attributes?: readonly Attribute[]) => Sql;
  /** Every field of the query that a segment must keep. */
  fields: readonly string[];
  record: readonly RecordMember[];
  /** By attribute ID. */
  values: ReadonlyMap<number, StoredValue>;
  /** By attribute ID, where a value may not fit: the text that does not, else null. */
  misfits: ReadonlyMap<number, Sql>;
  /** Whether every attribute is a column of the file as it is, so that the file itself can be the segment. */
  isDirect: boolean;
}>;

export function recordMembers(
  columns: readonly StagedColumn[],
  stored: (column: StagedColumn) => StoredColumn,
): RecordMember[] {
  // JSON readers keep only one of two members with the same name.
  const counts = new Map<string, number>();
  for (const { sourceName } of columns) counts.set(sourceName, (counts.get(sourceName) ?? 0) + 1);
  const nameOf = ({ name, sourceName }: StagedColumn): string =>
    sourceName !== '' && counts.get(sourceName) === 1 ? sourceName : name;
  return columns.map((column) => ({
    name: nameOf(column),
    type: column.storedType,
    unquoted: column.unquoted,
    column: stored(column),
  }));
}

export function mappedRows(
  incoming: Incoming,
  feeds: ReadonlyMap<number, Feed>,
  target: Target,
  upload: Upload,
): MappedRows {
  const selected = new Map<string, Sql>();
  const select = (value: Sql): string => {
    const field = `f${selected.size}`;
    selected.set(field, value);
    return field;
  };
  const copies = new Map<string, StoredColumn>();
  const copy = (column: StagedColumn): StoredColumn => {
    const { conversion: _applied, ...spelling } = column.spelling ?? {};
    const made = copies.get(column.field) ?? {
      field: select(readAs(column, column.storedType)),
      storedType: column.storedType,
      spelling,
    };
    copies.set(column.field, made);
    return made;
  };
  const record = recordMembers(incoming.record, copy);
  // Fixed values are worked out from the fields above, one query further out.
  const fixedFields = new Map<string, Sql>();
  const storeFixed = ({ type }: Attribute, value: Sql, text: Sql): StoredValue => {
    const field = `g${fixedFields.size}`;
    fixedFields.set(field, sql`CAST(${value} AS ${sqlType(type)})`);
    if (type.kind === 'string' || isNested(type)) return { column: { field, storedType: type } };
    fixedFields.set(`${field}s`, sql`nullif(${text}, ${textOf(value, type)})`);
    return { column: { field, storedType: type }, spelt: `${field}s` };
  };

  const fixes = upload.fixes.filter(({ file }) => file === incoming.index);
  const fixedIds = fixes.map(
    ({ attribute }) => requireAttribute({ name: upload.name, attributes: target.attributes }, attribute).id,
  );
  const values = new Map<number, StoredValue>();
  const misfits = new Map<number, Sql>();
  const checks = new Map<string, Sql>();
  const fieldsBehind = new Map<number, readonly string[]>();
  for (const attribute of target.attributes) {
    const feed = feeds.get(attribute.id);
    const own = fixes.filter((_, index) => fixedIds[index] === attribute.id);
    if (feed === undefined && own.length === 0) continue;
    const { type } = attribute;
    const column: StoredColumn =
      feed && 'column' in feed
        ? copy(feed.column)
        : {
            field: select(feed?.formula.value ?? sql`CAST(NULL AS VARCHAR)`),
            storedType: feed?.formula.type ?? types.string,
          };
    const behind = [column.field];
    let value: StoredValue = { column };
    let misfit = fitsAlready(feed, attribute)
      ? null
      : misfitText(readValue(value, types.string), readValue(value, type), attribute);
    if (feed && 'formula' in feed && feed.formula.unreadable) {
      const field = `unreadable${checks.size}`;
      checks.set(field, feed.formula.unreadable);
      behind.push(field);
      misfit = sql`coalesce(${sqlName(field)}, ${misfit})`;
    }
    if (own.length > 0) {
      const field = `fix${checks.size}`;
      const isFixed = sql`record IN (${sqlList(own.map((fix) => fix.record))})`;
      const cases = own.toReversed().map((fix) => sql`WHEN ${fix.record - 1} THEN ${fix.text}`);
      checks.set(field, sql`CAST(CASE file_row_number ${sqlList(cases, sql` `)} END AS VARCHAR)`);
      behind.push(field);
      const fixed = typedValue(field, type);
      misfit = sql`CASE WHEN ${isFixed} THEN ${misfitText(sqlName(field), fixed, attribute)} ELSE ${misfit} END`;
      value = storeFixed(
        attribute,
        sql`CASE WHEN ${isFixed} THEN ${fixed} ELSE ${readValue(value, type)} END`,
        sql`CASE WHEN NOT ${isFixed} THEN ${readValue(value, types.string)} END`,
      );
    }
    values.set(attribute.id, value);
    fieldsBehind.set(attribute.id, [...behind, value.column.field, value.spelt ?? column.field]);
    if (misfit) misfits.set(attribute.id, misfit);
  }

  const origin =
    'source' in incoming.origin
      ? []
      : [incoming.origin.sourceFile, incoming.origin.sourceRow].flatMap((source) =>
          'field' in source ? [source.field] : [],
        );
  const query: MappedRows['query'] = (attributes) => {
    const wanted = attributes && new Set(attributes.flatMap(({ id }) => fieldsBehind.get(id) ?? []));
    const named = (fields: ReadonlyMap<string, Sql>): Sql[] =>
      [...(wanted ?? fields.keys())].flatMap((field) => {
        const value = fields.get(field);
        return value ? sql`${value} AS ${sqlName(field)}` : [];
      });
    const inner = [sql`file_row_number + 1 AS record`, ...origin.map(sqlName), ...named(selected), ...named(checks)];
    return sql`(SELECT ${sqlList([sql`*`, ...named(fixedFields)])} FROM (SELECT ${sqlList(inner)} FROM ${parquetScan(incoming.path)} AS file))`;
  };
  const isDirect = fixes.length === 0 && [...feeds.values()].every((feed) => 'column' in feed);
  return {
    incoming,
    query,
    fields: [...origin, ...selected.keys(), ...fixedFields.keys()],
    record,
    values,
    misfits,
    isDirect,
  };
}

function fitsAlready(feed: Feed | undefined, { type }: Attribute): boolean {
  if (feed === undefined || type.kind === 'string' || ('column' in feed && feed.column.empty)) return true;
  const given = 'column' in feed ? feed.column.type : feed.formula.type;
  return sameType(given, type) || castsSafely(given, type);
}

function misfitText(text: Sql, value: Sql, { type }: Attribute): Sql {
  return sql`CASE WHEN ${isWrongType(text, value, type)} AND NOT ${marksMissing(text)} THEN ${text} END`;
}
