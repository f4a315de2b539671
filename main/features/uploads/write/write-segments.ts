import type { WriteCounts } from '#shared/features/history.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { StagedSegment } from '#main/commit/commit.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import type { StagedColumn } from '#main/ingest/staged-file.ts';
import { SMALL_ROWS } from '#main/commit/compaction.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { allOrdinals, liveRows, rangesBetween, type OrdinalRange } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { Layout, NumberSource, SegmentFacts } from '#main/store/tables/segments.ts';
import type { StoredColumn } from '#main/store/values/stored-column.ts';
import { readSpelling, type StoredValue } from '#main/store/values/stored-value.ts';
import { withRole, type TableState } from '#main/store/tables/table-state.ts';
import {
  attributeFields,
  rewrittenValue,
  spellingField,
  valueField,
  writeOrderedRows,
} from '#main/store/tables/whole-rows.ts';
import { recordMembers, type MappedRows } from '../mapping/mapped-rows.ts';
import { keepsHandEdits } from '../plan/effects.ts';
import { incomingValue, isOutgoing } from '../plan/match-rows.ts';
import { accepted, type Prepared } from '../plan/prepare.ts';
import { filesOf, keepsUnfilled, type Incoming } from '../upload.ts';

const NO_OLD_ROW = sql`NULL::BIGINT AS ordinal, NULL::BIGINT AS created_by, NULL::INTEGER[] AS edited`;

/** In its segments, an attribute that is new has its negative ID until the commit. */
export type PendingWrite = Readonly<{ segments: readonly StagedSegment[]; counts: WriteCounts; nextOrdinal: number }>;

export async function writeSegments(prepared: Prepared, transaction: Transaction): Promise<PendingWrite> {
  const { upload, files, matches, leftOut } = prepared;
  const { state, mode } = upload;
  const hasMatches = matches.count > 0 && mode !== 'append';
  let nextOrdinal = mode === 'replace' && !hasMatches ? 0 : (state?.dataset.nextOrdinal ?? 0);
  const segments: StagedSegment[] = [];
  let [inserted, updated] = [0, 0];
  for (const [index, rows] of files.entries()) {
    const isWhole = rows.isDirect && !hasMatches && leftOut === null;
    const { segment, fresh } = isWhole
      ? wholeFile(rows, prepared, index, nextOrdinal)
      : await rewrittenFile(rows, prepared, hasMatches, nextOrdinal, transaction);
    segments.push(segment);
    inserted += fresh;
    updated += segment.rowCount - fresh;
    nextOrdinal = Math.max(nextOrdinal, segment.lastOrdinal + 1);
  }
  if (mode === 'replace')
    return { segments, nextOrdinal, counts: { inserted, updated, deleted: (state?.dataset.rowCount ?? 0) - updated } };
  const deletions = mode === 'upsert' && upload.absent === 'delete' ? await deleteAbsent(prepared, transaction) : [];
  const deleted = deletions.reduce((sum, { rowCount }) => sum + rowCount, 0);
  return { segments: [...segments, ...deletions], nextOrdinal, counts: { inserted, updated, deleted } };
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

/** The staged file is the segment: identity and provenance follow from each row's position. */
function wholeFile({ incoming }: MappedRows, { target }: Prepared, index: number, firstOrdinal: number): FileSegment {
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
  return { segment, fresh: rowCount };
}

/** The file's columns in the order of the rows that they stand for, with what those rows keep from before. */
async function rewrittenFile(
  rows: MappedRows,
  prepared: Prepared,
  hasMatches: boolean,
  nextOrdinal: number,
  transaction: Transaction,
): Promise<FileSegment> {
  const { upload, target, matches, files } = prepared;
  const { state, mode } = upload;
  const { incoming } = rows;
  const keepsEdits = keepsHandEdits(prepared);
  const lacks = (id: number): boolean => keepsUnfilled(upload) && !rows.values.has(id);
  const kept = hasMatches
    ? target.attributes.filter(({ id }) => id > 0 && ((keepsEdits && matches.edited.has(id)) || lacks(id)))
    : [];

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
  const stillEdited = sql`list_filter(edited, lambda id: list_contains(CAST([${sqlList(kept.map(({ id }) => id))}] AS INTEGER[]), id))`;
  const old = state && kept.length > 0 ? liveRows(state, { ordinal: 'ordinal', ...attributeFields(kept) }) : null;
  // The inner join comes first, so that the engine builds its table from the matches and not from the dataset.
  const before = old ? sql`(FROM ${old} JOIN ${matches.rows} USING (ordinal))` : matches.rows;
  const records = accepted(sql`(SELECT *, ${incoming.index} AS file FROM ${rows.query()})`, prepared);
  const columns = [
    sql`coalesce(ordinal, ${nextOrdinal - 1} + record) AS ordinal, created_by, record AS source_row, ${stillEdited} AS edited`,
    ...rows.fields.map(sqlName),
    ...carried,
  ];
  const source = hasMatches
    ? sql`${records} AS new LEFT JOIN ${before} AS old USING (file, record)`
    : sql`(SELECT *, ${NO_OLD_ROW} FROM ${records})`;
  // Only a join loses the order of the file.
  const order = hasMatches || prepared.leftOut ? sql`ORDER BY 1` : sql``;
  const query = sql`SELECT ${sqlList(columns)} FROM ${source} ${order}`;
  const written = await writeOrderedRows(transaction.engine, query, transaction.newPath(), {
    signal: transaction.signal,
    columns: columns.length,
  });
  const fresh = await transaction.engine.count(
    sql`SELECT count(*) - count(created_by) FROM ${parquetScan(written.path)}`,
    {
      signal: transaction.signal,
    },
  );
  const segment: StagedSegment = {
    ...written,
    sources: filesOf(incoming),
    role: !hasMatches || (mode === 'replace' && files.length === 1) ? 'rows' : 'changes',
    layout: { attributes: storedValues(values), record: rows.record, edited: 'edited' },
    facts: {
      ordinal: { field: 'ordinal' },
      createdBy: { field: 'created_by' },
      ...sourcesOf(incoming, { field: 'source_row' }),
    },
  };
  return { segment, fresh };
}

const deletionFacts = {
  ordinal: { field: 'ordinal' },
  createdBy: { field: 'created_by' },
  sourceFile: { value: null },
  sourceRow: { value: null },
  deleted: { value: 1 },
};

/** A record that is skipped is still in the file, so its row is not absent. */
async function deleteAbsent(
  { upload: { state, refresh }, matches }: Prepared,
  { engine, signal, newPath }: Transaction,
): Promise<StagedSegment[]> {
  if (state === null || refresh?.outgoing.length === 0) return [];
  const segments: StagedSegment[] = [];
  for (const range of matches.count > 0 ? [allOrdinals] : rangesAround(state, refresh?.outgoing ?? [])) {
    const all = liveRows(state, { ordinal: 'ordinal', created_by: 'createdBy', source_file: 'sourceFile' }, range);
    const rows = sql`(SELECT ordinal, created_by FROM ${all} WHERE ${refresh ? isOutgoing(refresh) : true})`;
    const query = sql`FROM ${rows} ANTI JOIN ${matches.rows} USING (ordinal) ORDER BY ordinal`;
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
