import type { DatasetSummary } from './model.ts';

export type DatasetSource = Readonly<{ kind: 'project' | 'pipeline' | 'read component' | 'file'; name: string }>;

/** What a list of datasets names as the source of one. */
export function sourceOf({ project, dataflow, sourceFile }: DatasetSummary): DatasetSource | null {
  if (project !== null) return { kind: 'project', name: project };
  return dataflow ?? (sourceFile === null ? null : { kind: 'file', name: sourceFile });
}
