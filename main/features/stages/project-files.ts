import type { Sql } from '#shared/sql.ts';
import { transact, type Change, type Transaction, type Writer } from '#main/commit/transaction.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { auditWrite, type NewEvent } from '#main/privacy/audit-log.ts';
import { findProjectFile } from '#main/store/catalog/project-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** A project file as a table for FROM, or null if there is none. */
export async function scanProjectFile(workspace: Workspace, project: number, name: string): Promise<Sql | null> {
  const kept = await workspace.readLatest((catalog) => findProjectFile(catalog, project, name));
  return kept ? parquetScan(workspace.segmentPath(kept.file)) : null;
}

/** Changes to one project's files take turns. */
export const projectFilesLock = (project: number): string => `project-${project}-files`;

/** Stores the rows of a query, and gives the change that makes them a file of the project. With no rows, the file goes. */
export async function stageProjectFile(
  { engine, signal, newPath }: Transaction,
  name: string,
  query: Sql,
): Promise<(project: number) => Change<void>> {
  const path = newPath();
  const rowCount = await writeParquet(engine, query, path, { signal });
  return (project) => (commit) => commit.keepFile(project, name, rowCount > 0 ? { path, rowCount } : null);
}

/** Replaces a project file with the rows of a query, in one write. Null leaves it as it is. */
export function changeProjectFile(
  writer: Writer,
  project: number,
  name: string,
  rowsAfter: (before: Sql | null) => Sql | null | Promise<Sql | null>,
  event?: () => NewEvent,
): Promise<void> {
  return transact<Writer, void>(writer, { locks: () => [projectFilesLock(project)] }, async (transaction) => {
    const query = await rowsAfter(await scanProjectFile(writer.workspace, project, name));
    if (query === null) return { unchanged: undefined };
    const keep = await stageProjectFile(transaction, name, query);
    return (commit) => {
      keep(project)(commit);
      if (event) auditWrite(commit.catalog, event());
    };
  });
}
