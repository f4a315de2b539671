import type { Dependent } from '#shared/model.ts';
import { tokenize, unquote } from '#shared/language/tokens.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import { listUploaders } from '#main/features/uploads/uploaders.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import { listProjects, projectsReading, scriptsOf } from '#main/store/catalog/projects.ts';
import { listQueries } from './saved-queries.ts';

export function dependentsOf(catalog: Catalog, { id, name: dataset }: Dataset): Dependent[] {
  const list = (kind: Dependent['kind'], use: Dependent['use'], users: readonly { name: string }[]): Dependent[] =>
    users.map(({ name }) => ({ kind, name, dataset, use }));
  const names = (script: string): boolean => mentions(script, dataset);
  const pipelines = listPipelines(catalog);
  return [
    ...list('project', 'input', projectsReading(catalog, id)),
    ...list(
      'project',
      'script',
      listProjects(catalog).filter((project) => scriptsOf(catalog, project).some(names)),
    ),
    ...list(
      'pipeline',
      'script',
      pipelines.filter(({ source, script }) => names(source) || names(script)),
    ),
    ...list(
      'pipeline',
      'destination',
      pipelines.filter((pipeline) => pipeline.dataset === dataset),
    ),
    ...list(
      'uploader',
      'destination',
      listUploaders(catalog).filter((uploader) => uploader.dataset === dataset),
    ),
    ...list(
      'query',
      'script',
      listQueries(catalog).filter(({ script }) => names(script)),
    ),
  ];
}

/** Text counts too, because a script that compares `origin_source_name` with the name depends on it as much. */
function mentions(script: string, dataset: string): boolean {
  return tokenize(script).some(({ kind, text, from }) => {
    if (kind === 'string' || kind === 'quoted-name') return unquote(text) === dataset;
    // A bare name may hold dots, and so span several tokens.
    return (
      kind === 'word' &&
      script.startsWith(dataset, from) &&
      !/^[\p{L}\p{N}_]/u.test(script.slice(from + dataset.length))
    );
  });
}
