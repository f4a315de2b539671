import { existsSync } from 'node:fs';
import type { Output } from '#shared/commands.ts';
import { sql } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import type { Reader } from '#main/rows/checked-source.ts';
import { liveRows } from '#main/tables/live-rows.ts';
import { parquetScan } from '#main/tables/segment-part.ts';
import { tableState } from '#main/tables/table-state.ts';
import { listDatasets } from '#main/workspace/datasets.ts';

export async function checkWorkspace(reader: Reader): Promise<Output<'workspace.check'>> {
  const { problems, datasets, segments } = await reader.workspace.read((catalog) => ({
    problems: [
      ...catalog
        .all<{ integrity_check: string }>('PRAGMA integrity_check')
        .filter((row) => row.integrity_check !== 'ok'),
      ...catalog.all('PRAGMA foreign_key_check'),
    ].map((fault) => `The catalog is inconsistent: ${JSON.stringify(fault)}`),
    datasets: listDatasets(catalog).map((dataset) => tableState(reader.workspace, catalog, dataset)),
    segments: catalog.all<{ file: string; rowCount: number; dataset: string }>(
      'SELECT DISTINCT file, row_count AS rowCount, name AS dataset FROM segments JOIN datasets d ON d.id = dataset_id WHERE deleted_at IS NULL',
    ),
  }));
  const damaged = new Set<string>();
  for (const { file, rowCount, dataset } of segments) {
    const fault = await segmentFault(reader.workspace.segmentPath(file), rowCount, reader);
    if (fault === null) continue;
    problems.push(`The segment ${file} of "${dataset}" ${fault}.`);
    damaged.add(dataset);
  }
  for (const state of datasets.filter(({ dataset }) => !damaged.has(dataset.name))) {
    const { name, rowCount } = state.dataset;
    const stored = await reader.engine.count(sql`SELECT count(*) FROM ${liveRows(state, {})}`, {
      signal: reader.signal,
    });
    if (stored !== rowCount) problems.push(`"${name}" should have ${rowCount} rows, but its segments hold ${stored}.`);
  }
  return { exists: reader.workspace.exists, datasets: datasets.length, segments: segments.length, problems };
}

async function segmentFault(path: string, rowCount: number, { engine, signal }: Reader): Promise<string | null> {
  if (!existsSync(path)) return 'is missing';
  try {
    // Hashing every value makes the engine decode every page.
    const stored = await engine.count(sql`SELECT count(*), max(hash(*COLUMNS(*))) FROM ${parquetScan(path)}`, {
      signal,
    });
    return stored === rowCount ? null : `holds ${stored} rows, not ${rowCount}`;
  } catch (error) {
    if (error instanceof EngineError) return 'is damaged';
    throw error;
  }
}
