import { join } from 'node:path';
import type { Sql } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { findProjectFile, setProjectFile } from '#main/store/catalog/project-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** A project file as a table for FROM, or null if there is none. */
export async function scanProjectFile(workspace: Workspace, project: number, name: string): Promise<Sql | null> {
  const kept = await workspace.readLatest((catalog) => findProjectFile(catalog, project, name));
  return kept ? parquetScan(workspace.segmentPath(kept.file)) : null;
}

/** Replaces a project file with the rows of a query, in one write, and gives their number. Changes take turns. */
export async function changeProjectFile(
  { workspace, engine, signal }: Reader,
  project: number,
  name: string,
  rowsAfter: (before: Sql | null) => Sql | Promise<Sql>,
): Promise<number> {
  await using _lock = await workspace.lock(`project-${project}-${name}`, signal);
  await using folder = await workspace.scratch.newFolder();
  const path = join(folder.path, 'rows.parquet');
  const query = await rowsAfter(await scanProjectFile(workspace, project, name));
  const rowCount = await writeParquet(engine, query, path, { signal });
  await workspace.write(
    (catalog, adopt) => setProjectFile(catalog, project, name, rowCount > 0 ? { file: adopt(path), rowCount } : null),
    signal,
  );
  return rowCount;
}
