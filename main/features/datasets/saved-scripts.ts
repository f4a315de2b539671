import { tokenize, unquote } from '#shared/language/tokens.ts';
import type { Dependent } from '#shared/model.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import { listProjects, scriptsOf } from '#main/store/catalog/projects.ts';
import { listQueries } from './saved-queries.ts';

/** What would break if the dataset had another name. */
export function scriptsNaming(catalog: Catalog, dataset: string): Pick<Dependent, 'kind' | 'name'>[] {
  const saved = [
    ...listProjects(catalog).map((one) => ({
      kind: 'project' as const,
      name: one.name,
      scripts: scriptsOf(catalog, one),
    })),
    ...listPipelines(catalog).map(({ name, source, script }) => ({
      kind: 'pipeline' as const,
      name,
      scripts: [source, script],
    })),
    ...listQueries(catalog).map(({ name, script }) => ({ kind: 'query' as const, name, scripts: [script] })),
  ];
  return saved.filter(({ scripts }) => scripts.some((script) => mentions(script, dataset)));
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
