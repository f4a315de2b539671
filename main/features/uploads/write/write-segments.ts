import type { WriteCounts } from '#shared/features/history.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { StagedSegment, TableWrite } from '#main/commit/commit.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { addColumns, canAddColumns } from '#main/engine/files/add-columns.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import type { StagedColumn } from '#main/ingest/staged-file.ts';
import { SMALL_ROWS } from '#main/commit/compaction.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { allOrdinals, liveRows, rangesBetween, type OrdinalRange } from '#main/store/tables/live-rows.ts';
import { identityFields } from '#main/store/tables/row-address.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { Layout, NumberSource, SegmentFacts } from '#main/store/tables/segments.ts';
import type { StoredColumn } from '#main/store/values/stored-column.ts';
import { readSpelling, type StoredValue } from '#main/store/values/stored-value.ts';
import { storedRowCount, withRole, type TableState } from '#main/store/tables/table-state.ts';
import {
  attributeFields,
  rewrittenValue,
  spellingField,
  valueField,
  writeOrderedRows,
} from '#main/store/tables/whole-rows.ts';
import { recordMembers, type MappedRows } from '../mapping/mapped-rows.ts';
import { incomingValue } from '../plan/incoming-values.ts';
import { accepted } from '../plan/issues.ts';
import { isOutgoing, outgoingPart } from '../plan/match-rows.ts';
import { type Prepared } from '../plan/prepare.ts';
import { filesOf, keepsUnfilled, type Incoming } from '../upload.ts';

/** In its segments, an attribute that is new has its negative ID until the commit. */
export type PendingWrite = Pick<TableWrite, 'replaces'> &
  Readonly<{ segments: readonly StagedSegment[]; counts: WriteCounts; nextOrdinal: number }>;

export async function writeSegments(prepared: Prepared, transaction: Transaction): Promise<PendingWrite> {
  const { upload, files, matches, leftOut, staying } = prepared;
  const { state, mode } = upload;
  const hasMatches = matches.count > 0 && mode !== 'append';
  const isInPlace = hasMatches && matches.by === 'key';
  // If a row is to stay, a replace is stored as changes to the others.
  const replacesAll = mode === 'replace' && staying === null;
  let nextOrdinal = replacesAll && !isInPlace ? 0 : (state?.dataset.nextOrdinal ?? 0);
  const segments: StagedSegment[] = [];
  let [inserted, updated] = [0, 0];
  for (const [index, rows] of files.entries()) {
    const isWhole = rows.isDirect && leftOut === null && (!hasMatches || (await takesOnlyIdentities(rows, prepared)));
    const { segment, fresh } = isWhole
      ? await wholeFile(rows, prepared, index, hasMatches, nextOrdinal, transaction)
      : await rewrittenFile(rows, prepared, hasMatches, nextOrdinal, transaction);
    segments.push(isInPlace && !(replacesAll && files.length === 1) ? { ...segment, role: 'changes' } : segment);
    inserted += fresh;
    updated += segment.rowCount - fresh;
    nextOrdinal = Math.max(nextOrdinal, segment.lastOrdinal + 1);
  }
  if (replacesAll) {
    const deleted = (state?.dataset.rowCount ?? 0) - updated;
    return { segments, nextOrdinal, counts: { inserted, updated, deleted }, replaces: 'rows' };
  }
  const deletes = mode === 'replace' || (mode === 'upsert' && upload.absent === 'delete');
  const deletions = deletes ? await vacatedOrdinals(prepared, transaction) : [];
  const deleted = storedRowCount(deletions) - (isInPlace ? 0 : updated);
  const written = { segments: [...segments, ...deletions], nextOrdinal, counts: { inserted, updated, deleted } };
  return state && upload.refresh?.isRespelt
    ? { ...written, segments: [...state.segments, ...written.segments], replaces: 'segments' }
    : written;
}

type FileSegment = Readonly<{ segment: StagedSegment; fresh: number }>;

/** How a row says which of the incoming files and records it is. */
function sourcesOf(incoming: Incoming, sourceRow: NumberSource): Pick<SegmentFacts, 'sourceFile' | 'sourceRow'> {
  const { origin } = incoming;
  return 'source' in origin
    ? { sourceFile: { value: 0 }, sourceRow }
    : { sourceFile: origin.sourceFile, sourceRow: origin.sourceRow };
}

function storedValues(values: Iterable<readonly [number, StoredValue]>): Layout['attributes'] {
  return Object.fromEntries(Array.from(values, ([id, value]) => [id, { kind: 'stored', ...value }]));
}

/** The attributes in which a matched row may keep the value that it had. */
function keptAttributes({ values }: MappedRows, { upload, target, standing }: Prepared): Attribute[] {
  return target.attributes.filter(
    (attribute) =>
      attribute.id > 0 && (standing.includes(attribute) || (keepsUnfilled(upload) && !values.has(attribute.id))),
  );
}

