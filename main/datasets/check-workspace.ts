import { existsSync } from 'node:fs';
import type { Output } from '#shared/commands.ts';
import { sql } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import type { Reader } from '#main/rows/checked-source.ts';
import { readParquet } from '#main/tables/segment-part.ts';
import { liveSegments } from '#main/tables/segments.ts';
import { listDatasets } from '#main/workspace/datasets.ts';

export async function checkWorkspace(reader: Reader): Promise<Output<'workspace.check'>> {
  const { problems, datasets, segments } = await reader.workspace.read((catalog) => ({
    problems: [
      ...catalog
        .all<{ integrity_check: string }>('PRAGMA integrity_check')
        .filter((row) => row.integrity_check !== 'ok'),
      ...catalog.all('PRAGMA foreign_key_check'),
    ].map((fault) => `The catalog is inconsistent: ${JSON.stringify(fault)}`),
    datasets: listDatasets(catalog).map((dataset) => ({ ...dataset, segments: liveSegments(catalog, dataset.id) })),
    segments: catalog.all<{ file: string; rowCount: number; dataset: string }>(
      'SELECT file, row_count AS rowCount, name AS dataset FROM segments JOIN datasets d ON d.id = dataset_id WHERE deleted_at IS NULL',
    ),
  }));
  for (const { name, rowCount, segments: live } of datasets) {
    const stored = live.reduce((sum, segment) => sum + segment.rowCount, 0);
    if (stored !== rowCount) problems.push(`"${name}" should have ${rowCount} rows, but its segments hold ${stored}.`);
  }
  for (const { file, rowCount, dataset } of segments) {
    const fault = await segmentFault(reader.workspace.segmentPath(file), rowCount, reader);
    if (fault !== null) problems.push(`The segment ${file} of "${dataset}" ${fault}.`);
  }
  return { datasets: datasets.length, segments: segments.length, problems };
}

async function segmentFault(path: string, rowCount: number, { engine, signal }: Reader): Promise<string | null> {
  if (!existsSync(path)) return 'is missing';
  try {
    // Hashing every value makes the engine decode every page.
    const stored = await engine.count(sql`SELECT count(*), max(hash(*COLUMNS(*))) FROM ${readParquet(path)}`, {
      signal,
    });
    return stored === rowCount ? null : `holds ${stored} rows, not ${rowCount}`;
  } catch (error) {
    if (error instanceof EngineError) return 'is damaged';
    throw error;
  }
}
