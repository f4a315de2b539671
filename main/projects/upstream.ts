import { UserError } from '#shared/errors.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { findDataset } from '#main/workspace/datasets.ts';
import { inputIds, projectWriting, requireProject, scriptsOf, type Project } from '#main/workspace/projects.ts';

/** The datasets whose rows a script reads. It need not pass the checker. */
export function datasetsNamedIn(catalog: Catalog, script: string): number[] {
  const [labels, names] = [new Set<string>(), new Set<string>()];
  const visit = (statement: ReturnType<typeof parseScript>[number]): void => {
    if (statement.kind === 'broken') return;
    if (statement.kind === 'block') statement.statements.forEach(visit);
    const sources = 'source' in statement ? [statement.source] : 'sources' in statement ? statement.sources : [];
    for (const source of sources) {
      if (source.kind === 'dataset' && !labels.has(source.name.text)) names.add(source.name.text);
    }
    if (statement.label) labels.add(statement.label.text);
  };
  parseScript(script).forEach(visit);
  return [...names].flatMap((name) => findDataset(catalog, name)?.id ?? []);
}

/** Its inputs, and then what its scripts name. */
export function datasetsReadBy(catalog: Catalog, project: Project): number[] {
  const named = scriptsOf(catalog, project).flatMap((script) => datasetsNamedIn(catalog, script));
  return [...new Set([...inputIds(catalog, project.id), ...named])];
}

/** The projects whose outputs it reads, however indirectly, each after those that it reads. */
export function upstreamOf(catalog: Catalog, start: Project): Project[] {
  const [seen, order] = [new Set<number>(), [] as Project[]];
  const visit = (project: Project, through: string | null): void => {
    for (const dataset of datasetsReadBy(catalog, project)) {
      const maker = projectWriting(catalog, dataset);
      if (maker === undefined || seen.has(maker.id)) continue;
      const first = through ?? findDataset(catalog, dataset)?.name ?? maker.name;
      if (maker.id === start.id) {
        throw new UserError('refused', `"${first}" is made from this project, so "${start.name}" cannot read it.`, {
          hint: through === null ? undefined : `"${project.name}" reads the output of "${start.name}".`,
        });
      }
      seen.add(maker.id);
      visit(maker, first);
      order.push(maker);
    }
  };
  visit(start, null);
  return order;
}

/** For the end of a write that changed what the project reads. */
export function refuseCycle(catalog: Catalog, { name }: Project): void {
  upstreamOf(catalog, requireProject(catalog, name));
}