/** Whether the records stay in the file's order, and take nothing from their rows but who they are. */
async function takesOnlyIdentities(rows: MappedRows, prepared: Prepared): Promise<boolean> {
  const { matches } = prepared;
  return matches.by === 'values' && keptAttributes(rows, prepared).length === 0 && canAddColumns(rows.incoming.path);
}

/** The staged file is the segment. Provenance follows from each row's position, as does the identity of a new one. */
async function wholeFile(
  { incoming }: MappedRows,
  { target, matches }: Prepared,
  index: number,
  hasMatches: boolean,
  firstOrdinal: number,
  transaction: Transaction,
): Promise<FileSegment> {
  const { path, rowCount } = incoming;
  const stored = ({ field, storedType, spelling }: StagedColumn): StoredColumn => ({ field, storedType, spelling });
  const feeds = [...(target.feeds[index] ?? [])];
  const segment: StagedSegment = {
    path,
    rowCount,
    sources: filesOf(incoming),
    role: 'rows',
    firstOrdinal,
    lastOrdinal: firstOrdinal + rowCount - 1,
    layout: {
      attributes: storedValues(
        feeds.flatMap(([id, feed]) => ('column' in feed ? [[id, { column: stored(feed.column) }] as const] : [])),
      ),
      record: recordMembers(incoming.record, stored),
    },
    facts: { ordinal: { offset: firstOrdinal }, ...sourcesOf(incoming, { offset: 1 }) },
  };
  if (!hasMatches || rowCount === 0) return { segment, fresh: rowCount };

  const { engine, signal } = transaction;
  const taken = (await engine.columns(sql`FROM ${parquetScan(path)}`)).map(({ name }) => name.toLowerCase());
  const free = (name: string): string => (taken.includes(name) ? free(`${name}_`) : name);
  const [createdBy, serial, copy] = [free('created_by'), free('serial'), transaction.newPath()];
  const identities = (from: number, to: number): Sql =>
    sql`SELECT created_by AS ${sqlName(createdBy)}, coalesce(serial, ${firstOrdinal - 1} + record) AS ${sqlName(serial)}
      FROM range(${from + 1}, ${to + 1}) AS records(record)
      LEFT JOIN (FROM ${matches.rows} WHERE file = ${incoming.index} AND record > ${from} AND record <= ${to}) USING (record)
      ORDER BY record`;
  await addColumns(engine, [path, copy], identities, { signal });
  const facts = { ...segment.facts, createdBy: { field: createdBy }, serial: { field: serial } };
  return { segment: { ...segment, path: copy, facts }, fresh: await countFresh(copy, createdBy, transaction) };
}

/** The rows of a segment that no earlier write created. */
function countFresh(path: string, createdBy: string, { engine, signal }: Transaction): Promise<number> {
  return engine.count(sql`SELECT count(*) - count(${sqlName(createdBy)}) FROM ${parquetScan(path)}`, { signal });
}

