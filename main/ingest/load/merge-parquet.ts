import { join } from 'node:path';
import { sql, sqlList, sqlName } from '#shared/sql.ts';
import { renamingNotes, uniqueNames } from '#main/ingest/column-names.ts';
import { typedColumn } from './map-type.ts';
import { stageProgress, type ReadResult } from '#main/ingest/reader.ts';
import { BATCH_FIELDS, type IngestContext } from '#main/ingest/staged-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';

/** Reads Parquet files of one schema into one segment, and counts the rows of each. */
export async function mergeParquet(
  paths: readonly string[],
  context: IngestContext,
): Promise<ReadResult & Readonly<{ rowCounts: ReadonlyMap<number, number> }>> {
  const { engine, signal } = context;
  const segmentPath = join(context.folder, 'segment.parquet');
  const sources = await engine.columns(sql`FROM ${parquetScan(...paths.slice(0, 1))}`);
  const values = sources.map(({ name }, index) => sql`source.${sqlName(name)} AS ${sqlName(`c${index}`)}`);
  const [member, record] = [sqlName(BATCH_FIELDS.member), sqlName(BATCH_FIELDS.record)];
  const rowCount = await writeParquet(
    engine,
    sql`SELECT ${sqlList(values)}, CAST(file_index AS BIGINT) AS ${member}, file_row_number + 1 AS ${record}
      FROM ${parquetScan(...paths)} AS source`,
    segmentPath,
    { ...stageProgress(context, 'Reading records', 0, 1), columns: sources.length, isPlain: true },
  );
  const counts = await engine.rows(sql`SELECT ${member}, count(*) FROM ${parquetScan(segmentPath)} GROUP BY 1`, {
    signal,
  });
  const names = uniqueNames(sources.map(({ name }) => name));
  const columns = [];
  for (const [index, { name: sourceName, type }] of sources.entries()) {
    const column = await typedColumn(`c${index}`, type, { segmentPath, rowCount }, context);
    columns.push({ ...column, name: names[index] ?? '', sourceName });
  }
  return {
    segmentPath,
    rowCount,
    rowCounts: new Map(counts.map(([index, count]) => [Number(index), Number(count)])),
    columns,
    settings: { format: 'parquet' },
    properties: [],
    notes: renamingNotes(columns),
  };
}
