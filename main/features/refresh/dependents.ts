import type { Dependent } from '#shared/model.ts';
import { scriptsNaming } from '#main/features/datasets/saved-scripts.ts';
import { listUploaders } from '#main/features/uploads/uploaders.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Task, TaskGraph } from '#main/store/catalog/dependencies.ts';

/** What a user should know of before the dataset is deleted or renamed. */
export function dependentsOf(catalog: Catalog, graph: TaskGraph, dataset: string): Dependent[] {
  const list = (use: Dependent['use'], users: readonly Pick<Dependent, 'kind' | 'name'>[]): Dependent[] =>
    users.map(({ kind, name }) => ({ kind, name, dataset, use }));
  const readers = graph.tasks.filter(
    ({ reads, readsByScript }) => reads.includes(dataset) && !readsByScript?.includes(dataset),
  );
  const among = (tasks: readonly Task[], ...kinds: Task['kind'][]): Task[] =>
    tasks.filter(({ kind }) => kinds.includes(kind));
  const uploaders = listUploaders(catalog).filter((uploader) => uploader.dataset === dataset);
  return [
    ...list('input', among(readers, 'project')),
    ...list('script', scriptsNaming(catalog, dataset)),
    ...list(
      'source',
      among(readers, 'export', 'rules').filter(({ writes }) => !writes.includes(dataset)),
    ),
    ...list('destination', among(graph.writersOf(dataset), 'pipeline', 'read component')),
    ...list(
      'destination',
      uploaders.map(({ name }) => ({ kind: 'uploader', name })),
    ),
  ];
}
