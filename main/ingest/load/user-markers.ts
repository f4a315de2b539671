import { join } from 'node:path';
import { countOf } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { listed, quoted } from '#main/ingest/problems/wording.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { trimmed } from '#shared/text-pattern.ts';

type Marked = Readonly<{
  segmentPath: string;
  /** For each field that holds a marker: the one that has null in its place. */
  cleaned: ReadonlyMap<string, string>;
  notes: readonly string[];
}>;

/** Reads the texts that the user calls missing as null. The fields that had them stay, for the raw source record. */
export async function withUserMarkers(
  segmentPath: string,
  fields: readonly string[],
  markers: readonly string[] | undefined,
  { engine, signal, folder }: IngestContext,
): Promise<Marked> {
  const unchanged = { segmentPath, cleaned: new Map<string, string>(), notes: [] };
  if (!markers?.length || fields.length === 0) return unchanged;
  const scan = parquetScan(segmentPath);
  const isMarker = (field: string): Sql =>
    sql`${trimmed(sql`CAST(${sqlName(field)} AS VARCHAR)`)} IN (${sqlList(markers.map((marker) => marker.trim()))})`;
  const [found = []] = await engine.rows(
    sql`SELECT ${sqlList(fields.map((field) => sql`count(*) FILTER (${isMarker(field)})`))} FROM ${scan}`,
    { signal },
  );
  const cleaned = new Map(
    fields.flatMap((field, index) => (Number(found[index]) > 0 ? [[field, `cleaned ${field}`] as const] : [])),
  );
  if (cleaned.size === 0) return unchanged;
  const added = Array.from(
    cleaned,
    ([field, name]) => sql`CASE WHEN NOT ${isMarker(field)} THEN ${sqlName(field)} END AS ${sqlName(name)}`,
  );
  const path = join(folder, 'cleaned.parquet');
  await writeParquet(engine, sql`SELECT *, ${sqlList(added)} FROM ${scan}`, path, { signal, isPlain: true });
  const count = found.reduce((sum: number, one) => sum + Number(one), 0);
  return {
    segmentPath: path,
    cleaned,
    notes: [`Read ${countOf(count, 'value')} written as ${listed(markers.map(quoted))} as null.`],
  };
}
