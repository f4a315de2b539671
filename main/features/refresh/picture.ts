import type { LineageEdge, LineageGraph, LineageNode } from '#shared/features/lineage.ts';
import type { State, WorkspaceStatus } from '#shared/features/refresh.ts';
import { groupBy } from '#shared/group-by.ts';
import { countOf } from '#shared/names.ts';
import { filesOf } from '#main/features/lineage/source-files.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, listDatasets } from '#main/store/catalog/datasets.ts';
import { projectTask, type Task, type TaskGraph } from '#main/store/catalog/dependencies.ts';
import { deletedProjects, outputIds } from '#main/store/catalog/projects.ts';
import { contributingWrites } from '#main/store/tables/writes.ts';

/** More files of one dataset than this are drawn as one. */
const MAX_DRAWN_FILES = 3;

const marks: Readonly<Record<State, LineageNode['state']>> = {
  'Up to date': null,
  'Out of date': 'out-of-date',
  Blocked: 'blocked',
  Failing: 'failing',
};

export function nodeId(kind: LineageNode['kind'], id: number | string): string {
  return `${kind} ${id}`;
}

/** The graph's tasks with their datasets and files. Followed files and rules show in their dataset's state. */
export function pictureOf(catalog: Catalog, graph: TaskGraph, status: WorkspaceStatus): LineageGraph {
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
  const datasetStates = new Map(status.datasets.map(({ name, state }) => [name, state]));
  const taskStates = new Map(status.tasks.map(({ kind, id, state }) => [`${kind} ${id}`, state]));
  const datasetNode = (name: string): string => nodeId('dataset', findDataset(catalog, name)?.id ?? '');
  const drawn = new Set<Task>();
  const draw = (task: Task, isDeleted = false): string | undefined => {
    const { kind, id, name, reads, readsByScript, writes } = task;
    if (kind === 'followed file' || kind === 'rules' || drawn.has(task)) return undefined;
    drawn.add(task);
    const state = taskStates.get(`${kind} ${id}`) ?? 'Up to date';
    const isNew =
      state === 'Out of date' && writes.every((dataset) => !findDataset(catalog, dataset)) && kind !== 'export';
    const node = isDeleted
      ? add(kind, id, name, 'Deleted project', 'deleted')
      : add(kind, id, name, isNew ? 'Not run yet' : state, marks[state]);
    for (const dataset of reads) link(datasetNode(dataset), node, readsByScript?.includes(dataset));
    for (const dataset of writes) link(node, datasetNode(dataset));
    return node;
  };

  for (const { id, name, rowCount } of listDatasets(catalog)) {
    const dataset = add('dataset', id, name, countOf(rowCount, 'row'), marks[datasetStates.get(name) ?? 'Up to date']);
    const component = graph.writersOf(name).find(({ kind }) => kind === 'read component');
    const reader = (component && draw(component)) ?? dataset;
    const { count, newest } = filesOf(catalog, id, contributingWrites(catalog, id));
    if (count > MAX_DRAWN_FILES) link(add('file', id, countOf(count, 'file'), `Latest: ${newest[0]?.name}`), reader);
    else for (const file of newest.toReversed()) link(add('file', file.uri, file.name, 'File'), reader);
  }
  for (const task of graph.tasks) if (task.kind === 'project') draw(task);
  // An output outlives its project, and still came from somewhere.
  for (const project of deletedProjects(catalog))
    if (outputIds(catalog, project.id).some(({ id }) => findDataset(catalog, id)))
      draw(projectTask(catalog, project), true);
  for (const task of graph.tasks) draw(task);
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
