import { UserError } from '#shared/errors.ts';
import { MAX_PAGE, type ClusterDetail, type ClusterPage, type ClusterQuery } from '#shared/features/mastering.ts';
import type { ClusterSummary, GoldenValue } from '#shared/features/mastering.ts';
import { joinedIn, sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { placesOf, readLog, notUndone } from './decisions/decision-log.ts';
import { noSuchCluster, openOutput, readLabels, readRecords, valueTexts, type LastRun } from './last-run.ts';

type ClusterFlags = Readonly<{ locks: ReadonlyMap<number, number>; changing: ReadonlySet<number> }>;

const orders = { size: sql`size DESC, cluster_id`, confidence: sql`confidence, cluster_id`, id: sql`cluster_id` };

async function flagsOf(last: LastRun, reader: Reader): Promise<ClusterFlags> {
  const decisions = notUndone(await readLog(last.decisions, reader)).filter(
    ({ id, kind }) => kind === 'lock' || id > last.summary.lastDecision,
  );
  const places = await placesOf(decisions, last.members, reader);
  const clustersOf = (keys: readonly string[]): number[] => [
    ...new Set(keys.flatMap((key) => places.get(key)?.cluster ?? [])),
  ];
  const [locks, changing] = [new Map<number, number>(), new Set<number>()];
  for (const { id, kind, records, others } of decisions) {
    const [joined, parted] = [clustersOf(records), clustersOf(others)];
    for (const cluster of joined) {
      if (kind === 'lock') locks.set(cluster, id);
      else if (joined.length > 1 || parted.includes(cluster)) changing.add(cluster);
    }
  }
  return { locks, changing };
}

async function summaries(
  last: LastRun,
  query: Sql,
  { locks, changing }: ClusterFlags,
  reader: Reader,
): Promise<ClusterSummary[]> {
  const found = await reader.engine.rows(sql`SELECT cluster_id, size, confidence, first_row ${query}`, {
    signal: reader.signal,
  });
  const rows = found.map((row) => row.map(Number) as [number, number, number, number]);
  const labels = await readLabels(
    last,
    rows.map(([, , , first]) => first),
    reader,
  );
  return rows.map(([id, size, confidence, first]) => ({
    id,
    size,
    confidence,
    label: labels.get(first)?.label ?? '',
    lock: locks.get(id) ?? null,
    isChanging: changing.has(id),
  }));
}

/** Only what the reader may see is searched. */
function matching({ rows, shown }: LastRun, search: string): Sql {
  const id = rows.columnOf('cluster_id');
  const tests = [
    sql`CAST(${id} AS VARCHAR) = ${search}`,
    sql`${rows.columnOf('tamr_id')} = ${search}`,
    ...shown.map(({ column, type }) => sql`contains(lower(${textOf(sqlName(column), type)}), lower(${search}))`),
  ];
  return sql`SELECT ${id} FROM (${rows.query}) WHERE ${sqlList(tests, sql` OR `)}`;
}

export async function listClusters(
  last: LastRun,
  { search = '', show = 'all', sort = 'size', offset = 0, limit }: ClusterQuery & { offset?: number; limit: number },
  reader: Reader,
): Promise<ClusterPage> {
  const { results, signal } = reader;
  const flags = await flagsOf(last, reader);
  const kept = {
    all: sql`TRUE`,
    duplicates: sql`size > 1`,
    locked: joinedIn(sql`cluster_id`, [...flags.locks.keys()]),
  }[show];
  const page = async (found: Sql): Promise<ClusterPage> => {
    const from = sql`FROM ${last.clusters} WHERE ${kept} AND ${found}`;
    const [total, clusters] = await Promise.all([
      results.count(sql`SELECT count(*) ${from}`, signal),
      summaries(last, sql`${from} ORDER BY ${orders[sort]} LIMIT ${limit} OFFSET ${offset}`, flags, reader),
    ]);
    return { total, clusters };
  };
  if (search.trim() === '') return page(sql`TRUE`);
  return results.use([matching(last, search.trim())], signal, ({ path }) =>
    page(sql`cluster_id IN (FROM ${parquetScan(path)})`),
  );
}

/** The first of them. */
export async function rowsIn(
  { members }: LastRun,
  cluster: number,
  limit: number,
  { engine, signal }: Reader,
): Promise<number[]> {
  const rows = await engine.rows(
    sql`SELECT row FROM ${members} WHERE cluster_id = ${cluster} AND row IS NOT NULL ORDER BY row LIMIT ${limit}`,
    { signal },
  );
  if (rows.length === 0) throw noSuchCluster(cluster);
  return rows.flat().map(Number);
}

export async function describeCluster(last: LastRun, id: number, reader: Reader): Promise<ClusterDetail> {
  const [rows, flags] = await Promise.all([rowsIn(last, id, MAX_PAGE, reader), flagsOf(last, reader)]);
  const [[summary], records, golden] = await Promise.all([
    summaries(last, sql`FROM ${last.clusters} WHERE cluster_id = ${id}`, flags, reader),
    readRecords(last, rows, reader),
    goldenValues(last, id, reader),
  ]);
  return {
    ...summary!,
    attributes: last.shown.map(({ name }) => name),
    records: rows.map((row) => records.get(row)!),
    golden,
  };
}

async function goldenValues(last: LastRun, id: number, reader: Reader): Promise<GoldenValue[]> {
  const { engine, signal } = reader;
  const golden = await (last.golden &&
    openOutput(last.golden, reader, ['cluster_id']).catch((error: unknown) => {
      if (error instanceof UserError && error.failure.code === 'forbidden') return undefined;
      throw error;
    }));
  if (golden === undefined) return [];
  const visible = last.summary.attributes.flatMap(({ name, inGolden, rule }, index) =>
    golden.attributes.filter((one) => one.name === inGolden).map((one) => ({ ...one, name, rule, index })),
  );
  const [[values, first, winners]] = (await engine.rows(
    sql`SELECT ${valueTexts(visible)}, first_row, golden_rows FROM (${golden.query}), ${last.clusters}
      WHERE ${golden.columnOf('cluster_id')} = ${id} AND cluster_id = ${id}`,
    { signal },
  )) as [[(string | null)[], number, number[] | null]];
  const rows = visible.map(({ index }) => Number(winners?.[index] ?? first));
  const sources = await readRecords({ rows: last.rows, shown: [] }, rows, reader);
  return visible.map(({ name, rule }, place) => {
    const { id: record, cluster, source, origin } = sources.get(rows[place]!)!;
    const value = values[place] ?? null;
    return { attribute: name, value, rule, from: value === null ? null : { id: record, cluster, source, origin } };
  });
}
