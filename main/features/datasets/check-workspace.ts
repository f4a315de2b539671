import type { Output } from '#shared/commands.ts';
import { sql } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { listDatasets } from '#main/store/catalog/datasets.ts';
import { describeFault, faultOf, segmentFiles, type SegmentFile } from '#main/store/workspace/segment-files.ts';

export async function checkWorkspace(reader: Reader): Promise<Output<'workspace.check'>> {
  const { problems, datasets, segments } = await reader.workspace.readLatest((catalog) => ({
    problems: [
      ...catalog
        .all<{ integrity_check: string }>('PRAGMA integrity_check')
        .filter((row) => row.integrity_check !== 'ok'),
      ...catalog.all('PRAGMA foreign_key_check'),
    ].map((fault) => `The catalog is inconsistent: ${JSON.stringify(fault)}`),
    datasets: listDatasets(catalog).map((dataset) => tableState(reader, catalog, dataset)),
    segments: segmentFiles(catalog).filter(({ isDeleted }) => !isDeleted),
  }));
  const damaged = new Set<string>();
  for (const segment of segments) {
    const fault = await segmentFault(segment, reader);
    if (fault === null) continue;
    problems.push(fault);
    damaged.add(segment.dataset);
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

async function segmentFault(segment: SegmentFile, { workspace, engine, signal }: Reader): Promise<string | null> {
  const path = workspace.segmentPath(segment.file);
  const fault = await faultOf(segment, path, signal);
  if (fault !== null) return fault;
  try {
    // Hashing every value makes the engine decode every page.
    const stored = await engine.count(sql`SELECT count(*), max(hash(*COLUMNS(*))) FROM ${parquetScan(path)}`, {
      signal,
    });
    return stored === segment.rowCount ? null : describeFault(segment, `holds ${stored} rows, not ${segment.rowCount}`);
  } catch (error) {
    if (error instanceof EngineError) return describeFault(segment, 'cannot be decoded');
    throw error;
  }
}
