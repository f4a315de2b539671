import { wholeScript } from '#shared/features/dataflows.ts';
import { groupBy } from '#shared/group-by.ts';
import type { LineageEdge, LineageGraph, LineageNode } from '#shared/features/lineage.ts';
import { countOf } from '#shared/names.ts';
import { statusOf } from '#shared/features/projects.ts';
import { summarizeProject } from '#main/features/projects/definition.ts';
import { staleness } from '#main/features/projects/run/staleness.ts';
import { datasetsNamedIn, datasetsReadBy } from '#main/features/projects/run/upstream.ts';
import { dataflowsInto } from '#main/store/catalog/dataflows.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import { contributingWrites } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, listDatasets } from '#main/store/catalog/datasets.ts';
import { deletedProjects, inputIds, listProjects, outputIds, type Project } from '#main/store/catalog/projects.ts';
import { filesOf } from './source-files.ts';

/** More files of one dataset than this are drawn as one. */
const MAX_DRAWN_FILES = 3;

export function nodeId(kind: LineageNode['kind'], id: number | string): string {
  return `${kind} ${id}`;
}

export function workspaceGraph(catalog: Catalog): LineageGraph {
  const nodes = new Map<string, LineageNode>();
  const edges: LineageEdge[] = [];
  const add = (
    kind: LineageNode['kind'],
    key: number | string,
    name: string,
    detail: string,
    state: LineageNode['state'] = null,
  ): string => {
    const id = nodeId(kind, key);
    nodes.set(id, { id, kind, key, name, detail, state });
    return id;
  };
  const link = (from: string, to: string, byScript = false): void => {
    if (nodes.has(from) && nodes.has(to)) edges.push({ from, to, byScript });
  };

  for (const { id, name, rowCount } of listDatasets(catalog)) {
    const dataset = add('dataset', id, name, countOf(rowCount, 'row'));
    const [component] = dataflowsInto(catalog, 'read component', id);
    const reader = component ? add('read component', component.id, component.name, 'Read component') : dataset;
    if (component) link(reader, dataset);
    const { count, newest } = filesOf(catalog, id, contributingWrites(catalog, id));
    if (count > MAX_DRAWN_FILES) link(add('file', id, countOf(count, 'file'), `Latest: ${newest[0]?.name}`), reader);
    else for (const file of newest.toReversed()) link(add('file', file.uri, file.name, 'File'), reader);
  }

  const reasonsOf = staleness(catalog);
  const draw = (project: Project, detail: string, state: LineageNode['state']): void => {
    const node = add('project', project.id, project.name, detail, state);
    const inputs = inputIds(catalog, project.id);
    for (const dataset of datasetsReadBy(catalog, project))
      link(nodeId('dataset', dataset), node, !inputs.includes(dataset));
    for (const { id } of outputIds(catalog, project.id)) link(node, nodeId('dataset', id));
  };
  for (const project of listProjects(catalog)) {
    const summary = summarizeProject(catalog, project, reasonsOf);
    draw(project, statusOf(summary), summary.outOfDate.length > 0 ? 'out-of-date' : null);
  }
  // An output outlives its project, and still came from somewhere.
  const deleted = deletedProjects(catalog).filter(({ id }) =>
    outputIds(catalog, id).some((output) => findDataset(catalog, output.id)),
  );
  for (const project of deleted) draw(project, 'Deleted project', 'deleted');

  for (const pipeline of listPipelines(catalog)) {
    const node = add('pipeline', pipeline.id, pipeline.name, pipeline.lastRunAt === null ? 'Not run yet' : 'Pipeline');
    for (const dataset of datasetsNamedIn(catalog, wholeScript(pipeline).script))
      link(nodeId('dataset', dataset), node);
    link(node, nodeId('dataset', findDataset(catalog, pipeline.dataset)?.id ?? ''));
  }
  return { nodes: [...nodes.values()], edges, focus: null };
}

/** What leads to the node, and what it leads to. */
export function around({ nodes, edges }: LineageGraph, focus: string): LineageGraph {
  const reach = (near: 'from' | 'to', far: 'from' | 'to'): Set<string> => {
    const [reached, leaving] = [new Set([focus]), groupBy(edges, (edge) => edge[near])];
    for (const id of reached) for (const edge of leaving.get(id) ?? []) reached.add(edge[far]);
    return reached;
  };
  const kept = new Set([...reach('to', 'from'), ...reach('from', 'to')]);
  return {
    nodes: nodes.filter(({ id }) => kept.has(id)),
    edges: edges.filter(({ from, to }) => kept.has(from) && kept.has(to)),
    focus,
  };
}
