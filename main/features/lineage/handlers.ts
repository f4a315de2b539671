import type { HandlersOf } from '#main/features/services.ts';
import { requireAttribute, requireDataset } from '#main/store/catalog/datasets.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import { traceColumn } from './column.ts';
import { around, nodeId, workspaceGraph } from './graph.ts';

export const lineageHandlers: HandlersOf<'lineage'> = {
  'lineage.graph': ({ dataset, project }, { workspace }) =>
    workspace.read((catalog) => {
      const graph = workspaceGraph(catalog);
      if (dataset !== undefined) return around(graph, nodeId('dataset', requireDataset(catalog, dataset).id));
      return project === undefined ? graph : around(graph, nodeId('project', requireProject(catalog, project).id));
    }),

  'lineage.column': ({ dataset, attribute }, { workspace }) =>
    workspace.read((catalog) => traceColumn(catalog, requireAttribute(requireDataset(catalog, dataset), attribute).id)),
};
