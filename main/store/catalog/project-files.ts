import type { Catalog } from './catalog.ts';

/** A Parquet file that a project keeps among the segments: what is too large for the catalog and must last. */
export type ProjectFile = Readonly<{ file: string; rowCount: number }>;

export function findProjectFile(catalog: Catalog, project: number, name: string): ProjectFile | undefined {
  const query = 'SELECT file, row_count AS rowCount FROM project_files WHERE project_id = ? AND name = ?';
  return catalog.first(query, project, name);
}

/** The file that had the name is swept away. */
export function setProjectFile(catalog: Catalog, project: number, name: string, kept: ProjectFile | null): void {
  catalog.run('DELETE FROM project_files WHERE project_id = ? AND name = ?', project, name);
  if (kept) catalog.insert('project_files', { project_id: project, name, file: kept.file, row_count: kept.rowCount });
}