/** The file's columns in the order of the rows that they stand for, with what those rows keep from before. */
async function rewrittenFile(
  rows: MappedRows,
  prepared: Prepared,
  hasMatches: boolean,
  nextOrdinal: number,
  transaction: Transaction,
): Promise<FileSegment> {
  const { upload, matches, standing } = prepared;
  const { state } = upload;
  const { incoming } = rows;
  const lacks = (id: number): boolean => keepsUnfilled(upload) && !rows.values.has(id);
  const kept = hasMatches ? keptAttributes(rows, prepared) : [];

  const values = new Map(rows.values);
  const carried = kept.flatMap((attribute) => {
    const given = rows.values.get(attribute.id);
    const either = (old: Sql, own: Sql | null, field: string): Sql =>
      sql`CASE WHEN ${lacks(attribute.id) ? true : sql`list_contains(edited, ${attribute.id})`} THEN ${old} ELSE ${own} END AS ${sqlName(field)}`;
    const value = either(valueIn(attribute, sql`old`), incomingValue(rows, attribute), valueField(attribute));
    values.set(attribute.id, rewrittenValue(attribute, given ? [] : (state?.segments ?? [])));
    if (attribute.type.kind === 'string') return [value];
    const spelling = spellingField(attribute);
    return [value, either(sql`old.${sqlName(spelling)}`, given ? readSpelling(given, attribute.type) : null, spelling)];
  });
  const old = state && kept.length > 0 ? liveRows(state, { ordinal: 'ordinal', ...attributeFields(kept) }) : null;
  const next = sql`${nextOrdinal - 1} + record`;
  const columns = [
    sql`${matches.by === 'key' ? sql`coalesce(old.ordinal, ${next})` : next} AS ordinal, created_by, coalesce(serial, ${next}) AS serial`,
    sql`record AS source_row`,
    ...(standing.length > 0 ? [sql`edited`, sql`baselines`] : []),
    ...rows.fields.map(sqlName),
    ...carried,
  ];
  // Only a join loses the order of the file.
  const isJoined = hasMatches || prepared.leftOut !== null;
  const pieceOf = (isWithin: Sql): Sql => {
    const records = accepted(
      sql`(SELECT *, ${incoming.index} AS file FROM ${rows.query()} WHERE ${isWithin})`,
      prepared,
    );
    const matched = sql`(FROM ${matches.rows} WHERE ${isWithin})`;
    // The inner join comes first, so that the engine builds its table from the matches and not from the dataset.
    const before = old ? sql`(FROM ${old} JOIN ${matched} USING (ordinal))` : matched;
    const source = hasMatches
      ? sql`${records} AS new LEFT JOIN ${before} AS old USING (file, record)`
      : sql`(SELECT *, NULL::BIGINT AS ordinal, NULL::BIGINT AS created_by, NULL::BIGINT AS serial FROM ${records}) AS old`;
    return sql`SELECT ${sqlList(columns)} FROM ${source} ${isJoined ? sql`ORDER BY 1` : sql``}`;
  };
  // Rows that keep the file's order are sorted a slice at a time, unless each slice would scan the dataset again.
  const isSliced = isJoined && old === null && !(hasMatches && matches.by === 'key');
  const pieces = recordSlices(incoming.rowCount, isSliced ? transaction.engine.settings.sliceRows : Infinity).map(
    pieceOf,
  );
  const written = await writeOrderedRows(transaction.engine, pieces, transaction.newPath(), {
    signal: transaction.signal,
    columns: columns.length,
  });
  const fresh = await countFresh(written.path, 'created_by', transaction);
  const segment: StagedSegment = {
    ...written,
    sources: filesOf(incoming),
    role: 'rows',
    layout: {
      attributes: storedValues(values),
      record: rows.record,
      ...(standing.length > 0 && { edited: 'edited', baselines: 'baselines' }),
    },
    facts: {
      ordinal: { field: 'ordinal' },
      createdBy: { field: 'created_by' },
      serial: { field: 'serial' },
      ...sourcesOf(incoming, { field: 'source_row' }),
    },
  };
  return { segment, fresh };
}

/** Conditions on `record` that cut the records into slices, at least one. */
function recordSlices(count: number, sliceRows: number): Sql[] {
  if (count <= sliceRows) return [sql`TRUE`];
  return Array.from(
    { length: Math.ceil(count / sliceRows) },
    (_, index) => sql`record > ${index * sliceRows} AND record <= ${(index + 1) * sliceRows}`,
  );
}

const deletionFacts = {
  ordinal: { field: 'ordinal' },
  createdBy: { field: 'created_by' },
  serial: { field: 'serial' },
  sourceFile: { value: null },
  sourceRow: { value: null },
  deleted: { value: 1 },
};

/** Deletes the rows that the files lack, and the old places of those that have moved. A skipped record's row stays. */
async function vacatedOrdinals(
  { upload: { state, refresh }, matches, staying }: Prepared,
  { engine, signal, newPath }: Transaction,
): Promise<StagedSegment[]> {
  if (state === null || refresh?.outgoing.length === 0) return [];
  const inPlace = matches.by === 'key' && matches.count > 0 ? matches.rows : null;
  const kept = inPlace && staying ? sql`(SELECT ordinal FROM ${inPlace} UNION ALL ${staying})` : (inPlace ?? staying);
  const segments: StagedSegment[] = [];
  for (const range of kept ? [allOrdinals] : rangesAround(state, refresh?.outgoing ?? [])) {
    const all = liveRows(outgoingPart(state, refresh), { ...identityFields, source_file: 'sourceFile' }, range);
    const rows = sql`(SELECT ordinal, created_by, serial FROM ${all} WHERE ${refresh ? isOutgoing(refresh.outgoing) : true})`;
    const query = sql`FROM ${rows} ${kept ? sql`ANTI JOIN ${kept} USING (ordinal)` : sql``} ORDER BY ordinal`;
    const written = await writeOrderedRows(engine, query, newPath(), { signal });
    const layout = { attributes: {}, record: null };
    segments.push({ ...written, role: 'changes', layout, facts: deletionFacts });
  }
  return segments;
}

/** All ordinals, cut so that the deletions of a file that has a segment to itself are apart too, and cancel it out. */
function rangesAround({ segments }: TableState, files: readonly number[]): OrdinalRange[] {
  const outgoing = new Set<number | null>(files);
  const own = withRole(segments, 'rows').filter(
    ({ facts: { sourceFile }, rowCount }) =>
      rowCount >= SMALL_ROWS && 'value' in sourceFile && outgoing.has(sourceFile.value),
  );
  const cuts = own.flatMap(({ firstOrdinal, lastOrdinal }) => [firstOrdinal, lastOrdinal + 1]);
  return rangesBetween([allOrdinals.from, ...cuts, allOrdinals.to]);
}
