import type { Sql } from '#shared/sql.ts';
import { transact, type Writer } from '#main/commit/transaction.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { findProjectFile } from '#main/store/catalog/project-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** A project file as a table for FROM, or null if there is none. */
export async function scanProjectFile(workspace: Workspace, project: number, name: string): Promise<Sql | null> {
  const kept = await workspace.readLatest((catalog) => findProjectFile(catalog, project, name));
  return kept ? parquetScan(workspace.segmentPath(kept.file)) : null;
}

/** Replaces a project file with the rows of a query, in one write. Changes take turns. */
export function changeProjectFile(
  writer: Writer,
  project: number,
  name: string,
  rowsAfter: (before: Sql | null) => Sql | Promise<Sql>,
): Promise<void> {
  return transact(
    writer,
    { locks: () => [`project-${project}-${name}`] },
    async ({ workspace, engine, signal, newPath }) => {
      const path = newPath();
      const query = await rowsAfter(await scanProjectFile(workspace, project, name));
      const rowCount = await writeParquet(engine, query, path, { signal });
      return (commit) => commit.keepFile(project, name, rowCount > 0 ? { path, rowCount } : null);
    },
  );
}
